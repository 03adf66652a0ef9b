"""The word vectors that the tagger and the constituency parser share."""

from pathlib import Path

import torch
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
from stanza.models.common.vocab import VOCAB_PREFIX
from transformers import AutoModel, AutoTokenizer

SOURCE = "google-bert/bert-base-uncased"
DIMENSIONS = 96


def build(path: Path) -> None:
    """Keep the leading principal components of BERT's input vectors for whole words."""
    pieces = AutoTokenizer.from_pretrained(SOURCE).get_vocab()
    words = sorted((w for w in pieces if w.isascii() and not w.startswith(("##", "["))), key=pieces.get)
    table = AutoModel.from_pretrained(SOURCE).get_input_embeddings().weight.detach()
    vectors = torch.nn.functional.normalize(table[[pieces[word] for word in words]])
    left, _, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    whitened = left[:, :DIMENSIONS] / left[:, :DIMENSIONS].std() * 0.5
    reserved = torch.zeros(len(VOCAB_PREFIX), DIMENSIONS)
    Pretrain(vocab=PretrainedWordVocab(words), emb=torch.cat([reserved, whitened]).half()).save(str(path))
