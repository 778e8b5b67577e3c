"""Grades as plain text: one agent in full, or several in a ranked table."""

from collections.abc import Sequence
from itertools import accumulate
from textwrap import fill

from ttt_core.game.board import Board
from ttt_core.game.judge import Grade
from ttt_core.game.solver import losing_turn
from ttt_core.support.wording import count, grouped, listed
from ttt_lab.grading.blunders import Blunder
from ttt_lab.grading.marks import MOST_BLUNDERS, Mark

WIDTH = 88
GAMBLE = "risks a loss because that pays against a random opponent, and so may outrank safe play."
BLUNDER_KEY = (
    "Games is the share of games with that move, or a turned or mirrored copy of it. Cost is "
    "the exact score lost by it; all the costs add up to the gap to the ceiling."
)


def remarks(mark: Mark) -> list[str]:
    """How it was read, and all that qualifies its grade."""
    found = [mark.reading]
    found += [f"The table is for {mark.seats} alone, and is graded in that seat."] * (
        mark.seats != "XO"
    )
    if mark.missing:
        found.append(
            f"It lacks {count(mark.missing, 'position')}, where it plays at random; "
            f"it can get into {mark.missing_reached:,} of them."
        )
    return found + mark.notes


def in_full(mark: Mark, more: Sequence[str] = ()) -> str:
    lines = [wrapped(line) for line in (*remarks(mark), *more)]
    about = "\n".join([f"{printable(mark.file)}  (fingerprint {mark.fingerprint})", *lines])
    table = scores(mark.floor, mark.grade, mark.ceiling)
    return "\n\n".join([about, table, _verdict(mark), _blunders(mark)])


def scores(floor: Grade, grade: Grade, ceiling: Grade) -> str:
    names = ("floor: random play", "this agent", "ceiling: the best unbeatable player")
    rows = [
        (f"  {name}", *_scores(x)) for name, x in zip(names, (floor, grade, ceiling), strict=True)
    ]
    return _columns(
        [("Exact score against a random opponent", "as X", "as O", "mean"), *rows], "<>>>"
    )


def ranking(rows: Sequence[tuple[int, str, Mark]], more: Sequence[str] = ()) -> str:
    """Each row has a rank, a name and a mark."""
    tables = []
    for seats in dict.fromkeys(mark.seats for *_, mark in rows):
        group = [row for row in rows if row[2].seats == seats]
        lines: list[tuple[str, ...]]
        lines = [("Rank", "File", "as X", "as O", "mean", "Verdict", "Missing", "Fingerprint")]
        lines.append(("", "(ceiling)", *_scores(group[0][2].ceiling), "", "", ""))
        for rank, name, x in group:
            result = (*_scores(x.grade), x.verdict, f"{x.missing:,}", x.fingerprint)
            lines.append((str(rank), printable(name), *result))
        lines.append(("", "(floor)", *_scores(group[0][2].floor), "", "", ""))
        title = "" if seats == "XO" else f"Tables for {seats} alone\n"
        tables.append(title + _columns(lines, "><>>><><"))
    readings = grouped((mark.reading, name) for _, name, mark in rows)
    is_most = {k: len(names) > max(5, len(rows) / 2) for k, names in readings.items()}
    read = [f"{listed(names)}: {k}" for k, names in readings.items() if not is_most[k]]
    read += [f"{'The others' if read else 'All'}: {k}" for k in readings if is_most[k]]
    notes = [f"{name}: {note}" for _, name, mark in rows for note in mark.notes]
    key = [
        "Scores are exact, against a random opponent. Missing positions are played at random.",
        *[f"One that gambles {GAMBLE}"] * any(mark.gambles for *_, mark in rows),
        "Grade one file alone to see its losing game and its blunders.",
    ]
    passages = (["How they were read:", *read], notes, more, key)
    return "\n\n".join(tables + ["\n".join(wrapped(x, "  ") for x in p) for p in passages if p])


def wrapped(text: str, indent: str = "") -> str:
    """A flag stays on one line."""
    whole = printable(text).replace("--read ", "--read\0")
    how = {"break_long_words": False, "break_on_hyphens": False}
    return fill(whole, WIDTH, subsequent_indent=indent, **how).replace("\0", " ")  # type: ignore[arg-type]


def printable(name: str) -> str:
    """Someone else's file name must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)


def _verdict(mark: Mark) -> str:
    line = mark.grade.losing_line
    if line is None:
        seats = "in either seat" if mark.seats == "XO" else f"as {mark.seats}"
        return f"It cannot be beaten, {seats}."
    played = list(accumulate(line, Board.play, initial=Board()))[1:]
    panels = [
        [f"{n + 1}. {'XO'[n % 2]}{move}", *_drawn(board, move)]
        for n, (move, board) in enumerate(zip(line, played, strict=True))
    ]
    drawing = ["  " + "".join(f"{part:<9}" for part in row) for row in zip(*panels, strict=True)]
    turn = losing_turn(line)
    return "\n".join([
        f"It can be beaten. A shortest game that it loses, playing {'XO'[len(line) % 2]} "
        "(squares 0 to 8, row by row):\n",
        *map(str.rstrip, drawing),
        f"\nThe mistake is move {turn + 1}, on square {line[turn]}. "
        "After it, the opponent can force a win.",
        *[wrapped(f"This agent gambles: it {GAMBLE}")] * mark.gambles,
    ])  # fmt: skip


def _drawn(board: Board, last: int) -> list[str]:
    """Three rows, with brackets around the last move."""
    rows = [list(f" {' '.join(row)} ") for row in board.text.split("/")]
    at = 2 * (last % 3)
    rows[last // 3][at], rows[last // 3][at + 2] = "[", "]"
    return ["".join(row) for row in rows]


def _blunders(mark: Mark) -> str:
    if not mark.blunders:
        return "It makes no blunders: each of its moves is one of the best safe ones."
    shown = mark.blunders[:MOST_BLUNDERS]
    rows = [
        (f"  {x.board}", str(x.move), listed(list(map(str, x.better)), "or"), effect(x),
         f"{x.chance:.2%}", f"{x.cost:.5f}")
        for x in shown
    ]  # fmt: skip
    heading = ("  Board", "Plays", "Better", "Under perfect play", "Games", "Cost")
    key = BLUNDER_KEY + " A cost below 0 is a gamble that pays against random play." * (
        shown[-1].cost < 0
    )
    title = f"The blunders that cost most ({len(shown)} of {len(mark.blunders):,}):"
    return "\n\n".join([title, _columns([heading, *rows], "<<<<>>"), fill(key, WIDTH)])


def effect(blunder: Blunder) -> str:
    if blunder.before == blunder.after:
        return f"still a {blunder.after}"
    return f"a {blunder.before} becomes a {blunder.after}"


def _scores(grade: Grade) -> list[str]:
    return [
        "-" if x is None else f"{x:.4f}" for x in (grade.as_x, grade.as_o, grade.expected_score)
    ]


def _columns(rows: Sequence[Sequence[str]], sides: str) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    looks = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, looks)).rstrip() for row in rows)
