"""`Parser`: texts in, trees out, through the cache and on all cores."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
from sklearn.base import BaseEstimator, TransformerMixin
from tqdm import tqdm

from stk.io.text import StrPath
from stk.parsing.analysis import Analysis
from stk.parsing.cache import ParseCache, default_folder
from stk.parsing.languages import check_language
from stk.parsing.models import BUNDLED, analyse_batch, fingerprint, is_loaded, language
from stk.trees.tree import Tree
from stk.utils.cluster import has_cluster, map_tasks
from stk.utils.lists import as_list
from stk.utils.threads import worker_count

LONGEST_TEXT = 100_000  # characters
_BATCH_CHARACTERS = 12_000
_BATCHES_WORTH_A_PROCESS = 3  # starting one takes about as long as parsing these
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")

_workers_with: dict[str, int] = {}  # how many of joblib's reusable processes have loaded each model


def check_length(text: str, what: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"{what} has {len(text):,} characters and the limit is {LONGEST_TEXT:,}; split it")
    return text


def as_texts(texts: Any) -> list[str]:
    """Texts with one spelling for each accent and each run of spaces."""
    cleaned = []
    for position, text in enumerate(as_list(texts, "text")):
        if not isinstance(text, str):
            advice = "TreeKernelSVC takes trees" if hasattr(text, "label") else "use '' for a missing one"
            raise TypeError(f"text {position} is {type(text).__name__} {text!r:.60}, not a string; {advice}")
        check_length(text, f"text {position}")
        cleaned.append(" ".join(_INVISIBLE.sub(" ", unicodedata.normalize("NFC", text)).split()))
    return cleaned


def _batches(texts: list[str]) -> list[list[str]]:
    """Texts of like length go together, the longest first, so that all workers finish at about the same time."""
    batches: list[list[str]] = []
    room = 0
    for text in sorted(texts, key=len, reverse=True):
        if room <= 0:
            batches.append([])
            room = _BATCH_CHARACTERS
        batches[-1].append(text)
        room -= len(text) + 1
    return batches


class Parser(TransformerMixin, BaseEstimator):
    """Turns each text into one tree, with a ROOT over all of its sentences.

    model     "bundled": the compact English constituency parser that ships with stk;
              "stanza:LANGUAGE": stanza's official constituency parser, downloaded once;
              "spacy:NAME": dependency trees from a spaCy pipeline or its folder
    cache     True for the user's cache folder (or STK_CACHE_DIR), another folder, or False
    n_jobs    processes for large jobs; -1 is all cores
    progress  whether long jobs show a bar on a terminal
    """

    def __init__(
        self, model: str = BUNDLED, *, cache: bool | StrPath = True, n_jobs: int | None = -1, progress: bool = True
    ) -> None:
        self.model = model
        self.cache = cache
        self.n_jobs = n_jobs
        self.progress = progress

    def parse(self, texts: Any) -> list[Tree]:
        return [analysis.tree for analysis in self.analyse(texts)]

    def fit(self, X: Any, y: Any = None) -> "Parser":
        """Check the texts' language. There is nothing to learn."""
        self.check_language(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> list[Tree]:
        """Parse training texts."""
        return self.parse(X)

    def transform(self, X: Any) -> list[Tree]:
        """Parse texts for a prediction, and write none of them to disk."""
        return [analysis.tree for analysis in self.analyse(X, predicting=True)]

    def fingerprint(self) -> str:
        """A string that changes whenever the parsing model does."""
        return fingerprint(self.model)

    def language(self) -> str:
        """The code of the language that the model parses, such as "en"."""
        return language(self.model)

    def check_language(self, texts: Any) -> None:
        """Refuse texts that are mostly in another language than the model's."""
        check_language(as_texts(texts), self.language(), self.model)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def analyse(self, texts: Any, *, predicting: bool = False) -> list[Analysis]:
        """Each text's tree, with its words, tags and named entities."""
        texts, cache = as_texts(texts), None
        if not predicting:
            self.check_language(texts)
        if self.cache and not predicting:
            cache = ParseCache(default_folder() if self.cache is True else Path(self.cache), fingerprint(self.model))
        found = cache.get(texts) if cache else {}
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        hidden = None if self.progress and missing else True
        with tqdm(total=len(missing), desc="parsing", unit=" texts", disable=hidden, leave=False, delay=1) as bar:
            for parsed in self._run(_batches(missing)):
                found |= parsed
                bar.update(len(parsed))
                if cache:
                    cache.put(parsed)
        return [found[text] for text in texts]

    def _run(self, batches: list[list[str]]) -> Iterator[dict[str, Analysis]]:
        if has_cluster():
            return map_tasks(analyse_batch, ((self.model, batch) for batch in batches))
        # stanza's official models take gigabytes each, and spread their own work over the cores or a GPU.
        allowed = 1 if self.model.startswith("stanza:") else worker_count(self.n_jobs)
        running = 0 if is_loaded(self.model) or not batches else _workers_with.get(self.model, 0)
        workers = min(allowed, max(len(batches) // _BATCHES_WORTH_A_PROCESS, running))
        if workers <= 1:
            return (analyse_batch(self.model, batch) for batch in batches)
        _workers_with[self.model] = workers
        parallel = joblib.Parallel(workers, return_as="generator", batch_size=1)
        return parallel(joblib.delayed(analyse_batch)(self.model, batch) for batch in batches)


def as_parser(parser: Parser | str, n_jobs: int | None) -> Parser:
    return parser if isinstance(parser, Parser) else Parser(parser, n_jobs=n_jobs)


def check_same_parser(parser: Parser, learnt_from: str, fingerprint: str | None = None) -> Parser:
    """Refuse a parser unless it is the one, of this name and fingerprint, whose trees a model learnt from."""
    is_same = parser.model == learnt_from if fingerprint is None else parser.fingerprint() == fingerprint
    if is_same:
        return parser
    if parser.model == learnt_from:
        raise ValueError(
            f"the parser {learnt_from!r} has changed since this model learnt from its trees; restore it, or train again"
        )
    raise ValueError(
        f"this model learnt from the trees of the parser {learnt_from!r}, and cannot read those of "
        f"{parser.model!r}; use that parser, or train again"
    )
