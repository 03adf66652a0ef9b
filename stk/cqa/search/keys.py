"""Texts as 64-bit keys, which load at once, are found by array operations, and do not spell the text out."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from stk.cqa.questions import Question


def text_keys(texts: Iterable[str]) -> np.ndarray:
    """A key for each text, the same in every process."""
    digests = [blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest() for text in texts]
    return np.frombuffer(b"".join(digests), "<i8").astype(np.int64)


def thread_keys(questions: Iterable[Question]) -> np.ndarray:
    """A key for each question's id, title and description together, which make it one thread."""
    return text_keys("\0".join((question.id, question.title, question.description)) for question in questions)
