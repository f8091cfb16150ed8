from bench.sdk import replay_seconds
from tests.support import ADMIN_KEY


def test_the_sdk_benchmark_times_real_replays(url):
    seconds = replay_seconds(url, ADMIN_KEY, calls=6)
    assert {name: len(taken) for name, taken in seconds.items()} == dict.fromkeys(
        ("bare request", "Client.match", "decorator"), 6
    )
