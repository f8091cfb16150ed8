"""Gateway traffic under an error budget for the fault trials, and the ways in which its upstream can go wrong.

The model routes tickets. A quarter of them get one of two answers for no reason that the request shows, and 1% of the
rest get a rare one. So replaying every known wording would be wrong for 13% of the calls, far over the budget.
"""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from itertools import count
from random import Random

import urllib3
from aiohttp import web

from bench.fault_rig import ClientThreads, until
from bench.gateway_upstream import begin_stream
from wellworn.core.errors import NotFound, Unavailable

ORG, BUDGET = "gateway", 0.05
TIMEOUT_SECONDS = 5
"""How long the gateway waits for the upstream."""
_QUEUES = {
    "I was charged twice for order": "Billing desk",
    "The site is down and I cannot open order": "Network desk",
    "Please change the delivery address of order": "Shipping desk",
    "Something seems odd about order": None,
}
_numbers = count(100_000)


def answer_to(text):
    draw, queue = Random(text).random(), _QUEUES[text.rpartition(" ")[0]]
    if queue is None:
        return "Fraud desk" if draw < 0.5 else "General desk"
    return "Manager" if draw < 0.01 else queue


def model(asked):
    return answer_to(asked.texts[0])


async def hang(*_):
    await asyncio.Event().wait()


async def fail(*_):
    return web.json_response({"error": {"message": "overloaded"}}, status=503)


async def cut(request, whole, events):
    """Sends half of the answer, and drops the connection."""
    if (await request.json())["stream"]:
        response, part = await begin_stream(request), events[0]
    else:
        body = json.dumps(whole).encode()
        response, part = (
            web.StreamResponse(headers={"content-length": str(len(body))}),
            body[: len(body) // 2],
        )
        await response.prepare(request)
    await response.write(part)
    await asyncio.sleep(0.05)
    request.transport.abort()
    return response


def _answer_in(response, stream):
    """The answer's text, or None if it did not arrive whole."""
    if response.status != 200:
        return None
    if not stream:
        return response.json()["choices"][0]["message"]["content"]
    *events, last = [line.removeprefix(b"data: ") for line in response.data.splitlines() if line] or [b""]
    choices = [choice for event in events for choice in json.loads(event)["choices"]]
    return "".join(choice["delta"].get("content") or "" for choice in choices) if last == b"[DONE]" else None


class GatewayLoad(ClientThreads):
    """Clients that call the gateway until the block ends, half by streams, and judge some of its runs."""

    def __init__(self, url, key, *, clients, rest):
        super().__init__(url, key, [self._work] * clients)
        self._url, self._key, self._rest = url, key, rest
        self._http = urllib3.PoolManager(maxsize=clients, retries=False, timeout=60)
        self.calls = []
        """Of each call: its text, where its answer came from (None if it failed), the answer, and its run's id."""
        self.judged = []

    def count(self, source):
        return sum(call[1] == source for call in self.calls)

    def wait_for(self, source, calls):
        goal = self.count(source) + calls
        until(lambda: self.count(source) >= goal)

    def _work(self):
        random, earlier = Random(next(_numbers)), None
        while not self._ending.wait(random.uniform(0, 2 * self._rest)):
            text = f"{random.choice(list(_QUEUES))} A{next(_numbers)}"
            source, answer, run_id = self._ask(text, stream=random.random() < 0.5)
            self.calls.append((text, source, answer, run_id))
            if earlier and random.random() < 0.3:
                # A call that another worker has not recorded yet is not found.
                with suppress(NotFound, Unavailable):
                    self.client.judge(earlier, {"evaluator": "reviewer", "accepted": True})
                    self.judged.append(earlier)
            earlier = run_id if source == "model" else None

    def _ask(self, text, stream):
        body = {"model": "router", "messages": [{"role": "user", "content": text}], "stream": stream}
        headers = {"authorization": f"Bearer {self._key}", "wellworn-namespace": f"{ORG}/support"}
        with suppress(urllib3.exceptions.HTTPError):
            response = self._http.request(
                "POST", f"{self._url}/v1/chat/completions", json=body, headers=headers
            )
            if (answer := _answer_in(response, stream)) is not None:
                return response.headers["wellworn-source"], answer, response.headers.get("wellworn-run-id")
        return None, None, None

    def tally(self, cypher, seconds):
        """The counts to report, and all that is wrong, by count. It waits so long for calls to be recorded."""
        runs = "MATCH (i:Impl {tenant: $org}) WHERE i.seq > 0"
        ids, query = f"{runs} RETURN collect(i.id)", f"{runs} RETURN i.id, i.content, i.verdicts"
        answered = {run_id for _, source, _, run_id in self.calls if source}
        with suppress(TimeoutError):
            until(lambda: answered <= set(cypher(ids, org=ORG)[0][0]), seconds)
        stored = {run_id: (json.loads(run), verdicts) for run_id, run, verdicts in cypher(query, org=ORG)}
        answers = {"Fraud desk", "General desk", "Manager", *filter(None, _QUEUES.values())}
        wrong = Counter(source for text, source, answer, _ in self.calls if answer != answer_to(text))
        counts = {
            "calls": len(self.calls),
            "failed": self.count(None),
            "replays": self.count("replay"),
            "wrong replays": wrong["replay"],
            "answered but not recorded": len(answered - stored.keys()),
            "verdicts": len(self.judged),
        }
        faults = {
            "changed answers": wrong["model"],
            "lost verdicts on calls": sum(
                "reviewer" not in stored.get(one, ("", ""))[1] for one in self.judged
            ),
            "calls stored with part of an answer": sum(
                run.get("output") not in answers for run, _ in stored.values()
            ),
        }
        return counts, {name: number for name, number in faults.items() if number}
