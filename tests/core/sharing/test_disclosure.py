import pytest

from wellworn.core.patterns.constraints import Constraints
from wellworn.core.sharing import disclosure
from wellworn.core.sharing.bundle import SharedPattern
from wellworn.core.work import Run, Work


@pytest.mark.parametrize(
    ("shape", "shown"),
    [
        ({"total": "number", "by": {"ann@example.com": "number"}}, {"total": "number", "by": "map"}),
        ([{"order-20931": "string"}], ["map"]),
        ({"to": "⟦input.items[].name, spans[0]⟧"}, {"to": "⟦input.items[].name, spans[0]⟧"}),
        ({"to": "⟦input.ann@example.com⟧"}, {"to": "⟦⟧"}),
    ],
)
def test_a_key_that_may_be_data_is_left_out_of_a_shape(shape, shown):
    assert disclosure.fields(shape) == shown


def test_values_leave_only_from_a_scope_that_is_lent():
    work = Work(namespace="acme/shop", node_type="task", input={"tier": "gold", "limit": 900, "tags": []})
    checks = Constraints().widened(work).checks

    def values(lent):
        return {check["value"] for check in disclosure.constraints(checks, lambda scope: scope == lent, str)}

    assert (values("acme/bank"), values("acme/shop")) == ({None, 0}, {"gold", 900, 0})


def test_the_flow_of_the_deepest_run_fits_in_a_bundle():
    deep = 1
    for _ in range(64):
        deep = {"inner": deep}
    run = Run(work=Work(namespace="acme/shop", node_type="task", input=deep), actor="model")
    flow = disclosure.flow(run, operations=True)
    entry = SharedPattern(id="a", version="b", level="L1", state="VALIDATED", success=1, flow=flow)
    assert disclosure.same_flow(entry.flow, run)
