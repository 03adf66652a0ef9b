"""Text as something that a kernel can compare: bags of n-grams, word vectors and pretrained encoders."""
