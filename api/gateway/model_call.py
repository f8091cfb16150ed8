"""One model call through the gateway: a match, then a replay or the upstream's answer, then a record."""

import logging
from collections.abc import Callable
from functools import partial
from time import perf_counter
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from wellworn.api.gateway import answers, replay_ids
from wellworn.api.gateway.formats.api_format import ApiFormat, Replay
from wellworn.api.gateway.formats.responses import Responses
from wellworn.api.gateway.relay import Relay
from wellworn.api.gateway.state import Gateway
from wellworn.api.gateway.upstream import Upstream
from wellworn.api.http import bodies, web
from wellworn.core import limits
from wellworn.core.canonical import digest
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.messages import Conversation, read_request
from wellworn.core.messages.json_values import Object, as_object
from wellworn.core.messages.settings import short_name
from wellworn.core.messages.usage import usage_in
from wellworn.core.sizes import parse_within_limits
from wellworn.core.work import Outcome, Run, Work
from wellworn.graph.access.caller import Caller
from wellworn.graph.analytics.meter import GATEWAY_CALLS
from wellworn.graph.operations.gateway.lookup import Match, Result
from wellworn.graph.operations.gateway.recorder import PendingCall, new_run_id

log = logging.getLogger(__name__)

REQUEST_HEADERS = ["wellworn-namespace", "wellworn-node-type", "wellworn-user", "cache-control"]
RESPONSE_HEADERS = [f"wellworn-{name}" for name in ("source", "reason", "run-id", "namespace", "node-type")]
_USUAL_ANTHROPIC_VERSION = "2023-06-01"
_LONGEST_DETAIL = 200


class _Unsupported(Exception):
    """Names the parts of a request that rule out a replay."""


class ModelCall:
    def __init__(
        self,
        gateway: Gateway,
        api: ApiFormat,
        upstream: Upstream,
        request: Request,
        caller: Caller,
        namespace: str,
    ) -> None:
        self._gateway, self._api, self._upstream = gateway, api, upstream
        self._request, self._caller, self._namespace = request, caller, namespace
        self._ids = replay_ids.ReplayIds(caller.store.secret, namespace)
        self._node_type, self._user = self._name_in("Wellworn-Node-Type"), self._name_in("Wellworn-User")
        self._headers = {"wellworn-namespace": quote(namespace, "/@")}
        self._run_id = new_run_id()

    async def respond(self, body: bytes) -> Response:
        self._began, self._body = perf_counter(), body
        asked = self._parse()
        try:
            if len(self._body) > limits.BODY_BYTES:
                raise TooLarge("the request")
            conversation, work = self._read(asked)
        except TooLarge:
            return self._pass_through(Result.TOO_LARGE)
        except _Unsupported as error:
            return self._pass_through(Result.UNSUPPORTED, detail=str(error))
        self._headers["wellworn-node-type"] = quote(work.node_type, "/@:")
        directives = ",".join(self._request.headers.getlist("cache-control")).lower()
        records = "no-store" not in directives
        match = Match(Result.NO_CACHE) if "no-cache" in directives else await self._match(asked, work)
        if match.replay:
            if response := self._replay(asked, match.replay):
                if records:
                    response.headers["wellworn-run-id"] = self._run_id
                    copied = match.replay.model_dump(include={"steps", "output"})
                    self._record(partial(self._run, conversation, work, match, copied), len(self._body))
                return response
            match = Match(Result.NO_MATCH)

        def keep(answer: bytes, streamed: bool) -> None:
            build = partial(self._answered_run, conversation, work, match, answer, streamed)
            self._record(build, len(self._body) + len(answer))

        return self._pass_through(match.result, keep if records else None)

    def _name_in(self, header: str) -> str | None:
        name = self._request.headers.get(header, "").encode("latin-1").decode(errors="backslashreplace")
        if len(name) > limits.NAME_CHARS:
            raise BadInput(f"{header}: may have at most {limits.NAME_CHARS} characters", field=header)
        return name or None

    def _parse(self) -> Object:
        """The request, with references to replays written out. Empty if it cannot be read: the upstream says why."""
        refers = isinstance(self._api, Responses) and replay_ids.MARK.encode() in self._body
        try:
            asked = (
                as_object(bodies.decode(self._body)) if refers or len(self._body) <= limits.BODY_BYTES else {}
            )
        except (BadInput, TooLarge):
            return {}
        if refers and (expanded := self._ids.expand(asked)) is not asked:
            asked, self._body = expanded, web.encode(expanded)
        return asked

    def _read(self, asked: Object) -> tuple[Conversation, Work]:
        if not (isinstance(asked.get("model"), str) and asked["model"].strip()):
            raise _Unsupported("model" if asked else "body")
        try:
            conversation = read_request(asked)
            if fields := sorted({*self._api.unsupported(asked), *conversation.unknown}):
                raise _Unsupported(", ".join(fields))
            conversation.settings.other |= self._versions()
            conversation.settings.user = short_name(self._user) or conversation.settings.user
            work = conversation.work_fields()
            work |= {"namespace": self._namespace, "node_type": self._node_type or _default_node_type(work)}
            return conversation, parse_within_limits(Work, work, "work")
        except (_Unsupported, TooLarge):
            raise
        except (BadInput, RecursionError):
            pass
        except Exception:
            log.exception("A request could not be read, so it goes upstream")
        raise _Unsupported("messages")

    def _versions(self) -> Object:
        """The headers that go upstream and bear on the answer."""
        names = ("anthropic-beta", "openai-beta", "anthropic-version")
        given = {name: self._request.headers.getlist(name) for name in names}
        return {
            name: values for name, values in given.items() if values not in ([], [_USUAL_ANTHROPIC_VERSION])
        }

    async def _match(self, asked: Object, work: Work) -> Match:
        in_id = isinstance(self._api, Responses) and replay_ids.is_stored(asked)
        if in_id and len(self._body) > limits.GATEWAY_STORED_REPLAY_BYTES:
            return Match(Result.TOO_LARGE)
        return await self._gateway.lookup.match(self._caller, work)

    def _replay(self, asked: Object, outcome: Outcome) -> Response | None:
        if (answer := answers.replayable(outcome, self._api.tool_names(asked))) is None:
            return None
        written = self._api.response(Replay(asked, *answer, int(self._caller.store.clock()), self._ids))
        headers = self._headers | {"wellworn-source": "replay"}
        self._count(Result.REPLAY)
        if asked.get("stream"):
            return Response(b"".join(self._api.stream(asked, written)), 200, headers, "text/event-stream")
        return Response(web.encode(written), 200, headers, "application/json")

    def _pass_through(
        self, reason: Result, keep: Callable[[bytes, bool], None] | None = None, detail: str = ""
    ) -> Response:
        shown = quote(detail[:_LONGEST_DETAIL], " ,[]'", errors="replace").strip()
        why = f"{reason}; {shown}" if shown else reason.value
        headers = self._headers | {"wellworn-source": "model", "wellworn-reason": why}
        self._count(reason)
        named = {"wellworn-run-id": self._run_id} if keep else None
        return Relay(self._upstream, self._request, self._body, headers, keep, named)

    def _count(self, result: Result) -> None:
        self._caller.store.meter.note(self._namespace, GATEWAY_CALLS, result, perf_counter() - self._began)

    def _record(self, build: Callable[[], Run], size: int) -> None:
        self._gateway.recorder.submit(PendingCall(self._caller, self._namespace, self._run_id, size, build))

    def _answered_run(
        self, conversation: Conversation, work: Work, match: Match, body: bytes, streamed: bool
    ) -> Run:
        response, events = answers.read_body(self._api, body, streamed)
        outcome = answers.outcome_fields(self._api, conversation, response, events)
        model = conversation.settings.model or ""
        usage = self._gateway.prices.priced(
            usage_in(response), self._api, self._upstream.url, model, response
        )
        return self._run(conversation, work, match, outcome | {"usage": usage})

    def _run(self, conversation: Conversation, work: Work, match: Match, outcome: Object) -> Run:
        about = {
            "work": work,
            "actor": self._caller.key.actor or conversation.settings.model,
            "thread": self._run_id.removeprefix("impl_"),
            "followed": [match.decision_id] if match.decision_id else [],
        }
        return parse_within_limits(Run, outcome | about, "run")


def _default_node_type(work: Object) -> str:
    """One for each system prompt, apart from its dates and names, and set of tools."""
    named = [name for name in work["dependencies"] if name.startswith(("system-prompt@", "tools@"))]
    return "chat-" + digest(named, size=5)
