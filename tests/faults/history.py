"""A little of everything that a backup must carry."""

from tests.lineage_support import build, crystallize, family, recall
from tests.support import REJECT, Api, greeting, service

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
