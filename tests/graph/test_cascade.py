import pytest

from tests.support import REJECT, Api, greeting
from wellworn.graph.cache.embedding import Embedder

EXPLAINED = "zone level explain { levels { level matched detail } }"


@pytest.fixture
def model(embedder):
    assert embedder.ready, embedder.problem
    return embedder


def asked(api, text, project="shop", **fields):
    return api.work(project, text=text, **fields)


def test_nothing_known_is_create_and_explains_each_level(api):
    decision = api.match(api.work(), fields=EXPLAINED)
    levels = decision["explain"]["levels"]
    assert (decision["zone"], decision["level"]) == ("CREATE", "NONE")
    assert [level["level"] for level in levels] == ["L1", "L2", "RANKED", "L3", "SEMANTIC", "NONE"]
    assert all(level["detail"] and not level["matched"] for level in levels)


def test_matching_writes_nothing(api, cypher, org):
    api.match(api.work(text="anything"), fields=EXPLAINED)
    assert cypher("MATCH (n:Wellworn) WHERE n.tenant = $org RETURN count(n)", org=org) == [[0]]


def test_a_draft_never_comes_from_another_node_type(api):
    api.teach([greeting(api, 1)])
    work, output = greeting(api, 2)
    assert api.match(work)["drafts"][0]["output"] == output
    assert api.match(work | {"nodeType": "other"})["drafts"] == []


def test_the_same_boundary_gives_the_precedents_that_share_most_input(api):
    inputs = [{"a": n, "b": n, "c": n} for n in range(5)]
    api.teach((api.work(input=given), f"answer {'abcde'[n]}") for n, given in enumerate(inputs))
    decision = api.match(api.work(input={"a": 1, "b": 1, "c": 9}, dependencies=["schema@2"]))
    assert (decision["zone"], decision["level"], len(decision["precedents"])) == ("EXPLORE", "L3", 3)
    assert decision["precedents"][0]["output"] == "answer b"


def test_similar_text_gives_precedents_and_never_a_draft(api, model):
    api.teach(
        [(asked(api, "How do I reset my password?"), "A"), (asked(api, "Weather in Oslo tomorrow"), "B")]
    )
    decision = api.match(
        asked(api, "I forgot my login credentials, how can I change the password", produces="help")
    )
    assert (decision["zone"], decision["level"], decision["drafts"]) == ("EXPLORE", "SEMANTIC", [])
    assert [precedent["output"] for precedent in decision["precedents"]] == ["A"]
    assert api.match(asked(api, "Compile the kernel", produces="help"))["zone"] == "CREATE"


def test_a_rejected_run_is_no_precedent(api, model):
    (result,) = api.teach([(asked(api, "How do I reset my password?"), "A")])
    api.judge(result["impl"]["id"], REJECT)
    for produces in (None, "help"):
        assert api.match(asked(api, "How do I reset my password?", produces=produces))["zone"] == "CREATE"


@pytest.mark.parametrize("each", [20, pytest.param(1000, marks=pytest.mark.slow)])
def test_an_own_precedent_is_found_among_closer_ones_of_others(api, url, org, model, each):
    other, text = Api(url, f"{org}-other"), "How do I reset my password?"
    for number in range(5):
        other.record_all(other.run(asked(other, text, f"p{number}"), output="theirs") for _ in range(each))
    api.teach(
        [
            (asked(api, text, "blog"), "another project's"),
            (asked(api, "Changing a forgotten password"), "ours"),
        ]
    )
    assert [found["output"] for found in api.match(asked(api, text, produces="help"))["precedents"]] == [
        "ours"
    ]


def test_a_large_write_is_embedded_in_the_background(api, model, eventually):
    texts = [f"invoice {number} is overdue" for number in range(40)] + ["How do I reset my password?"]
    api.teach((asked(api, text), "A") for text in texts)
    assert eventually(lambda: api.match(asked(api, "password reset", produces="help"))["level"] == "SEMANTIC")


def test_vectors_of_another_model_are_not_compared(api, cypher, org, model, another_worker, eventually):
    api.teach([(asked(api, "How do I reset my password?"), "A")])
    stale = "MATCH (w:Wording {tenant: $org}) SET w.embeddedBy = 'older', w.vector = $vector"
    cypher(stale, org=org, vector=bytes(7))
    fresh = another_worker()
    assert eventually(
        lambda: fresh.match(asked(api, "password reset", produces="help"))["level"] == "SEMANTIC"
    )


def test_without_a_model_the_health_report_says_so_and_the_other_levels_work(another_worker, tmp_path):
    api = another_worker(embedder=Embedder(str(tmp_path / "missing")))
    health = api.get("/healthz")
    assert (health.status, "no such folder" in health.json()["embedding"]) == (200, True)
    api.teach([(asked(api, "How do I reset my password?"), "A")])
    assert api.match(asked(api, "Weather in Oslo"))["level"] == "L3"
    decision = api.match(asked(api, "password reset", produces="help"), fields=EXPLAINED)
    assert "not loaded" in decision["explain"]["levels"][4]["detail"]
