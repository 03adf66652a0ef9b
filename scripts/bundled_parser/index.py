"""Writes the index and the fingerprint through which stk runs the built models without spaCy, stanza or torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.lang.norm_exceptions import BASE_NORMS
from spacy.language import Language
from spacy.symbols import IDS
from spacy.tokenizer import Tokenizer
from stanza.models.common.vocab import VOCAB_PREFIX
from stanza.models.constituency.parse_transitions import Transition

from stk.parsing.back_end import files_fingerprint

from .reference import load_tagger

Arrays = dict[str, np.ndarray]


def _layers(nlp: Language, component: str, name: str) -> list[Any]:
    return [layer for layer in nlp.get_pipe(component).model.walk(order="dfs_pre") if layer.name == name]


def _parameters(layer: Any, prefix: str, **names: str) -> Arrays:
    return {f"{prefix}.{ours}": layer.get_param(theirs) for ours, theirs in names.items()}


def _encoder_arrays(nlp: Language) -> Arrays:
    (static_vectors,) = _layers(nlp, "tok2vec", "static_vectors")
    arrays = {"encoder.project": static_vectors.get_param("W")}
    for number, table in enumerate(_layers(nlp, "tok2vec", "hashembed")):
        arrays[f"encoder.table{number}"] = table.get_param("E")
    for number, maxout in enumerate(_layers(nlp, "tok2vec", "maxout")):
        arrays |= _parameters(maxout, f"encoder.maxout{number}", weight="W", bias="b")
    for number, norm in enumerate(_layers(nlp, "tok2vec", "layernorm")):
        arrays |= _parameters(norm, f"encoder.maxout{number}", gain="G", shift="b")
    return arrays


def _entity_arrays(nlp: Language) -> Arrays:
    reduce, output = _layers(nlp, "ner", "linear")
    (hidden,) = _layers(nlp, "ner", "precomputable_affine")
    arrays = _parameters(reduce, "entities.reduce", weight="W", bias="b")
    arrays |= _parameters(hidden, "entities.hidden", weight="W", bias="b", pad="pad")
    arrays |= _parameters(output, "entities.output", weight="W", bias="b")
    return arrays


def _locate(folder: Path, file: str, arrays: Arrays) -> dict[str, list[Any]]:
    """Each array's file, offset, type and shape. Both libraries store an array's bytes as they are."""
    content = (folder / file).read_bytes()
    return {
        name: [file, content.index(array.tobytes()), array.dtype.str, list(array.shape)]
        for name, array in arrays.items()
    }


def _tokenizer_rules(nlp: Language) -> dict[str, Any]:
    tokenizer = nlp.tokenizer
    special_cases = {}
    for chunk, tokens in sorted(tokenizer.rules.items()):
        if not chunk.isspace():
            words = [intify_attrs(token) for token in tokens]
            special_cases[chunk] = [[word[ORTH], word.get(NORM) or nlp.vocab[word[ORTH]].norm_] for word in words]
    affixes = (tokenizer.prefix_search, tokenizer.suffix_search, tokenizer.infix_finditer)
    without_special_cases = Tokenizer(nlp.vocab, None, *affixes, url_match=tokenizer.url_match)
    with_affixes = [
        chunk
        for chunk in special_cases
        if tokenizer.find_prefix(chunk) or tokenizer.find_suffix(chunk) or tokenizer.find_infix(chunk)
    ]
    return {
        "prefix": tokenizer.prefix_search.__self__.pattern,
        "suffix": tokenizer.suffix_search.__self__.pattern,
        "infix": tokenizer.infix_finditer.__self__.pattern,
        "url": tokenizer.url_match.__self__.pattern,
        "norms": BASE_NORMS,
        "special_cases": special_cases,
        "split_special_cases": [[token.text for token in without_special_cases(chunk)] for chunk in with_affixes],
        "end_marks": sorted(nlp.get_pipe("sentencizer").punct_chars),
    }


def make_index(folder: Path) -> dict[str, Any]:
    """The contents of `index.json` for the models in a folder."""
    nlp = load_tagger(folder)
    constituency = torch.load(folder / "constituency.pt", weights_only=True)["params"]
    vectors = torch.load(folder / "vectors.pt", weights_only=True)
    (softmax,) = _layers(nlp, "tagger", "softmax")
    files = {
        "vectors.pt": {"word_vectors": vectors["emb"].numpy()},
        "constituency.pt": {name: tensor.numpy() for name, tensor in constituency["model"].items()},
        "tagger/tok2vec/model": _encoder_arrays(nlp),
        "tagger/tagger/model": _parameters(softmax, "tagger", weight="W", bias="b"),
        "tagger/ner/model": _entity_arrays(nlp),
    }
    places: dict[str, list[Any]] = {}
    for file, arrays in files.items():
        places |= _locate(folder, file, arrays)

    shift, close, *opens = constituency["transitions"]
    labels = [Transition.from_repr(transition).label for transition in opens]
    if (shift, close, labels) != ("Shift", "CloseConstituent", constituency["constituent_opens"]):
        raise ValueError("stanza's transitions are not in the order that stk's parser expects")
    moves = nlp.get_pipe("ner").moves
    return {
        "arrays": places,
        "tokenizer": _tokenizer_rules(nlp),
        "symbols": IDS,
        "seeds": [table.attrs["seed"] for table in _layers(nlp, "tok2vec", "hashembed")],
        "tags": list(nlp.get_pipe("tagger").labels),
        "entity_moves": [moves.get_class_name(move) for move in range(moves.n_moves)],
        "words": vectors["vocab"]["_id2unit"][len(VOCAB_PREFIX) :],
        "learnt_words": constituency["words"],
        "learnt_tags": constituency["tags"],
        "phrase_labels": [label for (label,) in labels],
    }


def make_fingerprint(folder: Path) -> str:
    """A digest of the models in a folder."""
    tagger_files = [path for path in (folder / "tagger").rglob("*") if path.name in ("model", "tokenizer")]
    return files_fingerprint([folder / "constituency.pt", folder / "vectors.pt", *tagger_files])


def write(folder: Path) -> None:
    """Write `index.json`, with one line for each of its parts, and `fingerprint.txt`."""
    parts = [f'"{name}":{json.dumps(part, separators=(",", ":"))}' for name, part in make_index(folder).items()]
    (folder / "index.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")
    (folder / "fingerprint.txt").write_text(make_fingerprint(folder) + "\n")
