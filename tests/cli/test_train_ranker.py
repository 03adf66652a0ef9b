import csv
import json
from pathlib import Path

import pytest

import stk
from stk.cqa.reading import EXAMPLE_PAIRS


@pytest.fixture
def linked_archive(forum, pairs, tmp_path):
    repeats = [(pair.new, pair.related.id) for pair, relevant in zip(*pairs, strict=True) if relevant]
    with (tmp_path / "forum.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "body", "duplicate_of"])
        for question, original in [*((thread, "") for thread in forum), *repeats]:
            writer.writerow([question.id, question.title, question.description, original])
    return "forum.csv"


def test_training_scoring_and_predicting(run, pairs):
    X, y = pairs
    trained = json.loads(run("train-ranker", "--out", "m.stk", "--json", "--folds", 2))
    assert trained["MAP"] > 0.85
    assert trained["cutoff"] == 10
    logits = stk.load("m.stk").decision_function(X)

    scored = json.loads(run("evaluate", "m.stk", EXAMPLE_PAIRS, "--json", "--report", "r.html"))
    assert scored["MAP"] == pytest.approx(stk.ranking_scores([pair.new for pair in X], y, logits)["MAP"])
    assert "MAP" in Path("r.html").read_text("utf-8")

    query, candidate, _, logit, said = run("predict", "m.stk", EXAMPLE_PAIRS, "--semeval").splitlines()[0].split()
    assert (query, candidate, said) == ("N1", "T1", "true")
    assert float(logit) == pytest.approx(logits[0])

    rows = run("predict", "m.stk", "Where is a dentist?", "Any good dentist?", "Used cars").splitlines()
    near, far = (float(row["score"]) for row in csv.DictReader(rows, delimiter="\t"))
    assert near > 0.5 > far


def test_the_cutoff_is_an_option(run):
    assert (
        json.loads(run("train-ranker", EXAMPLE_PAIRS, "--dev", EXAMPLE_PAIRS, "--cutoff", "none", "--json"))["cutoff"]
        is None
    )
    assert "the first 3 candidates" in run("train-ranker", "--test", EXAMPLE_PAIRS, "--cutoff", 3)


def test_an_archives_links_train_a_ranker_for_its_index(run, linked_archive):
    trained = json.loads(run("train-ranker", linked_archive, "--out", "r.stk", "--folds", 2, "--json"))
    assert trained["training_examples"] == 36 * stk.QuestionIndex().candidates
    assert trained["MRR"] >= trained["index_MRR"] > 0.7
    run("index", linked_archive, "--ranker", "r.stk", "--out", "i.stk")
    assert "deposit" in run("similar", "i.stk", "My landlord has kept the deposit", "--top", 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,title\n1,Night buses\n2,Flats\n", "no question of a.csv links to another"),
        ("new,related,relevant\na,b,1\nc,d,maybe\n", "line 3: the label 'maybe'"),
        ("new,related\na,b\n", "--label-column"),
        ("id,title,duplicate_of\n1,Night buses,\n2,Flats,7\n", "no question links to one that is in the index"),
    ],
)
def test_a_file_with_neither_labelled_pairs_nor_links_is_refused(run, content, message):
    Path("a.csv").write_text(content, "utf-8")
    assert message in run("train-ranker", "a.csv", status=1)
