"""A program: a template's steps, output and files, with holes for the values copied from the work."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from msgspec import to_builtins

from wellworn.core.canonical import Json, canonical, digest
from wellworn.core.hashing import is_map, shape
from wellworn.core.lazy import lazy
from wellworn.core.model import SlimModel
from wellworn.core.templates.nodes import Const, Facts, Node, NodeSchema, Object
from wellworn.core.templates.paths import Path, PathTree, named, path_tree
from wellworn.core.work import File, Outcome, Primitive, Step

StoredNode = Annotated[Node, NodeSchema]


@dataclass(slots=True, kw_only=True)
class Action(SlimModel):
    op: str
    primitive: Primitive
    args: StoredNode
    waits: bool


def known_after(path: Path) -> int:
    """How many steps must have been taken before the path has a value."""
    return path[1] + 1 if path[0] == "steps" and isinstance(path[1], int) else 0


class Mask(NamedTuple):
    """The paths that a program copies from its work. Programs with the same mask are looked up together."""

    key: str
    given: int
    cut: PathTree


@dataclass(kw_only=True)
class Program(SlimModel):
    node_type: str
    layer: str
    given: int = 0
    """How many steps came with the work. They are input; `actions` follow them."""
    actions: list[Action] = field(default_factory=list)
    output: StoredNode
    files: list[tuple[StoredNode, StoredNode]] = field(default_factory=list)
    echoes: list[tuple[list[Json], StoredNode]] = field(default_factory=list)
    """Parts of the work that only repeat its holes, as a tool's result repeats an id."""

    @lazy
    def key(self) -> str:
        actions = [[a.op, a.primitive.value, a.args, a.waits] for a in self.actions]
        fields = [self.node_type, self.layer, self.given, actions, self.output, self.files, self.echoes]
        return digest(to_builtins(fields))

    @lazy
    def size(self) -> int:
        return len(canonical(self.show()))

    @lazy
    def places(self) -> dict[Path, str]:
        """Each path that it copies, with the first place where that goes."""
        nodes = [(action.op, action.args) for action in self.actions] + [("", self.output)]
        nodes += [("file", node) for file in self.files for node in file]
        found: dict[Path, str] = {}
        for name, node in nodes:
            for path, place in node.copies(name):
                found.setdefault(path, place)
        return found

    @lazy
    def holes(self) -> list[Path]:
        """The copied paths, ordered by the step after which each has a value. A repeated list is one hole."""
        roots = {path[: path.index(None)] if None in path else path for path in self.places}
        return sorted(roots, key=lambda path: (known_after(path), repr(path)))

    @lazy
    def roles(self) -> list[str]:
        """For each text span, a label for where it goes. Spans with the same role tend to have similar values."""
        return [self.places[path] for path in sorted(path for path in self.places if path[0] == "spans")]

    @lazy
    def mask(self) -> Mask:
        paths = [path for path in self.places if path[0] != "spans"] + [
            tuple(path) for path, _ in self.echoes
        ]
        return Mask(digest([self.given, sorted(map(repr, paths))], size=8), self.given, path_tree(paths))

    def outcome(self, facts: Facts, position: int) -> Outcome:
        """The filled outcome that follows `position` steps. Raises Unfillable."""
        steps = []
        for index in range(position - self.given, len(self.actions)):
            action = self.actions[index]
            args = action.args.fill(facts)
            steps.append(
                Step.model_construct(op=action.op, primitive=action.primitive, args=args, result=None)
            )
            if action.waits:
                return Outcome(steps=steps, output=None, files=[], complete=False)
        files = [
            File.model_construct(path=path.fill(facts), content=text.fill(facts)) for path, text in self.files
        ]
        return Outcome(steps=steps, output=self.output.fill(facts), files=files, complete=True)

    def show(self) -> Json:
        return {
            "steps": [
                {"op": a.op, "primitive": a.primitive.value, "args": a.args.show()} for a in self.actions
            ],
            "output": self.output.show(),
            "files": [{"path": path.show(), "content": text.show()} for path, text in self.files],
        }

    def structure(self) -> tuple[Json, Json]:
        """Two views of the program: its shape and hole paths, which contain no content; and its full content."""
        steps = [{"op": a.op, "primitive": a.primitive.value, "args": _outline(a.args)} for a in self.actions]
        files = [{"path": _outline(path), "content": _outline(text)} for path, text in self.files]
        return {"steps": steps, "output": _outline(self.output), "files": files}, self.show()


def _outline(node: Node) -> Json:
    if isinstance(node, Const):
        return shape(node.value)
    if isinstance(node, Object) and not is_map(node.fields):
        return {key: _outline(child) for key, child in node.fields.items()}
    # A key that is a number or a UUID is data.
    paths = (
        [None if isinstance(part, str) and is_map([part]) else part for part in path]
        for path, _ in node.copies()
    )
    return f"⟦{', '.join(sorted(set(map(named, paths))))}⟧"
