"""Grades as plain text: one agent in full, or several in a ranked table."""

from collections.abc import Sequence
from itertools import accumulate
from string import ascii_uppercase
from textwrap import fill

from ttt_core.game.board import Board
from ttt_core.game.by_square_tables import Grade, losing_turn
from ttt_lab.grading.blunders import Blunder
from ttt_lab.grading.foreign.choices import as_flag, parse
from ttt_lab.grading.foreign.habits import USUAL
from ttt_lab.grading.foreign.rows import FLAG, SURE_WAY
from ttt_lab.grading.marks import MOST_BLUNDERS, Mark
from ttt_lab.support.wording import count, grouped, listed

WIDTH = 88
GAMBLE = "risks a loss because that pays against a random opponent, and so may outrank safe play."
BLUNDER_KEY = (
    "Games is the share of games with that move, or a turned or mirrored copy of it. Cost is "
    "the exact score lost by it; all the costs add up to the gap to the ceiling."
)
RANGE = (
    "The file does not say how its program treats ties, absent moves or missing boards. The range "
    "runs from the worst to the best score that such a program can have."
)
OPEN_VERDICT = "Some programs with this file can be beaten, and some cannot."
NO_COMMON_GAME = "Every program with this file can be beaten, though not all in the same game."
MOST_COLUMNS = 5  # of conventions, in a class's table
Row = tuple[int | None, str, Mark]  # a rank, a name and a mark


def remarks(mark: Mark) -> list[str]:
    """How it was read, and what it lacks."""
    found = [mark.reading]
    if mark.seats != "XO":
        found.append(f"The table is for {mark.seats} alone, and is graded in that seat.")
    if mark.missing:
        found.append(
            f"It lacks {count(mark.missing, 'position')}, and can get into "
            f"{mark.missing_reached:,} of them."
        )
    return found + mark.notes


def in_full(name: str, mark: Mark, more: Sequence[str] = ()) -> str:
    title = printable(name)
    if mark.fingerprint:
        title += f"  (fingerprint {mark.fingerprint})"
    about = "\n".join([title, *map(wrapped, [*remarks(mark), *more])])
    parts = [about, _score_table(mark.floor, own_scores(mark), mark.ceiling), _verdict(mark)]
    parts.append(_conventions(mark) if mark.blunders is None else _blunders(mark.blunders))
    return "\n\n".join(parts)


def scores(floor: Grade, grade: Grade, ceiling: Grade) -> str:
    return _score_table(floor, grade_scores(grade), ceiling)


def own_scores(mark: Mark) -> list[str]:
    """As X, as O and their mean; each is a number or a range."""
    ranges = mark.ranges
    return ["-" if x is None else str(x) for x in (ranges.as_x, ranges.as_o, ranges.expected_score)]


def grade_scores(grade: Grade) -> list[str]:
    return [
        "-" if x is None else f"{x:.4f}" for x in (grade.as_x, grade.as_o, grade.expected_score)
    ]


def ranking(rows: Sequence[Row], more: Sequence[str] = ()) -> str:
    tables = [
        _ranked_table([row for row in rows if row[2].seats == seats])
        for seats in dict.fromkeys(mark.seats for *_, mark in rows)
    ]
    readings = grouped((mark.reading, name) for _, name, mark in rows)
    is_most = {k: len(names) > max(5, len(rows) / 2) for k, names in readings.items()}
    read = [f"{listed(names)}: {k}" for k, names in readings.items() if not is_most[k]]
    read += [f"{'The others' if read else 'All'}: {k}" for k in readings if is_most[k]]
    notes = [f"{name}: {note}" for _, name, mark in rows for note in mark.notes]
    key = ["Scores are exact, against a random opponent."]
    if any(mark.gambles for *_, mark in rows):
        key.append(f"One that gambles {GAMBLE}")
    key.append("Grade one file alone to see its losing game and its blunders.")
    passages = (["How they were read:", *read], notes, more, key)
    texts = ["\n".join(wrapped(line, "  ") for line in passage) for passage in passages if passage]
    return "\n\n".join([*tables, *_conventions_of_class(rows), *texts])


def _score_table(floor: Grade, own: list[str], ceiling: Grade) -> str:
    rows = [
        ("Exact score against a random opponent", "as X", "as O", "mean"),
        ("  floor: random play", *grade_scores(floor)),
        ("  this agent", *own),
        ("  ceiling: the best unbeatable player", *grade_scores(ceiling)),
    ]
    return _columns(rows, "<>>>")


def _ranked_table(rows: Sequence[Row]) -> str:
    """For marks that all have the same seats."""
    first = rows[0][2]
    lines: list[tuple[str, ...]]
    lines = [("Rank", "File", "as X", "as O", "mean", "Verdict", "Missing", "Fingerprint")]
    lines.append(("", "(ceiling)", *grade_scores(first.ceiling), "", "", ""))
    for rank, name, mark in rows:
        verdict = mark.verdict
        if mark.ranges.losing_line and mark.blunders is not None:
            verdict += f" in {len(mark.ranges.losing_line)} moves"
        if mark.gambles:
            verdict += ", gambles"
        result = (*own_scores(mark), verdict, f"{mark.missing:,}", mark.fingerprint or "-")
        lines.append((str(rank or "-"), printable(name), *result))
    lines.append(("", "(floor)", *grade_scores(first.floor), "", "", ""))
    title = "" if first.seats == "XO" else f"Tables for {first.seats} alone\n"
    return title + _columns(lines, "><>>><><")


def _conventions(mark: Mark) -> str:
    rows = [("  mean", "Verdict", "Flag")]
    for flag, grade in mark.conventions.items():
        verdict = "unbeatable" if grade.unbeatable else "beatable"
        rows.append((f"  {grade.expected_score:.4f}", verdict, printable(flag)))
    opening = f"{RANGE} Look at the program, and give the flag that fits it:"
    return "\n\n".join([wrapped(opening), _columns(rows, "><<"), wrapped(SURE_WAY)])


def _conventions_of_class(rows: Sequence[Row]) -> list[str]:
    """A table of scores for each group of files that the same flags would settle."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        if flags := tuple(map(_habits_in, row[2].conventions))[:MOST_COLUMNS]:
            groups.setdefault(flags, []).append(row)
    if not groups:
        return []
    passages = [wrapped(f"Some files have a range, and no rank. {RANGE}")]
    for flags, group in groups.items():
        letters = ascii_uppercase[: len(flags)]
        lines = [("  The mean with", *letters)]
        for _, name, mark in group:
            grades = list(mark.conventions.values())[: len(flags)]
            means = (f"{grade.expected_score:.4f}" for grade in grades)
            lines.append((f"  {printable(name)}", *means))
        key = [f"  {x}: {printable(flag)}" for x, flag in zip(letters, flags, strict=True)]
        passages.append("\n".join([_columns(lines, "<" + ">" * len(flags)), *key]))
    advice = (
        "Add such a flag to settle the whole class. For one student, put the name and a colon "
        f"before its first word. The gradebook lists all the usual flags. {SURE_WAY}"
    )
    return [*passages, wrapped(advice)]


def _habits_in(flag: str) -> str:
    """The rest of it was given already, and perhaps for one student."""
    choices = parse(flag.removeprefix(FLAG))
    return as_flag({key: value for key, value in choices.items() if key in USUAL})


def wrapped(text: str, indent: str = "") -> str:
    """A flag stays on one line."""
    whole = printable(text).replace("--read ", "--read\0")
    how = {"break_long_words": False, "break_on_hyphens": False}
    return fill(whole, WIDTH, subsequent_indent=indent, **how).replace("\0", " ")  # type: ignore[arg-type]


def printable(name: str) -> str:
    """Someone else's file name must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)


def _verdict(mark: Mark) -> str:
    line = mark.ranges.losing_line
    if mark.ranges.unbeatable is None:
        return OPEN_VERDICT
    if line is None and not mark.ranges.unbeatable:
        return NO_COMMON_GAME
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
    lines = [
        f"It can be beaten. A {'' if mark.blunders is None else 'shortest '}game that it loses, "
        f"playing {'XO'[len(line) % 2]} (squares 0 to 8, row by row):\n",
        *map(str.rstrip, drawing),
        f"\nThe mistake is move {turn + 1}, on square {line[turn]}. "
        "After it, the opponent can force a win.",
    ]
    if mark.gambles:
        lines.append(wrapped(f"This agent gambles: it {GAMBLE}"))
    return "\n".join(lines)


def _drawn(board: Board, last: int) -> list[str]:
    """Three rows, with brackets around the last move."""
    rows = [list(f" {' '.join(row)} ") for row in board.text.split("/")]
    at = 2 * (last % 3)
    rows[last // 3][at], rows[last // 3][at + 2] = "[", "]"
    return ["".join(row) for row in rows]


def _blunders(blunders: list[Blunder]) -> str:
    if not blunders:
        return "It makes no blunders: each of its moves is one of the best safe ones."
    shown = blunders[:MOST_BLUNDERS]
    rows = [
        (f"  {x.board}", str(x.move), listed(list(map(str, x.better)), "or"), effect(x),
         f"{x.chance:.2%}", f"{x.cost:.5f}")
        for x in shown
    ]  # fmt: skip
    heading = ("  Board", "Plays", "Better", "Under perfect play", "Games", "Cost")
    key = BLUNDER_KEY
    if shown[-1].cost < 0:
        key += " A cost below 0 is a gamble that pays against random play."
    title = f"The blunders that cost most ({len(shown)} of {len(blunders):,}):"
    return "\n\n".join([title, _columns([heading, *rows], "<<<<>>"), fill(key, WIDTH)])


def effect(blunder: Blunder) -> str:
    if blunder.before == blunder.after:
        return f"still a {blunder.after}"
    return f"a {blunder.before} becomes a {blunder.after}"


def _columns(rows: Sequence[Sequence[str]], sides: str) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    looks = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, looks)).rstrip() for row in rows)
