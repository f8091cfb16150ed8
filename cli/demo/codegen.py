"""The first part of the demo: six projects generate code, and each starts from the patterns of those before."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from wellworn import Client, Decision, Recorded, Run, Verdict, Work
from wellworn.cli.demo.pipeline import PROJECTS, compiles, write_code
from wellworn.cli.demo.scene import Scene
from wellworn.cli.display import decisions, output
from wellworn.cli.display.signature_text import outline

PROJECTS_IN_DEVELOPMENT = 4
_PATTERN = "query($id: ID!) { pattern(id: $id) { id state signature history { reason } } }"


class _GeneratedNode(NamedTuple):
    asked: str
    decision: Decision
    recorded: Recorded


def scenes(client: Client, org: str, now: datetime) -> Iterator[Scene]:
    rates: dict[str, object] = {}
    validated = False
    for position, project in enumerate(PROJECTS):
        built = _build(client, org, position, project, now - timedelta(days=28 - 5 * position))
        matched = sum(node.decision.zone in ("ADAPT", "REPLAY") for node in built)
        rates[project] = output.columns([[output.bar(matched / len(built)), f"{matched} of {len(built)}"]])
        asked, decision, recorded = built[0]
        assert recorded.pattern
        pattern = client.query(_PATTERN, id=recorded.pattern.id)["pattern"]
        state = output.state(pattern["state"])
        if position == 0:
            yield Scene("A miss", asked, {"answer": decisions.headline(decision)})
            facts = {"pattern": pattern["id"], "state": state, "signature": outline(pattern["signature"])}
            yield Scene("An extraction", "The model writes it, and the check passes.", facts)
        elif not validated and pattern["state"] == "VALIDATED":
            validated = True
            story = f"{project} is project {position + 1} to use that pattern."
            yield Scene("A validation", story, {"state": state, "because": pattern["history"][0]["reason"]})
        elif position == PROJECTS_IN_DEVELOPMENT and (seed := decision.pattern_seed):
            facts = {"answer": decisions.headline(decision), "score": decisions.score(seed)}
            yield Scene("A seeded match", asked, facts | {"seed": outline(seed.signature)})
    yield Scene("The match rate", "Spec nodes that got a seed or a draft, project by project.", rates)


def _build(client: Client, org: str, position: int, project: str, start: datetime) -> list[_GeneratedNode]:
    entities, kinds = PROJECTS[project]
    model = ("model-a", "model-b")[position % 2]
    built: list[_GeneratedNode] = []
    for day, entity in enumerate(entities):
        works = [
            Work(
                f"{org}/{project}",
                kind,
                key=f"{kind} for {entity}",
                input={"entity": entity},
                conventions={"language": "python"},
                produces=kind,
            )
            for kind in kinds
        ]
        answers = client.match_many(works, development=position < PROJECTS_IN_DEVELOPMENT)
        runs = []
        for work, decision in zip(works, answers, strict=True):
            # That a draft compiles does not prove it right, so the model always writes the code.
            files = write_code(work.node_type, entity)
            at = start + timedelta(days=day)
            run = Run(
                work,
                model,
                files=files,
                followed=[decision.id],
                verdict=Verdict("compiler", compiles(files), at=at),
                pipeline_run=f"{project}-build",
                dependencies=[f"{model}@1", f"codegen@{1 + position // 3}.0"],
                at=at,
            )
            runs.append(run)
        asked = [f"{project} needs a {kind} for {entity}." for kind in kinds]
        built += map(_GeneratedNode, asked, answers, client.record_many(runs))
    return built
