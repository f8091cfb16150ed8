"""Made-up work, drawn afresh from a seed."""

from collections.abc import Iterable
from itertools import islice
from random import Random
from typing import Any

from wellworn import Client

Fields = dict[str, Any]
ACCEPT = {"evaluator": "checker", "accepted": True}
_FEATURES = ["pagination", "search", "audit", "export", "webhooks", "caching", "versions", "tags"]
_WORDS = [
    "cancel renew move export archive approve merge split review publish restore translate",
    "invoice order ticket report contract shipment booking account lease budget recipe policy",
    "warehouse clinic school harbour studio farm museum airport library garage bakery theatre",
    "today tomorrow overnight quarterly urgently quietly again first last twice soon later",
    "audits growth repairs taxes safety holidays training weather quality savings hiring travel",
]
_METHOD = """
    def {name}(self, {entity}_id: str, limit: int = {limit}) -> {kind}:
        {entity} = self.repository.get({entity}_id)
        if {entity} is None:
            raise LookupError({entity}_id)
        self.events.publish("{name}", {entity})
        return self.repository.{name}({entity}, limit=limit)
"""


class Workloads:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)

    def word(self) -> str:
        return "".join(self.random.choices("bcdfgklmnprstvz", k=8))

    def spec_node(self, namespace: str) -> Fields:
        draw = self.random
        metadata = {
            "name": self.word(),
            "authRequired": draw.random() < 0.5,
            "softDelete": draw.random() < 0.5,
            "fieldCount": draw.randint(1, 40),
            "relations": draw.randint(0, 9),
            "features": draw.sample(_FEATURES, draw.randint(0, 3)),
        }
        conventions = {"language": "python", "orm": draw.choice(["django", "sqlalchemy"])}
        return {"namespace": namespace, "nodeType": "service", "input": metadata, "conventions": conventions}

    def candidate(self, tenant: str) -> Fields:
        """A run whose outcome no other has, so that it founds a pattern."""
        return self.run(self.spec_node(f"{tenant}/library"), {"plan": self.word()})

    def request(self, namespace: str, kind: str) -> tuple[Fields, Fields]:
        """One of a kind's works with its answer: each kind is a template with one hole."""
        name = self.word()
        work = {"namespace": namespace, "nodeType": "request", "input": {"kind": kind, "customer": name}}
        return work, {"to": name, "message": f"Your request has been filed under the heading {kind[::-1]}."}

    def sentence(self) -> str:
        verb, thing, place, when, why = (self.random.choice(words.split()) for words in _WORDS)
        return f"{verb} the {thing} for the {place} {when}, because of {why}"

    def label(self, sentence: str) -> Fields:
        """One of 144 answers to a sentence, by its verb and its object."""
        verb, _, thing = sentence.split()[:3]
        return {"intent": f"intent_{_WORDS[0].split().index(verb)}_{_WORDS[1].split().index(thing)}"}

    def source_file(self, namespace: str, *, flags: bool = True) -> Fields:
        """A run with a service of about 15 kB. Siblings share most methods, and each has some of its own.

        Without `flags`, its work is what `wellworn learn` records: an entity, and the file's path as the key.
        """
        work, draw = self.spec_node(namespace), self.random
        entity = work["input"]["name"]
        shared = [f"{verb}_{why}" for verb in _WORDS[0].split() for why in _WORDS[4].split()[:4]]
        names = [name for name in shared if draw.random() < 0.9] + [self.word() for _ in range(3)]
        methods = [
            _METHOD.format(name=name, entity=entity, kind=entity.title(), limit=draw.choice([10, 10, 10, 50]))
            for name in [*names, *work["input"]["features"]]
        ]
        content = (
            f"from .models import {entity.title()}\n\n\nclass {entity.title()}Service:{''.join(methods)}"
        )
        path = f"{entity}/service.py"
        if not flags:
            work |= {"key": path, "input": {"entity": entity}, "conventions": {"language": "python"}}
        return self.run(work, None) | {"files": [{"path": path, "content": content}]}

    def run(self, work: Fields, output: object) -> Fields:
        return {"work": work, "output": output, "actor": "model", "thread": self.word(), "verdict": ACCEPT}


def load(client: Client, runs: Iterable[Fields]) -> None:
    remaining = iter(runs)
    while batch := list(islice(remaining, 1000)):
        client.record_many(batch)
