"""What commands print. Stored text is never read as Rich markup, and cannot drive the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

# Control characters but the tab and the line feed, surrogates, and the marks that reorder a line.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {
    **dict.fromkeys(("REPLAY", "CRYSTALLIZED", "PROMOTED", "ACCEPTED"), "green"),
    **dict.fromkeys(("ADAPT", "VALIDATED"), "cyan"),
    **dict.fromkeys(("EXPLORE", "CANDIDATE"), "yellow"),
    **dict.fromkeys(("DEPRECATED", "RETIRED", "REJECTED"), "red"),
    "CREATE": "magenta",
}
_SHADES = {"REPLAY": "█", "ADAPT": "▓", "EXPLORE": "▒", "CREATE": "░"}  # Told apart without colour too.
_BAR_CELLS = 20


def console(*, stderr: bool = False) -> Console:
    """Into a pipe or a file, lines are as long as they need to be."""
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=160 if piped else None)


def _escaped(string: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", string)


def text(value: object, style: str = "") -> Text:
    """Any value as inert text: None as a dash, numbers rounded and grouped, lists and objects as JSON."""
    match value:
        case Text():
            return value
        case None:
            return Text("-", "dim")
        case bool():
            shown = "yes" if value else "no"
        case int():
            shown = f"{value:,}"
        case float():
            shown = f"{round(value, 3):g}"
        case dict() | list():
            shown = json.dumps(value, ensure_ascii=False)
        case _:
            shown = str(value)
    return Text(_escaped(shown.replace("\r\n", "\n")), style)


def state(name: str) -> Text:
    """A zone or a state, in its colour."""
    return text(name, _STYLES.get(name.upper(), ""))


def percent(part: float, whole: float = 1) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def minute(moment: str | None) -> str | None:
    """A time from the server, which is in UTC."""
    return moment and moment[:16].replace("T", " ")


def bar(share: float, style: str = "cyan") -> Text:
    filled = int(max(0, min(1, share)) * _BAR_CELLS)
    return Text.assemble(("█" * filled, style), ("░" * (_BAR_CELLS - filled), "dim"))


def stacked(shares: Mapping[str, float]) -> Text:
    """The shares of the zones in one bar."""
    line, reached = Text(), 0.0
    for zone, shade in _SHADES.items():
        reached += shares[zone]
        line.append(shade * (round(reached * _BAR_CELLS) - len(line)), _STYLES[zone])
    return line


def legend() -> Text:
    return Text("  ").join(
        Text.assemble((shade, _STYLES[zone]), f" {zone.lower()}") for zone, shade in _SHADES.items()
    )


def audits(figures: Mapping[str, Any]) -> str | None:
    if not figures["audits"]:
        return None
    failed = f"{figures['failedAudits']:,} of {figures['audits']:,} failed"
    return f"{failed}; at most {figures['wrongReplayBound']:.1%} of replays are wrong (95% bound)"


def _cell(value: object) -> RenderableType:
    return value if isinstance(value, Table) else text(value)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A column whose name starts with ">" is right-aligned. A column named "id" never wraps."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in columns:
        right = name.startswith(">")
        grid.add_column(
            text(name.removeprefix(">")),
            justify="right" if right else "left",
            overflow="fold",
            no_wrap=name == "id",
        )
    for row in rows:
        grid.add_row(*map(_cell, row))
    return grid


def columns(rows: Iterable[Sequence[object]]) -> Table:
    """Rows in line, with no header."""
    cells = [list(map(_cell, row)) for row in rows]
    grid = Table.grid(padding=(0, 2))
    for _ in range(max(map(len, cells), default=0)):
        grid.add_column(overflow="fold")
    for row in cells:
        grid.add_row(*row)
    return grid


def fields(values: Mapping[str, object]) -> Table:
    """Names with their values, one a line. Those that are None are left out."""
    return columns((text(name, "dim"), value) for name, value in values.items() if value is not None)


def show(*parts: RenderableType, indent: int = 0) -> None:
    out = console()
    for part in parts:
        if isinstance(part, str | Text) and not indent:
            out.print(text(part), soft_wrap=True)
        else:
            inert = text(part) if isinstance(part, str) else part
            with out.capture() as drawn:
                out.print(Padding(inert, (0, 0, 0, indent)))
            print(*(line.rstrip() for line in drawn.get().splitlines()), sep="\n", flush=True)


def section(title: str, *parts: RenderableType) -> None:
    show("", text(title, "bold"))
    show(*parts, indent=2)


def show_json(value: Any) -> None:
    """Print ASCII-only JSON, which survives any pipe's encoding and holds no terminal control codes."""
    print(json.dumps(value, indent=2, default=str))


def print_error(message: str) -> None:
    console(stderr=True).print(text(message), soft_wrap=True)


def progress() -> Progress:
    """A bar on standard error, shown only at a terminal and removed when done."""
    out = console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=out,
        transient=True,
        disable=not out.is_terminal,
    )
