import sys

from mcp import Client, StdioServerParameters

COMMAND = ["-P", "-c", "from wellworn.cli.main import main; main()", "mcp"]


def agent(api):
    environment = {"WELLWORN_URL": api.url, "WELLWORN_API_KEY": api.key}
    return Client(StdioServerParameters(command=sys.executable, args=COMMAND, env=environment))


def asked(number, **fields):
    return {"node_type": "sql", "text": f"orders of customer {number}", **fields}


async def test_an_agent_goes_round_the_loop_in_its_keys_project(api):
    async with agent(api.with_key("shop")) as session:

        async def call(tool, **arguments):
            result = await session.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        tools = (await session.list_tools()).tools
        assert {tool.name: bool(tool.annotations.read_only_hint) for tool in tools} == {
            "match": True,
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
            ("match", {"work": asked(1, inputs={})}, "inputs"),
        ]:
            result = await session.call_tool(tool, arguments)
            assert result.is_error and words in result.content[0].text
        stored = await session.call_tool("record", {"work": asked(1), "result": {"output": 1}})
        assert api.impl(stored.structured_content["impl"]["id"], "actor")["actor"] == "coder"
