"""Semantic classes, WordNet and word vectors, turned into word similarity as arrays."""
