"""What the transformers that build a task's trees from parses have in common."""

from abc import ABC, abstractmethod
from typing import Any, Self

from stk.parsing.parser import Parser, TextTransformer, as_parser
from stk.parsing.texts import Text
from stk.utils.checks import check_parameters
from stk.utils.lists import as_list


def as_rows(examples: Any, what: str) -> list[Any]:
    """The rows of a table with several columns, or the items of any other sequence."""
    shape: Any = getattr(examples, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        return examples.__array__().tolist()
    return as_list(examples, what)


class TreeBuilder(TextTransformer, ABC):
    """A scikit-learn step that parses the texts in each example, and rewrites their trees. It learns nothing."""

    parser: Parser | str
    n_jobs: int | None

    @abstractmethod
    def _texts(self, X: Any) -> list[Text]:
        """Check the examples, and list the texts that are to be parsed."""

    @abstractmethod
    def _build(self, X: Any, parser: Parser, predicting: bool) -> list[Any]:
        """The result for each example."""

    def _checked_parser(self) -> Parser:
        check_parameters(self)
        return as_parser(self.parser, self.n_jobs)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the training examples and their language. There is nothing to learn.

        Parameters
        ----------
        X : sequence
            The examples.
        y : ignored

        Returns
        -------
        self

        Examples
        --------
        >>> from stk import RelationalTrees
        >>> RelationalTrees().fit([("Who wrote Emma?", "Jane Austen wrote it.")])
        RelationalTrees()
        """
        self._checked_parser().check_language(self._texts(X))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> list[Any]:
        """Build the trees of training examples, whose parses go through the parser's cache.

        Parameters
        ----------
        X : sequence
            The examples.
        y : ignored

        Returns
        -------
        list
            A tree, or a pair of trees, for each example.

        Examples
        --------
        >>> from stk import RelationalTrees
        >>> [(question, answer)] = RelationalTrees().fit_transform([("Who wrote Emma?", "Jane Austen wrote it.")])
        >>> question.leaves()
        ['who', 'write', 'emma', '?']
        """
        return self._build(X, self._checked_parser(), predicting=False)

    def transform(self, X: Any) -> list[Any]:
        """Build the trees of examples for a prediction. No text is written to disk.

        Parameters
        ----------
        X : sequence
            The examples.

        Returns
        -------
        list
            A tree, or a pair of trees, for each example.

        Examples
        --------
        >>> from stk import PathEnclosedTrees
        >>> builder = PathEnclosedTrees(sequence=False, hypernyms=False)
        >>> (tree,) = builder.transform(["The <e1>fire</e1> came from a <e2>spark</e2>."])
        >>> tree.leaves()
        ['fire', 'came', 'from', 'a', 'spark']
        """
        return self._build(X, self._checked_parser(), predicting=True)
