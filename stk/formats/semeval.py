"""The XML of SemEval's Task 3, on community question answering."""

import io
import re
from collections.abc import Iterator
from typing import Any

from stk.formats.source import Source, share
from stk.formats.unsupported import is_html
from stk.io.records import Record, object_records

_XML_START = re.compile(r"\s*<(?:\?xml|xml|!DOCTYPE|!--).*[>\[]$")
_OPENING_TAG = re.compile(r"\s*<(?!e[12]>)[A-Za-z_][^<>]*>")
# One text, with markup.
_HTML_POST = re.compile(r"\s*<(?:p|div|span|blockquote|pre|code|a href|b|i|em|strong|h\d|[ou]l)\b")


def is_xml(source: Source) -> bool:
    """Whether the input is XML, and not sentences with some tags in them."""
    lines = source.glance
    if not lines or not lines[0].lstrip().startswith("<") or is_html(source):
        return False
    if _XML_START.match(lines[0]):
        return True
    if source.is_stream or not _OPENING_TAG.match(lines[0]):
        return False
    if _OPENING_TAG.fullmatch(lines[0]):
        return True
    return not _HTML_POST.match(lines[0]) and share(lambda line: line.endswith(">"), lines) > 0.9


def records(source: Source) -> Iterator[Record]:
    """A row for each thread, with the new question that it was found for, if any."""
    if source.columns.is_plain and not source.columns.given:
        raise ValueError(f"{source.name} is XML, which stk reads only as a forum's threads; save it as a table or JSON")
    return object_records(_rows(source), source.columns, "thread")


def _parse(source: Source) -> Any:
    from defusedxml import DefusedXmlException, ElementTree  # not part of the light install

    try:
        return ElementTree.parse(io.StringIO("".join(source.lines()).lstrip())).getroot()
    except ElementTree.ParseError as error:
        raise ValueError(f"{source.name} is not well-formed XML ({error}); correct it, or copy it again") from None
    except DefusedXmlException:
        raise ValueError(f"{source.name} declares XML entities, which stk does not expand; write them out") from None


def _rows(source: Source) -> Iterator[dict[str, Any]]:
    root = _parse(source)
    if root.find(".//Thread") is None:
        raise ValueError(
            f"{source.name} is XML that holds no questions in a <Thread>; "
            "give an XML file of SemEval's Task 3, or a Stack Exchange dump"
        )
    for number, element in enumerate(root, 1):
        threads = list(element.iter("Thread"))
        if not threads or any(thread.find("RelQuestion") is None for thread in threads):
            raise ValueError(
                f"{source.name}: <{element.tag}> number {number} has no <Thread> with a <RelQuestion>; add it"
            )
        new = _new_question(element) if element.tag == "OrgQuestion" else {}
        for thread in threads:
            yield new | _related_question(thread)


def _new_question(element: Any) -> dict[str, Any]:
    return {
        "orgq_id": element.get("ORGQ_ID"),
        "orgq_subject": element.findtext("OrgQSubject"),
        "orgq_body": element.findtext("OrgQBody"),
    }


def _related_question(thread: Any) -> dict[str, Any]:
    question = thread.find("RelQuestion")
    return {
        "relq_id": question.get("RELQ_ID"),
        "relq_subject": question.findtext("RelQSubject"),
        "relq_body": question.findtext("RelQBody"),
        "relq_category": question.get("RELQ_CATEGORY"),
        "relq_rank": question.get("RELQ_RANKING_ORDER"),
        "label": question.get("RELQ_RELEVANCE2ORGQ", "").strip("?"),
        "comments": [comment.text or "" for comment in thread.iter("RelCText")],
    }
