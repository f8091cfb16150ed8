"""`wellworn verify`."""

from wellworn.cli.display.output import counted, show, show_json, table, text
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection

QUERY = """query($org: String) { verify(org: $org) {
    orgs runs differenceCount differences { kind id field stored expected } skipped } }"""
_TIMEOUT_SECONDS = 6 * 3600.0


def verify(org: str | None = None, /, *, connection: Connection = LOCAL, json: AsJson = False) -> int:
    """Recompute every count, trust and state from the runs and verdicts. Exits with 1 if any differs.

    It needs an admin key for the whole org, and checks a temporary copy while
    writes go on. It does not learn templates or constraints again, because the
    stored runs do not determine them, and does not question a retirement, a
    supersession or the day on which a verdict counts. Checks that a running
    recall, erasure or policy change would upset are skipped, and named.

    Parameters
    ----------
    org
        Default: all that the key covers.
    """
    with connection.client(_TIMEOUT_SECONDS) as client:
        found = client.query(QUERY, org=org)["verify"]
    if json:
        show_json(found)
    else:
        if found["differences"]:
            rows = (difference.values() for difference in found["differences"])
            show(table(["kind", "id", "field", "stored", "expected"], map(list, rows)))
        for skipped in found["skipped"]:
            show(text(f"Not checked in {skipped}.", "yellow"))
        checked = f"{counted(found['runs'], 'run')} in {counted(found['orgs'], 'org')}"
        show(f"Checked {checked}: {counted(found['differenceCount'], 'difference')}.")
    return int(found["differenceCount"] > 0)
