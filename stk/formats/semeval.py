"""The files of SemEval's Task 3: its XML, and the official scorer's lines."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from defusedxml import DefusedXmlException, ElementTree

from stk.cqa.questions import Pair


def _thread(thread: Any) -> dict[str, Any]:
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


def xml_rows(lines: Iterable[str], source: str) -> Iterator[dict[str, Any]]:
    """A row for each thread, with the new question that it was found for, if any."""
    try:
        root = ElementTree.parse(io.StringIO("".join(lines))).getroot()
    except ElementTree.ParseError as error:
        raise ValueError(f"{source} is not well-formed XML ({error}); correct it, or copy it again") from None
    except DefusedXmlException:
        raise ValueError(f"{source} declares XML entities, which stk does not expand; write them out") from None
    if not len(root):
        raise ValueError(f"{source} holds no questions; give an XML file of SemEval's Task 3")
    for number, element in enumerate(root, 1):
        threads = list(element.iter("Thread"))
        if not threads or any(thread.find("RelQuestion") is None for thread in threads):
            raise ValueError(f"{source}: <{element.tag}> number {number} has no <Thread> with a <RelQuestion>; add it")
        new = {
            "orgq_id": element.get("ORGQ_ID"),
            "orgq_subject": element.findtext("OrgQSubject"),
            "orgq_body": element.findtext("OrgQBody"),
        }
        yield from ((new if element.tag == "OrgQuestion" else {}) | _thread(thread) for thread in threads)


def scorer_line(pair: Pair, score: float) -> str:
    if len(pair.new.id.split()) != 1 or len(pair.related.id.split()) != 1:
        raise ValueError("the scorer's format needs an id without spaces for both questions; add new_id and related_id")
    return f"{pair.new.id}\t{pair.related.id}\t0\t{score!r}\t{'true' if score > 0 else 'false'}"
