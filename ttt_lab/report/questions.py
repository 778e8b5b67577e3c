"""The exercise's questions, and which of them a student has answered.

Every Markdown cell that we supply is tagged, so all the others are the student's. The answer to a
question is what the student has written from there up to the next cell of ours.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from nbformat import NotebookNode

from ttt_lab.typeset.tags import is_empty_discussion, tags

QUESTION, SUPPLIED = "question", "supplied"  # tags
PROMPT = "*Double-click here, and replace this line with your answer.*"


@dataclass
class Question:
    cell: NotebookNode  # a heading, and a paragraph that asks
    answer_cells: list[NotebookNode] = field(default_factory=list)

    @property
    def title(self) -> str:
        return str(self.cell.source.strip().partition("\n")[0].lstrip("# "))

    @property
    def answer(self) -> str:
        """It may also stand in the question's own cell, below the question."""
        below = re.split(r"\n\s*\n", self.cell.source.strip())[2:]
        texts = [*below, *(cell.source for cell in self.answer_cells)]
        return "\n\n".join(texts).replace(PROMPT, "").strip()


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
