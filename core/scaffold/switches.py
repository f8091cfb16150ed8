"""Checks that code agrees with the switches in its input: booleans such as `auth`.

A switch's sign is the words that all runs with it on have, and no run with it off. A draft is withheld if
it lacks the sign while the switch is on, or has it while the switch is off.
"""

from collections.abc import Sequence

from wellworn.core.scaffold.sibling import Sibling, words_in
from wellworn.core.scaffold.spec import SpecFeatures
from wellworn.core.work import File


class Switches:
    """Detects a switch by the words that occur in every run with it on, and in no run with it off."""

    def __init__(self, spec: SpecFeatures, examples: Sequence[Sibling]) -> None:
        self._unseen = False
        self._signs: list[tuple[bool, set[str]]] = []
        for path, wanted in spec.switches.items():
            on = [each for each in examples if each.spec.switches.get(path)]
            off = [each for each in examples if not each.spec.switches.get(path)]
            if on and off:
                shared = set(on[0].words).intersection(*(each.words for each in on[1:]))
                if signs := {word for word in shared if not any(word in each.words for each in off)}:
                    self._signs.append((wanted, signs))
            elif wanted and any(path in each.spec.switches for each in off):
                self._unseen = True

    def allow(self, files: Sequence[File]) -> bool:
        """Whether the files agree with every switch. False if one is on that every example had off."""
        said = words_in(files) if self._signs else set()
        return not self._unseen and not any(
            signs.isdisjoint(said) if wanted else signs <= said for wanted, signs in self._signs
        )
