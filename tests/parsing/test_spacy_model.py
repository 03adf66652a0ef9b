import shutil

import pytest

import stk
from stk.parsing.parser import check_same_parser
from stk.trees.rewrites import Entity, drop_end_marks, replace_entities


def test_dependency_trees_from_strings_and_tokens(german_pipeline):
    parser = stk.Parser(german_pipeline)
    typed, tokenised, empty = parser.analyse(["Wo  liegt Bonn？", ["Wo", "liegt", "Bonn", "?"], ""])
    assert [child.label for child in typed.tree.children] == ["SYNT##mo", "POS##VVFIN", "SYNT##sb", "SYNT##punct"]
    assert typed.tree == tokenised.tree
    assert typed.lemmas == ["wo", "liegt", "bonn", "?"]
    assert typed.offsets == [(0, 2), (4, 9), (10, 14), (14, 15)]
    assert (empty.tree.n_nodes, empty.leaf_words) == (1, [])
    assert (parser.language(), parser.has_penn_labels(), parser.finds_entities()) == ("de", False, True)


def test_end_marks_and_entities_need_no_penn_labels(german_pipeline):
    (analysis,) = stk.Parser(german_pipeline).analyse(["Wo liegt Bonn?"])
    assert analysis.entities == [Entity(2, 3, "LOCATION")]
    simplified = drop_end_marks(replace_entities(analysis.tree, analysis.entities))
    assert simplified.leaves() == ["LEX##wo::p", "LEX##liegt::v", "NE_LOCATION"]
    assert "SYNT##punct" not in simplified.labels


def test_english_is_refused_by_a_german_parser(german_pipeline, questions):
    with pytest.raises(ValueError, match=r"which reads 'de'.*English"):
        stk.Parser(german_pipeline).parse(questions[0][:10])


def test_a_moved_folder_is_the_same_parser_and_a_changed_one_is_not(german_pipeline, tmp_path):
    fingerprint = stk.Parser(german_pipeline).fingerprint()
    folder = shutil.copytree(german_pipeline.removeprefix("spacy:"), tmp_path / "moved")
    (folder / ".DS_Store").write_text("left by a file manager")
    moved = stk.Parser(f"spacy:{folder}")
    assert check_same_parser(moved, german_pipeline, fingerprint) is moved
    assert check_same_parser(moved, moved.model, None) is moved
    with pytest.raises(ValueError, match="cannot read those of 'bundled'"):
        check_same_parser(stk.Parser(), german_pipeline, fingerprint)

    patterns = folder / "entity_ruler" / "patterns.jsonl"
    patterns.write_text(patterns.read_text().replace("PER", "ODD").replace("placeName", "ODD"))
    with pytest.raises(ValueError, match="has changed"):
        check_same_parser(moved, moved.model, fingerprint)
    assert not moved.finds_entities()


def test_a_folder_with_a_pickle_is_refused(german_pipeline, tmp_path):
    folder = shutil.copytree(german_pipeline.removeprefix("spacy:"), tmp_path / "copy")
    (folder / "features.pkl").write_bytes(b"")
    with pytest.raises(ValueError, match=r"features\.pkl is a pickle"):
        stk.Parser(f"spacy:{folder}").parse(["Wer ist Anna"])


def test_a_classifier_on_another_language_saves_and_takes_no_other_parser(german_pipeline, tmp_path):
    texts = ["Wer ist Anna", "Wer war Bach", "Wo liegt Bonn", "Wo ist Rom"]
    labels = ["H", "H", "L", "L"]
    stk.QuestionClassifier("ne", parser=german_pipeline).fit(texts, labels).save(tmp_path / "m.stk")
    model = stk.load(tmp_path / "m.stk")
    assert model.predict(["Wo liegt Ulm"]).tolist() == ["L"]
    with pytest.raises(ValueError, match="cannot read those of 'bundled'"):
        model.set_params(parser="bundled").predict(texts)
    with pytest.raises(ValueError, match="English"):
        stk.QuestionClassifier("classes", parser=german_pipeline).fit(texts, labels)
