import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from ttt_lab.report.questions import NOT_ANSWERED, PROMPT, as_printed, questions_in, unanswered

QUESTION = "## The method\n\n*What is it?*"


def text(source, *tags):
    return new_markdown_cell(source, metadata={"tags": list(tags)})


@pytest.mark.parametrize(
    ("typed_below", "after", "answer"),
    [
        ("", [text(PROMPT)], ""),
        ("", [text(" \n")], ""),
        ("", [], ""),
        ("", [text("#### A heading alone"), text(PROMPT)], ""),
        ("", [new_code_cell("1"), text("# Part 3", "supplied"), text("On Part 3.")], ""),
        ("", [new_code_cell("1"), text("Mine.")], "Mine."),
        ("", [text(f"{PROMPT}\n\nMine.")], "Mine."),
        ("", [text(PROMPT), text("Mine."), text("### More")], "Mine.\n\n### More"),
        ("\n\nMine.", [text(PROMPT)], "Mine."),
        ("\nMine.", [text(PROMPT)], "Mine."),
        (" Mine.", [], "Mine."),
    ],
)
def test_an_answer_is_found_wherever_it_was_typed(typed_below, after, answer):
    cells = [text(QUESTION + typed_below, "question"), *after]
    before = [cell.source for cell in cells]
    (question,) = questions_in(cells)
    assert question.answer == answer
    assert unanswered(cells) == ([] if answer else ["The method"])
    printed = "\n".join(cell.source for cell in as_printed(cells))
    assert (NOT_ANSWERED in printed) == (not answer) and PROMPT not in printed
    assert printed.index("## The method") < printed.index("*What is it?*")
    assert answer[:5] in printed.partition("*What is it?*")[2]
    assert [cell.source for cell in cells] == before
