"""Compiled code as a graph of instructions, in one form for every layout of the same source.

The compiler shortens jumps and copies short blocks only where no line number would be lost. Following
every jump, and merging the instructions that lead to the same behaviour, undoes both.
"""

import dis
import sys
from bisect import bisect_left
from collections.abc import Hashable
from types import CodeType
from typing import Any, NamedTuple

_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_ENDS = ("RETURN_VALUE", "RAISE_VARARGS", "RERAISE")
_OPPOSITES = {"POP_JUMP_IF_TRUE": "POP_JUMP_IF_FALSE", "POP_JUMP_IF_NOT_NONE": "POP_JUMP_IF_NONE"}
_KEEPING_TESTS = {"JUMP_IF_FALSE_OR_POP": False, "JUMP_IF_TRUE_OR_POP": True}
_CANNOT_FAIL: tuple[str, ...] = ("LOAD_CONST", "RETURN_VALUE", "POP_JUMP_IF_NONE")
if sys.version_info >= (3, 13):  # TO_BOOL comes first, and does what can fail.
    _CANNOT_FAIL += ("POP_JUMP_IF_FALSE",)


class Instruction(NamedTuple):
    offset: int
    op: str
    value: Any
    label: Hashable
    """The argument, as it counts in a digest."""
    target: int | None = None


class _Node(NamedTuple):
    label: Hashable
    successors: list[int]


def canonical_flow(code: CodeType, instructions: list[Instruction]) -> list[object]:
    """Each distinct instruction with the numbers of those that may follow it, in the order of first reach."""
    nodes = _Graph(code, instructions).nodes()
    groups = _numbered([node.label for node in nodes])
    while groups != (
        finer := _numbered(
            [(groups[n], *(groups[s] for s in node.successors)) for n, node in enumerate(nodes)]
        )
    ):
        groups = finer
    numbers, reached = {groups[0]: 0}, [nodes[0]]
    for node in reached:
        for successor in node.successors:
            if groups[successor] not in numbers:
                numbers[groups[successor]] = len(reached)
                reached.append(nodes[successor])
    return [(node.label, [numbers[groups[s]] for s in node.successors]) for node in reached]


def _numbered(keys: list[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


class _Graph:
    def __init__(self, code: CodeType, instructions: list[Instruction]) -> None:
        self._instructions, self._offsets = instructions, [instruction.offset for instruction in instructions]
        entries = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
        self._handlers = {offset: entry for entry in entries for offset in range(entry.start, entry.end, 2)}

    def nodes(self) -> list[_Node]:
        nodes = []
        for position, instruction in enumerate(self._instructions):
            op, successors = self._exits(position)
            handler = None if op in _CANNOT_FAIL else self._handlers.get(instruction.offset)
            label = op, instruction.label, handler and (handler.depth, handler.lasti)
            nodes.append(_Node(label, [*successors, self._at(handler.target)] if handler else successors))
        return nodes

    def _exits(self, position: int) -> tuple[str, list[int]]:
        instruction = self._instructions[position]
        if instruction.op in _ENDS or instruction.op in _JUMPS or position + 1 == len(self._instructions):
            return instruction.op, []
        following = self._after_jumps(position + 1)
        if instruction.target is None:
            return instruction.op, [following]
        op, target = (
            instruction.op.replace("_FORWARD_", "_").replace("_BACKWARD_", "_"),
            self._at(instruction.target),
        )
        if op in _KEEPING_TESTS:
            op, target = self._past_second_test(op, target)
        return (_OPPOSITES[op], [target, following]) if op in _OPPOSITES else (op, [following, target])

    def _past_second_test(self, op: str, target: int) -> tuple[str, int]:
        """In `a and b or c`, Python 3.11 tests `a` again only if the expression spans lines."""
        truth, second = _KEEPING_TESTS[op], self._instructions[target].op
        if second not in _KEEPING_TESTS and not second.endswith(("IF_TRUE", "IF_FALSE")):
            return op, target
        second, (onward, jumped) = self._exits(target)
        popping = f"POP_JUMP_IF_{str(truth).upper()}"
        if second in _KEEPING_TESTS:
            return (op, jumped) if second == op else (popping, onward)
        return popping, onward if truth else jumped

    def _at(self, offset: int) -> int:
        return self._after_jumps(bisect_left(self._offsets, offset))

    def _after_jumps(self, position: int) -> int:
        passed = set()
        while (instruction := self._instructions[position]).op in _JUMPS and position not in passed:
            passed.add(position)
            position = bisect_left(self._offsets, instruction.target or 0)
        return position
