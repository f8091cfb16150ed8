"""Short captions for the nodes that people browse."""

import json
import re

from wellworn.core.signature import Signature
from wellworn.core.templates import Program
from wellworn.core.work import Run

CAPTION_CHARS = 60
_PLACEHOLDER = re.compile(r"\$\{[^}]*\}")
_OUTPUT_KINDS = {
    str: "text",
    dict: "an object",
    list: "a list",
    bool: "yes or no",
    int: "a number",
    float: "a number",
}


def _shortened(text: str) -> str:
    return text if len(text) <= CAPTION_CHARS else text[: CAPTION_CHARS - 1] + "…"


def pattern_caption(node_type: str, source: Signature | Run) -> str:
    """Summarize what a pattern declares or does. Other projects see this, so it must not include content."""
    what = _declarations(source) if isinstance(source, Signature) else _actions(source)
    return _shortened(f"{node_type}: {what}" if what else node_type)


def _declarations(signature: Signature) -> str:
    exports = [export for file in signature.files for export in file.exports]
    names = ", ".join(export.name for export in exports if export.name)
    if len(exports) == 1 and (members := [member.name for member in exports[0].members if member.name]):
        names += f" ({', '.join(members)})"
    return _PLACEHOLDER.sub("*", names)


def _actions(run: Run) -> str:
    ending = run.work.produces or ("files" if run.files else _OUTPUT_KINDS.get(type(run.output)))
    return " → ".join(filter(None, [*dict.fromkeys(step.op for step in run.steps), ending]))


def template_caption(program: Program) -> str:
    """The start of a template's outcome. It includes content, so it is as private as the template."""
    if program.files:
        shown = ", ".join(str(path.show()) for path, _ in program.files)
    else:
        output = program.output.show()
        ending = output if isinstance(output, str | None) else json.dumps(output, ensure_ascii=False)
        shown = " → ".join(filter(None, [*(action.op for action in program.actions), ending]))
    return _shortened(shown)
