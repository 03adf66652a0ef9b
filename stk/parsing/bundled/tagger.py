"""Tags and named entities, from the convolutional network that spaCy trained."""

import re
from functools import lru_cache

import numpy as np

from stk.parsing.bundled._hashing import embed_keys, hash_string
from stk.parsing.bundled._layers import Linear, Maxout
from stk.parsing.bundled.tokenizer import Token
from stk.parsing.bundled.weights import Embedding, Weights
from stk.trees.rewrites import Entity
from stk.utils.lists import number_distinct

_DEPTH = 4  # layers, each of which sees one more token on both sides
_REMEMBERED_TOKENS = 50_000
_LONGEST_SHAPE = 99  # characters
_MORE_THAN_FOUR = re.compile(r"(.)\1{4,}")


def _character_shape(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "d" if character.isdigit() else character


def word_shape(word: str) -> str:
    """spaCy's shape of a word: "Xxxxx" for "Hamlet", and "dd.d" for "37.5"."""
    if len(word) > _LONGEST_SHAPE:
        return "LONG"
    return _MORE_THAN_FOUR.sub(lambda run: run[0][:4], "".join(map(_character_shape, word)))


def _maxout(weights: Weights, name: str) -> Maxout:
    return Maxout(*(weights[f"{name}.{part}"] for part in ("weight", "bias", "gain", "shift")))


class TokenEncoder:
    """A vector for each token, from its spelling, its word vector and its neighbours."""

    def __init__(self, weights: Weights, word_vectors: Embedding) -> None:
        self._symbols: dict[str, int] = weights.index["symbols"]  # strings for which spaCy has a fixed key
        self._seeds: list[int] = weights.index["seeds"]
        self._tables = [weights[f"encoder.table{number}"] for number in range(len(self._seeds))]
        self._word_vectors = word_vectors
        self._project = Linear(weights["encoder.project"])
        self._mix = _maxout(weights, "encoder.maxout0")
        self._layers = [_maxout(weights, f"encoder.maxout{number + 1}") for number in range(_DEPTH)]
        self._keys = lru_cache(_REMEMBERED_TOKENS)(self._spelling_keys)

    def _spelling_keys(self, token: Token) -> list[int]:
        features = (token.norm, token.word[:1], token.word[-3:], word_shape(token.word))
        return [self._symbols.get(feature) or hash_string(feature) for feature in features]

    def _embed(self, tokens: list[Token]) -> np.ndarray:
        keys = np.array([self._keys(token) for token in tokens], np.uint64)
        parts = list(map(embed_keys, self._tables, keys.T, self._seeds))
        parts.append(self._project(self._word_vectors([token.word.lower() for token in tokens])))
        return self._mix(np.concatenate(parts, axis=1))

    def __call__(self, texts: list[list[Token]]) -> np.ndarray:
        """A row for each token of each text. At least one text must have a token."""
        distinct, numbers = number_distinct([token for tokens in texts for token in tokens])
        embedded = self._embed(distinct)
        # Rows of zeros lie around each text, as many as keep the last layer from seeing another text.
        text_numbers = np.repeat(np.arange(len(texts)), [len(tokens) for tokens in texts])
        rows = np.arange(len(numbers)) + _DEPTH * (text_numbers + 1)
        width = embedded.shape[1]
        vectors = np.zeros((rows[-1] + 1 + _DEPTH, width), np.float32)
        vectors[rows] = embedded[numbers]
        for layer in self._layers:
            windows = np.ndarray((len(vectors) - 2, 3 * width), np.float32, vectors, strides=vectors.strides)
            vectors[1:-1] += layer(windows)
        return vectors[rows]


class EntityRecogniser:
    """Labels each token in turn as the Beginning, Inside or Last of an entity, as a Unit, or as Outside of any."""

    def __init__(self, weights: Weights) -> None:
        self._reduce = Linear(weights["entities.reduce.weight"], weights["entities.reduce.bias"])
        # The hidden layer reads the token and, within an entity, its first token and the one before this.
        current, first, previous = (
            np.concatenate(weight.transpose(1, 0, 2)) for weight in weights["entities.hidden.weight"]
        )
        self._current = Linear(current, weights["entities.hidden.bias"].T.ravel())
        self._within = Linear(np.concatenate([first, previous], axis=1))
        self._outside = weights["entities.hidden.pad"][0, 1:].sum(axis=0).T.ravel()
        self._output = Linear(weights["entities.output.weight"], weights["entities.output.bias"])
        self._moves: list[tuple[str, str]] = [(name[0], name[2:]) for name in weights.index["entity_moves"]]
        self._first_moves = self._penalties(["O", *self._names("B"), *self._names("U")])
        self._only_moves = self._penalties(["O", *self._names("U")])

    def _names(self, action: str) -> list[str]:
        return [f"{action}-{kind}" for move, kind in self._moves if move == action and kind]

    def _penalties(self, legal: list[str]) -> np.ndarray:
        names = [f"{action}-{kind}" if action != "O" else action for action, kind in self._moves]
        return np.array([0 if name in legal else -np.inf for name in names], np.float32)

    def _scores(self, pieces: np.ndarray) -> np.ndarray:
        width = pieces.shape[1] // 2
        return self._output(np.maximum(pieces[:, :width], pieces[:, width:]))

    def __call__(self, vectors: np.ndarray, sentence_ends: list[int]) -> list[Entity]:
        """The entities among the rows of `vectors`. None goes past the end of a sentence."""
        reduced = self._reduce(vectors)
        current = self._current(reduced)
        is_last = np.zeros(len(vectors), bool)
        is_last[np.array(sentence_ends) - 1] = True

        # Most tokens are outside any entity, and their moves can be chosen all at once.
        penalties = np.where(is_last[:, None], self._only_moves, self._first_moves)
        moves = (self._scores(current + self._outside) + penalties).argmax(axis=1)
        entities = []
        end = 0
        for start, move in enumerate(moves.tolist()):
            action, kind = self._moves[move]
            if action == "O" or start < end:
                continue
            end = start + 1
            if action == "B":
                inside = self._moves.index(("I", kind))
                last = self._moves.index(("L", kind))
                while not is_last[end]:
                    context = self._within(reduced[[start, end - 1]].reshape(1, -1))
                    (scores,) = self._scores(current[end] + context)
                    if scores[last] > scores[inside]:
                        break
                    end += 1
                end += 1
            entities.append(Entity(start, end, kind))
        return entities


class Tagger:
    """Penn Treebank tags, and the names of people, organisations and places."""

    def __init__(self, weights: Weights, word_vectors: Embedding) -> None:
        self._encoder = TokenEncoder(weights, word_vectors)
        self._output = Linear(weights["tagger.weight"], weights["tagger.bias"])
        self._tags: list[str] = weights.index["tags"]
        self._recogniser = EntityRecogniser(weights)

    def __call__(self, texts: list[list[Token]], sentence_ends: list[int]) -> tuple[list[str], list[Entity]]:
        """The tags and the entities of the texts' tokens, which are numbered in one row, as `sentence_ends` are."""
        if not any(texts):
            return [], []
        vectors = self._encoder(texts)
        tags = [self._tags[number] for number in self._output(vectors).argmax(axis=1).tolist()]
        return tags, self._recogniser(vectors, sentence_ends)
