"""`Parser`: texts in, trees out, through the cache and on all cores."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from stk.io.text import StrPath
from stk.parsing.analysis import Analysis, find_offsets
from stk.parsing.cache import ParseCache, default_folder
from stk.parsing.languages import check_language
from stk.parsing.locking import import_late
from stk.parsing.models import BUNDLED, back_end, loaded_model
from stk.parsing.texts import Text, checked_text, prepare, restore_offsets, spelling
from stk.parsing.workers import analyse_all
from stk.trees.tree import Tree
from stk.utils.lists import as_list

_FEW_TEXTS = 10  # a prediction parses so few sooner than it looks them up


class TextTransformer(TransformerMixin, BaseEstimator):
    """A scikit-learn step that makes trees from a list of texts, and needs no fitting."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


class Parser(TextTransformer):
    """Turns each text into one tree, with a ROOT over all of its sentences.

    A text is a string, or a list of tokens, each of which becomes one leaf.

    Parameters
    ----------
    model : str, default="bundled"
        "bundled" is the compact English constituency parser that ships with stk. "stanza:LANGUAGE" is stanza's
        official constituency parser, which is downloaded once. "spacy:NAME" gives dependency trees from a spaCy
        pipeline or its folder.
    cache : bool or path, default=True
        Where the analyses of training texts are kept: True for the user's cache folder (or STK_CACHE_DIR), another
        folder, or False for nowhere. Texts that are parsed for a prediction are never written.
    n_jobs : int, default=-1
        The number of cores for large jobs; -1 is all of them.
    progress : bool, default=True
        Whether long jobs show a bar on a terminal.

    References
    ----------
    Liu and Zhang 2017, "In-Order Transition-based Constituent Parsing", TACL 5.

    Examples
    --------
    >>> print(*Parser().parse(["Who wrote Hamlet?"]))
    (ROOT (SBARQ (WHNP (WP Who)) (SQ (VP (VBD wrote) (NP (NNP Hamlet)))) (. ?)))

    >>> from sklearn.pipeline import make_pipeline
    >>> from stk import TreeKernelSVC
    >>> model = make_pipeline(Parser(), TreeKernelSVC())
    >>> model = model.fit(["Who wrote Hamlet?", "Where is Lima?"], ["person", "place"])
    >>> model.predict(["Where is Oslo?"]).tolist()
    ['place']
    """

    def __init__(
        self, model: str = BUNDLED, *, cache: bool | StrPath = True, n_jobs: int | None = -1, progress: bool = True
    ) -> None:
        self.model = model
        self.cache = cache
        self.n_jobs = n_jobs
        self.progress = progress

    def parse(self, texts: Any) -> list[Tree]:
        """Parse texts, through the cache.

        Parameters
        ----------
        texts : sequence of str, or of lists of tokens
            They are refused if most are in another language than the model's.

        Returns
        -------
        list of Tree

        Examples
        --------
        >>> (tree,) = Parser().parse([["I", "like", "New York"]])
        >>> tree.leaves()
        ['I', 'like', 'New York']
        """
        return [analysis.tree for analysis in self.analyse(texts)]

    def analyse(self, texts: Any, *, predicting: bool = False) -> list[Analysis]:
        """Find each text's tree, words, tags, named entities, lemmas and character offsets.

        Parameters
        ----------
        texts : sequence of str, or of lists of tokens
            The texts.
        predicting : bool, default=False
            If True, no text is written to the cache, and none is refused for its language.

        Returns
        -------
        list of Analysis

        Examples
        --------
        >>> (analysis,) = Parser().analyse(["Where was Johnny Cash born?"])
        >>> analysis.tags
        ['WRB', 'VBD', 'NNP', 'NNP', 'VBN', '.']
        >>> analysis.entities
        [Entity(start=2, end=4, type='PERSON')]
        """
        originals = _checked_texts(texts)
        language = self.language()
        if not predicting:
            self.check_language(originals)
        prepared = [prepare(text, language) for text in originals]
        analyses = self._analyse_distinct(list(dict.fromkeys(prepared)), predicting)
        return [
            _in_original(analyses[text], text, original) for text, original in zip(prepared, originals, strict=True)
        ]

    def _analyse_distinct(self, texts: list[Text], predicting: bool) -> dict[Text, Analysis]:
        cache = None
        if self.cache and not (predicting and len(texts) <= _FEW_TEXTS):
            cache = ParseCache(default_folder() if self.cache is True else Path(self.cache), self.fingerprint())
        analyses = cache.get(texts) if cache else {}
        missing = [text for text in texts if text not in analyses]
        with _progress_bar(len(missing), self.progress) as advance:
            for parsed in analyse_all(self.model, missing, self.n_jobs):
                analyses |= parsed
                advance(len(parsed))
                if cache and not predicting:
                    cache.put(parsed)
        return analyses

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the language of the training texts. There is nothing to learn.

        Parameters
        ----------
        X : sequence of str, or of lists of tokens
            The texts.
        y : ignored

        Returns
        -------
        self

        Examples
        --------
        >>> Parser().fit(["Who wrote Hamlet?"])
        Parser()
        """
        self.check_language(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> list[Tree]:
        """Parse training texts, as `parse` does.

        Parameters
        ----------
        X : sequence of str, or of lists of tokens
            The texts.
        y : ignored

        Returns
        -------
        list of Tree

        Examples
        --------
        >>> Parser().fit_transform(["Who wrote Hamlet?"])[0].leaves()
        ['Who', 'wrote', 'Hamlet', '?']
        """
        return self.parse(X)

    def transform(self, X: Any) -> list[Tree]:
        """Parse texts for a prediction. None is written to disk, or refused for its language.

        Parameters
        ----------
        X : sequence of str, or of lists of tokens
            The texts.

        Returns
        -------
        list of Tree

        Examples
        --------
        >>> Parser().transform(["Who wrote Hamlet?"])[0].leaves()
        ['Who', 'wrote', 'Hamlet', '?']
        """
        return [analysis.tree for analysis in self.analyse(X, predicting=True)]

    def language(self) -> str:
        """Give the language that the model parses.

        Returns
        -------
        str
            Its code.

        Examples
        --------
        >>> Parser().language()
        'en'
        """
        return back_end(self.model).language()

    def check_language(self, texts: Any) -> None:
        """Raise a ValueError if most of the texts are plainly in other languages than the model's.

        Parameters
        ----------
        texts : sequence of str, or of lists of tokens
            The texts, of which a sample is examined.

        Examples
        --------
        >>> Parser().check_language(["Who wrote Hamlet?", "Where is Lima?", "¿Dónde está Lima?"])
        """
        check_language([spelling(text) for text in _checked_texts(texts)], self.language(), self.model)

    def fingerprint(self) -> str:
        """Identify the model, so that an estimator can tell whether it still has the one that it learnt from.

        Returns
        -------
        str
            It changes whenever the model's files do, and not when they move or stk is upgraded.

        Examples
        --------
        >>> Parser().fingerprint() == Parser(cache=False).fingerprint()
        True
        """
        return back_end(self.model).fingerprint()

    def has_penn_labels(self) -> bool:
        """Tell whether the trees have the phrases and tags of the English Penn Treebank, which head rules need.

        Returns
        -------
        bool

        Examples
        --------
        >>> Parser().has_penn_labels()
        True
        """
        return back_end(self.model).has_penn_labels()

    def finds_entities(self) -> bool:
        """Tell whether the model finds people, organisations or places. This loads it.

        Returns
        -------
        bool

        Examples
        --------
        >>> Parser().finds_entities()
        True
        """
        return loaded_model(self.model).finds_entities()


def _checked_texts(texts: Any) -> list[Text]:
    return [checked_text(text, position) for position, text in enumerate(as_list(texts, "text"))]


def _in_original(analysis: Analysis, prepared: Text, original: Text) -> Analysis:
    """The analysis of a prepared text, with offsets that count the characters of the original."""
    if prepared == original:
        return analysis
    if isinstance(original, str):
        return analysis._replace(offsets=restore_offsets(analysis.offsets, spelling(prepared), original))
    return analysis._replace(offsets=find_offsets(original, spelling(original)))


@contextmanager
def _progress_bar(total: int, is_wanted: bool) -> Iterator[Callable[[int], object]]:
    """A function to call with the number of texts just parsed."""
    if not (is_wanted and total > _FEW_TEXTS and sys.stderr and sys.stderr.isatty()):
        yield lambda count: None
        return
    tqdm = import_late("tqdm").tqdm
    with tqdm(total=total, desc="parsing", unit=" texts", leave=False, delay=1) as bar:
        yield bar.update


def as_parser(parser: Parser | str, n_jobs: int | None) -> Parser:
    """An estimator's `parser` parameter, which may be a model's name, as a `Parser`."""
    return parser if isinstance(parser, Parser) else Parser(parser, n_jobs=n_jobs)


def check_same_parser(parser: Parser, learnt_from: str, fingerprint: str | None = None) -> Parser:
    """Refuse a parser unless it is the one from whose trees a model learnt.

    It must have this fingerprint, under any name. Where none was recorded, it must have the name `learnt_from`.
    """
    if fingerprint is None:
        is_same = parser.model == learnt_from
    else:
        has_same_back_end = type(back_end(parser.model)) is type(back_end(learnt_from))
        is_same = has_same_back_end and parser.fingerprint() == fingerprint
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
