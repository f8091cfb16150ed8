import asyncio
import gzip
from contextlib import contextmanager
from datetime import datetime

import pytest

from bench.fault_rig import Load
from tests.faults.conftest import FIXTURE
from tests.faults.history import RUNS, decisions, make_history, ticket
from tests.fixtures import Dice, serving
from tests.sharing import grant, promoted, seed_of
from tests.support import ADMIN_KEY, Api, greeting, service
from wellworn.cli.commands.backup import backup
from wellworn.cli.commands.restore import restore
from wellworn.cli.inputs.options import Connection
from wellworn.core.errors import BadInput, Conflict, Forbidden
from wellworn.graph.access.store import Store
from wellworn.graph.database.migrations import prepare
from wellworn.graph.operations.admin import backup as copying
from wellworn.graph.operations.admin import backup_file

VERIFY = "query($o: String) { verify(org: $o) { runs differences { id field } skipped } }"
GRAPH = """MATCH (n:Wellworn) WHERE NOT n:Worker
    RETURN properties(n), COLLECT { UNWIND labels(n) AS label RETURN label ORDER BY label },
      COLLECT { MATCH (n)-[r]->(m) RETURN [type(r), m.id, properties(r)] ORDER BY type(r), m.id } ORDER BY n.id"""


@pytest.fixture
def served(own_settings, embedder):
    @contextmanager
    def serve(**options):
        with serving(Store(own_settings(), random=Dice(), embedder=embedder, **options)) as url:
            yield Api(url, "acme")

    return serve


@pytest.fixture
def wipe(own_neo4j, own_cypher, monkeypatch):
    """Empties the database, which `restore` then takes for a user's own."""
    monkeypatch.setenv("NEO4J_URI", own_neo4j.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", own_neo4j.password)
    return lambda: own_cypher("MATCH (n) DETACH DELETE n")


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
    with served() as api, Load(api.url, ADMIN_KEY, "busy", clients=4) as load:
        load.progress(40)
        before = set(load.runs.copy().values())
        save(api, tmp_path / "busy.backup")
        load.progress()
    wipe()
    restore(tmp_path / "busy.backup")
    assert before <= {run for (run,) in own_cypher("MATCH (i:Impl) RETURN i.id")}
    with served() as api:
        assert api(VERIFY, o="busy")["differences"] == []


def during_backup(monkeypatch, tenant, action):
    """Does something once, while the backup holds this tenant. Returns the tenants in the order of copying."""
    add, order = copying._Copy.add, []

    async def add_and_act(copy, tx, name):
        await add(copy, tx, name)
        order.append(name)
        if order.count(name) == 1 and name == tenant:
            await asyncio.to_thread(action)

    monkeypatch.setattr(copying._Copy, "add", add_and_act)
    return order


def test_a_backup_holds_one_org_at_a_time(served, wipe, monkeypatch, tmp_path):
    wipe()
    with served() as api:
        orgs = [Api(api.url, name) for name in ("a", "b", "c")]

        def write(*some):
            return [org.record(org.work(), output="done") for org in some], api.with_key()

        write(*orgs)
        during_backup(monkeypatch, "b", lambda: write(orgs[0], orgs[2]))
        save(api, tmp_path / "all.backup")
    wipe()
    restore(tmp_path / "all.backup")
    with served() as api:
        assert [api(VERIFY, o=name) for name in "abc"] == [
            {"runs": runs, "differences": [], "skipped": []} for runs in (1, 1, 2)
        ]


def test_orgs_that_begin_to_share_during_a_backup_are_copied_together(served, wipe, monkeypatch, tmp_path):
    wipe()
    with served() as api:
        giver, other, taker = (Api(api.url, name) for name in ("a", "b", "c"))
        for org in (giver, other, taker):
            org.record(org.work(), output="done")
        order = during_backup(monkeypatch, "b", lambda: (promoted(giver), grant(giver, "L1", to="c")))
        save(api, tmp_path / "all.backup")
    assert order == ["a", "b", "b", "", "a", "c"]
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
    sizes = "RETURN COUNT { (n:Wellworn) WHERE NOT n:Instance }, COUNT { ()-->() }"
    assert own_cypher(sizes) == [[contents.nodes, contents.edges]]
