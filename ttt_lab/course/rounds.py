"""One round of grading: from what was typed to an entry for each submission."""

import glob
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from ttt_core.support.errors import InputError
from ttt_lab.course import verify
from ttt_lab.course.entries import Entry, Wishes, entry_of
from ttt_lab.course.feedback import SUFFIX
from ttt_lab.course.gradebook import is_gradebook
from ttt_lab.course.students import Student, students_in
from ttt_lab.course.submissions import Submission, submissions, together
from ttt_lab.grading import programs

MOST_THREADS = 3  # they only help with unpacking, and each holds a hand-in in memory


@dataclass
class Round:
    wishes: Wishes
    verifies: bool = False
    deadline: float | None = None
    passed_over: list[str] = field(default_factory=list)  # files that are nobody's work

    def students(self, students: list[Student]) -> Iterator[Entry]:
        pool = ThreadPoolExecutor(min(MOST_THREADS, cpu_count()))
        try:
            # A student's code is run from the main thread, where Ctrl-C can end it.
            is_serial = self.verifies or len(students) < 2
            found = map(self._of, students) if is_serial else pool.map(self._of, students)
            look = {"unit": " students", "delay": 2, "leave": False, "disable": None}
            for entries in tqdm(found, total=len(students), **look):  # type: ignore[call-overload]
                yield from entries
        finally:
            pool.shutdown(cancel_futures=True)

    def together(self, students: list[Student]) -> Iterator[Entry]:
        both = [each for student in students for each in self._submissions(student)]
        if len(both) != 2:
            raise InputError(f"--together takes two tables, one for each seat, not {len(both)}.")
        yield entry_of(students[0], together(*both))

    def program(self, command: str) -> Entry:
        try:
            player = programs.ask_program(command, self.deadline or programs.DEADLINE)
            found = Submission(command, player)
        except InputError as error:
            found = Submission(command, error=str(error))
        return entry_of(Student(command, command, []), found)

    def _submissions(self, student: Student) -> list[Submission]:
        return submissions(student, partial(self.wishes.of, student))

    def _of(self, student: Student) -> list[Entry]:
        entries, found = list[Entry](), self._submissions(student)
        if len(found) > 1 and student.as_class:
            return [entry for each in student.as_class for entry in self._of(each)]
        for each in found:
            entries.append(entry := entry_of(student, each))
            if self.verifies and each.handin and entry.facts:
                entry.verdict = verify.verify(each.handin, self.deadline or verify.DEADLINE)
                if (findings := entry.verdict.findings) is not None:
                    told = "fails" if findings else "passes"
                    entry.facts = replace(entry.facts, check=told, findings=findings)
        if not entries:
            self.passed_over.append(student.path)
        return entries


def students_among(typed: list[str]) -> list[Student]:
    given = dict.fromkeys(path for each in typed for path in _expanded(each))
    return [x for path in given for x in students_in(path) if not _is_earlier_result(x)]


def _expanded(given: str) -> list[str]:
    """Windows leaves a pattern such as *.csv to the program."""
    return [given] if Path(given).exists() else sorted(glob.glob(given)) or [given]  # noqa: PTH207


def _is_earlier_result(student: Student) -> bool:
    """A gradebook or feedback that was written among the submissions."""
    first = student.files[0] if len(student.files) == 1 else None
    if first and first.suffix == ".csv" and not first.depth and first.size:
        with suppress(OSError), Path(first.path).open("rb") as file:
            return is_gradebook(file.read(2000))
    return bool(student.files) and all(file.name.endswith(SUFFIX) for file in student.files)
