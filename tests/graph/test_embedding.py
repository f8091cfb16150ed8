import shutil
import socket

import numpy as np
import pytest

from wellworn.core.errors import Unavailable
from wellworn.graph.cache.embedding import WEIGHT_FILES, Embedder
from wellworn.graph.settings import DEFAULT_MODEL


def loaded(source=DEFAULT_MODEL):
    embedder = Embedder(str(source))
    embedder.load()
    return embedder


@pytest.fixture(scope="module")
def embedder():
    embedder = loaded()
    assert embedder.ready, embedder.problem
    return embedder


@pytest.fixture
def folder(embedder, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    shutil.copy(try_to_load_from_cache(DEFAULT_MODEL, "tokenizer.json"), tmp_path)
    shutil.copy(try_to_load_from_cache(DEFAULT_MODEL, WEIGHT_FILES[0]), tmp_path / "model.onnx")
    return tmp_path


def test_a_paraphrase_is_nearer_than_another_topic(embedder):
    asked, paraphrase, other = embedder.embed(["refund my order", "I want my money back", "restart nginx"])
    assert asked @ paraphrase > asked @ other + 0.3


def test_any_text_gives_a_unit_vector(embedder):
    vectors = embedder.embed(["", " ", "a\0b", "請求書 🧾", "x" * 2**20, "word " * 2**18])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 6, abs=1e-5)
    assert embedder.embed([]).shape == (0, 384)


def test_a_vector_does_not_depend_on_its_batch(embedder):
    alone = embedder.embed(["deploy staging"])[0]
    assert np.array_equal(alone, embedder.embed(["a long text " * 40, "deploy staging"])[1])


def test_a_cached_model_loads_without_the_network(embedder, monkeypatch):
    from huggingface_hub import close_session

    close_session()
    lookups, look_up = [], socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        """The test session's server goes on speaking to its Neo4j meanwhile."""
        return look_up(host, *rest, **options) if host == "127.0.0.1" else lookups.append(host) or []

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    assert loaded().ready
    assert lookups == []


def test_the_name_follows_the_weights_not_the_source(embedder, folder):
    assert loaded(folder).name == embedder.name
    weights = bytearray((folder / "model.onnx").read_bytes())
    weights[len(weights) // 4] ^= 1
    (folder / "model.onnx").write_bytes(weights)
    changed = loaded(folder)
    assert changed.ready
    assert changed.name != embedder.name


def test_a_model_that_cannot_load_says_why(folder):
    assert "no such folder" in loaded(folder / "absent").problem
    (folder / "model.onnx").write_bytes(b"cut off")
    broken = loaded(folder)
    assert not broken.ready
    with pytest.raises(Unavailable, match="Could not load the embedding model"):
        broken.embed(["text"])
    (folder / "model.onnx").unlink()
    assert "model.onnx" in loaded(folder).problem
