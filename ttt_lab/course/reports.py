"""The PDF of a submission, which goes beside its feedback for whoever marks by hand."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_lab.course.handins import HandIn
from ttt_lab.course.submissions import Submission
from ttt_lab.course.trees import Budget, File
from ttt_lab.report.outputs import REPORT
from ttt_lab.support.files import write_scratch


def copy_of_report(submission: Submission, handin: HandIn | None, folder: Path) -> Path | None:
    """A hand-in's own report, or else a PDF with that name, or else the largest.

    It waits on the disk, since those of a large class would fill the memory.
    """
    budget, content = Budget(), b""
    with suppress(InputError):
        file = handin.files.get(REPORT.pdf.parts) if handin else None
        file = file or max(_pdfs(submission.files, budget), key=_promise, default=None)
        content = budget.read(file) if file else b""
    if b"%PDF" not in content[:1024]:
        return None
    write_scratch(path := folder / uuid.uuid4().hex, content)
    return path


def _pdfs(files: list[File], budget: Budget) -> Iterator[File]:
    for file in files:
        if file.suffix == ".pdf":
            yield file
        elif file.suffix == ".zip":
            with suppress(InputError):
                yield from _pdfs(budget.open(file), budget)


def _promise(file: File) -> tuple[bool, int]:
    return file.name.lower() == REPORT.pdf.name, file.size
