"""Builds resources/wordnet from NLTK's WordNet 3.0: python -m scripts.build_wordnet"""

from pathlib import Path

import nltk
import numpy as np
from nltk.corpus import wordnet

OUT = Path(__file__).parents[1] / "resources" / "wordnet"
PARTS_OF_SPEECH = {"noun": ("n", "noun"), "verb": ("v", "verb"), "adjective": ("a", "adj"), "adverb": ("r", "adv")}


def text(lines: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def ragged(name: str, lists: list[list[int]]) -> dict[str, np.ndarray]:
    return {
        f"{name}_counts": np.array([len(items) for items in lists], np.uint8),
        name: np.array([item for items in lists for item in items], np.int32),
    }


def main() -> None:
    try:
        wordnet.ensure_loaded()
    except LookupError:
        nltk.download("wordnet", raise_on_error=True)
    synsets = list(wordnet.all_synsets())
    numbers = {synset: number for number, synset in enumerate(synsets)}
    arrays = ragged("hypernyms", [sorted(numbers[above] for above in synset.hypernyms()) for synset in synsets])
    senses = []
    for name, (letter, stem) in PARTS_OF_SPEECH.items():
        lemmas = sorted(lemma for lemma in wordnet.all_lemma_names(letter) if "_" not in lemma)  # a leaf is one word
        # In WordNet's order, the commonest sense first.
        senses += [list(dict.fromkeys(numbers[use.synset()] for use in wordnet.lemmas(w, letter))) for w in lemmas]
        with wordnet.open(f"{stem}.exc") as file:
            arrays[f"{name}_exceptions"] = text([line for line in file.read().splitlines() if "_" not in line])
        arrays[f"{name}_lemmas"] = text(lemmas)
    OUT.mkdir(exist_ok=True)
    np.savez_compressed(OUT / "wordnet.npz", allow_pickle=False, **arrays, **ragged("senses", senses))
    (OUT / "LICENSE").write_text(wordnet.license(), encoding="utf-8")


if __name__ == "__main__":
    main()
