from hypothesis import given
from hypothesis import strategies as st

from wellworn.core.patterns import nearest
from wellworn.core.patterns.nearest import MemberIndex, delta

MEMBERS = st.sets(st.sampled_from("abcdefghijkl"))


def numbered(count):
    return {f"member {number}" for number in range(count)}


def test_exactly_three_twentieths_is_within_the_threshold():
    index = MemberIndex()
    index.put("near", numbered(17))
    index.put("far", numbered(16))
    assert delta(numbered(20), numbered(17)) == 0.15
    assert index.within(numbered(20), 0.15) == [(0.15, "near")]


@given(
    st.lists(st.tuples(st.sampled_from("12345678"), st.none() | MEMBERS), max_size=40),
    MEMBERS,
    st.sampled_from([0, 0.15, 0.25, 0.5, 0.95]),
)
def test_the_index_finds_what_a_scan_finds(changes, asked, threshold):
    index, plain = MemberIndex(), {}
    for id, members in changes:
        if members is None:
            index.remove(id)
            plain.pop(id, None)
        else:
            index.put(id, members)
            plain[id] = members
    assert len(index) == len(plain)
    for members in [asked, *plain.values()]:
        scanned = sorted((delta(members, theirs), id) for id, theirs in plain.items())
        assert index.within(members, threshold) == [found for found in scanned if found[0] <= threshold]


def test_members_that_every_entry_has_cause_no_scan(monkeypatch):
    index, compared, distance = MemberIndex(), [], nearest._distance
    signatures = [numbered(10) | {f"own {n} {part}" for part in range(5)} for n in range(2000)]
    for number, members in enumerate(signatures):
        index.put(str(number), members)
    monkeypatch.setattr(nearest, "_distance", lambda *sizes: compared.append(sizes) or distance(*sizes))
    assert index.within(signatures[7], 0.15) == [(0, "7")]
    assert len(compared) == 1
