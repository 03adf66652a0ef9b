import math

import pytest

from stk import Question, QuestionIndex
from stk.cqa.search import links
from stk.cqa.search.giveaways import without_giveaways

ORIGINAL = Question("Why won't my bread rise?", "It stays flat.", id=7)


@pytest.mark.parametrize(
    "giveaway",
    [
        '<a href="https://example.org/questions/7/why-wont-my-bread-rise">this bread post</a>',
        '<a href="https://example.org/a/99/3">an answer about bread</a>',
        '<a href="https://example.org/view?id=7">bread</a>',
        '<a href="https://example.org/x">Why won&#39;t my bread rise?</a>',
        "[bread](https://example.org/t/bread/7)",
        "https://example.org/t/why-wont-my-bread-rise/7",
        "Possible duplicate of WHY WON'T MY BREAD RISE?",
        "Why won&#39;t my bread rise?",
        "<blockquote>\n <p><strong>Possible Duplicate:</strong><br>An earlier title about bread</p></blockquote>",
    ],
)
def test_what_gives_the_answer_away_is_removed(giveaway):
    post = Question("Loaf [duplicate]", f"Before {giveaway} after", answers=f"See {giveaway}")
    cleaned = without_giveaways(post, [ORIGINAL])
    assert (cleaned.title, cleaned.description.split(), cleaned.answers) == ("Loaf", ["Before", "after"], ("See",))


def test_other_links_quotations_and_short_titles_stay():
    post = Question("Loaf", '<blockquote>Bread</blockquote> <a href="https://example.org/wiki/Yeast">yeast</a>')
    assert without_giveaways(post, [ORIGINAL, Question("Bread", id=8)]) == post


def test_neither_side_of_a_link_gives_it_away(forum):
    asking = Question("火车", ORIGINAL.title, id="new", duplicate_of=7)
    quoted = Question("Zebras and their many stripes", id="z", linked_to="old")
    quoting = Question("电脑", answers=quoted.title, id="old")
    index = QuestionIndex().fit([*(question.title for question in forum), ORIGINAL, asking, quoted, quoting])
    assert index.search(asking, top=2)[1].question == ORIGINAL
    assert index.search(quoted, top=2)[1].question == quoting
    scores = index.evaluate()
    assert scores.ranks["bm25"].tolist() == [math.inf, math.inf]
    assert scores.ranks["index"].min() > 1
    assert asking in index.questions()


@pytest.fixture(scope="module")
def linked():
    return [
        Question("Night bus times", id=1),
        Question("Night bus fares", id=2),
        Question("Baking rye bread", id=3),
        Question("Times of the night bus", id=4, duplicate_of="1.0"),
        Question("Rye bread, again and again", id=5, linked_to=[3, 404]),
        Question("Rye bread baking", linked_to=5),
        Question("火车", id=6, linked_to=[2, 6]),
        Question("电脑", id=7, duplicate_of=404),
    ]


def test_the_measures(linked):
    scores = QuestionIndex().fit(linked).evaluate()
    assert scores.ranks["bm25"].tolist() == [1, 1, 2, math.inf]
    mrr, at_1, at_5, _ = scores.measures["bm25"].values()
    assert (mrr.value, at_1.value, at_5.value) == (0.625, 0.5, 0.75)
    assert (at_1.low, at_1.high) == pytest.approx((0.15, 0.85), abs=1e-4)
    assert scores.duplicate_measures["index"]["mrr"] == (1, 0, 1)
    assert scores.gains["bm25"].value == pytest.approx(scores.measures["index"]["mrr"].value - 0.625)
    assert "BM25 alone" in str(scores)


def test_a_few_queries_never_look_certain(linked):
    assert QuestionIndex().fit(linked).evaluate(linked[3:5]).measures["bm25"]["mrr"] == (1, 0, 1)


def test_given_questions_are_the_only_queries(linked):
    index = QuestionIndex().fit(linked)
    assert index.evaluate(linked[3:4]).ranks["index"].tolist() == [1]
    assert index.score([{"title": "What are the fares of night buses?", "duplicate_of": 2}]) == 1
    with pytest.raises(ValueError, match="no question links"):
        index.evaluate(linked[-1:])


def test_another_duplicate_of_the_same_question_is_right():
    archive = [
        Question("Dentists", id=1),
        Question("Toothache", duplicate_of=1),
        Question("Toothache!", duplicate_of=1),
    ]
    assert QuestionIndex().fit(archive).score() == 1


def test_a_large_archive_is_sampled(linked, monkeypatch):
    monkeypatch.setattr(links, "MOST_QUERIES", 2)
    assert QuestionIndex().fit(linked).evaluate().n_queries == 2


def test_an_encoder_is_also_scored_alone(linked, tiny_encoder):
    assert list(QuestionIndex(encoder=tiny_encoder).fit(linked).evaluate().measures) == ["index", "encoder", "bm25"]


def test_training_pairs_are_the_indexs_own_candidates(linked):
    index = QuestionIndex(candidates=2).fit(linked)
    pairs, labels = index.training_pairs(linked[3:4])
    assert [(pair.new, pair.related) for pair in pairs] == [(linked[3], linked[0]), (linked[3], linked[1])]
    assert labels.tolist() == [True, False]
    scores = [similar.score for similar in index.search(linked[3], top=3)[1:]]
    assert [1 / (1 + math.exp(-pair.prior)) for pair in pairs] == pytest.approx(scores)
    assert linked[5] not in [pair.related for pair in index.training_pairs(linked[4:5])[0]]
