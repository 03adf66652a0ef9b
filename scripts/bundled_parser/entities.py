"""Labels the tagger's training sentences with people, organisations and places, using a BERT model."""

import torch
from tqdm import tqdm
from transformers import AutoModelForTokenClassification, AutoTokenizer

SOURCE = "dslim/bert-base-NER"
_TYPES = {"PER": "PERSON", "ORG": "ORGANIZATION", "LOC": "LOCATION"}


def _well_formed(tags: list[str]) -> list[str]:
    """The tags with stk's types, and with every entity opened by a B."""
    result = []
    previous = None
    for tag in tags:
        kind = _TYPES.get(tag[2:])
        if kind is None:
            result.append("O")
        elif kind == previous and tag.startswith("I"):
            result.append(f"I-{kind}")
        else:
            result.append(f"B-{kind}")
        previous = kind
    return result


def label(sentences: list[list[str]]) -> list[list[str]]:
    """One IOB tag for each word."""
    tokenizer = AutoTokenizer.from_pretrained(SOURCE)
    model = AutoModelForTokenClassification.from_pretrained(SOURCE).eval()
    labels = [["O"] * len(words) for words in sentences]
    # Only a sentence with a capital after its first word is worth the model's time.
    chosen = [i for i, words in enumerate(sentences) if any(w[0].isupper() and w != "I" for w in words[1:])]
    chosen.sort(key=lambda i: len(tokenizer.tokenize(" ".join(sentences[i]))))
    for start in tqdm(range(0, len(chosen), 32), desc="entities"):
        batch = chosen[start : start + 32]
        encoded = tokenizer([sentences[i] for i in batch], is_split_into_words=True, padding=True, return_tensors="pt")
        with torch.inference_mode():
            best = model(**encoded).logits.argmax(2).tolist()
        for row, index in enumerate(batch):
            pieces = [encoded.word_to_tokens(row, word) for word in range(len(sentences[index]))]
            labels[index] = _well_formed([model.config.id2label[best[row][p.start]] if p else "O" for p in pieces])
    return labels
