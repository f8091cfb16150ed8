"""A function's identity: a digest of its code and of all that it can read, equal in every process."""

import os
import threading
from hashlib import blake2b
from types import FunctionType, MethodType
from typing import Any
from weakref import WeakValueDictionary

from wellworn.identity.definitions import describe_function
from wellworn.identity.objects import describe
from wellworn.identity.walk import Location, Reach, Walk, WalkOptions
from wellworn.serialization.codec import Unrepresentable

_CACHE_SIZE = 32
_VALUES_PER_CALL = 20
"""A failed walk is retried after one call for each this many values that it visited."""


class NotReusable(Unrepresentable):
    """Its message is logged after the function's name, and says how to fix the problem."""


class _Token:
    """A random id for one unreadable object, which lasts as long as an identity refers to it."""

    def __init__(self, value: object) -> None:
        self.value, self.text = value, os.urandom(16).hex()


_tokens: WeakValueDictionary[int, _Token] = WeakValueDictionary()


class Identity:
    """A digest of a function, or of any value, as it is now. `problem` says why there is none."""

    def __init__(self, root: Any, options: WalkOptions, name: str = "") -> None:
        walk, hashed = Walk(options), blake2b(ascii(options.version).encode(), digest_size=10)
        self.problem: str | None = None
        self._held: list[object] = [root]
        location = Location(name, name, Reach.BOUND)
        # Its own docstring and annotations count only if the code can get at them.
        decorated = root if type(root) is FunctionType and not name else None
        if decorated:
            walk.waiting.append((root, location))
        else:
            walk.add(root, location)
        while walk.waiting and not self.problem:
            value, location = walk.waiting.popleft()
            try:
                if decorated:
                    description, decorated = describe_function(walk, value, location, as_tool=False), None
                else:
                    description = describe(walk, value, location)
            except Exception as error:  # Inspecting an object can raise anything.
                description, decorated = self._describe_unreadable(value, location, error, options), None
            if location.reach is not Reach.VERSIONED:
                hashed.update(ascii((description,)).encode())
        self.digest, self.size = hashed.hexdigest(), walk.size
        self.changes, self.context = walk.changes, list(walk.context.values())
        self.changed = ""
        """The name of the variable that last changed the digest."""

    def _describe_unreadable(
        self, value: Any, location: Location, error: Exception, options: WalkOptions
    ) -> object:
        if not location.name and "self" in options.ignore:
            return None
        if not options.version:
            reason = (
                error if isinstance(error, Unrepresentable) else f"cannot be read ({type(error).__name__})"
            )
            name = location.name or "self"
            self.problem = (
                f"is not reused, since `{location.path or name}` {reason}. If that has no bearing on the result, "
                f"name `{name}` in `ignore`. Or pass a `version`, and change it when the behaviour changes."
            )
        if location.reach is not Reach.BOUND:
            return None
        # Two unreadable objects, such as two tenants' connections, must differ even with a `version`.
        self._held.append(token := _tokens.setdefault(id(value), _Token(value)))
        return token.text


class IdentityCache:
    """The latest identities of a function, of the objects that it is bound to, and of its arguments' classes."""

    def __init__(self, options: WalkOptions) -> None:
        self._walk_options, self._lock = options, threading.Lock()
        self._cached: dict[tuple[int, int], Identity] = {}

    def of(self, value: Any, name: str = "", owner: object = None) -> Identity:
        """Raises NotReusable if something within the value's reach cannot be described."""
        key = id(value), id(owner)
        identity = earlier = self._cached.get(key)
        if identity and identity.problem:
            identity.size -= _VALUES_PER_CALL
        if identity is None or (identity.size < 0 if identity.problem else not identity.changes.unchanged()):
            identity = Identity(
                value if owner is None else MethodType(value, owner), self._walk_options, name
            )
            if earlier and not earlier.problem:
                same = earlier.digest == identity.digest
                identity.changed = earlier.changed if same else earlier.changes.changed_name()
            self._store(key, identity)
        if identity.problem:
            raise NotReusable(identity.problem)
        return identity

    def _store(self, key: tuple[int, int], identity: Identity) -> None:
        with self._lock:
            self._cached[key] = identity
            if len(self._cached) > _CACHE_SIZE:
                del self._cached[next(iter(self._cached))]
