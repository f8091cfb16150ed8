import random
import re

import wellworn


@wellworn.reuse("acme/support", max_error=0.02)
def triage(text: str) -> dict:
    queue = "billing" if re.search("charged|refund", text) else "shipping"  # Your model goes here.
    return {"queue": queue, "order": re.findall(r"\d+", text)[0]}


TICKETS = ["Where is order {}?", "Order {} came broken", "I was charged twice for {}", "Please refund {}"]
for calls in (100, 200, 300):
    replays = 0
    for _ in range(100):
        triage(random.choice(TICKETS).format(random.randrange(10_000, 100_000)))
        replays += wellworn.last().source == "replay"
    print(f"to call {calls}: the function answered {100 - replays}, Wellworn {replays}")
