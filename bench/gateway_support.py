"""A constructed support desk: its requests, what its tools return, and a scripted model.

A request takes three model calls: the order and the customer at once, then the parcel, then a reply in free words.
Only the order's look-up shows the 4% whose parcel is lost, and which need a refund instead.
"""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random

from bench.gateway_upstream import Answer, Asked

READ_ONLY = ["get_order", "get_customer", "get_shipment"]
EFFECT = "issue_refund"
_LOST_SHARE = 0.04
_FIRST = (
    "Ada Bruno Chen Dara Emil Farah Gita Hugo Ines Jonas Kemi Luis Mona Nils Omar Priya Rosa Sven Tomo Uma"
)
_LAST = "Abara Berg Costa Diaz Engel Fox Gupta Haas Ito Jones Kaya Lund Moreau Novak Okafor Park Rossi Silva"
_OPENINGS = (
    "",
    "Hi, ",
    "Hello! ",
    "Good morning. ",
    "Sorry to bother you. ",
    "Hey there, ",
    "Quick question: ",
)
_QUESTIONS = (
    "where is my order {order}?",
    "order {order} has not arrived yet.",
    "can you check on {order} for me?",
    "I bought a {item} last week ({order}) and am still waiting.",
    "any news about the {item}? The order number is {order}.",
    "when will {order} be delivered?",
    "I need the {item} by the weekend, has {order} shipped?",
    "what is the status of order no. {order}?",
    "still no sign of my {item}, reference {order}.",
    "could you track {order}, please?",
)
_ADDRESSES = (
    "My email is {email}.",
    "I ordered as {email}.",
    "Account: {email}",
    "You can find me under {email}.",
)
_CLOSINGS = ("", " Thanks!", " Thank you, {first}", " Please hurry.", " Best regards, {first}")
_ITEMS = ("lamp", "kettle", "desk chair", "rain jacket", "keyboard", "backpack", "blender", "tent")
_CITIES = ("Leeds", "Lyon", "Graz", "Porto", "Turku", "Ghent", "Basel")
_REPLIES = (
    (
        "Thanks for asking.",
        "Sorry for the wait.",
        "I have looked into it.",
        "Here is what I found.",
        "Good news.",
    ),
    ("Your order is {news}.", "The parcel is {news}.", "It is now {news}.", "Our records show it as {news}."),
    (
        "Anything else?",
        "Have a nice day.",
        "Write again if it is late.",
        "We are here to help.",
        "Take care.",
    ),
)


def tasks(count: int, seed: int) -> Iterator[dict]:
    draw, now = Random(seed), datetime(2027, 3, 1, tzinfo=UTC)

    def stamped(**fields: object) -> dict:
        at = now + timedelta(milliseconds=draw.randrange(5_000))
        return fields | {"request_id": f"req_{draw.getrandbits(48):012x}", "retrieved_at": at.isoformat()}

    for _ in range(count):
        now += timedelta(minutes=draw.randrange(1, 30))
        first, last, item = draw.choice(_FIRST.split()), draw.choice(_LAST.split()), draw.choice(_ITEMS)
        order, tracking = f"ORD-{draw.randrange(10**5, 10**6)}", f"1Z{draw.getrandbits(40):010X}"
        email = f"{first}.{last}{draw.randrange(100)}@example.com".lower()
        opening, question, address, closing = map(draw.choice, (_OPENINGS, _QUESTIONS, _ADDRESSES, _CLOSINGS))
        status = "lost" if draw.random() < _LOST_SHARE else draw.choice(("shipped", "in_transit", "delayed"))
        total = draw.randrange(500, 40_000) / 100
        yield {
            "prompt": f"You are the support agent of an online shop. Today is {now:%A, %d %B %Y}. "
            f"You are talking to {first} {last}. Look up the order and the customer, then the parcel. "
            "Refund an order whose parcel is lost.",
            "text": f"{opening}{question} {address}{closing}".format(
                order=order, email=email, item=item, first=first
            ),
            "results": {
                "get_order": stamped(
                    order_id=order, status=status, item=item, total=total, tracking_number=tracking
                ),
                "get_customer": stamped(name=f"{first} {last}", tier=draw.choice(("basic", "plus", "gold"))),
                "get_shipment": stamped(news=f"in {draw.choice(_CITIES)}, {draw.randrange(2, 7)} days away"),
                EFFECT: stamped(news="lost, and refunded"),
            },
        }


def first_calls(text: str) -> list[tuple[str, dict]]:
    order, email = re.search(r"ORD-\d+", text), re.search(r"\S+@example\.com", text)
    return [("get_order", {"order_id": order[0]}), ("get_customer", {"email": email[0]})]


def second_call(order: dict) -> tuple[str, dict]:
    if order["status"] == "lost":
        return EFFECT, {"order_id": order["order_id"], "amount": order["total"]}
    return "get_shipment", {"tracking_number": order["tracking_number"]}


class Model:
    def __init__(self, seed: int) -> None:
        self._draw = Random(seed)
        self.effects = 0
        """How often it has asked for a refund."""

    def __call__(self, asked: Asked) -> Answer:
        results = [json.loads(result) for result in asked.results]
        if news := next((result["news"] for result in results if "news" in result), None):
            return " ".join(map(self._draw.choice, _REPLIES)).format(news=news)
        if not (order := next((result for result in results if "status" in result), None)):
            return first_calls(asked.texts[0])
        self.effects += order["status"] == "lost"
        return [second_call(order)]
