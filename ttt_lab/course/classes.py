"""The classes that a hand-in names as its author's: a simulator, a learner and a network."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from ttt_core.support.user_source import LARGEST_SOURCE
from ttt_lab.course.handins import HandIn
from ttt_lab.course.handouts import Handout
from ttt_lab.marking.origins import BUILT_IN, ROLES, file_of, origin_of

NOT_FOUND = "not in the hand-in"
KEY_IN_RECORD = {"simulator": "simulator", "learner": "findings", "network": "network"}


@dataclass(frozen=True)
class NamedClass:
    name: str = ""  # empty if ours was used
    origin: str = BUILT_IN  # empty if it may be the author's own
    claimed: list[str] | None = None  # the findings of its check, by the hand-in's record
    verified: list[str] | None = None  # and by our own run of that check

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [self.name, self.origin]))

    @property
    def findings(self) -> list[str]:
        return (self.claimed if self.verified is None else self.verified) or []

    @property
    def check(self) -> str:
        if not self.name:
            return "does not apply"
        if self.verified is not None:
            return "fails" if self.verified else "passes"
        if self.claimed is None:
            return "not recorded"
        return "fails, by its own record" if self.claimed else "claims to pass; not checked"


def named_class(handin: HandIn, role: str, name: str, handouts: list[Handout]) -> NamedClass:
    if not name:
        return NamedClass()
    content = _source(handin, file_of(name))
    given = [code for handout in handouts for code in handout.code]
    origin = NOT_FOUND if content is None else origin_of(content, given)
    return NamedClass(name[:200], origin, findings_in(handin.record.get(KEY_IN_RECORD[role])))


def findings_in(given: object) -> list[str] | None:
    return [str(each)[:500] for each in given[:20]] if isinstance(given, list) else None


def code_hashes(handin: HandIn, names: Iterable[str], handouts: list[Handout]) -> dict[str, str]:
    """Of each file with such a class, by its name. Files that all were given are left out."""
    given = {code for handout in handouts for code in handout.code}
    found = {}
    for path in sorted({f"{role}.py" for role in ROLES} | set(map(file_of, names))):
        content = (_source(handin, path) or b"").replace(b"\r\n", b"\n")
        if content.strip() and content not in given:
            found[PurePosixPath(path).name] = hashlib.sha256(content).hexdigest()[:16]
    return found


def _source(handin: HandIn, path: str) -> bytes | None:
    file = handin.files.get(PurePosixPath(path).parts)
    return handin.budget.read(file) if file and file.size <= LARGEST_SOURCE else None
