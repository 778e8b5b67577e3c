"""What an author should look at before handing the zip in."""

import io

from pypdf import PdfReader

from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.handin.packing import Packed
from ttt_lab.report.outputs import AGENT, REPORT
from ttt_lab.support.wording import count, listed


def checklist(packed: Packed) -> list[tuple[bool, str]]:
    """Whether each item is done, and its line."""
    built = packed.built
    author, games, empty = built.settings.report.author, built.games or 0, built.empty_discussions
    pages = len(PdfReader(io.BytesIO(built.files[REPORT.pdf])).pages)

    on_games = f"Games: {games} of 10 recorded"
    if built.games is None:
        on_games = (
            "Games: the report shows none, as no code cell calls nb.ten_games. If you have changed "
            "that cell, copy it from a new folder of `ttt init`"
        )
    elif games < 10:
        on_games += f"; run {built.board_command} or ttt play"
    if built.bad_rows:
        on_games += f"; {count(built.bad_rows, 'row')} of the log left out, as listed above"
    on_spelling = f"Spelling: {count(len(built.misspellings), 'unknown word')}"
    if built.misspellings:
        on_spelling += ", listed above"
    on_agents = f"Agents: {listed(packed.agents) or 'none'}"
    if AGENT not in packed.agents:
        on_agents += (
            f"; there is no {AGENT} to grade, as the report doesn't give the exact score of the "
            f"agent of {SETTINGS_FILE}"
        )
    on_words = f"Discussions: {'empty in ' + '; '.join(empty) if empty else 'none is empty'}"
    if built.open_questions:
        on_words = f"Questions: not answered are {'; '.join(built.open_questions)}"
    elif built.settings.report.exercise and not empty:
        on_words = "Questions: all are answered"
    return [
        (bool(author), f"Author: {author or f'missing; add your name to {SETTINGS_FILE}'}"),
        (games == 10 and not built.bad_rows, on_games),
        (not built.misspellings, on_spelling),
        (not empty and not built.open_questions, on_words),
        (True, f"Pages: {pages}, appendices included; check your course's limit"),
        (AGENT in packed.agents, on_agents),
    ]
