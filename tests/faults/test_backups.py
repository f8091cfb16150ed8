import asyncio
import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime

import pytest

from bench.fault_rig import Load, until
from tests.faults.conftest import FIXTURE
from tests.faults.history import RUNS, decisions, make_history, ticket
from tests.lineage_support import build, erase, erase_namespace, recall
from tests.sharing import grant, promoted, seed_of
from tests.support import ADMIN_KEY, Api, greeting, service
from wellworn.cli.commands.backup import backup
from wellworn.cli.commands.restore import restore
from wellworn.cli.inputs.options import Connection
from wellworn.core.errors import BadInput, Conflict, Forbidden
from wellworn.graph.database.connection import Database
from wellworn.graph.database.migrations import prepare
from wellworn.graph.database.snapshot import Snapshot
from wellworn.graph.operations.admin import backup as copying
from wellworn.graph.operations.admin import backup_file

VERIFY = "query($o: String) { verify(org: $o) { runs differences { id field } skipped } }"
GRAPH = """MATCH (n:Wellworn) WHERE NOT n:Worker
    RETURN properties(n), COLLECT { UNWIND labels(n) AS label RETURN label ORDER BY label },
      COLLECT { MATCH (n)-[r]->(m) RETURN [type(r), m.id, properties(r)] ORDER BY type(r), m.id } ORDER BY n.id"""


def save(api, file, **options):
    backup(file, connection=Connection(url=api.url, api_key=api.key), **options)


def test_the_committed_backup_opens_in_a_new_home(served):
    """It comes first, since the tests after it wipe the database."""
    made_at = datetime.fromisoformat(backup_file.check(FIXTURE).made_at).timestamp()
    with served(clock=lambda: made_at) as api:
        assert api(VERIFY, o="acme") == {"runs": RUNS, "differences": [], "skipped": []}
        replay, _, seeded, _ = decisions(api)
    assert replay["replay"]["output"] == {"answer": "Open the settings page, and choose Reset."}
    assert seeded["patternSeed"]["pattern"]["observations"] == 3


def test_what_format_1_crystallized_on_its_own_drafts_no_longer_replays(served, wipe, own_cypher):
    """The released version made this file, by `make_self_proven_history`."""
    file = FIXTURE.with_name("format-1-self-proven.backup")
    made_at = datetime.fromisoformat(backup_file.check(file).made_at).timestamp()
    wipe()
    restore(file)
    with served(clock=lambda: made_at) as api:
        assert api(VERIFY, o="acme") == {"runs": 105, "differences": [], "skipped": []}
        unlinked = (
            "MATCH (n:Template|Event|Context) WHERE NOT (n)-->(:PatternTemplate|Template) RETURN count(n)"
        )
        assert own_cypher(unlinked) == [[0]]
        assert ["triage: an object"] in own_cypher("MATCH (p:PatternTemplate) RETURN p.name")
        cancelled = api.match(ticket(api, "cancel order A-150", "cancel")[0])
        assert (cancelled["replay"], api.trust(domain="triage") < 0.3) == (None, True)
        work, output = greeting(api, 7)
        assert api.match(work)["replay"]["output"] == output
        assert api.match(greeting(api, 500)[0])["drafts"][0]["output"] == greeting(api, 500)[1]
        assert "CustomerService" in str(
            api.match(service(api, "Customer")[0], fields="scaffold { files { content } }")
        )
        oldest = api('{ impls(namespace: "acme/desk", first: 100) { edges { node { id } } } }')["edges"][-1][
            "node"
        ]
        assert api("mutation($i: ID!) { erase(implId: $i) { copyCount } }", i=oldest["id"]) == {
            "copyCount": 60
        }


def test_a_restore_gives_the_same_graph_and_decisions(served, wipe, own_cypher, tmp_path):
    file = tmp_path / "all.backup"
    wipe()
    with served() as api:
        make_history(api)
        limited, decided = api.with_key("", ["ADMIN"]), decisions(api)
        with pytest.raises(Forbidden):
            save(limited, file)
        assert list(tmp_path.iterdir()) == []
        save(api, file)
        graph = own_cypher(GRAPH)
        assert own_cypher("MATCH (e:AuditEntry {name: 'backup'}) RETURN e.keyId") == [["admin"]]
        with pytest.raises(Conflict, match="exists"):
            save(api, file)
        with pytest.raises(Conflict, match="A server is using"):
            restore(file)
    assert list(tmp_path.iterdir()) == [file] and file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(Conflict, match="already holds"):
        restore(file)
    wipe()
    restore(file)
    assert own_cypher(GRAPH) == graph
    with served() as api:
        again = decisions(Api(api.url, api.org, limited.key))
    for decision in (*decided, *again):
        decision["drafts"] = [draft["output"] for draft in decision["drafts"]]
    assert again == decided


def test_a_backup_under_load_is_consistent(served, wipe, own_cypher, tmp_path):
    """The load goes through another worker than the backup."""
    file, removals, ending = tmp_path / "busy.backup", [], threading.Event()

    def recall_and_erase(api):
        while not ending.is_set():
            run, _ = build(api, f"Thing{len(removals)}", seeded=True)
            recall(api, run)
            removals.append(erase(api, run))

    wipe()
    with served() as api, served() as other, Load(other.url, ADMIN_KEY, "busy", clients=3) as load:
        with ThreadPoolExecutor() as pool:
            removing = pool.submit(recall_and_erase, Api(other.url, "busy"))
            try:
                load.progress(40)
                until(lambda: removals or removing.done())
                before = set(load.runs.copy().values())
                save(api, file)
            finally:
                ending.set()
            removing.result()
        assert load.errors == []
    wipe()
    restore(file)
    assert before <= {run for (run,) in own_cypher("MATCH (i:Impl) RETURN i.id")}
    with served() as api:
        until(lambda: not own_cypher("MATCH (n:Wellworn {pending: true}) RETURN n.id"))
        assert api(VERIFY, o="busy") | {"runs": 0} == {"runs": 0, "differences": [], "skipped": []}


def after_each(monkeypatch, owner, name, action):
    """Calls `action`, on a thread, with the arguments of each call of an async function, once that has returned."""
    original = getattr(owner, name)

    async def call_and_act(*arguments):
        result = await original(*arguments)
        await asyncio.to_thread(action, *arguments)
        return result

    monkeypatch.setattr(owner, name, call_and_act)


def test_an_org_is_written_to_while_it_is_copied(served, wipe, monkeypatch, tmp_path):
    wipe()
    with served() as api:
        api.record(api.work(), output="before")

        def write(_, db, tenant, *deadline):
            if tenant == api.org and isinstance(db, Database) and len(written) < 3:
                written.append(api.record(api.work(), output="during"))

        written = []
        after_each(monkeypatch, Snapshot, "_copy_stale", write)
        save(api, tmp_path / "all.backup")
    assert len(written) == 3 and nodes_in(tmp_path / "all.backup").count('"kind": "Impl"') == 4


def nodes_in(file):
    return json.dumps([page for part, page in backup_file.read(file) if part == "nodes"], default=str)


def test_a_backup_holds_nothing_of_an_erasure_that_was_acknowledged_before_it_ended(
    served, wipe, monkeypatch, tmp_path
):
    wipe()
    with served() as api, ThreadPoolExecutor() as pool:
        gone, erasures = Api(api.url, "gone"), []
        gone.record(gone.work(), output="secret0")
        runs = [api.record(api.work(text=f"ask {n}"), output=f"secret{n}")["impl"]["id"] for n in (1, 2)]
        steps = [(erase_namespace, gone), *((erase, api, run) for run in runs)]

        def erase_one(_, snapshot, file):
            erasures.append(pool.submit(*steps[len(erasures)]))
            if snapshot.delays_erasures:
                until(lambda: api.impl(runs[1]) is None)
                assert not wait(erasures[-1:], timeout=0.5).done
            else:
                erasures[-1].result()

        after_each(monkeypatch, copying, "_write", erase_one)
        save(api, tmp_path / "all.backup")
        assert [erasure.result() for erasure in erasures] == [1, 1, 1]
    held = nodes_in(tmp_path / "all.backup")
    assert [f"secret{n}" in held for n in range(3)] == [False, False, True] and "tenant:gone" not in held


def test_orgs_that_begin_to_share_during_a_backup_are_copied_together(served, wipe, monkeypatch, tmp_path):
    wipe()
    with served() as api:
        giver, other, taker = (Api(api.url, name) for name in ("a", "b", "c"))
        for org in (giver, other, taker):
            org.record(org.work(), output="done")
        order = []

        def share(_, tenants):
            order.append(sorted(tenants))
            if order == [["a"], ["b"]]:
                promoted(giver)
                grant(giver, "L1", to="c")

        after_each(monkeypatch, Snapshot, "take", share)
        save(api, tmp_path / "all.backup")
    assert order == [["a"], ["b"], ["c"], [""], ["", "a", "c"]]
    wipe()
    restore(tmp_path / "all.backup")
    with served() as api:
        assert api(VERIFY)["differences"] == []
        assert seed_of(Api(api.url, "c"))["pattern"]["state"] == "PROMOTED"


def _edited(old, new):
    return lambda whole: gzip.compress(gzip.decompress(whole).replace(old, new, 1))


@pytest.mark.parametrize(
    ("spoil", "error", "cause"),
    [
        (lambda whole: whole[: len(whole) // 2], BadInput, "cut off"),
        (lambda whole: whole[:-1], BadInput, "cut off"),
        (lambda whole: gzip.compress(gzip.decompress(whole).rpartition(b'["end"')[0]), BadInput, "cut off"),
        (lambda whole: whole + whole, BadInput, "changed"),
        (_edited(b"ACCEPTED", b"REJECTED"), BadInput, "changed"),
        (_edited(b'"version":1', b'"version":2'), Conflict, "newer"),
        (_edited(b'"format":1', b'"format":99'), Conflict, "newer"),
        (lambda whole: b"", BadInput, "not a Wellworn backup"),
        (lambda whole: b"name,age\n", BadInput, "another kind of file"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_touched(spoil, error, cause, tmp_path, monkeypatch):
    monkeypatch.delenv("NEO4J_URI", raising=False)
    file = tmp_path / "bad.backup"
    file.write_bytes(spoil(FIXTURE.read_bytes()))
    with pytest.raises(error, match=cause):
        restore(file, home=tmp_path / "home")
    assert list(tmp_path.iterdir()) == [file]


def test_an_interrupted_restore_is_not_served_and_can_be_run_again(
    wipe, own_settings, own_cypher, monkeypatch
):
    read, contents = backup_file.read, backup_file.check(FIXTURE)

    def without_edges(path):
        for part, page in read(path):
            if part == "edges":
                raise InterruptedError
            yield part, page

    wipe()
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(backup_file, "check", lambda _: contents)
        patch.setattr(backup_file, "read", without_edges)
        restore(FIXTURE)
    with pytest.raises(Conflict, match="has not finished"):
        asyncio.run(prepare(own_settings()))
    restore(FIXTURE)
    asyncio.run(prepare(own_settings()))
    sizes = "RETURN COUNT { (n:Wellworn) WHERE NOT n:Instance|Upgrade }, COUNT { ()-->() }"
    assert own_cypher(sizes) == [[contents.nodes, contents.edges]]
