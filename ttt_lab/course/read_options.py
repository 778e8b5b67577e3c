"""The `--read` flags of one command, and which files each is for."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from ttt_lab.course.submissions import Submission, as_word
from ttt_lab.grading.foreign.choices import Choices, parse

# By a hash of a student and a file's content: the choices for "all", and for that one "alone".
Given = dict[str, dict[str, dict[str, str]]]


class ReadOptions:
    """A flag that starts with a name and a colon is for that student or file alone."""

    def __init__(self, flags: Sequence[str], earlier: Given | None = None) -> None:
        """Earlier flags hold for as long as the student's file stays the same."""
        self._earlier = earlier or {}
        self._given: dict[str, Given] = {}  # by the submission's place
        self.remembered = set[str]()  # the students for whom an earlier flag has counted
        self._whole_names = set[str]()
        split = [re.fullmatch(r"(?s)(?:([^=]*):)?(.*)", flag) for flag in flags]
        self._options = [(as_word(x[1] or ""), parse(x[2])) for x in split if x]
        self.unused = {scope for scope, _ in self._options if scope}

    def among(self, submissions: Sequence[Submission]) -> None:
        """A name that is a student's or a file's in full is not the end of another's path."""
        self._whole_names = {as_word(x) for each in submissions for x in (each.student, each.path)}

    def of(self, submission: Submission, path: str, data: bytes) -> Choices:
        """A named flag wins over one for all, and otherwise a later flag over an earlier one."""
        whose = ascii(submission.id or submission.student).encode()
        key = hashlib.sha256(whose + data).hexdigest()[:16]
        earlier = self._earlier.get(key, {})
        given = {whom: dict(earlier.get(whom, {})) for whom in ("all", "alone")}
        new: dict[str, str] = {}
        for scope, choices in self._options:
            if not scope or self._is_named(scope, submission, path):
                self.unused.discard(scope)
                whom = "alone" if scope else "all"
                given[whom], new = _overlaid(given[whom], choices), new | choices
        found = _overlaid(given["all"], given["alone"])
        if found:
            self._given.setdefault(submission.place, {})[key] = given
        if found.items() - new.items():
            self.remembered.add(submission.student)
        return found

    def given_for(self, submission: Submission) -> Given:
        return self._given.get(submission.place, {})

    def _is_named(self, scope: str, submission: Submission, path: str) -> bool:
        student, file = submission.student, PurePosixPath(path).name
        names = as_word(student), as_word(f"{student}/{file}"), as_word(path)
        is_end = as_word(path).endswith(f"/{scope}") and scope not in self._whole_names
        return scope in names or is_end


def _overlaid(below: Choices, above: Choices) -> dict[str, str]:
    """`first` and `me` answer the same question."""
    replaced = ("first", "me") if {"first", "me"} & set(above) else ()
    return {key: value for key, value in below.items() if key not in replaced} | dict(above)
