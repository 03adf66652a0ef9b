import pytest

import stk


@pytest.fixture(scope="session")
def default_ranker(pairs):
    return stk.QuestionRanker().fit(*pairs)
