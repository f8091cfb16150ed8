"""A tool-calling agent whose routine requests come to be replayed. It needs a running server."""

import wellworn

STATES = {f"A-{number}": "shipped" if number % 7 else "lost" for number in range(1000, 1100)}


def find_order(order: str) -> dict:
    return {"state": STATES[order], "parcel": order.replace("A", "P")}


def track_parcel(parcel: str) -> dict:
    return {"location": "the local depot"}


def open_ticket(order: str) -> dict:
    return {"opened": True}


TOOLS = {"find_order": find_order, "track_parcel": track_parcel, "open_ticket": open_ticket}


def stand_in_model(order: str, steps: list[wellworn.Step]) -> tuple[str, dict] | str:
    """The next tool call, or the answer."""
    if not steps:
        return "find_order", {"order": order}
    found = steps[0].result
    if len(steps) == 1 and found["state"] == "shipped":
        return "track_parcel", {"parcel": found["parcel"]}
    if len(steps) == 1:
        return "open_ticket", {"order": order}
    if found["state"] == "shipped":
        return f"Order {order} is on its way, and was last seen at {steps[1].result['location']}. Thank you!"
    return f"We are sorry: order {order} is {found['state']}. We have opened a ticket, and will write to you."


def where_is(order: str) -> str:
    work = wellworn.Work("agent-example/support", "where_is_my_order", input={"order": order})
    reads = ["find_order", "track_parcel"]  # open_ticket has effects, so it is left to the model.
    thread = wellworn.Thread(work, TOOLS, actor="support-agent", reads=reads, max_error=0.05)
    replayed = thread.replay()
    if replayed.complete:
        thread.finish(replayed.output)
        return f"{replayed.output} ({len(thread.steps)} steps replayed, 0 model calls)"

    taken, model_calls = len(thread.steps), 0
    while True:
        reply = stand_in_model(order, thread.steps)  # Your model goes here.
        model_calls += 1
        if isinstance(reply, str):
            break
        tool, args = reply
        thread.call(tool, **args)
    thread.finish(reply)
    return f"{reply} ({taken} steps replayed, {model_calls} model calls)"


if __name__ == "__main__":
    for number in range(1000, 1060):
        answer = where_is(f"A-{number}")
        if number in (1000, 1059):
            print(answer)
    print(where_is("A-1099"))
