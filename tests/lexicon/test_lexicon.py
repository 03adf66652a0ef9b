import pytest

import stk
from stk.lexicon.classes import load_classes
from stk.lexicon.growing import grow_classes, write_classes
from stk.lexicon.vectors import english_vectors


def similarity(a, b, **settings):
    """Leaves alone count when the tags differ, and a pre-terminal then adds next to nothing."""
    settings = {"alpha": 0.3, "beta": 0.2, "kappa": 0.7, "lam": 1e-12, "mu": 1, "normalize": False} | settings
    return round(stk.SemanticTreeKernel(**settings).gram([a], [b])[0, 0], 9)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("(NN car)", "(NN car)", 1),
        ("(NN car)", "(NN automobile)", 0.3),
        ("(NNS Cars)", "(NN AUTOMOBILE)", 0.3),
        ("(NNS geese)", "(NN goose)", 0.3),
        ("(VBD bought)", "(VB purchase)", 0.3),
        ("(JJR larger)", "(JJ big)", 0.3),
        ("(NN dog)", "(NN canine)", 0.2),
        ("(NN canine)", "(NN dog)", 0.2),
        ("(NN dog)", "(NN carnivore)", 0),  # two steps up
        ("(VB book)", "(VB reserve)", 0.3),
        ("(NN book)", "(VB reserve)", 0),
        ("(VBD was)", "(NNP Washington)", 0),
        ("(NN boss)", "(NN Bos)", 0),
        ("(POS##NN LEX##car::n)", "(POS##NN LEX##automobile::n)", 0.3),
    ],
)
def test_wordnet(a, b, expected):
    assert similarity(a, b, features="wordnet") == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("(NNS Daughters)", "(NN robber)", 0.7),
        ("(NN airport)", "(NNS states)", 0.7),
        ("(NN airport)", "(VBZ states)", 0),
        ("(NN airport)", "(NN robber)", 0),
    ],
)
def test_shipped_classes(a, b, expected):
    assert similarity(a, b, features="classes") == expected


def test_a_folder_of_ones_own(tmp_path):
    (tmp_path / "shade.txt").write_bytes("Red \r\n\r\n# a note\r\ncrème\r\ncity\r\n".encode("utf-8-sig"))
    (tmp_path / "german.txt").write_text("# inflect: no\nhau\nberg\n")
    assert similarity("(JJ red)", "(X crème)", classes=tmp_path) == 0.7
    assert similarity("(JJ red)", "(NNS cities)", classes=tmp_path) == 0.7
    assert similarity("(NOUN Haus)", "(NOUN Berg)", classes=tmp_path, features="classes") == 0
    (tmp_path / "stop.txt").write_text("halt\nred\n")
    with pytest.raises(ValueError, match=r"stop.txt, line 2: 'red' is also in the class 'shade'"):
        load_classes(tmp_path)
    with pytest.raises(ValueError, match="no word lists"):
        load_classes(tmp_path / "missing")


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "glove.txt"])
def test_vector_files(tmp_path, name):
    from gensim.models import KeyedVectors

    vectors, path = KeyedVectors(2), str(tmp_path / name)
    vectors.add_vectors(["foo", "bar", "baz"], [[1, 0], [4, 3], [0, 1]])
    vectors.save_word2vec_format(path, binary=name == "v.bin", write_header=name != "glove.txt")
    assert similarity("(X Foo)", "(Y bar)", vectors=path) == similarity("(X foo)", "(Y bar)", vectors=vectors) == 0.8
    assert similarity("(X baz)", "(Y bar)", vectors=path, min_cosine=0.7) == 0


def test_smoothed_words_match_wherever_they_stand():
    a, b = "(LEX##dog::n (LEX##big::j))", "(X (Y LEX##cat::n))"
    assert stk.PartialTreeKernel().gram([a], [b])[0, 0] == 0
    smoothed = stk.SmoothedPartialTreeKernel(kappa=0.5, normalize=False)
    assert smoothed.gram([a], [b])[0, 0] == pytest.approx(0.5 * 0.4**3)


@pytest.mark.parametrize("source", ["wordnet", "vectors"])
def test_classes_grow_from_seeds(tmp_path, source):
    seeds = {"bird": ["sparrow", "eagle", "owl"], "music: tools": ["violin", "piano", "flute"]}
    lists = grow_classes(seeds, english_vectors() if source == "vectors" else None)
    assert "finch" in lists["bird"] and "cello" in lists["music: tools"]
    assert not {"table", "mountain", "horse", "hammer"} & {word for words in lists.values() for word in words}
    write_classes(tmp_path, lists)
    assert similarity("(NN finch)", "(NNS owls)", classes=tmp_path) == 0.7
    with pytest.raises(ValueError, match="already holds"):
        write_classes(tmp_path, lists)
