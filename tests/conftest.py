import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("stk", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("stk")


@pytest.fixture(scope="session")
def data():
    """The public corpora, which are not part of the repository."""
    if "STK_DATA" not in os.environ:
        pytest.skip("set STK_DATA to the folder of public corpora")
    return Path(os.environ["STK_DATA"])


@pytest.fixture(scope="session")
def questions():
    from stk.classify.datasets import example_set

    examples = example_set()
    return examples.inputs, examples.labels


@pytest.fixture(scope="session")
def parsed(questions):
    import stk

    return stk.Parser().parse(questions[0]), questions[1]


@pytest.fixture(scope="session")
def classifier(questions):
    import stk

    texts, labels = questions
    return stk.QuestionClassifier().fit(texts[:600], labels[:600])


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real sentence-transformers model with random weights, since the tests download nothing."""
    pytest.importorskip("sentence_transformers")
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "who", "what", "where", "when", "how", "why", "?"]
    (folder / "vocab.txt").write_text("\n".join(words))
    transformers.BertTokenizer.from_pretrained(folder).save_pretrained(folder)
    transformers.set_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    from stk import cli

    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        returned, printed = cli.main([str(argument) for argument in arguments]), capsys.readouterr()
        assert returned == status, printed.err
        return printed.err if status else printed.out

    return run


@pytest.fixture(scope="session")
def forum():
    from stk.cqa.reading import EXAMPLE_FORUM, read_threads

    return read_threads(EXAMPLE_FORUM)


@pytest.fixture(scope="session")
def pairs():
    from stk.cqa.reading import EXAMPLE_PAIRS, read_pairs

    return read_pairs(EXAMPLE_PAIRS)


@pytest.fixture(scope="session")
def full_ranker(pairs, classifier):
    """Every group of features, and the CNN."""
    import stk

    return stk.QuestionRanker("all", cnn_weight=0.5, epochs=3, answer_types=classifier, n_jobs=1).fit(
        pairs[0][:130], pairs[1][:130]
    )
