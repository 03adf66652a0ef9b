"""Text where it is not parsed: words, TF-IDF, subword vectors and sentence encoders."""
