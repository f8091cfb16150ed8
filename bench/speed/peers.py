"""What Wellworn is timed against. Each is filled, and gives its look-up as a function that must hit."""

import json
import os
import socket
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bench.speed.workloads import Fields
from wellworn.graph.cache.embedding import Embedder

Lookup = Callable[[Any], object]
os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_TELEMETRY="False")


def _hit(found: object) -> object:
    if not found:
        raise RuntimeError("A peer missed, so its time would not be that of a hit.")
    return found


def filter_and_score(folder: Path, works: Sequence[Fields]) -> Lookup:
    """The straightforward design for seeds: a SQLite filter query, then a scoring loop."""
    db = sqlite3.connect(folder / "patterns.db")
    db.execute("CREATE TABLE patterns (node_type, layer, tenant, state, constraints, conventions, success)")
    db.execute("CREATE INDEX coarse ON patterns (node_type, layer, tenant, state)")
    rows = [(json.dumps(_constraints(work["input"])), json.dumps(work["conventions"])) for work in works]
    db.executemany("INSERT INTO patterns VALUES ('service', 'default', 't', 'validated', ?, ?, 0.5)", rows)
    db.commit()
    query = """SELECT rowid, state, constraints, conventions, success FROM patterns
        WHERE node_type = ? AND layer = 'default' AND tenant = 't' AND state IN ('validated', 'promoted')"""

    def best(work: Fields) -> object:
        top, given, wanted = (0.70, None), work["input"], work["conventions"]
        for row_id, state, constraints, conventions, success in db.execute(query, [work["nodeType"]]):
            checks, own = json.loads(constraints), json.loads(conventions)
            met = sum(_CHECKS[kind](given.get(path), value) for path, kind, value in checks) / len(checks)
            agreed = sum(wanted.get(key) == value for key, value in own.items()) / len(
                own.keys() | wanted.keys()
            )
            score = (
                0.40 * met + 0.25 * (1.0 if state == "promoted" else 0.65) + 0.20 * agreed + 0.15 * success
            )
            if score > top[0]:
                top = (score, row_id)
        return top[1]

    return best


_CHECKS: dict[str, Callable[[Any, Any], bool]] = {
    "exists": lambda found, _: found is not None,
    "equals": lambda found, value: found == value,
    "contains": lambda found, value: value in found,
    "gte": lambda found, value: found >= value,
    "lte": lambda found, value: found <= value,
}


def _constraints(metadata: Fields) -> list[tuple[str, str, object]]:
    checks: list[tuple[str, str, object]] = []
    for path, value in metadata.items():
        if isinstance(value, bool):
            checks.append((path, "equals", value))
        elif isinstance(value, int):
            checks += [(path, "gte", value), (path, "lte", value)]
        elif isinstance(value, list):
            checks += [(path, "contains", item) for item in value]
        else:
            checks.append((path, "exists", None))
    return checks


def gptcache(folder: Path, prompts: Sequence[str], model: Embedder) -> Lookup:
    """On SQLite and FAISS, with the embedding model that Wellworn uses."""
    import gptcache.utils

    def refuse(package: str) -> None:
        raise RuntimeError(f"GPTCache tried to install {package}.")

    gptcache.utils.prompt_install = refuse
    from gptcache import Cache, Config
    from gptcache.adapter.api import get
    from gptcache.manager import manager_factory
    from gptcache.processor.pre import get_prompt
    from gptcache.similarity_evaluation import SearchDistanceEvaluation

    def embed(text: str, **_: object) -> np.ndarray:
        return model.embed([text])[0]

    sizes = {"max_size": 2 * len(prompts), "vector_params": {"dimension": len(embed("size"))}}
    manager, cache = manager_factory("sqlite,faiss", data_dir=str(folder / "gptcache"), **sizes), Cache()
    cache.init(
        pre_embedding_func=get_prompt,
        embedding_func=embed,
        data_manager=manager,
        similarity_evaluation=SearchDistanceEvaluation(),
        config=Config(similarity_threshold=0.6),  # As loose as ours is set, so that every request hits.
    )
    manager.close = lambda: None  # At exit it would save its index into a folder that is gone.
    cache.import_data(list(prompts), ["an answer"] * len(prompts))
    return lambda prompt: _hit(get(prompt, cache_obj=cache))


@contextmanager
def litellm(prompts: Sequence[str], asked: Sequence[str]) -> Iterator[Lookup]:
    """`completion()` on Redis. Its `mock_response` stands in for the model, so nothing leaves the machine."""
    import litellm
    import redis

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            time.sleep(0.5)
            litellm.telemetry = False
            litellm.cache = litellm.Cache(type="redis", host="127.0.0.1", port=port, ttl=3600)

            def complete(prompt: str) -> object:
                messages = [{"role": "user", "content": prompt}]
                answer = litellm.completion("gpt-4o", messages, mock_response="an answer", caching=True)
                return answer._hidden_params.get("cache_hit")

            redis.Redis(port=port).mset(dict.fromkeys(set(prompts) - set(asked), "an answer"))
            for prompt in asked:
                complete(prompt)
            yield lambda prompt: _hit(complete(prompt))
        finally:
            server.terminate()
