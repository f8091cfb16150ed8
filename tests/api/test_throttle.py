import pytest

import wellworn
from tests.fixtures import serving
from tests.support import ADMIN_KEY, Api
from wellworn.api.http.throttle import Throttle, Throttled
from wellworn.core.errors import Unavailable
from wellworn.graph.access.store import Store

ASK = "{ __typename }"


def test_each_key_has_its_own_count_for_each_second():
    now = 0.0
    throttle = Throttle(2, lambda: now)
    for key in "aabb":
        throttle.count(key)
    with pytest.raises(Throttled):
        throttle.count("a")
    now = 1.0
    throttle.count("a")


@pytest.fixture(scope="module")
def slow_url(settings, embedder):
    with serving(Store(settings.model_copy(update={"requests_per_second": 1}), embedder=embedder)) as url:
        yield url


def test_too_many_requests_get_429(slow_url, org):
    answers = (Api(slow_url, org).post(f'{{"query": "{ASK}"}}') for _ in range(50))
    refused = next(answer for answer in answers if answer.status != 200)
    assert (refused.status, refused.headers["retry-after"]) == (429, "1")
    assert refused.json()["errors"][0]["extensions"]["code"] == "TOO_LARGE"


def test_the_sdk_waits_its_turn_if_it_has_time(slow_url):
    with wellworn.Client(slow_url, ADMIN_KEY) as client:
        assert [client.query(ASK) for _ in range(2)] == [{"__typename": "Query"}] * 2
    with (
        wellworn.Client(slow_url, ADMIN_KEY, timeout=0.9) as hurried,
        pytest.raises(Unavailable, match="many"),
    ):
        [hurried.query(ASK) for _ in range(50)]
