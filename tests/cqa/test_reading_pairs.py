import pytest

import stk

XML = """<?xml version="1.0" encoding="utf-8"?>
<xml version="1.0"><OrgQuestion ORGQ_ID="Q1"><OrgQSubject>Café?</OrgQSubject><OrgQBody>Tea &amp; cake</OrgQBody>
<Thread><RelQuestion RELQ_ID="Q1_R4" RELQ_RANKING_ORDER="4" RELQ_CATEGORY="Food" RELQ_RELEVANCE2ORGQ="PerfectMatch">
<RelQSubject>Tea rooms</RelQSubject><RelQBody/></RelQuestion>
<RelComment><RelCText>By the pier.</RelCText></RelComment></Thread></OrgQuestion></xml>"""
PAIR = stk.Pair(
    stk.Question("Café?", "Tea & cake", id="Q1"), stk.Question("Tea rooms", "", ("By the pier.",), "Food", "Q1_R4"), 4
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", XML),
        (
            "a.csv",
            "Relevant;New;New body;Related;Answers;Category;Rank;New ID;Related ID\n"
            "yes;Café?;Tea & cake;Tea rooms;By the pier.;Food;4;Q1;Q1_R4\n",
        ),
        (
            "a.csv",
            "qid1,qid2,question1,body1,question2,answer_1,answer_2,category,rank,is_duplicate\n"
            "Q1,Q1_R4,Café?,Tea & cake,Tea rooms,By the pier.,,Food,4.0,1\n",
        ),
        (
            "a.jsonl",
            '{"orgq_id": "Q1", "orgq_subject": "Café?", "orgq_body": "Tea & cake", "relq_id": "Q1_R4", "relq_rank": 4, '
            '"relq_subject": "Tea rooms", "relq_body": null, "relq_category": "Food", "label": "Relevant", '
            '"comments": ["By the pier."]}',
        ),
    ],
)
def test_every_format_gives_the_same_pair(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    X, y = stk.read_pairs(tmp_path / name)
    assert (X, y.tolist()) == ([PAIR], [True])


def test_columns_can_be_named_and_labels_left_out(tmp_path):
    (tmp_path / "a.csv").write_text("Asked,Found\nWhy?,How?\n")
    assert stk.read_pairs(tmp_path / "a.csv", columns={"new": "asked", "related": "Found"}) == (
        [stk.Pair("Why?", "How?")],
        None,
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "new,related,label\na,b,1\nc,d,maybe\n", "line 3: the label 'maybe'"),
        ("a.csv", "new,related,label\na,b,1\nc,d,\n", "line 3: there is no label"),
        ("a.csv", "new,related,rank\na,b,first\n", "line 2: the rank 'first'"),
        ("a.csv", "new,other\na,b\n", "line 2: .*no related question"),
        ("a.csv", "Why is it so?,How so?,1\n", "no header"),
        ("a.xml", XML[:-20], "not well-formed .*line 5"),
        ("a.xml", '<!DOCTYPE xml [<!ENTITY a "aaaa">]><xml>&a;</xml>', "declares XML entities"),
    ],
)
def test_bad_pairs_name_the_place_and_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(ValueError, match=message):
        stk.read_pairs(tmp_path / name)


def test_the_official_xml_and_its_json_lines_agree(data):
    X, y = stk.read_pairs(data / "semeval/xml/SemEval2016-Task3-CQA-QL-dev.xml.gz")
    same, labels = stk.read_pairs(data / "semeval/pairs/dev.jsonl")
    assert len(X) == 500 and same == X and (y == labels).all()
    assert stk.ranking_scores([p.new for p in X], y, [-p.rank for p in X])["MAP"] == pytest.approx(0.7135, abs=5e-5)
