from tests.lineage_support import family


def test_a_difference_is_listed_and_fails_the_command(wellworn, api, cypher):
    made = family(api)
    assert wellworn("verify", api.org)[:2] == (0, "Checked 3 runs in 1 org: 0 differences.\n")
    cypher("MATCH (n:Wellworn {id: $id}) SET n.observations = 9", id=made.pattern)
    ran = wellworn("verify", api.org)
    assert ran.code == 1 and "observations" in ran.out and "1 difference." in ran.out
    assert wellworn("verify", api.org, "--json").json["differences"][0]["id"] == made.pattern
    assert wellworn("verify", f"{api.org}-unused").code == 4
