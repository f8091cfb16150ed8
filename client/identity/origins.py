"""Where code comes from, which decides how closely it is described."""

import re
import sys
import sysconfig
from enum import Enum, auto
from functools import lru_cache, partial
from types import FunctionType, ModuleType
from typing import Any

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]")


class Origin(Enum):
    PROGRAM = auto()
    LIBRARY = auto()
    STANDARD = auto()
    WELLWORN = auto()


def package_of(thing: Any) -> str:
    while type(thing) is partial:
        thing = thing.func
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def origin_of(thing: Any, program: str) -> Origin:
    """The origin of a function, class or module. The package `program` is the program's own, even if installed."""
    if type(thing) is FunctionType:  # A wrapper takes the `__module__` of what it wraps.
        scope = thing.__globals__
    elif issubclass(type(thing), ModuleType):
        scope = vars(thing)
    else:
        module = sys.modules.get(thing.__module__)
        scope = vars(module) if module else {"__name__": thing.__module__}
    return _origin(str(scope.get("__name__")), scope.get("__file__"), program)


@lru_cache(maxsize=4096)
def _origin(module: str, path: str | None, program: str) -> Origin:
    package = module.partition(".")[0]
    if package == "wellworn":
        return Origin.WELLWORN
    if path and _INSTALLED.search(path):
        return Origin.PROGRAM if package == program else Origin.LIBRARY
    standard = path.startswith(_STANDARD_LIBRARY) if path else package in sys.stdlib_module_names
    return Origin.STANDARD if standard else Origin.PROGRAM
