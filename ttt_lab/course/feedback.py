"""`--feedback`: a page for each student, in one HTML file that names nobody else."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import accumulate
from pathlib import Path

from ttt_core.game.board import Board
from ttt_core.game.solver import losing_turn
from ttt_core.support.errors import InputError
from ttt_core.support.files import write_files
from ttt_core.support.wording import listed
from ttt_lab.course.entries import Entry
from ttt_lab.grading.blunders import Blunder
from ttt_lab.grading.marks import MOST_BLUNDERS, Mark
from ttt_lab.grading.text import BLUNDER_KEY, GAMBLE, effect, printable, remarks

SUFFIX = "-feedback.html"
START = '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="generator" content="ttt">'
STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; max-width: 50em; margin: 2em auto; padding: 0 1em;
  color: #1a1a1a; background: white; overflow-wrap: anywhere }
h1 { font-size: 1.6em } h2 { font-size: 1.2em; margin-top: 1.6em; break-after: avoid }
table { border-collapse: collapse } tr { break-inside: avoid }
th, td { padding: .3em .8em; text-align: left; border-bottom: 1px solid #ddd }
svg { display: block } small { color: #555 }
figure { display: inline-block; margin: 0 .5em .6em 0; text-align: center; font-size: .85em }
"""
NEW, WRONG, BETTER = "#f3e9b8", "#f6c8c0", "#c5e8d8"


def write_feedback(folder: Path, entries: Sequence[Entry]) -> int:
    """Return the number of pages."""
    students: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry.file):
        students.setdefault(entry.student, []).append(entry)
    pages: dict[Path, bytes] = {}
    taken = set[str]()
    for student, own in students.items():
        stem = name = re.sub(r"[^\w-]+", "_", student).strip("_")[:60]
        number = 1
        while name.casefold() in taken:  # some disks ignore case
            name = f"{stem}-{(number := number + 1)}"
        taken.add(name.casefold())
        path = folder / f"{name}{SUFFIX}"
        if path.exists() and not path.read_bytes().startswith(START.encode()):
            raise InputError(f"{path} is there already, and is not ours. Choose another folder.")
        pages[path] = _page(student, own).encode(errors="replace")
    write_files(pages)
    return len(pages)


def _page(student: str, entries: list[Entry]) -> str:
    title = f"Feedback for {_text(student)}"
    head = f'{START}<meta name="viewport" content="width=device-width"><title>{title}</title>'
    parts = [f"{head}<style>{STYLE}</style><h1>{title}</h1>"]
    for entry in entries:
        file = f"<p><small>{_text(entry.file.rpartition('/')[2])}</small></p>"
        parts += ["<hr>"] * (entry is not entries[0]) + [file]
        if entry.mark:
            about = [*remarks(entry.mark), *entry.sentences()]
            about.append(f"Its fingerprint is {entry.mark.fingerprint}.")
            parts += [_scores(entry.mark), _game(entry.mark), _blunders(entry.mark)]
            parts += ["<h2>What was graded</h2>", _list(about)]
        else:
            parts += [
                "<h2>It could not be graded</h2><p>Your instructor got this message:</p>",
                _list(entry.error.split("\n")),
            ]
    return "\n".join(parts) + "\n</html>\n"


def _scores(mark: Mark) -> str:
    names = ("Random play", "<b>Your agent</b>", "The ceiling: the best unbeatable player")
    rows = [
        (name, *("–" if x is None else f"{x:.4f}" for x in (g.as_x, g.as_o, g.expected_score)))
        for name, g in zip(names, (mark.floor, mark.grade, mark.ceiling), strict=True)
    ]
    return (
        "<h2>The exact score</h2><p>Against a random opponent, over every game that your agent can "
        f"get into. A win counts 1 and a draw ½.</p>{_table(('', 'As X', 'As O', 'Mean'), rows)}"
    )


def _game(mark: Mark) -> str:
    if (line := mark.grade.losing_line) is None:
        seats = "in either seat" if mark.seats == "XO" else f"as {mark.seats}"
        return f"<h2>It cannot be beaten</h2><p>No opponent can win against it, {seats}.</p>"
    turn, played = losing_turn(line), list(accumulate(line, Board.play, initial=Board()))[1:]
    figures = (
        f"<figure>{_drawn(board, {move: WRONG if n == turn else NEW})}<figcaption>"
        f"{f'<b>{n + 1}. The mistake</b>' if n == turn else f'Move {n + 1}'}</figcaption></figure>"
        for n, (board, move) in enumerate(zip(played, line, strict=True))
    )
    return (
        f"<h2>It can be beaten</h2><p>Here is a shortest game that it loses, playing "
        f"{'XO'[len(line) % 2]}. After move {turn + 1}, the opponent can force a win."
        f"{f' Your agent gambles: it {GAMBLE}' * mark.gambles}</p>{''.join(figures)}"
    )


def _blunders(mark: Mark) -> str:
    if not mark.blunders:
        return "<h2>No blunders</h2><p>Each of its moves is one of the best safe ones.</p>"
    shown = mark.blunders[:MOST_BLUNDERS]
    rows = [
        (_blunder(x), str(x.move), listed(list(map(str, x.better)), "or"), effect(x),
         f"{x.chance:.2%}", f"{x.cost:.5f}".replace("-", "−"))
        for x in shown
    ]  # fmt: skip
    heading = ("Board", "Plays", "Better", "Under perfect play", "Games", "Cost")
    return (
        f"<h2>The blunders that cost most ({len(shown)} of {len(mark.blunders):,})</h2>"
        "<p>Squares are 0 to 8, row by row. Its move is marked with a question mark, "
        "and the better ones with a tick.</p>"
        f"{_table(heading, rows)}<p><small>{BLUNDER_KEY}</small></p>"
    )


def _blunder(blunder: Blunder) -> str:
    board = Board.parse(blunder.board)
    shades = dict.fromkeys(blunder.better, BETTER) | {blunder.move: WRONG}
    return (
        f"<figure>{_drawn(board, shades)}<figcaption>{board.to_move} to move</figcaption></figure>"
    )


def _drawn(board: Board, shades: dict[int, str]) -> str:
    under = ""
    for square, colour in shades.items():
        x, y = 3 + 30 * (square % 3), 3 + 30 * (square // 3)
        under += f'<rect x="{x}" y="{y}" width="30" height="30" fill="{colour}"/>'
        if board.cells[square] == ".":
            sign = "?" if colour == WRONG else "✓"
            under += (
                f'<text x="{x + 15}" y="{y + 20}" text-anchor="middle" fill="#333">{sign}</text>'
            )
    drawing = board._repr_svg_().replace("<path", f"{under}<path", 1)
    return drawing.replace("<svg", f'<svg role="img" aria-label="{board.text}"')


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{''.join(f'<th>{name}</th>' for name in heading)}</tr>{body}</table>"


def _list(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{_text(line)}</li>' for line in lines)}</ul>"


def _text(text: str) -> str:
    return escape(printable(text))
