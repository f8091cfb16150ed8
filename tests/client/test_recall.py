import pytest

from wellworn import NotFound, Run, Verdict, Work
from wellworn.core import limits


@pytest.fixture
def work(shop):
    return Work(shop, "greet", input={"name": "Ada"}, key="ada")


@pytest.fixture
def runs(client, work):
    """The id of a run that founded a pattern, and of one that followed its draft."""
    done = {"output": "Hello, Ada!", "verdict": Verdict("checker", True)}
    founder = client.record(Run(work, "model", dependencies=["llm@1"], **done))
    follower = client.record(Run(work, "model", followed=[client.match(work).drafts[0].id], **done))
    return founder.impl.id, follower.impl.id


def test_lineage_leads_from_a_run_to_what_followed_it(client, runs):
    lineage = client.lineage(runs[0], direction="DESCENDANTS")
    assert [(node.kind, node.depth) for node in lineage.nodes] == [
        ("Impl", 0),
        ("Impl", 1),
        ("PatternTemplate", 1),
    ]
    assert {"DERIVED_FROM", "SEEDED_BY"} <= {edge.type for edge in lineage.edges}
    assert client.lineage(runs[0], limit=1).truncated


def test_a_recall_is_previewed_applied_and_undone(client, work, runs, eventually, monkeypatch):
    preview = client.recall(runs[0], "a bug")
    assert (preview.state, preview.pattern_count) == ("PREVIEW", 1)
    assert (runs[1], "ada") in [(artifact.id, artifact.key) for artifact in preview.artifacts]
    assert client.match(work).drafts
    with pytest.raises(NotFound):
        client.artifacts(preview.id)

    applied = client.recall(runs[0], "a bug", dry_run=False)
    assert not client.match(work).drafts
    with monkeypatch.context() as small:
        small.setattr(limits, "PAGE", 1)
        assert client.artifacts(applied.id) == preview.artifacts
    client.undo_recall(applied.id)
    assert eventually(lambda: client.match(work).drafts)


@pytest.mark.parametrize(
    ("target", "name"), [("ACTOR", "model"), ("EVALUATOR", "checker"), ("DEPENDENCY", "llm@1")]
)
def test_a_name_can_be_recalled(client, org, runs, target, name):
    preview = client.recall_named(org, target, name, "a bug")
    assert (preview.target, preview.subject, preview.pattern_count) == (target, name, 1)


def test_erasing_removes_runs(client, shop, runs, stored):
    assert client.erase(runs[1]).impl_count == 1
    assert client.erase_namespace(shop, dry_run=True).impl_count == len(stored()) == 1
    assert client.erase_namespace(shop).impl_count == 1
    assert stored() == []


def test_pruning_is_a_preview_unless_told_otherwise(client, shop, runs, clock):
    clock.skip_days(10)
    assert client.prune(shop, content_days=30).impl_count == 0
    due = client.prune(shop, content_days=5).impl_count
    assert client.prune(shop, content_days=5, dry_run=False).impl_count == due > 0
    assert client.prune(shop, content_days=5).impl_count == 0
