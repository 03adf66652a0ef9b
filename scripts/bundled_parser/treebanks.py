"""The treebanks, brought to one style and split into train, dev and held-out parts."""

import gzip
import re
import sys
import tarfile
from pathlib import Path

from stanza.models.constituency.parse_tree import Tree
from stanza.models.constituency.tree_reader import read_trees

TaggedSentence = list[tuple[str, str]]

_NOT_WORDS = {"-NONE-", "CODE", "SU"}  # traces and transcription marks
_TAG_SPELLINGS = {
    "?": ".",
    "!": ".",
    "`": "``",
    "'": "''",
    "NPP": "NNP",
    "-LSB-": "-LRB-",
    "-RSB-": "-RRB-",
    "(": "-LRB-",
    ")": "-RRB-",
}
_WORD_SPELLINGS = {"<<": '"', "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def _cleaned(tree: Tree) -> Tree | None:
    label = re.sub(r"(?<=\w)[-=]\w.*", "", tree.label)  # function tags and indices
    if tree.is_preterminal():
        if label in _NOT_WORDS:
            return None
        word = tree.children[0].label
        return Tree(_TAG_SPELLINGS.get(label, label), Tree(_WORD_SPELLINGS.get(word, word)))
    children = [child for child in map(_cleaned, tree.children) if child is not None]
    if len(children) == 1 and children[0].label == label and not children[0].is_preterminal():
        return children[0]
    return Tree(label, children) if children else None


def _read(text: str, source: str) -> list[Tree]:
    trees = []
    for chunk in re.split(r"\n(?=\()", text.strip()):
        try:
            (tree,) = read_trees(chunk, use_tqdm=False)
        except ValueError:
            print(f"{source}: skipped a malformed tree", file=sys.stderr)
            continue
        cleaned = _cleaned(tree if tree.label == "ROOT" else Tree("ROOT", tree))
        if cleaned is not None:
            trees.append(cleaned)
    return trees


def _archive(path: Path, suffix: str) -> list[list[Tree]]:
    """The trees of each file, in the order of the files' names."""
    files = []
    with tarfile.open(path) as archive:
        for name in sorted(archive.getnames()):
            member = archive.extractfile(name) if name.endswith(suffix) else None
            if member:
                files.append(_read(member.read().decode("utf-8", "replace"), name))
    return files


def _part(position: int) -> str:
    if position % 10 == 9:
        return "held_out"
    return "dev" if position % 20 == 4 else "train"


def fingerprint(words: list[str]) -> str:
    """Equal for two copies of a sentence that differ in case, spacing or punctuation."""
    return re.sub(r"[^a-z0-9]", "", "".join(words).lower())


def tagged(tree: Tree) -> TaggedSentence:
    return [(node.children[0].label, node.label) for node in tree.yield_preterminals()]


class Treebanks:
    """`questions` and `masc` map "train", "dev" and "held_out" to trees; `gum` is all training."""

    def __init__(self, data: Path) -> None:
        self._data = data
        folder = data / "treebanks"
        self.questions: dict[str, list[Tree]] = {"train": [], "dev": [], "held_out": []}
        self.masc: dict[str, list[Tree]] = {"train": [], "dev": [], "held_out": []}

        for position, line in enumerate((folder / "questionbank.mrg").read_text("utf-8").splitlines()):
            line = re.sub(r"\( (-[LR]RB-)\)", r"(\1 \1)", line).replace("( )", "")
            self.questions[_part(position)] += _read(line, "QuestionBank")
        for position, trees in enumerate(_archive(folder / "masc-ptb.tar.gz", ".mrg")):
            self.masc[_part(position)] += trees
        self.gum = [tree for trees in _archive(folder / "gum-automatic.tar.gz", ".ptb") for tree in trees]

        self._reserved = {
            fingerprint(tree.leaf_labels()) for tree in self.questions["dev"] + self.questions["held_out"]
        }
        self.questions["train"] = [t for t in self.questions["train"] if self._is_free(t.leaf_labels())]

    def _is_free(self, words: list[str]) -> bool:
        return fingerprint(words) not in self._reserved

    def web_sentences(self) -> list[TaggedSentence]:
        """The English Web Treebank's words and Penn tags."""
        text = gzip.decompress((self._data / "treebanks/en_ewt-ud-dev.conllu.gz").read_bytes()).decode()
        blocks = [[line.split("\t") for line in block.splitlines()] for block in text.strip().split("\n\n")]
        return [[(row[1], row[4]) for row in rows if row[0].isdigit()] for rows in blocks]

    def untagged_questions(self) -> list[list[str]]:
        """The UIUC training questions that QuestionBank lacks, without their labels."""
        known = self._reserved | {fingerprint(tree.leaf_labels()) for tree in self.questions["train"]}
        lines = (self._data / "uiuc/train_5500.label").read_text("latin-1").splitlines()
        questions = [line.split()[1:] for line in lines]
        return [words for words in questions if fingerprint(words) not in known]
