"""A file parsed, and its nodes labelled by its language's query."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from tree_sitter import Node, QueryCursor

from wellworn.core import limits
from wellworn.core.signature.languages import language_of
from wellworn.core.signature.parsing import Unreadable, parse
from wellworn.core.work import File

# Nodes below this depth get no labels, so nothing may read them.
DEPTH = 60
NAME_BYTES = 400
_OPEN_MATCHES = 256

Captures = dict[str, list[Node]]
_NO_ROLES: frozenset[str] = frozenset()


def path_of(file: File) -> PurePosixPath:
    return PurePosixPath(file.path.replace("\\", "/"))


@cache
def _with_role(roles: frozenset[str], role: str) -> frozenset[str]:
    return roles | {role}


@cache
def _families(*roles: str) -> set[str]:
    return {role.partition(".")[0] for role in roles if "." in role or role == "package"}


class Syntax:
    def __init__(self, file: File) -> None:
        self.path = path_of(file)
        language = language_of(self.path)
        if language is None:
            raise Unreadable("not Python, TypeScript, JavaScript, Go or Java")
        self.language = language
        self._source, self.root = parse(file.content, language)
        if self.root.descendant_count > limits.SYNTAX_NODES:
            raise Unreadable(f"too large: it parses to more than {limits.SYNTAX_NODES:,} nodes")

        cursor = QueryCursor(language.query, match_limit=_OPEN_MATCHES)
        cursor.set_max_start_depth(DEPTH)
        self._roles: dict[int, frozenset[str]] = {}
        self._matches: dict[str, list[Captures]] = defaultdict(list)
        found = deque(cursor.matches(self.root))
        # Each match is let go once it is read, and nodes share their sets of roles. Otherwise a large file
        # keeps so many objects alive that looking for cycles among them costs more than reading it.
        while found:
            _, captures = found.popleft()
            for role, nodes in captures.items():
                for node in nodes:
                    self._roles[node.id] = _with_role(self.roles(node), role)
            for family in _families(*captures):
                self._matches[family].append(captures)
        if cursor.did_exceed_match_limit:  # a literal may have gone unlabelled
            raise Unreadable("nested too deeply")

    def roles(self, node: Node) -> frozenset[str]:
        return self._roles.get(node.id, _NO_ROLES)

    def matches(self, family: str) -> Iterator[dict[str, Node]]:
        """The matches that have a capture such as `@family.part`, each as its nodes by part."""
        for captures in self._matches[family]:
            yield {
                role.rpartition(".")[2]: nodes[0]
                for role, nodes in captures.items()
                if role.startswith(family) and nodes
            }

    def written(self, node: Node) -> str:
        """The start of a node's text."""
        end = min(node.end_byte, node.start_byte + NAME_BYTES)
        return self._source[node.start_byte : end].decode(errors="ignore")

    def text(self, node: Node) -> str:
        """Like `written`, without the quotes of a string."""
        return self.written(node).strip("\"'`")
