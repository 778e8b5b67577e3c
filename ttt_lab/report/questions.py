"""The exercise's questions, and which of them a student has answered.

Every Markdown cell that we supply is tagged, so all the others are the student's. The answer to a
question is what the student has written from there up to the next cell of ours.
"""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ttt_core.support.errors import InputError
from ttt_core.support.files import write_files
from ttt_lab.support.wording import listed
from ttt_lab.typeset.notebooks import load
from ttt_lab.typeset.tags import SUMMARY, is_empty_discussion, tags

QUESTION, SUPPLIED = "question", "supplied"  # tags
PROMPT = "*Double-click here, and replace this line with your answer.*"
NOT_ANSWERED = "**Not answered.**"


@dataclass
class Question:
    cell: NotebookNode  # a heading, and the question in italics
    answer_cells: list[NotebookNode] = field(default_factory=list)

    @property
    def title(self) -> str:
        return str(self.cell.source.strip().partition("\n")[0].lstrip("# "))

    @property
    def typed_below(self) -> str:
        """What the student has added to the question's own cell."""
        return re.sub(r"\A\s*#.*\s*(\*[^*]*\*)?", "", self.cell.source).strip()

    @property
    def answer(self) -> str:
        texts = [self.typed_below, *(cell.source for cell in self.answer_cells)]
        answer = "\n\n".join(texts).replace(PROMPT, "").strip()
        return answer if re.sub(r"(?m)^#+ .*", "", answer).strip() else ""  # headings say nothing


def questions_in(cells: Sequence[NotebookNode]) -> list[Question]:
    found: list[Question] = []
    is_open = False
    for cell in (cell for cell in cells if cell.cell_type == "markdown"):
        if QUESTION in tags(cell):
            found.append(Question(cell))
            is_open = True
        elif SUPPLIED in tags(cell):
            is_open = False
        elif is_open:
            found[-1].answer_cells.append(cell)
    return found


def unanswered(cells: Sequence[NotebookNode]) -> list[str]:
    """The titles of the open questions, and those of a worked report's empty discussions."""
    titles = [question.title for question in questions_in(cells) if not question.answer]
    return titles + [Question(cell).title for cell in cells if is_empty_discussion(cell)]


def as_printed(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """Each question moves down to its answer, past the figures. An open one says that it is open.

    The summary goes to the first page, which has a heading for it.
    """
    printed = [copy.copy(cell) for cell in cells]
    for question in questions_in(printed):
        is_open, own = not question.answer, [question.cell, *question.answer_cells]
        for cell in own:
            cell.source = cell.source.replace(PROMPT, "").strip()
        if is_open:
            own[-1].source += f"\n\n{NOT_ANSWERED}"
        heading, _, asked = question.cell.source.partition("\n")
        if SUMMARY in tags(question.cell):
            question.cell.source = asked
            for cell in question.answer_cells:
                cell.metadata = cell.metadata | {"tags": [*tags(cell), SUMMARY]}
        elif question.answer_cells and not question.typed_below:
            question.cell.source = heading
            own[1].source = f"{asked}\n\n{own[1].source}"
    return printed


def save_answer(folder: Path, title: str, text: str) -> str:
    """Put the text into a question's first cell for the answer. Return the whole answer."""
    titles = []
    for path in sorted(folder.glob("[0-9]*.ipynb")):
        notebook = load(path)
        for question in questions_in(notebook.cells):
            titles.append(question.title)
            if question.title.casefold() == title.strip().casefold():
                _replace_answer(notebook, question, text)
                write_files({path: nbformat.writes(notebook).encode()})
                return question.answer
    raise InputError(f"No question has the title {title.strip()!r}. There are {listed(titles)}.")


def _replace_answer(notebook: NotebookNode, question: Question, text: str) -> None:
    if not question.answer_cells:
        question.answer_cells.append(new_markdown_cell())
        notebook.cells.insert(notebook.cells.index(question.cell) + 1, question.answer_cells[0])
    question.answer_cells[0].source = text.strip()
