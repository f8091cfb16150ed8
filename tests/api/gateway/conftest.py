import json
import time
from collections import Counter

import anthropic
import openai
import pytest
import urllib3
from prometheus_client.parser import text_string_to_metric_families

from bench.gateway_upstream import environment, standing_in
from tests.fixtures import Clock, Dice, serving
from tests.support import Api
from wellworn.graph.access.store import Store
from wellworn.graph.settings import Settings

LABEL = '{"zone": "north", "amount": 1.0, "detail": {"b": "é", "a": null}}'


def model(asked):
    """Looks up an order in two tools at once, then answers. Other requests get a label or a greeting."""
    first = asked.texts[0]
    if asked.results or asked.texts[1:]:
        return f"Seen {len(asked.texts)} turns and {len(asked.results)} results."
    if first.startswith("Where is order"):
        order = first.split()[-1]
        return [("get_order", {"order": order, "full": True}), ("get_parcel", {"order": order})]
    if first.startswith("Refund"):
        return [("refund", {"order": first.split()[-1]})]
    return LABEL if first.startswith("Label") else "Hello there."


@pytest.fixture(scope="session")
def stand_in():
    with standing_in(model) as upstream:
        yield upstream


@pytest.fixture
def upstream(stand_in):
    yield stand_in
    stand_in.fault = None


@pytest.fixture(scope="session")
def gateway_store(settings, embedder, stand_in):
    """Makes a store whose gateway is on."""

    def make(**changes):
        named = {
            name.removeprefix("WELLWORN_").lower(): value for name, value in environment(stand_in.url).items()
        }
        prices = {"own-model": {"input": 2, "cachedInput": 1, "output": 10}}
        given = settings.model_dump() | named | {"prices": prices, "gateway_match_seconds": 30} | changes
        return Store(Settings(**given), clock=Clock(), random=Dice(), embedder=embedder)

    return make


@pytest.fixture(scope="session")
def gateway(gateway_store):
    store = gateway_store()
    with serving(store) as store.url:
        yield store


class Agent:
    """The vendors' clients and a bare one, with a gateway key for the project `shop`."""

    def __init__(self, url, org, store):
        self.admin, self.url, self.store = Api(url, org), url, store
        self.key = self.admin.with_key("shop", ["GATEWAY"]).key
        options = {"api_key": self.key, "max_retries": 0, "timeout": 30, "_strict_response_validation": True}
        self.openai = openai.OpenAI(base_url=f"{url}/v1", **options)
        self.anthropic = anthropic.Anthropic(base_url=url, **options)
        self._http = urllib3.PoolManager(retries=False, timeout=30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.openai.close()
        self.anthropic.close()
        self._http.clear()

    def post(self, body, path="/v1/chat/completions", headers=None, **options):
        headers = {"authorization": f"Bearer {self.key}"} | (headers or {})
        sent = body if isinstance(body, bytes) else json.dumps(body)
        return self._http.request("POST", self.url + path, body=sent, headers=headers, **options)

    def ask(self, text="Hi", headers=None, **fields):
        return self.post(
            {"model": "m", "messages": [{"role": "user", "content": text}]} | fields, headers=headers
        )

    def run(self, response, fields="id work output steps { op args } copiedCalls"):
        """The stored run that a response names, or None."""
        self.settle()
        return self.admin.impl(response.headers["wellworn-run-id"], fields)

    def settle(self):
        self.admin("{ whoami { id } }")  # By its answer, the worker has queued the calls before it.
        deadline = time.monotonic() + 60
        while self.store.pending_runs:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def metric(self, name):
        """By result, or as a whole under None."""
        self.settle()
        families = text_string_to_metric_families(self.admin.get("/metrics").data.decode())
        samples = [
            sample for family in families for sample in family.samples if sample.name == f"wellworn_{name}"
        ]
        found = Counter()
        for sample in samples:
            if sample.labels["namespace"] == self.admin.org:
                found[sample.labels.get("result") or sample.labels.get("kind")] += sample.value
        return dict(found)


@pytest.fixture
def agent(gateway, org, upstream):
    with Agent(gateway.url, org, gateway) as made:
        yield made


@pytest.fixture(scope="session")
def agent_of():
    return Agent
