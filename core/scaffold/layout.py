"""Lays out members taken from several files as one body, fixing indentation and blank lines."""

from wellworn.core.scaffold.members import Body, CodeMember, RenderedMember
from wellworn.core.signature.languages import Language


def lay_out(chosen: list[RenderedMember], body: Body, language: Language) -> list[str]:
    indent, lines = body.members[0].indent, list[str]()
    if body.key[0] == "module":
        # Python allows only a docstring and comments before an import from `__future__`.
        head = next(
            (n for n, each in enumerate(chosen) if each.member.kind not in ("comment", "docstring")), 0
        )
        future = [each for each in chosen[head:] if each.member.kind == "future_import_statement"]
        chosen = chosen[:head] + future + [each for each in chosen[head:] if each not in future]
    for position, child in enumerate(chosen):
        lines += [""] * (_blanks(chosen[position - 1].member, child.member) if position else 0)
        old = child.member.indent
        lines += child.lines if old == indent else [_moved(line, old, indent) for line in child.lines]
    is_block = language.name == "python" and body.key[0] == "block"
    if is_block and all(child.member.kind == "comment" for child in chosen):
        lines.append(indent + "...")
    return lines


def _blanks(before: CodeMember, member: CodeMember) -> int:
    """A member that was first in its own body has no empty line before it, and may need one here."""
    apart = before.is_import != member.is_import or before.kind == "future_import_statement"
    return member.blanks or int(apart or bool(before.name and member.name and before.bodies))


def _moved(line: str, old: str, new: str) -> str:
    return new + line[len(old) :] if line and line.startswith(old) else line
