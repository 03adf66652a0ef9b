import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from stk import neural
from stk.neural.inputs import Inputs, Texts
from stk.neural.layers import Recurrent


@pytest.mark.parametrize("architecture", ["hybrid", "cnn", "lstm", "bilstm", "cnn-lstm", "cnn-bilstm"])
@pytest.mark.parametrize("mean_pooling", [False, True])
def test_no_network_sees_its_padding_or_its_batch(architecture, mean_pooling):
    rng = np.random.default_rng(0)
    texts = Texts.of(rng.normal(size=(9, 6)).astype("f"), [rng.integers(9, size=n) for n in (0, 1, 2, 7, 8, 9, 30)])
    torch.manual_seed(0)
    network = neural.TopicNetwork(6, 3, architecture, mean_pooling=mean_pooling)
    sides = 2 if architecture == "hybrid" else 1
    padded = neural.run_network(network, Inputs([texts] * sides, np.empty((7, 0))), 1)
    for row in range(7):
        alone = texts._replace(starts=texts.starts[[row]], lengths=texts.lengths[[row]])
        logits = neural.run_network(network, Inputs([alone] * sides, np.empty((1, 0))), 1)
        assert_allclose(logits[0], padded[row], atol=1e-5)


def test_the_two_directions_are_torchs_bidirectional_lstm():
    ours = Recurrent(4, 2, convolved=False, mean_pooling=False, units=3)
    theirs = torch.nn.LSTM(4, 3, bidirectional=True)
    forwards, backwards = (lstm.state_dict() for lstm in ours.lstms)
    theirs.load_state_dict(forwards | {f"{name}_reverse": weight for name, weight in backwards.items()})
    text = torch.arange(20.0).reshape(5, 4).sin()
    padded = torch.cat([text, torch.zeros(3, 4)])[None]
    assert torch.allclose(ours(padded, torch.tensor([5]))[0], theirs(text)[0].max(dim=0).values, atol=1e-6)
