"""The tools. Their docstrings are what the agent reads."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from wellworn.cli.mcp.agent_key import AgentKey
from wellworn.cli.mcp.files import read_files
from wellworn.cli.mcp.inputs import Result, Usage, Verdict, Work
from wellworn.core.budget import checked_budget
from wellworn.core.errors import BadInput, Forbidden, WellwornError
from wellworn.results import NodeType

Answer = dict[str, Any]

_EXAMPLE_CHARS, _EXAMPLE_PATHS = 4000, 10


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    """The MCP library hides the message of any other kind of error from the agent."""
    try:
        yield
    except WellwornError as error:
        way_out = isinstance(error, Forbidden) and "judge role" in str(error)
        hint = " Record without a verdict: CI or a reviewer gives one later." * way_out
        raise ToolError(f"{error.code}: {error}{hint}") from None


def _described(node_type: NodeType) -> Answer:
    """An example is in the form that `match` takes. One that would flood the agent's context is left out."""
    described: Answer = {"node_type": node_type.name, "runs": node_type.runs, "example": None, "paths": []}
    if example := node_type.example:
        fields = {name: example.work.get(name) for name in ("layer", "text", "input", "conventions")}
        work = {"node_type": node_type.name} | {name: v for name, v in fields.items() if v is not None}
        if len(json.dumps(work, ensure_ascii=False)) <= _EXAMPLE_CHARS:
            described["example"] = work
        described["paths"] = example.paths[:_EXAMPLE_PATHS]
    return described


class Tools:
    def __init__(self, key: AgentKey, root: Path | None, development: bool, max_error: float | None) -> None:
        self._key, self._root, self._development, self._max_error = key, root, development, max_error

    def _namespace(self, given: str | None) -> str:
        if namespace := given or self._key.access().namespace:
            return namespace
        raise BadInput("namespace: there is no default project, so name one, as in acme/shop")

    def _plain(self, work: Work) -> Answer:
        fields: Answer = work.model_dump(by_alias=True)
        return fields | {"namespace": self._namespace(work.namespace)}

    def node_types(
        self,
        namespace: Annotated[str | None, Field(description="Leave it out to use the default.")] = None,
    ) -> Answer:
        """List the kinds of work that this project has accepted runs of, each with an example.

        Pass an `example` to `match` as `work`, with your own values in it. `paths` are the files that the
        example wrote.
        """
        with _as_tool_errors():
            found = self._key.access().client.node_types(self._namespace(namespace))
            return {"node_types": list(map(_described, found))}

    def match(
        self,
        work: Work,
        explain: Annotated[
            bool, Field(description="Also list each level tried, and the nearest miss.")
        ] = False,
        max_error: Annotated[
            float | None,
            Field(
                description="The share of replays that may be wrong, 0 to 0.2. Only if your user chose one."
            ),
        ] = None,
    ) -> Answer:
        """Ask what verified work can be reused, before you write code, a query or a chain of tool calls.

        If `audit` is true, an answer is held back to be checked against yours: do the work yourself, and
        `record` it with this decision's `id` in `followed`. Otherwise act on `zone`:
        - REPLAY: use `replay` as it is.
        - ADAPT: a draft may be wrong; its `confidence` is the chance that it is right. Check it against the
          request before you use it. Otherwise write your own, to the structure in `patternSeed.outline`.
        - EXPLORE: `precedents` are similar accepted runs. Read them as examples.
        - CREATE: nothing is known. Do the work, and record it.

        In any zone, `scaffold.files` are whole files to start from, in this project's style. Edit them to fit.

        An outcome with `complete: false` holds only the next steps: take them, and match again with their
        results in `work.steps`. Keep the decision's `id`, and that of any offer that you use, for `record`.
        """
        with _as_tool_errors():
            budgets = [each for each in (checked_budget(max_error), self._max_error) if each is not None]
            decision = self._key.access().client.match(
                self._plain(work),
                development=self._development,
                explain=explain,
                max_error=min(budgets, default=None),
            )
            return decision.to_json()

    def record(
        self,
        work: Annotated[Work, Field(description="Exactly the work that you matched.")],
        result: Result,
        followed: Annotated[
            list[str] | None,
            Field(description="The decision's id, and that of any replay, draft or scaffold that you used."),
        ] = None,
        verdict: Annotated[
            Verdict | None, Field(description="Only if a check ran, and your key has the judge role.")
        ] = None,
        attempts: Annotated[int, Field(description="How many tries it took.")] = 1,
        thread: Annotated[
            str | None, Field(description="Tells this run from an equal one: a task id.")
        ] = None,
        usage: Usage | None = None,
    ) -> Answer:
        """Store finished work, whether it passed or failed, so that later work can reuse or avoid it.

        Returns the run's id as `impl.id`, for `judge` and `lineage`. A run sent twice is stored once.
        After an audit, `withheld` has the answer that was held back, and whether yours `agreed`.
        """
        with _as_tool_errors():
            access = self._key.access()
            files = [*result.files, *read_files(self._root, result.paths)]
            run = {
                "work": self._plain(work),
                "actor": access.actor,
                **result.model_dump(include={"output", "steps"}),
                "files": [file.model_dump() for file in files],
                "followed": followed or [],
                "verdict": verdict and verdict.model_dump(),
                "attempts": attempts,
                "thread": thread,
                "usage": usage and usage.model_dump(),
            }
            return access.client.record(run).to_json()

    def report_same(
        self,
        impl_id: Annotated[str, Field(description="`impl.id` from `record`.")],
        position: Annotated[int | None, Field(description="The withheld answer's `position`.")] = None,
    ) -> Answer:
        """State that your answer means the same as the `withheld` one, though it is written differently.

        The audit then counts as passed, and that answer goes on being replayed. If in doubt, do not call this.
        """
        with _as_tool_errors():
            return self._key.access().client.report_same(impl_id, position).to_json()

    def judge(
        self, impl_id: Annotated[str, Field(description="`impl.id` from `record`.")], verdict: Verdict
    ) -> Answer:
        """Report a later check of a recorded run, such as CI or a review. It needs a key with the judge role.

        An evaluator's last verdict counts. A rejection stops that answer being offered for that work.
        """
        with _as_tool_errors():
            return self._key.access().client.judge(impl_id, verdict.model_dump()).to_json()

    def lineage(
        self,
        id: Annotated[str, Field(description="The id of a run (impl_…) or of a pattern (pat_…).")],
        direction: Literal["ANCESTORS", "DESCENDANTS", "BOTH"] = "BOTH",
        depth: Annotated[int, Field(description="The most edges to follow.")] = 10,
        limit: Annotated[int, Field(description="The most nodes to return.")] = 100,
    ) -> Answer:
        """Trace where a run or pattern came from, and what was built on it, as nodes and edges.

        Use it to weigh a seed before you trust it, or to find the work that a bad pattern reached.
        """
        with _as_tool_errors():
            return (
                self._key.access().client.lineage(id, direction=direction, depth=depth, limit=limit).to_json()
            )
