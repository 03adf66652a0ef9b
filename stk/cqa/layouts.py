"""The usual names of the columns in a forum's tables."""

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
}


def _side(number: int, *names: str) -> dict[str, tuple[str, ...]]:
    def named(*endings: str) -> tuple[str, ...]:
        return (*(name + ending for ending in endings for name in names), *(f"{e}{number}" for e in endings if e))

    return {
        names[0]: (*named("subject", "title", "question", "text", ""), f"q{number}", f"sentence{number}"),
        f"{names[0]}_description": named("body", "description"),
        f"{names[0]}_id": named("id", "qid"),
    }


PAIR: Layout = {
    **_side(1, "new", "orgq", "query", "original", "newquestion", "question"),
    **_side(2, "related", "relq", "candidate", "relatedquestion"),
    "answers": (*_ANSWERS, "relatedanswers"),
    "category": (*_CATEGORIES, "relatedcategory"),
    "rank": ("rank", "searchrank", "relqrank", "relatedrank"),
    "label": ("relevant", "label", "isduplicate", "duplicate", "similar", "relevance", "target"),
}
