import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["STK_OFFLINE"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("stk", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("stk")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    for name in ("STK_CACHE_DIR", "NLTK_DATA"):
        os.environ[name] = str(tmp_path_factory.mktemp(name.lower()))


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
