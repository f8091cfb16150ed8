import sys
import time
from functools import partial

import pytest
from mcp import Client, StdioServerParameters

import wellworn
from tests.cli.conftest import spent
from tests.sharing import CRYSTALLIZING
from tests.support import ACCEPT, service
from wellworn.cli.mcp.agent_key import LIFE_SECONDS, AgentKey
from wellworn.cli.mcp.files import read_files

COMMAND = ["-P", "-c", "from wellworn.cli.main import main; main()", "mcp"]


def agent(api, *options):
    environment = {"WELLWORN_URL": api.url, "WELLWORN_API_KEY": api.key}
    return Client(
        StdioServerParameters(command=sys.executable, args=[*COMMAND, *map(str, options)], env=environment)
    )


async def answer(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def asked(number, **fields):
    return {"node_type": "sql", "text": f"orders of customer {number}", **fields}


async def test_an_agent_goes_round_the_loop_in_its_keys_project(api):
    async with agent(api.with_key("shop")) as session:
        call = partial(answer, session)
        tools = (await session.list_tools()).tools
        assert {tool.name: bool(tool.annotations.read_only_hint) for tool in tools} == {
            "node_types": True,
            "match": True,
            "report_same": False,
            "record": False,
            "judge": False,
            "lineage": True,
        }
        missed = await call("match", work=asked(4711))
        sql = "SELECT * FROM orders WHERE customer = {}"
        impl = (
            await call(
                "record", work=asked(4711), result={"output": sql.format(4711)}, followed=[missed["id"]]
            )
        )["impl"]["id"]
        assert (await call("judge", impl_id=impl, verdict={"evaluator": "sqlite", "accepted": True}))[
            "accepted"
        ]
        assert api.impl(impl, "namespace actor") == {"namespace": api.namespace("shop"), "actor": "agent"}
        draft = (await call("match", work=asked(1234)))["drafts"][0]
        assert draft["output"] == sql.format(1234)
        assert impl in [node["id"] for node in (await call("lineage", id=draft["patternId"]))["nodes"]]
        for output in ('{"a": 1}', "null", "[1]", {"a": 1}):
            stored = await call("record", work=asked(1), result={"output": output})
            assert api.impl(stored["impl"]["id"], "output")["output"] == output


async def test_the_keys_limits_hold_and_the_agent_is_told_why(api):
    async with agent(api.with_key("shop", roles=["READ", "RECORD"], actor="coder")) as session:
        verdict = {"evaluator": "pytest", "accepted": True}
        for tool, arguments, words in [
            ("match", {"work": asked(1, namespace=api.namespace("other"))}, "FORBIDDEN"),
            ("record", {"work": asked(1), "result": {"output": 1}, "verdict": verdict}, "judge role"),
            ("match", {"work": asked(1), "max_error": 2}, "from 0 to 0.2"),
            ("record", {"work": asked(1), "result": {"paths": ["a.py"]}}, "--root"),
            ("match", {"work": asked(1, inputs={})}, "inputs"),
        ]:
            assert words in await refusal(session, tool, **arguments)
        stored = await session.call_tool("record", {"work": asked(1), "result": {"output": 1}})
        assert api.impl(stored.structured_content["impl"]["id"], "actor")["actor"] == "coder"


async def test_with_an_admin_key_an_agent_may_only_read_and_record_in_one_project(api):
    theirs = api.record(api.work("other"), output=1)["impl"]["id"]
    admin = api.with_key(roles=["ADMIN"])
    async with agent(admin, "--namespace", api.namespace("shop")) as session:
        own = (await answer(session, "record", work=asked(1), result={"output": 1}))["impl"]["id"]
        elsewhere = asked(1, namespace=api.namespace("other"))
        for tool, arguments, words in [
            ("judge", {"impl_id": own, "verdict": ACCEPT}, "judge role"),
            ("record", {"work": asked(2), "result": {"output": 1}, "verdict": ACCEPT}, "without a verdict"),
            ("record", {"work": elsewhere, "result": {"output": 1}}, "FORBIDDEN"),
            ("match", {"work": elsewhere}, "FORBIDDEN"),
            ("node_types", {"namespace": api.namespace("other")}, "FORBIDDEN"),
            ("lineage", {"id": theirs}, "NOT_FOUND"),
        ]:
            assert words in await refusal(session, tool, **arguments)
    (made,) = [key for key in admin("{ keys { namespace roles actor revoked } }") if key["actor"]]
    assert made == {
        "namespace": api.namespace("shop"),
        "roles": ["READ", "RECORD"],
        "actor": "agent",
        "revoked": True,
    }


def test_an_admin_key_needs_a_project_and_the_agents_key_is_renewed_before_it_expires(api):
    admin, now = wellworn.Client(api.url, api.key), time.time()
    with pytest.raises(wellworn.BadInput, match="--namespace org/project"):
        AgentKey(admin, None, None).access()
    key = AgentKey(admin, api.namespace("shop"), None, lambda: now)
    first = key.access()
    assert key.access() is first
    now += LIFE_SECONDS - 60
    ends = [
        each.client.query("{ whoami { expiresAt } }")["whoami"]["expiresAt"] for each in (first, key.access())
    ]
    assert ends[0] < ends[1]


async def test_an_agent_finds_a_node_type_starts_from_its_scaffold_and_records_by_path(api, tmp_path):
    for entity in ("Invoice", "Customer", "Order"):
        work, files = service(api, entity)
        api.record(work, **files)
    api.record(api.work(nodeType="bulk", text="many words " * 500), output=1)
    async with agent(api.with_key("shop", ["READ", "RECORD"]), "--root", tmp_path) as session:
        bulk, found = (await answer(session, "node_types"))["node_types"]
        assert bulk == {"node_type": "bulk", "runs": 1, "example": None, "paths": []}
        assert (found["runs"], found["paths"]) == (3, ["order_service.py"])
        work = found["example"] | {"input": found["example"]["input"] | {"name": "Refund"}}
        decision = await answer(session, "match", work=work)
        assert "class RefundService" in decision["patternSeed"]["outline"]
        (file,) = decision["scaffold"]["files"]
        assert file["path"] == "refund_service.py" and "class RefundService" in file["content"]
        (tmp_path / file["path"]).write_text(file["content"])
        result, followed = {"paths": [str(tmp_path / file["path"])]}, [decision["scaffold"]["id"]]
        stored = await answer(session, "record", work=work, result=result, followed=followed)
    assert api.impl(stored["impl"]["id"], "copiedCalls files { path content }") == {
        "copiedCalls": 1,
        "files": [file],
    }


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("../outside.py", "lies outside"),
        ("../root-two/absent.py", "lies outside"),
        ("{tmp}/outside.py", "lies outside"),
        ("link.py", "lies outside"),
        ("up/outside.py", "lies outside"),
        ("absent.py", "is not a file"),
        (".", "is not a file"),
        ("latin.py", "is not UTF-8"),
        ("a\0.py", "cannot be read"),
    ],
)
def test_only_text_files_within_the_root_are_read(tmp_path, path, words):
    (root := tmp_path / "root").mkdir()
    (tmp_path / "outside.py").write_text("x = 1")
    (root / "link.py").symlink_to(tmp_path / "outside.py")
    (root / "up").symlink_to(tmp_path)
    (root / "latin.py").write_text("é = 1", "cp1252")
    with pytest.raises(wellworn.WellwornError, match=words):
        read_files(root.resolve(), [path.format(tmp=tmp_path)])


async def test_an_agent_answers_an_audit_with_its_user_and_usage(api):
    api.set_policy(**CRYSTALLIZING | {"auditRate": 1})
    taught = api.teach([(api.work(nodeType="sql", text="count", user="ann"), "SELECT count(*)")] * 3)
    work = {"node_type": "sql", "text": "count", "user": "ann"}
    async with agent(api.with_key("shop"), "--max-error", 0.02) as session:
        audit = await answer(session, "match", work=work, max_error=0.01)
        assert audit["audit"] and "SELECT" not in str(audit)
        stored = await answer(
            session,
            "record",
            work=work,
            result={"output": "select COUNT(*)"},
            followed=[audit["id"]],
            usage={"input_tokens": 120, "cost": 0.25},
            verdict=ACCEPT | {"conclusive": True},
        )
        assert [(one["output"], one["agreed"]) for one in stored["withheld"]] == [("SELECT count(*)", False)]
        await answer(session, "report_same", impl_id=stored["impl"]["id"])
    templates = api.pattern(taught[0]["pattern"]["id"], "templates { audits failedAudits }")["templates"]
    assert {"audits": 1, "failedAudits": 0} in templates
    impl = api.impl(stored["impl"]["id"], "work verdicts { conclusive }")
    assert (impl["work"]["user"], impl["verdicts"]) == ("ann", [{"conclusive": True}])
    assert spent(api) == {"inputTokens": 120, "outputTokens": 0, "cost": 0.25}
