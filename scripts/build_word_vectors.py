"""Builds resources/vectors from a sentence encoder: python -m scripts.build_word_vectors"""

from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

OUT = Path(__file__).parents[1] / "resources" / "vectors"
SOURCE = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 128


def main() -> None:
    model = SentenceTransformer(SOURCE)
    words = sorted(w for w in model.tokenizer.get_vocab() if w.isascii() and not w.startswith(("##", "[")))
    vectors = model.encode(words, batch_size=512, normalize_embeddings=True).astype(np.float64)
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:DIMENSIONS].T
    vectors /= np.abs(vectors).max(axis=1, keepdims=True)  # only direction counts
    table = (vectors * 127).round().astype(np.int8)
    OUT.mkdir(exist_ok=True)
    np.savez_compressed(OUT / "english.npz", words=np.frombuffer("\n".join(words).encode(), np.uint8), table=table)


if __name__ == "__main__":
    main()
