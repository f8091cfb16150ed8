"""A peer may sign anything. Its bundle is refused whole or taken whole, and the tenant's matches go on."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import sharing
from tests.support import Api, ApiError, greeting, service
from wellworn.core.errors import BadInput
from wellworn.core.sharing.bundle import Bundle, Request
from wellworn.core.sharing.signing import Envelope, Identity

ROUNDS = 60
SIGNER = Identity(bytes(32), "acme")
SEALED = SIGNER.seal(Bundle(issued_at=1, kept=["a"]), SIGNER.public_key)
ODD = [
    None,
    True,
    -1,
    0,
    1e308,
    10**30,
    float("nan"),
    "",
    "${x|y}",
    "${text.a|snake}",
    "\0",
    "x" * 600,
    [],
    {},
    [[]],
]
ODD += [["copy", [9]], ["each", [], []], ["text", [["copy"]]], {"each": "x"}, "metadata.a|", "L0"]


def opened(text):
    return Envelope.read(text, "bundle", 10_000).open(Bundle, "bundle")


@given(st.integers(0, len(SEALED) - 1), st.characters() | st.just("\ud800") | st.just(""))
def test_no_character_of_a_bundle_can_change(place, character):
    changed = SEALED[:place] + character + SEALED[place + 1 :]
    if changed != SEALED:
        with pytest.raises(BadInput):
            opened(changed)


def test_a_signed_request_is_no_bundle_and_deep_json_is_refused():
    assert opened(SEALED).kept == ["a"]
    with pytest.raises(BadInput, match="is not a wellworn-bundle"):
        opened(SIGNER.seal(Request(issued_at=1), SIGNER.public_key))
    with pytest.raises(BadInput, match="malformed"):
        opened(SIGNER.sign(Bundle.kind(), SIGNER.public_key, "[" * 5000))


def places(value):
    for key in (
        list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(value[key])


def test_whatever_a_peer_signs_matches_go_on(api, store):
    sharing.promoted(api)
    sharing.crystallized(api)
    taker, random = Api(api.url, api.org + "b"), Random(7)
    sharing.pair(api, taker)
    sharing.grant(api, "L0", peer="taker")
    good, signer = Envelope.read(sharing.export(api), "bundle", 2**20), Identity(store.secret, api.org)
    works, outcomes = [greeting(taker, 1)[0], greeting(taker, 2)[0], service(taker, "Order")[0]], set()
    for turn in range(ROUNDS):
        bundle = json.loads(good.payload) | {"issuedAt": store.clock()}
        holder, key = random.choice(list(places(bundle["patterns" if turn % 2 else "templates"])))
        holder[key] = random.choice(ODD)
        try:
            sharing.take(taker, signer.sign(good.kind, good.audience, json.dumps(bundle)))
        except ApiError as refusal:
            outcomes.add(refusal.code)
            continue
        outcomes.add("taken")
        assert all(taker.match(work)["zone"] != "REPLAY" for work in works), (key, holder)
    assert outcomes == {"taken", "BAD_INPUT"}
