"""A cheap test of whether anything that an identity was made from has been replaced or altered."""

from collections.abc import Callable, Collection, Iterable
from itertools import chain
from operator import call, is_
from typing import Any


class ChangeDetector:
    """It compares objects with `is`: `==` takes 1 for True, overlooks a dict's order and may run any code."""

    def __init__(self) -> None:
        self._views: list[Collection[object]] = []
        self._sizes: list[int] = []
        self._items: list[object] = []
        self._getters: list[Callable[[], object]] = []
        self._values: list[object] = []
        self._probes: list[Callable[[], object]] = []
        self._results: list[object] = []
        self._view_names: list[tuple[str, bool]] = []
        self._getter_names: list[str] = []
        self._probe_names: list[str] = []

    def items(self, name: str, view: Collection[Any], *, affects_digest: bool = True) -> list[Any]:
        """The present items of a container or a live view. They are checked for changes from now on."""
        items = list(view)
        self._views.append(view)
        self._sizes.append(len(items))
        self._items += items
        self._view_names.append((name, affects_digest))
        return items

    def value(self, name: str, getter: Callable[[], Any]) -> Any:
        """The present value of a variable or an attribute."""
        self._values.append(value := getter())
        self._getters.append(getter)
        self._getter_names.append(name)
        return value

    def result(self, name: str, probe: Callable[[], Any]) -> Any:
        """The result of a function that is called again at each check. Only these are compared with `==`."""
        self._results.append(result := probe())
        self._probes.append(probe)
        self._probe_names.append(name)
        return result

    def unchanged(self) -> bool:
        try:
            return (
                _same(map(call, self._getters), self._values)
                and list(map(len, self._views)) == self._sizes
                and _same(chain.from_iterable(self._views), self._items)
                and list(map(call, self._probes)) == self._results
            )
        except Exception:  # An attribute is gone, or another thread is changing a container.
            return False

    def changed_name(self) -> str:
        """The name of the value that most likely changed the digest. It is slower than `unchanged`."""
        for name, getter, value in zip(self._getter_names, self._getters, self._values, strict=True):
            if _value_or_error(getter) is not value:
                return name
        for name, probe, result in zip(self._probe_names, self._probes, self._results, strict=True):
            if _value_or_error(probe) != result:
                return name
        start, likely = 0, ""
        for (name, affects_digest), view, size in zip(
            self._view_names, self._views, self._sizes, strict=True
        ):
            now, earlier = list(view), self._items[start : (start := start + size)]
            if len(now) != size or not _same(now, earlier):
                if affects_digest:
                    return name
                added = str(now[-1]) if not name and len(now) > size else ""
                likely = added or likely or name
        return likely


def _same(now: Iterable[object], earlier: list[object]) -> bool:
    return all(map(is_, now, earlier))


def _value_or_error(getter: Callable[[], object]) -> object:
    try:
        return getter()
    except Exception as error:
        return error
