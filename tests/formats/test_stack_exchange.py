import gzip

import pytest

import stk
from stk.formats.stack_exchange import dump_rows, is_dump

POSTS = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<posts>
  <row Id="9" PostTypeId="2" ParentId="1" Score="-1" Body="Wait." />
  <row Id="1" PostTypeId="1" AcceptedAnswerId="3" Title="Why does dough not rise?" Body="&lt;p&gt;It’s flat.&lt;/p&gt;"
       Tags="&lt;bread&gt;&lt;yeast&gt;" />
  <row Id="2" PostTypeId="2" ParentId="1" Score="10" Body="Old yeast." />
  <row Id="3" PostTypeId="2" ParentId="1" Score="2" Body="Too cold." />
  <row Id="4" PostTypeId="5" Body="A tag's wiki." />
  <row Id="5" PostTypeId="1" Title="My dough stays flat" Tags="|dough|bread|" />
  <row Id="6" PostTypeId="1" Title="Which oven?" />
  <row Id="7" PostTypeId="2" ParentId="404" Body="An answer to a deleted question." />
</posts>"""
LINKS = """<postlinks>
  <row Id="1" PostId="5" RelatedPostId="1" LinkTypeId="3" />
  <row Id="2" PostId="5" RelatedPostId="6" LinkTypeId="1" />
  <row Id="3" PostId="404" RelatedPostId="1" LinkTypeId="3" />
</postlinks>"""


def write_dump(folder):
    folder.mkdir()
    (folder / "Posts.xml").write_text(POSTS, "utf-8")
    (folder / "PostLinks.xml").write_text(LINKS)
    return folder


@pytest.mark.parametrize("name", [".", "Posts.xml", "gzipped", "UTF-16"])
def test_a_dump_is_read_as_threads_with_links(name, tmp_path):
    folder = write_dump(tmp_path / "site")
    if name == "gzipped":
        for file in list(folder.iterdir()):
            file.with_suffix(".xml.gz").write_bytes(gzip.compress(file.read_bytes()))
            file.unlink()
    if name == "UTF-16":
        (folder / "Posts.xml").write_text(POSTS[1:].replace("utf-8", "utf-16"), "utf-16")
    first, second, third = stk.read_threads(folder / name if name == "Posts.xml" else folder)
    answers = ["Too cold.", "Old yeast.", "Wait."]
    assert first == stk.Question("Why does dough not rise?", "<p>It’s flat.</p>", answers, "bread", "1")
    assert (second.category, second.duplicate_of, second.linked_to) == ("dough", ("1",), ("6",))
    assert third == stk.Question("Which oven?", id=6)


def test_a_post_with_very_long_markup_is_read_as_its_text(tmp_path):
    body = "&lt;p&gt;&lt;strong&gt;x&lt;/strong&gt;&lt;/p&gt;" * 5000
    (tmp_path / "Posts.xml").write_text(f'<posts><row Id="1" PostTypeId="1" Title="Why?" Body="{body}"/></posts>')
    assert stk.read_threads(tmp_path)[0].description.split() == ["x"] * 5000


def test_the_links_may_be_missing(tmp_path):
    (write_dump(tmp_path / "site") / "PostLinks.xml").unlink()
    assert [row["duplicate_of"] for row in dump_rows(tmp_path / "site")] == [[], [], []]
    assert not is_dump(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("Posts.xml", POSTS[:400], "not well-formed"),
        ("Posts.xml", "", "not well-formed"),
        ("Posts.xml", "<posts/>", "no questions"),
        ("Posts.xml", LINKS, "holds <postlinks>"),
        ("Posts.xml", '<posts><row Id="1"/></posts>', "row 1 has no PostTypeId"),
        ("Posts.xml", POSTS.replace('"10"', '"ten"'), "row 3: the Score"),
        ("Posts.xml", '<!DOCTYPE posts [<!ENTITY a "b">]><posts/>', "entities"),
        ("Posts.xml.gz", POSTS, "gzip"),
    ],
    ids=lambda value: value[:12],
)
def test_a_faulty_dump_is_refused(name, text, message, tmp_path):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(ValueError, match=message):
        list(dump_rows(tmp_path / name))
