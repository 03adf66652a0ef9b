"""Loading a sentence-transformers model, and telling whether it is the one that it was."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stk.utils.offline import is_offline

_PROBE = "Where is the Café's 2nd bus stop, please?"
_PROBE_TOLERANCE = 0.02  # half-precision arithmetic stays within it, and another way of pooling does not


class Fingerprint(NamedTuple):
    """What makes an encoder itself, whatever its folder, its device and the version of its library.

    Attributes
    ----------
    digest : str
        Of the weights, the vocabulary, the prompts and the token limit.
    probe : ndarray
        The vector of a fixed text, which shows all the other settings.
    """

    digest: str
    probe: np.ndarray

    def matches(self, other: "Fingerprint") -> bool:
        """Whether both are of the same encoder."""
        if self.digest != other.digest or self.probe.shape != other.probe.shape:
            return False
        return bool(np.linalg.norm(self.probe - other.probe) <= _PROBE_TOLERANCE)


class LoadedEncoder(NamedTuple):
    """A ``SentenceTransformer`` with its fingerprint."""

    model: Any
    fingerprint: Fingerprint


def load_encoder(name: str) -> LoadedEncoder:
    """The encoder in a folder or of this name. It is loaded again only if a file in its folder changes."""
    files = sorted(Path(name).rglob("*")) if Path(name).is_dir() else []
    statuses = [file.stat() for file in files if file.exists()]
    return _load(name, tuple((status.st_mtime_ns, status.st_size) for status in statuses))


@lru_cache(maxsize=2)
def _load(name: str, version: tuple[tuple[int, int], ...]) -> LoadedEncoder:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError:
        raise ImportError(
            'an encoder needs sentence-transformers; in the stk folder run: pip install ".[encoder]"'
        ) from None
    logging.disable_progress_bar()
    is_folder = Path(name).is_dir()
    try:
        if is_folder:
            _refuse_code(Path(name))
        options = {"use_safetensors": True} if is_folder else {}
        model = SentenceTransformer(name, local_files_only=is_folder or is_offline(), model_kwargs=options)
        return LoadedEncoder(model, _fingerprint(model))
    except _UnsafeFolderError:
        raise
    except Exception as error:  # tokenizers reports a damaged file by a plain Exception
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ValueError(f"cannot load the encoder {name!r} ({cause}){_advice(is_folder)}") from error


def _advice(is_folder: bool) -> str:
    if is_folder:
        return "; a file in that folder is missing, cut short or damaged, so copy or download it again"
    offline = ", and STK_OFFLINE forbids downloads" if is_offline() else ""
    return f"{offline}; give the name of a sentence-transformers model, or a folder that holds one"


class _UnsafeFolderError(ValueError):
    pass


def _refuse_code(folder: Path) -> None:
    """torch unpickles weights that have no safetensors file, and ``modules.json`` can name any class to import."""
    listing = folder / "modules.json"
    modules = json.loads(listing.read_bytes()) if listing.exists() else []
    for module in modules:
        if not module["type"].startswith("sentence_transformers."):
            raise _UnsafeFolderError(f"{listing} names the class {module['type']}, and stk runs no encoder's own code")
    for root in {folder, *(folder / module["path"] for module in modules)}:
        pickles = [file for file in root.rglob("*.bin") if _would_be_loaded(file)]
        for index in root.rglob("*.safetensors.index.json"):
            shards = json.loads(index.read_bytes())["weight_map"].values()
            pickles += [index.with_name(shard) for shard in shards if not shard.endswith(".safetensors")]
        if pickles:
            raise _UnsafeFolderError(
                f"{pickles[0]} holds weights as a pickle, which can run code, so stk does not open it. If you trust "
                f"it, rewrite it as safetensors: SentenceTransformer({str(folder)!r}).save({str(folder)!r})"
            )


def _would_be_loaded(file: Path) -> bool:
    if file.name.startswith("pytorch_model"):
        safe_names = ["model.safetensors", "model.safetensors.index.json"]
        return not any(file.with_name(name).exists() for name in safe_names)
    return file.name == "adapter_model.bin" and not file.with_suffix(".safetensors").exists()


def _fingerprint(model: Any) -> Fingerprint:
    # A checkpoint may lack BERT's pooler, which no encoder uses; it is then random each time.
    weights = [weight for name, weight in model.named_parameters() if ".pooler." not in name]
    # Sorted, and without their names, since versions of the library arrange the weights differently.
    digests = sorted(hashlib.sha256(weight.detach().float().cpu().contiguous().numpy()).digest() for weight in weights)
    vocabulary = model.tokenizer.get_vocab() if hasattr(model.tokenizer, "get_vocab") else {}
    prompts = {name: prompt for name, prompt in model.prompts.items() if prompt}
    settings = json.dumps([vocabulary, prompts, model.max_seq_length], sort_keys=True)
    digest = hashlib.sha256(b"".join(digests) + settings.encode()).hexdigest()[:16]
    probe = model.encode(_PROBE, normalize_embeddings=True, show_progress_bar=False)
    return Fingerprint(digest, probe.astype(np.float32))
