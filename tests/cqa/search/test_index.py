import copy
import json
import pickle
import random
import shutil
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import stk
from stk import Question, QuestionIndex
from stk.cqa.search import collection, searcher
from stk.cqa.search.keys import text_keys
from stk.io.archive import open_archive
from stk.parsing.parser import Parser

QUERY = ("Landlord is keeping my security deposit", "What can I do?")
LOOK_ALIKES = [
    "How do I sort a list in C?",
    "How do I sort a list in C#?",
    "How do I sort a list in C++?",
    "How do I turn on Bluetooth?",
    "How do I turn off Bluetooth?",
    "Why is my screen empty?",
    "Why is my screen full?",
    "Where is a good café?",
    "Why does getOrderTotal fail?",
]


def found(index, query=QUERY):
    return [(similar.question, pytest.approx(similar.score, abs=1e-4)) for similar in index.search(query)]


def best_title(index, query):
    return index.search(query)[0].question.title


@pytest.fixture
def small_segments(monkeypatch):
    monkeypatch.setattr(collection, "SEGMENT_SIZE", 16)
    monkeypatch.setattr(searcher, "SEGMENT_SIZE", 16)


def test_restated_questions_are_found_with_no_ranker(forum, pairs):
    index = QuestionIndex().fit(forum)
    wanted = [pair for pair, relevant in zip(*pairs, strict=True) if relevant]
    assert sum(index.search(pair.new)[0].question == pair.related for pair in wanted) >= 0.85 * len(wanted)
    assert index.search(forum[5], top=1) == [(forum[5], 1)]
    assert index.search("") == QuestionIndex().fit([]).search("bank") == []


def test_small_words_and_signs_tell_titles_apart():
    index = QuestionIndex().fit(LOOK_ALIKES)
    for title in LOOK_ALIKES:
        for query in (title, title.lower().rstrip("?")):
            first, second = index.search(query, top=2)
            assert first.question.title == title
            assert first.score > second.score + 0.005
    assert best_title(index, "cafe") == "Where is a good café?"
    assert best_title(index, "order total") == "Why does getOrderTotal fail?"


def test_a_title_finds_itself_before_a_closer_looking_thread():
    long_post = Question("Dog bites man", "Here is my story. " + " ".join(f"word{n}" for n in range(300)))
    titles = ["Man bites dog", "dog bites man", "???", "the", "\ud83d"]
    index = QuestionIndex().fit([*titles, long_post])
    for title in [*titles, long_post.title]:
        assert best_title(index, title) == title


@pytest.mark.parametrize("title", ["", "???", "<p></p>"])
def test_an_archive_without_a_word_can_grow(title, tmp_path):
    QuestionIndex().fit([title]).save(tmp_path / "i.stk")
    index = stk.load(tmp_path / "i.stk")
    assert all(similar.score < 0.01 for similar in index.search("bank"))
    assert best_title(index.add(["Banks"]), "bank") == "Banks"


def test_a_shared_title_is_not_the_same_question_if_the_descriptions_differ():
    index = QuestionIndex().fit([("Help", "My tyre is flat."), ("Bread", "Why does dough not rise?")])
    scores = {similar.question.title: similar.score for similar in index.search(("Help", "My dough will not rise."))}
    assert scores["Help"] < 0.5


def test_parts_of_unspaced_words_are_found():
    titles = ["我的笔记本电脑坏了", "哪里可以买火车票", "北京大学图书馆怎么走", "パスワードをリセットするには"]
    index = QuestionIndex().fit(titles)
    assert [best_title(index, query) for query in ("电脑", "火车", "大学", "パスワード")] == titles


def test_a_script_that_the_vectors_do_not_know_is_searched_by_its_words():
    titles = ["Πού είναι η τράπεζα και τι ώρα κλείνει το απόγευμα;", "Ζάρα πετ", "Χαλασμένο ψυγείο"]
    (match,) = QuestionIndex().fit(titles).search("τραπεζα")
    assert match.question.title == titles[0]


def test_markup_is_not_matched():
    link = '<p><a href="https://example.org/a" rel="nofollow noreferrer">photo</a></p>'
    index = QuestionIndex().fit(
        [("Flat tyre", f"<p>It is flat.</p>{link}"), ("Bread", "<p>Why does dough not rise?</p>")]
    )
    assert best_title(index, ("Dough", f"<p>It will not rise.</p>{link}")) == "Bread"


def test_a_match_need_share_no_word():
    index = QuestionIndex().fit(["Cheap automobile repairs", "Baking sourdough", "Renewing passports"])
    assert best_title(index, "fix car") == "Cheap automobile repairs"


def test_answers_help_to_find_a_thread():
    index = QuestionIndex().fit([Question("It will not start"), Question("It will not turn on", answers="A bad fuse.")])
    assert best_title(index, "fuse") == "It will not turn on"


@pytest.mark.parametrize("size", [1, 5, 72])
def test_one_threshold_serves_archives_of_any_size(forum, size):
    index = QuestionIndex().fit(forum[:size])
    assert index.search((forum[0].title.upper(), forum[0].description))[0].score > 0.9
    for query in ("zzzz", "the", "How do I prove that the halting problem is undecidable?", "Kuinka leivon leipää?"):
        assert all(similar.score < 0.2 for similar in index.search(query))


def test_a_ranker_corrects_the_scores_of_the_candidates(forum, full_ranker, monkeypatch):
    plain = QuestionIndex().fit(forum).search(QUERY, top=3)
    index = QuestionIndex(full_ranker, candidates=3).fit(forum)
    assert index.search(QUERY)[0].question == forum[0]
    monkeypatch.setattr(type(full_ranker), "rerank", lambda self, new, candidates, priors: -priors)
    assert index.search(QUERY, top=1) == [(plain[2].question, pytest.approx(1 - plain[2].score))]
    assert index.search(forum[3].title)[0] == (forum[3], 1)


def test_a_ranker_from_another_forum_is_not_asked(full_ranker, tmp_path, monkeypatch):
    archive = [f"Why does the {n}-qubit Hadamard gate entangle eigenstates?" for n in range(30)]
    index = QuestionIndex(full_ranker).fit(archive[:3])
    with pytest.warns(UserWarning, match="a forum about other things"):
        index.add(archive[3:]).save(tmp_path / "i.stk")
    monkeypatch.setattr(type(full_ranker), "rerank", None)
    assert found(stk.load(tmp_path / "i.stk"), "qubit 7") == found(QuestionIndex().fit(archive), "qubit 7")


@pytest.mark.parametrize("kind", ["plain", "ranker", "encoder"])
def test_adding_to_a_saved_index_equals_building_at_once(forum, kind, request, tmp_path, monkeypatch):
    fixtures = {"ranker": "full_ranker", "encoder": "tiny_encoder"}
    settings = {kind: request.getfixturevalue(fixtures[kind])} if kind in fixtures else {}
    expected = found(QuestionIndex(**settings).fit(forum))
    QuestionIndex(**settings).fit(forum[:60]).save(tmp_path / "i.stk")
    index = stk.load(tmp_path / "i.stk")
    analyse = Parser.analyse
    parsed = []

    def watched(self, texts, predicting=False):
        assert predicting
        parsed.extend(texts)
        return analyse(self, texts, predicting=predicting)

    monkeypatch.setattr(Parser, "analyse", watched)
    index.add(forum[50:]).save(tmp_path / "i.stk")
    assert found(index) == found(stk.load(tmp_path / "i.stk")) == expected
    assert index.n_questions == 72
    assert forum[55].title not in parsed
    assert (forum[65].title in parsed) == (kind == "ranker")


def test_any_run_of_changes_equals_building_at_once(forum, small_segments):
    rng = random.Random(0)
    index = QuestionIndex()
    held = {}
    for _ in range(25):
        batch = {str(n): replace(rng.choice(forum), id=n) for n in rng.sample(range(60), rng.choice([1, 2, 20]))}
        index.add(batch.values())
        held |= batch
        removed = rng.sample(sorted(held), rng.randrange(min(len(held), 6)))
        index.remove(removed)
        held = {name: question for name, question in held.items() if name not in removed}
    assert set(index.questions()) == set(held.values())

    def scores(index):
        return {similar.question.id: similar.score for similar in index.search(QUERY, top=100)}

    assert scores(index) == pytest.approx(scores(QuestionIndex().fit(held.values())), abs=1e-5)


def test_a_known_question_brings_its_new_answers_and_links(forum):
    index = QuestionIndex().fit(forum).add([replace(forum[0], answers=["Try an ombudsman."])])
    assert index.search("ombudsman")[0].question.answers == (*forum[0].answers, "Try an ombudsman.")
    assert index.add([replace(forum[0], duplicate_of=9)]).search(QUERY)[0].question.duplicate_of == ("9",)
    assert index.n_questions == 72


def test_an_edit_that_brings_no_answers_keeps_the_old_ones():
    index = QuestionIndex().fit([Question("Nite busses", "Any?", "The N7.", "Travel", id=1)])
    (edited,) = index.add([Question("Night buses", id=1)]).questions()
    assert edited == Question("Night buses", "", "The N7.", "Travel", id=1)


def test_questions_that_come_with_one_id_are_all_kept():
    with pytest.warns(UserWarning, match="same id, such as '1'"):
        index = QuestionIndex().fit([Question("Taxis", id=1), Question("Bread", id=1)])
    assert index.n_questions == 2
    assert list(index.add([Question("Trams", id=1)]).questions()) == [Question("Trams", id=1)]


@pytest.mark.parametrize("change", ["by id", "by question", "edit"])
def test_removed_text_leaves_the_file(forum, change, tmp_path):
    secret = Question("Xylophon tuning", "Qwertz lives here.", "Ask Zaphod.", id="s1")
    traces = [b"Xylophon", b"Qwertz", b"Zaphod", *(key.tobytes() for key in text_keys(["xylophon", "zaphod"]))]

    def traces_in(index):
        index.save(tmp_path / "i.stk")
        with zipfile.ZipFile(tmp_path / "i.stk") as file:
            content = b"".join(map(file.read, file.namelist())) + pickle.dumps(index)
        return [trace for trace in traces if trace in content]

    index = QuestionIndex().fit([*forum[:9], secret, *forum[9:]])
    assert traces_in(index) == traces
    if change == "edit":
        index.add([Question("Piano tuning", answers="Ask a tuner.", id="s1")])
    else:
        index.remove("s1" if change == "by id" else secret)
    assert traces_in(index) == []
    assert index.n_questions == 72 + (change == "edit")


@pytest.mark.parametrize("wrong", ["7", "", "Taxis", Question("Trams")])
def test_a_wrong_name_removes_nothing(wrong):
    index = QuestionIndex().fit([Question("Taxis", id=1), "Bread"])
    with pytest.raises(ValueError, match="nothing was removed"):
        index.remove([1, wrong])
    assert index.n_questions == 2
    assert index.remove(np.array([1])).remove("Bread").search("Bread") == []


def test_an_interrupted_addition_changes_nothing(forum, monkeypatch):
    index = QuestionIndex().fit(forum[:20])
    expected = found(index)

    def interrupt(questions):
        raise KeyboardInterrupt

    monkeypatch.setattr(collection, "thread_features", interrupt)
    with pytest.raises(KeyboardInterrupt):
        index.add([replace(forum[0], title="Edited"), *forum[20:]])
    assert found(index) == expected


def test_threads_may_change_search_and_save_at_once(forum, tmp_path, small_segments):
    index = QuestionIndex().fit(forum)
    errors = []

    def repeat(job):
        try:
            for step in range(15):
                job(step)
        except Exception as error:
            errors.append(error)

    def search(_):
        assert index.search(QUERY)[0].question == forum[0]

    def save(_):
        index.save(tmp_path / "i.stk")
        assert stk.load(tmp_path / "i.stk").search(QUERY)[0].question == forum[0]

    jobs = [
        lambda step: index.add([f"Kite number {step}"]),
        lambda step: index.add([f"Drum number {step}"]),
        lambda step: index.remove([forum[30 + step]]),
        search,
        save,
    ]
    threads = [threading.Thread(target=repeat, args=(job,)) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert errors == []
    assert index.n_questions == 72 + 15 + 15 - 15


def test_copies_change_apart(forum):
    index = QuestionIndex().fit(forum[:5])
    for other in (pickle.loads(pickle.dumps(index)), copy.deepcopy(index), copy.copy(index)):
        assert other.add(forum[5:7]).n_questions == 7
    assert index.n_questions == 5


def test_a_clone_keeps_the_fitted_ranker(forum, full_ranker):
    assert clone(QuestionIndex(full_ranker)).fit(forum[:5]).search(QUERY)[0].question == forum[0]


def test_it_ends_a_pipeline_and_is_scored_in_a_grid_search(forum):
    repeats = [Question(f"Again: {question.title}", duplicate_of=question.id) for question in forum[:30]]
    pipeline = make_pipeline(FunctionTransformer(list), QuestionIndex())
    grid = {"questionindex__candidates": [5, 10]}
    search = GridSearchCV(pipeline, grid, cv=KFold(3, shuffle=True, random_state=0), error_score="raise")
    assert search.fit(forum + repeats).best_score_ > 0.9


def test_an_index_of_format_2_is_rebuilt_from_its_questions(tmp_path):
    path = Path(__file__).parents[2] / "models" / "index-2.stk"
    index = stk.load(path)
    with open_archive(path) as (_, state):
        stored = [json.loads(line)[0] for line in state["records"].tobytes().splitlines()]
    assert list(index.questions()) == [Question(*parts) for parts in stored]
    index.save(tmp_path / "i.stk")
    assert found(stk.load(tmp_path / "i.stk")) == found(index)
    assert "deposit" in str(index.search(QUERY)[0].question)


def test_a_moved_encoder_is_found_and_a_changed_one_refused(forum, tiny_encoder, tmp_path):
    from safetensors.numpy import load_file, save_file

    shutil.copytree(tiny_encoder, tmp_path / "first")
    index = QuestionIndex(encoder=tmp_path / "first").fit(forum[:9])
    index.save(tmp_path / "i.stk")
    expected = found(index)
    (tmp_path / "first").rename(tmp_path / "moved")
    with pytest.raises(ValueError, match="encoder is not in"):
        stk.load(tmp_path / "i.stk").search(QUERY)
    assert found(stk.load(tmp_path / "i.stk", encoder=tmp_path / "moved")) == expected
    assert found(index.set_params(encoder=tmp_path / "moved")) == expected

    weights = shutil.copytree(tiny_encoder, tmp_path / "other") / "model.safetensors"
    save_file({name: -array for name, array in load_file(weights).items()}, weights, {"format": "pt"})
    with pytest.raises(ValueError, match="is not the one"):
        index.set_params(encoder=tmp_path / "other").add(["Taxis"])
