import subprocess
import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from stk import neural
from stk.neural.inputs import Inputs, Schedule, Targets, Texts
from stk.neural.layers import PooledConvolutions
from stk.neural.running import as_tensors

TABLE = np.random.default_rng(0).normal(size=(17, 6)).astype("f") / 2
WORDS = Texts.of(TABLE, [np.array([word, -1]) for word in range(16)])  # the last word of the table is in no text
INPUTS = Inputs([WORDS], np.empty((16, 0)))
CODES = np.arange(16) % 2


def build():
    return neural.TopicNetwork(6, 2, "cnn", dropout=0)


def train(build=build, inputs=INPUTS, labels=CODES, epochs=2):
    targets = Targets(labels, np.ones(16), np.zeros(16, bool))
    return neural.train_classifier(build, inputs, targets, Schedule(epochs, 0.01, 0.05), seed=0, n_jobs=1)[0]


def test_torch_is_imported_on_first_use():
    program = "import sys; from stk import neural; import stk.neural.inputs; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_word_vectors_are_trained_and_then_serve_without_their_wrapper():
    ids = Inputs([WORDS._replace(table=None)], INPUTS.features)
    trained = train(lambda: neural.WithVectors(build(), TABLE), ids, epochs=8)
    logits = neural.run_network(trained, ids, 1)
    assert_array_equal(logits.argmax(axis=1), CODES)
    assert np.isclose(trained.table(), TABLE).all(axis=1).tolist() == [False] * 16 + [True]
    fixed = Inputs([WORDS._replace(table=trained.table())], INPUTS.features)
    assert_allclose(neural.run_network(trained.network, fixed, 1), logits, atol=1e-4)


def test_an_adversary_moves_each_example_by_the_distance_and_raises_its_loss():
    torch.manual_seed(0)
    network = neural.WithVectors(neural.TopicNetwork(6, 2, dropout=0), TABLE)
    texts, features = as_tensors(Inputs([WORDS._replace(table=None)] * 2, INPUTS.features), np.arange(16), "cpu")
    seen = []
    losses = []
    network.network.register_forward_pre_hook(lambda _, given: seen.append(torch.cat([v for v, _ in given[0]], dim=1)))

    def loss(logits):
        losses.append(torch.nn.functional.cross_entropy(logits, torch.tensor(CODES), reduction="none"))
        return losses[-1].mean()

    network.backpropagate_adversarially(texts, features, loss, distance=0.05)
    assert_allclose((seen[1] - seen[0]).detach().flatten(1).norm(dim=1), 0.05, rtol=1e-4)
    assert (losses[1] > losses[0]).all()


def test_several_labels_are_learnt():
    labels = TABLE[:16, :2] > 0
    assert_array_equal(neural.run_network(train(labels=labels, epochs=15), INPUTS, 1) > 0, labels)


class Matcher(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.readers = torch.nn.ModuleList([PooledConvolutions(16, 8), PooledConvolutions(16, 8)])

    def forward(self, texts, features):
        return self.readers[0](*texts[0]) @ self.readers[1](*texts[1]).T


def test_texts_learn_to_find_their_partners_in_the_batch():
    sides = [Texts.of(np.eye(16, dtype="f"), list(words[:, None])) for words in (np.arange(8), np.arange(8, 16))]
    inputs = Inputs(sides, np.empty((8, 0)))
    schedule = Schedule(30, 0.01, least_steps=1, decays=True)
    network, epoch = neural.train_network(Matcher, inputs, neural.in_batch_loss, schedule, seed=0, n_jobs=1)
    assert epoch == 30
    assert_array_equal(neural.run_network(network, inputs, 1).argmax(axis=1), range(8))


def test_the_dev_examples_choose_the_epoch():
    twice = Inputs([Texts.of(TABLE, [np.array([0])] * 16)], INPUTS.features)
    contradicted = Targets(CODES, np.ones(16), CODES == 1)
    assert neural.train_classifier(build, twice, contradicted, Schedule(9), seed=0, n_jobs=1)[1] == 0


@pytest.mark.skipif(torch.cuda.is_available(), reason="the GPU works")
@pytest.mark.parametrize("is_available", [False, True])
def test_a_gpu_that_is_listed_and_unusable_is_passed_over(monkeypatch, is_available):
    expected = neural.run_network(train(), INPUTS, 1)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_available)
    assert_array_equal(neural.run_network(train(), INPUTS, 1), expected)


@pytest.mark.skipif(not hasattr(torch.backends, "fp32_precision"), reason="an older torch")
@pytest.mark.parametrize("precision", ["ieee", "tf32", "bf16"])
def test_the_programs_own_settings_neither_matter_nor_change(monkeypatch, precision):
    expected = neural.run_network(train(), INPUTS, 1)
    monkeypatch.setattr(torch.backends, "fp32_precision", precision)
    random_state = torch.get_rng_state()
    with torch.no_grad():
        assert_array_equal(neural.run_network(train(), INPUTS, 1), expected)
    assert torch.backends.fp32_precision == precision
    assert torch.equal(torch.get_rng_state(), random_state)
