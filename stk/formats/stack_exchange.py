"""A Stack Exchange data dump: the threads of Posts.xml, and the links between them in PostLinks.xml."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from stk.io.compression import SUFFIXES, decompressed
from stk.io.text import LONGEST_TEXT, StrPath
from stk.text.markup import plain_text

_POSTS = "posts"
_LINKS = "postlinks"
_QUESTION = "1"  # values of PostTypeId
_ANSWER = "2"
_LINK_PARTS = {"1": "linked_to", "3": "duplicate_of"}  # by LinkTypeId
_TAG = re.compile(r"[^<>|]+")  # dumps have <a><b> or |a|b|


class _Answer(NamedTuple):
    id: str
    votes: int
    body: str


def is_dump(path: StrPath) -> bool:
    """Whether `path` is named Posts.xml, compressed or not, or is a folder that holds such a file."""
    path = Path(path)
    if os.path.isdir(path):  # noqa: PTH112  # unlike Path.is_dir, it takes a text that is too long to be a name
        return _find(path, _POSTS) is not None
    return _is_named(path, _POSTS)


def dump_files(path: StrPath) -> list[Path]:
    """The files that `dump_rows` reads: the posts, and then the links if the same folder has them."""
    path = Path(path)
    posts = _find(path, _POSTS) if path.is_dir() else path
    if posts is None:
        raise ValueError(f"the folder {path} holds no Posts.xml; unpack a site's dump there")
    links = _find(posts.parent, _LINKS)
    return [posts] if links is None else [posts, links]


def dump_rows(path: StrPath) -> Iterator[dict[str, Any]]:
    """A row for each question of a dump.

    Parameters
    ----------
    path : path
        A site's folder or its Posts.xml, which may be compressed. The XML is streamed, and only the text is kept.

    Yields
    ------
    dict
        With the keys id, title, description (HTML), answers, category (the first tag), duplicate_of and linked_to.
        The accepted answer comes first, and the others by their votes.
    """
    posts, *link_files = dump_files(path)
    threads: dict[str, dict[str, Any]] = {}
    accepted: dict[str, str | None] = {}
    answers: dict[str | None, list[_Answer]] = defaultdict(list)  # after a merge, one can come before its question
    for number, post in _xml_rows(posts, _POSTS, required=("Id", "PostTypeId")):
        if post["PostTypeId"] == _QUESTION:
            threads[post["Id"]] = _thread(post)
            accepted[post["Id"]] = post.get("AcceptedAnswerId")
        elif post["PostTypeId"] == _ANSWER:
            answers[post.get("ParentId")].append(_answer(post, f"{posts}, row {number}"))
    if not threads:
        raise ValueError(f"{posts} holds no questions; give the Posts.xml of a Stack Exchange site")
    for links in link_files:
        _add_links(threads, links)
    for question_id, thread in threads.items():
        thread["answers"] = _best_first(answers.pop(question_id, []), accepted[question_id])
        yield thread


def _is_named(path: Path, table: str) -> bool:
    return path.name.lower() in [f"{table}.xml{suffix}" for suffix in ("", *SUFFIXES)]


def _find(folder: Path, table: str) -> Path | None:
    return min((path for path in folder.glob("*") if _is_named(path, table)), default=None)


def _thread(post: dict[str, str]) -> dict[str, Any]:
    first_tag = _TAG.search(post.get("Tags", ""))
    return {
        "id": post["Id"],
        "title": post.get("Title", ""),
        "description": _description(post.get("Body", "")),
        "category": first_tag.group() if first_tag else "",
        "duplicate_of": [],
        "linked_to": [],
    }


def _description(body: str) -> str:
    """The site limits what a user types, but its HTML can run past the longest text that stk reads."""
    return body if len(body) <= LONGEST_TEXT else plain_text(body)


def _answer(post: dict[str, str], place: str) -> _Answer:
    try:
        votes = int(post.get("Score") or 0)
    except ValueError:
        raise ValueError(f"{place}: the Score {post['Score']!r} is not a whole number; correct it") from None
    return _Answer(post["Id"], votes, post.get("Body", ""))


def _best_first(answers: list[_Answer], accepted_id: str | None) -> list[str]:
    ordered = sorted(answers, key=lambda answer: (answer.id != accepted_id, -answer.votes))
    return [answer.body for answer in ordered]


def _add_links(threads: dict[str, dict[str, Any]], path: Path) -> None:
    """Links from deleted questions stay in a dump, and are passed over."""
    for _, link in _xml_rows(path, _LINKS, required=("PostId", "RelatedPostId", "LinkTypeId")):
        part = _LINK_PARTS.get(link["LinkTypeId"])
        if part and link["PostId"] in threads:
            threads[link["PostId"]][part].append(link["RelatedPostId"])


def _xml_rows(path: Path, table: str, required: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
    """The number and attributes of each ``<row>``. Memory does not grow with the file."""
    from defusedxml import DefusedXmlException, ElementTree  # which the light install lacks

    try:
        with decompressed(path) as file:
            events = ElementTree.iterparse(file, events=("start",))
            _, root = next(events)
            if root.tag.lower() != table:
                raise ValueError(f"{path} holds <{root.tag}>, not the <{table}> of a Stack Exchange dump")
            for number, (_, row) in enumerate(events, 1):
                for name in required:
                    if name not in row.attrib:
                        raise ValueError(f"{path}, row {number} has no {name}; copy the dump again")
                yield number, row.attrib
                root.clear()
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"{path} is not well-formed XML ({error}); correct it, or copy it again") from None
    except DefusedXmlException:
        raise ValueError(f"{path} declares XML entities, which stk does not expand; write them out") from None
