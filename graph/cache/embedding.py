"""Sentence embeddings from an ONNX model, for finding work with similar text."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from blake3 import blake3
from numpy.typing import NDArray

from wellworn.core.errors import Unavailable
from wellworn.core.vectors.native import onnxruntime
from wellworn.graph.settings import DEFAULT_MODEL

TOKENIZER_FILE = "tokenizer.json"
WEIGHT_FILES = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"]
MAX_TOKENS = 256
MAX_CHARS = MAX_TOKENS * 16


class Embedder:
    """A mean-pooled model, named as on the Hugging Face hub or by its folder.

    `load` and `embed` block, so call them off the event loop. Several threads may embed at once.
    """

    def __init__(self, source: str = DEFAULT_MODEL) -> None:
        self.source = source
        self.ready = False
        self.problem = ""
        self.name = ""
        """A digest of the loaded files. Compare only vectors that were made under one name."""

    def load(self) -> None:
        """Make the model `ready`, or say in `problem` why it is not."""
        try:
            self._load()
        except Exception as error:  # The hub, ONNX Runtime and tokenizers share no error class.
            self.problem = f"Could not load the embedding model {self.source}: {error}"
        else:
            self.problem = ""
            self.ready = True

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text, from its first `MAX_TOKENS` tokens."""
        if not self.ready:
            raise Unavailable(self.problem or "The embedding model is not loaded yet.")
        # One at a time: an int8 model scales its activations by the whole batch, which shifts each vector.
        vectors = [self._vector(text) for text in texts]
        return np.array(vectors, dtype=np.float32).reshape(len(texts), self._dimensions)

    def _load(self) -> None:
        tokenizer, weights = _find_files(self.source)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._token_ids = _load_tokenizer(tokenizer)
        self._dimensions = len(self._vector("warm up"))
        self.name = blake3().update_mmap(weights).update_mmap(tokenizer).hexdigest(length=8)

    def _vector(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self._token_ids(text[:MAX_CHARS])], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        mean: NDArray[np.float32] = tokens.mean(axis=0)
        return mean / np.linalg.norm(mean)


def _load_tokenizer(path: Path) -> Callable[[str], Sequence[int]]:
    """Load a tokenizer with either API. litellm and transformers need a `tokenizers` older than 1.0."""
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(path))
    if tokenizers.__version__.startswith("0."):
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return lambda text: tokenizer.encode(text).ids
    compiled, truncation = tokenizer.compile(), tokenizers.Truncation(max_length=MAX_TOKENS)
    return lambda text: compiled.encode(text, padding=None, truncation=truncation).ids


def _find_files(source: str) -> tuple[Path, Path]:
    """The tokenizer and the weights: from a folder, else from the hub's cache, else from the hub."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        weights = next((folder / name for name in WEIGHT_FILES if (folder / name).is_file()), None)
        if weights is None or not (folder / TOKENIZER_FILE).is_file():
            raise FileNotFoundError(f"the folder needs {TOKENIZER_FILE} and one of {', '.join(WEIGHT_FILES)}")
        return folder / TOKENIZER_FILE, weights
    if folder.is_absolute() or source.startswith("."):
        raise FileNotFoundError("there is no such folder")
    return _from_hub(source, [TOKENIZER_FILE]), _from_hub(source, WEIGHT_FILES)


def _from_hub(model: str, names: list[str]) -> Path:
    """The first of these files that is cached, else the first that the hub has."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The library reads it when it is imported.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in names:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return Path(cached)
    for name in names:
        try:
            return Path(hf_hub_download(model, name))
        except RemoteEntryNotFoundError:
            continue
    raise FileNotFoundError(f"the hub has none of {', '.join(names)} for it")
