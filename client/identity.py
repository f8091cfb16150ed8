"""What tells one function from another, in every process alike: its code, and all that it can read."""

import os
import threading
from hashlib import blake2b
from types import FunctionType, MethodType
from typing import Any
from weakref import WeakValueDictionary

from wellworn.definitions import describe_function
from wellworn.objects import describe
from wellworn.values import Inexact
from wellworn.walk import Place, Reach, Rules, Walk

_MOST_KEPT = 32
_VALUES_A_CALL = 20
"""After a failed walk, the next waits for so many calls that each pays for about this many values."""


class NotReusable(Inexact):
    """Its message is a warning that goes on from the function's name, and gives the way out."""


class _Token:
    """Stands for one object of this process, for as long as an identity holds it."""

    def __init__(self, value: object) -> None:
        self.value, self.text = value, os.urandom(16).hex()


_tokens: WeakValueDictionary[int, _Token] = WeakValueDictionary()


class Identity:
    """A digest of a function, or of any value, as it is now. `problem` says why there is none."""

    def __init__(self, root: Any, rules: Rules, name: str = "") -> None:
        walk, hashed = Walk(rules), blake2b(ascii(rules.version).encode(), digest_size=10)
        self.problem: str | None = None
        self._held: list[object] = [root]
        place = Place(name, name, Reach.BOUND)
        # Its own docstring and annotations count only if the code can get at them.
        decorated = root if type(root) is FunctionType and not name else None
        if decorated:
            walk.waiting.append((root, place))
        else:
            walk.add(root, place)
        while walk.waiting and not self.problem:
            value, place = walk.waiting.popleft()
            try:
                if decorated:
                    description, decorated = describe_function(walk, value, place, as_tool=False), None
                else:
                    description = describe(walk, value, place)
            except Exception as error:  # An object may object to being looked at, in any way.
                description, decorated = self._instead(value, place, error, rules), None
            if place.reach is not Reach.VERSIONED:
                hashed.update(ascii((description,)).encode())
        self.digest, self.size = hashed.hexdigest(), walk.size
        self.watch, self.context = walk.watch, list(walk.context.values())
        self.changed = ""
        """What last made this digest differ from the one before it."""

    def _instead(self, value: Any, place: Place, error: Exception, rules: Rules) -> object:
        if not place.name and "self" in rules.ignore:
            return None
        if not rules.version:
            reason = error if isinstance(error, Inexact) else f"cannot be read ({type(error).__name__})"
            name = place.name or "self"
            self.problem = (
                f"is not reused, since `{place.path or name}` {reason}. If that has no bearing on the result, "
                f"name `{name}` in `ignore`. Or pass a `version`, and change it when the behaviour changes."
            )
        if place.reach is not Reach.BOUND:
            return None
        # Two tenants' connections must not pass for one, whatever the version.
        self._held.append(token := _tokens.setdefault(id(value), _Token(value)))
        return token.text


class Identities:
    """The newest identities of a function, of its owners and of the classes that it is given."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._lock = rules, threading.Lock()
        self._kept: dict[tuple[int, int], Identity] = {}

    def of(self, value: Any, name: str = "", owner: object = None) -> Identity:
        """Raises NotReusable if something within the value's reach cannot be described."""
        key = id(value), id(owner)
        identity = earlier = self._kept.get(key)
        if identity and identity.problem:
            identity.size -= _VALUES_A_CALL
        if identity is None or (identity.size < 0 if identity.problem else not identity.watch.intact()):
            identity = Identity(value if owner is None else MethodType(value, owner), self._rules, name)
            if earlier and not earlier.problem:
                same = earlier.digest == identity.digest
                identity.changed = earlier.changed if same else earlier.watch.altered()
            self._keep(key, identity)
        if identity.problem:
            raise NotReusable(identity.problem)
        return identity

    def _keep(self, key: tuple[int, int], identity: Identity) -> None:
        with self._lock:
            self._kept[key] = identity
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
