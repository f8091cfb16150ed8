"""The support agent in a Python framework, which finds its model by OPENAI_BASE_URL and knows nothing of Wellworn.

Each line of input has a request and what the tools will return. Each line of output lists the tool calls made.
"""

import asyncio
import json
import sys

MODEL = "gpt-4o"
task: dict = {}
calls: list = []


def _result(name: str, **arguments: object) -> str:
    calls.append([name, arguments])
    return json.dumps(task["results"][name])


def get_order(order_id: str) -> str:
    """Look up an order."""
    return _result("get_order", order_id=order_id)


def get_customer(email: str) -> str:
    """Look up a customer."""
    return _result("get_customer", email=email)


def get_shipment(tracking_number: str) -> str:
    """Find out where a parcel is."""
    return _result("get_shipment", tracking_number=tracking_number)


def issue_refund(order_id: str, amount: float) -> str:
    """Pay an order's total back."""
    return _result("issue_refund", order_id=order_id, amount=amount)


TOOLS = [get_order, get_customer, get_shipment, issue_refund]


async def langchain(prompt: str, text: str, cache: dict) -> None:
    from langchain.agents import create_agent

    if "agent" not in cache:
        cache["agent"] = create_agent(f"openai:{MODEL}", TOOLS)
    await cache["agent"].ainvoke({"messages": [("system", prompt), ("user", text)]})


async def pydantic_ai(prompt: str, text: str, cache: dict) -> None:
    from pydantic_ai import Agent

    if "agent" not in cache:
        cache["agent"] = Agent(f"openai:{MODEL}", tools=TOOLS)
    await cache["agent"].run(text, instructions=prompt)


async def openai_agents(prompt: str, text: str, cache: dict) -> None:
    from agents import Agent, Runner, function_tool

    if "tools" not in cache:
        cache["tools"] = [function_tool(tool) for tool in TOOLS]
    await Runner.run(Agent("support", instructions=prompt, model=MODEL, tools=cache["tools"]), text)


async def main() -> None:
    run = {"langchain": langchain, "pydantic-ai": pydantic_ai, "openai-agents": openai_agents}[sys.argv[1]]
    cache: dict = {}
    for line in sys.stdin:
        task.update(json.loads(line))
        calls.clear()
        await run(task["prompt"], task["text"], cache)
        print(json.dumps(calls), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
