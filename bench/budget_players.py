"""Two ways to put a stream to Wellworn under a budget: through a server, or to its predictor alone."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from wellworn import Client
from wellworn.cli.inputs.work_options import as_sent
from wellworn.core import prediction, templates
from wellworn.core.evidence.model_calls import ModelCall, model_calls
from wellworn.core.policy import ANY_OPERATION
from wellworn.core.work import Outcome, Run

_PAGE = 100


class Answer(NamedTuple):
    """What Wellworn did with one model call."""

    replayed: bool
    right: bool
    """Of the replay, or else of the first draft."""
    confidence: float | None = None


def calls_of(run: Run) -> list[ModelCall]:
    return [call for call in model_calls(run) if not call.is_empty]


class ServerPlayer:
    """Records each run as the model's answer, or as the replay that it was."""

    def __init__(self, client: Client, org: str, budget: float) -> None:
        self._client, self._org = client, org
        self._replayed: list[dict[str, object]] = []
        client.set_policy(org, {"maxError": budget, "replayOperations": [ANY_OPERATION]})

    def play(self, run: Run) -> list[Answer]:
        work = run.work.model_copy(update={"namespace": f"{self._org}/stream"})
        run, answers, followed = run.model_copy(update={"work": work}), [], []
        for call in calls_of(run):
            decision = self._client.match(as_sent(call.work))
            followed.append((decision.replay or decision).id)
            if not (first := decision.replay or next(iter(decision.drafts), None)):
                answers.append(Answer(False, False))
                continue
            offer = first.to_json()
            outcome = Outcome.model_validate({name: offer[name] for name in Outcome.model_fields})
            right = templates.exact_digest(outcome) == templates.exact_digest(call.outcome)
            answers.append(Answer(bool(decision.replay), right, offer["confidence"]))
            if decision.replay and not right:
                # The pipeline goes on with the wrong answer, and never sees the right one.
                steps = run.steps[: call.offset] + outcome.steps
                run = run.model_copy(
                    update={"steps": steps, "output": outcome.output, "files": outcome.files, "verdict": None}
                )
                break
        sent = as_sent(run) | {"followed": followed}
        if not all(answer.replayed for answer in answers):
            self._client.record(sent)
            return answers
        # Nothing waits on a replay's record, so these go in batches, which is many times as quick.
        self._replayed.append(sent)
        if len(self._replayed) == _PAGE:
            self._client.record_many(self._replayed)
            self._replayed = []
        return answers


class _Measurement:
    def __init__(self) -> None:
        self.predictor, self.calibration = prediction.Predictor(), prediction.Calibration()
        self._ids: deque[str] = deque()

    def learn(
        self, seq: int, example: prediction.Example, vector: bytes | None, trial: prediction.Trial
    ) -> None:
        self._ids.append(str(seq))
        self.calibration.put(str(seq), seq, trial)
        self.predictor.put(str(seq), seq, example, vector)
        for _ in range(_PAGE if len(self._ids) >= prediction.MOST_EXAMPLES + _PAGE else 0):
            self.predictor.evict(oldest := self._ids.popleft())
            self.calibration.remove(oldest)
        if fit := self.predictor.due_fit():
            fit.run()
            fit.apply()


class LocalPlayer:
    """The server's use of the predictor, with no storage. It is several times as quick."""

    def __init__(
        self,
        vector_of: Callable[[str], bytes],
        budget: float,
        seed: int,
        listed: Sequence[str] = (ANY_OPERATION,),
    ) -> None:
        """`listed` stands for the policy's `replayOperations`."""
        self._listed = listed
        self._vector_of, self._budget, self._random = vector_of, budget, Random(seed)
        self._measurements: dict[tuple[str, str], _Measurement] = defaultdict(_Measurement)
        self._seq = 0

    def play(self, run: Run) -> list[Answer]:
        return list(map(self._call, calls_of(run)))

    def _call(self, call: ModelCall) -> Answer:
        request = prediction.request_of(call.work, templates.Rules(), None)
        measurement = self._measurements[call.work.node_type, request.group]
        calibration, vector = measurement.calibration, self._vector_of(request.text) if request.text else None
        found = measurement.predictor.predict(request, vector, 3)
        agreed = [
            templates.exact_digest(one.outcome) == templates.exact_digest(call.outcome) for one in found
        ]
        confidences = [calibration.confidence(one.features) for one in found]
        trial = prediction.trial_of(found, confidences, agreed, weight=1.0, audit=False)
        threshold = calibration.threshold(self._budget, self._listed)
        if (
            trial.eligible
            and trial.is_allowed(self._listed)
            and threshold is not None
            and trial.confidence >= threshold
        ):
            rate = calibration.audit_rate(self._budget, trial.features)
            if self._random.random() >= rate:
                return Answer(True, trial.agreed, trial.confidence)
            trial.weight, trial.audit, trial.later = 1 / rate, True, []
        self._seq += 1
        measurement.learn(self._seq, prediction.example_of(request, call.outcome), vector, trial)
        return Answer(False, trial.agreed, trial.confidence)
