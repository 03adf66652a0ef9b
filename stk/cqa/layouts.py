"""The usual names of the columns in a forum's tables, as keys: without case, spaces or punctuation."""

from stk.io.columns import LABELS, Layout

_TITLES = ("title", "subject", "questiontitle", "question", "text", "relqsubject", "标题", "问题")
_DESCRIPTIONS = ("description", "body", "questionbody", "content", "details", "text", "relqbody", "描述")
_ANSWERS = ("answers", "comments", "replies", "answer", "comment", "reply", "回答", "答案")
_CATEGORIES = ("category", "topic", "relqcategory", "类别", "分类")

TOPIC: Layout = {"title": _TITLES, "description": _DESCRIPTIONS, "label": (*LABELS, *_CATEGORIES)}
THREAD: Layout = {
    "title": _TITLES,
    "description": _DESCRIPTIONS,
    "answers": _ANSWERS,
    "category": _CATEGORIES,
    "id": ("id", "questionid", "threadid", "qid", "relqid"),
    "duplicate_of": ("duplicateof", "duplicateofid", "dupof", "duplicateid"),
    "linked_to": ("linkedto",),
}


def _names(sides: tuple[str, ...], number: int, endings: tuple[str, ...]) -> tuple[str, ...]:
    """Such as "querytitle" and "title1", for the first question's title."""
    by_side = [side + ending for ending in endings for side in sides]
    by_number = [f"{ending}{number}" for ending in endings if ending]
    return (*by_side, *by_number)


_NEW = ("new", "orgq", "query", "original", "newquestion", "question")
_RELATED = ("related", "relq", "candidate", "relatedquestion")
_TITLE_ENDINGS = ("subject", "title", "question", "text", "")
_DESCRIPTION_ENDINGS = ("body", "description")
_ID_ENDINGS = ("id", "qid")

# "#1 String" and "Quality" are MRPC's, "sentence" is QNLI's and WikiQA's, and "qtext" and "atext" are TrecQA's.
PAIR: Layout = {
    "new": (*_names(_NEW, 1, _TITLE_ENDINGS), "q1", "sentence1", "1string", "qtext"),
    "new_description": _names(_NEW, 1, _DESCRIPTION_ENDINGS),
    "new_id": (*_names(_NEW, 1, _ID_ENDINGS), "1id"),
    "related": (*_names(_RELATED, 2, _TITLE_ENDINGS), "q2", "sentence2", "2string", "atext", "sentence"),
    "related_description": _names(_RELATED, 2, _DESCRIPTION_ENDINGS),
    "related_id": (*_names(_RELATED, 2, _ID_ENDINGS), "2id"),
    "answers": (*_ANSWERS, "relatedanswers"),
    "category": (*_CATEGORIES, "relatedcategory"),
    "rank": ("rank", "searchrank", "relqrank", "relatedrank"),
    "label": ("relevant", "label", "isduplicate", "duplicate", "similar", "relevance", "target", "quality"),
}
