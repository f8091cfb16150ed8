"""A little of everything that a backup must carry."""

from tests.lineage_support import build, crystallize, family, recall
from tests.support import ACCEPT, REJECT, Api, greeting, service

RUNS = 11


def make_history(api):
    made = family(api)
    crystallize(api)
    api.record(greeting(api, 1)[0], output={"big": 2**70, "text": "naïve\n\u2028"}, verdict=REJECT)
    build(api, "Parcel", "depot", pipelineRun="nightly")
    recall(api, made.rebel)
    api.with_key("shop")
    family(Api(api.url, f"{api.org}-other", api.key))


def decisions(api):
    works = [
        api.work(text="How do I reset my password?"),
        api.work(text="I forgot my password, how can I reset it?", produces="other"),
        service(api, "Customer")[0],
        greeting(api, 1)[0],
    ]
    return [api.match(work, "DEVELOPMENT") for work in works]


NOTE = "We have your request, and will write to you again as soon as there is any news."


def ticket(api, text, intent):
    return api.work("desk", "triage", text=text), {"intent": intent, "order": text.split()[-1], "note": NOTE}


def make_self_proven_history(api):
    """Format 1 counted an accepted draft as evidence, so these cancellations crystallized as tracking."""
    api.set_policy(preset="solo")
    work, output = ticket(api, "check on order A-100", "track")
    api.record(work, output=output)
    for number in range(101, 161):
        work, _ = ticket(api, f"cancel order A-{number}", "cancel")
        decision = api.match(work)
        offer = decision["replay"] or decision["drafts"][0]
        verdict = None if number > 155 else ACCEPT
        api.record(work, output=offer["output"], followed=[offer["id"]], verdict=verdict)
    assert api.match(ticket(api, "cancel order A-150", "cancel")[0])["replay"]["output"]["intent"] == "track"
    api.record_all(api.run(work, output=output) for work, output in (greeting(api, n) for n in range(40)))
    api.set_policy(auditRate=1.0)
    work, output = greeting(api, 3)
    api.record(work, output=output, followed=[api.match(work)["id"]])
    api.set_policy(auditRate=0)
    for entity in ("Invoice", "Order", "Refund"):
        work, made = service(api, entity)
        api.record(work, **made)
