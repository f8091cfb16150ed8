from tests.support import ADMIN_KEY
from wellworn import Client
from wellworn.cli.demo.scenario import play


def test_the_scenario_goes_from_a_miss_to_a_replay_its_fall_and_a_budget(url, org):
    with Client(url, ADMIN_KEY) as client:
        scenes = play(client, org)
        query = "query($org: String) { flywheel(namespace: $org) { days { day } templateStates { crystallized } } }"
        flywheel = client.query(query, org=org)["flywheel"]

    def said(title, fact):
        return str(scenes[title].facts[fact])

    assert list(scenes) == [
        "A miss", "An extraction", "A validation", "A seeded match", "The match rate",
        "A draft", "A crystallization", "A replay", "A new customer", "Drift", "The fall", "The trade", "A budget",
    ]  # fmt: skip
    assert said("A miss", "answer").startswith("CREATE")
    assert "class ContactService" in said("A seeded match", "seed")
    assert f"customer = {said('A replay', 'asked').split()[-1]} " in said("A replay", "replay")
    assert said("A new customer", "answer").startswith("ADAPT")
    assert said("The trade", "a budget of 2%") != "would save 0% of calls"
    assert int(said("A budget", "replayed").split()[0]) > 120
    assert said("A budget", "unlike the model's answer") == "0"
    assert said("Drift", "request 1") == "The replay fails: no such table: orders"
    assert (said("The fall", "state"), "FROM sales" in said("The fall", "next draft")) == ("RETIRED", True)
    assert (len(flywheel["days"]) > 20, flywheel["templateStates"]["crystallized"]) == (True, 1)
