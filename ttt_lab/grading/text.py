"""Grades as plain text: one agent in full, or several in a ranked table."""

from collections.abc import Sequence
from itertools import zip_longest
from string import ascii_uppercase
from textwrap import fill

from ttt_core.game.board import Board, Game
from ttt_core.game.judge import Grade
from ttt_core.game.mistakes import Mistake, mistake_in
from ttt_core.game.rules import Move, move_text, notated
from ttt_core.game.solver import TIE
from ttt_lab.grading import soundness
from ttt_lab.grading.blunders import Blunder, Blunders
from ttt_lab.grading.foreign.choices import as_flag, parse
from ttt_lab.grading.foreign.habits import USUAL
from ttt_lab.grading.foreign.rows import FLAG, SURE_WAY
from ttt_lab.grading.marks import Mark
from ttt_lab.support.wording import count, grouped, listed, score_text

WIDTH = 88
GAMBLE = "risks a loss because that pays against a random opponent, and so may outscore safe play."
RANGE = (
    "The file does not say how its program treats ties, absent moves or missing boards. The range "
    "runs from the worst to the best score that such a program can have."
)
OPEN_VERDICT = "Some programs with this file can be beaten, and some cannot."
NO_COMMON_GAME = "Every program with this file can be beaten, though not all in the same game."
MOST_COLUMNS = 5  # of conventions, in a class's table
Row = tuple[int | None, str, Mark]  # a rank, a name and a mark


def game_named(game: Game) -> str:
    """With its options and its hash, since a title alone fits easier games too."""
    if game.rules is None:
        return (
            f"The rules are those in the agent's own file, which calls them {game.name[:100]}. "
            f"Their hash is {game.rules_hash}. They were NOT checked against a page of rules; "
            "--game does that."
        )
    return f"The game is {game.name}, whose rules have the hash {game.rules_hash}."


def ceiling_named(game: Game) -> str:
    return f"the best {soundness.verdict_word(game, sound=True)} player"


def seat_values_told(game: Game) -> str:
    """What the verdict asks for. It goes without saying where perfect play is a draw."""
    if game.value == 0.5:
        return ""
    return (
        f"With perfect play {soundness.perfect_play(game)}, so a sound agent "
        f"{soundness.what_sound_means(game)}. In the other seat, only its score counts."
    )


def numbering(game: Game) -> str:
    """How moves are named, or nothing if none of them is a cell."""
    if not any(map(game.appearance.clicks, game.moves)):
        return ""
    last = len(game.start.cells) - 1
    return f"The picture's cells are numbered 0 to {last}, row by row."


def bad_game(mark: Mark, mistake: Mistake) -> str:
    """Completes "Here is a ..."."""
    shortest = "shortest " if mark.blunders else ""
    ending = "loses" if mistake.result == "loss" else "only draws"
    return f"{shortest}game that it {ending}, playing {mistake.player}"


def blunder_key(game: Game) -> str:
    copies = ", or a symmetric copy of it" if game.has_symmetry else ""
    return (
        f"Games is the share of games with that move{copies}. Cost is the exact score lost by it; "
        "all the costs add up to the gap to the ceiling."
    )


def remarks(mark: Mark) -> list[str]:
    """How it was read, and what it lacks."""
    found = [mark.reading, game_named(mark.game)]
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
    table = _score_table(mark.game, mark.floor, own_scores(mark), mark.ceiling)
    parts = [about, table, wrapped(seat_values_told(mark.game)), _verdict(mark)]
    parts.append(_blunders(mark.game, mark.blunders) if mark.blunders else _conventions(mark))
    return "\n\n".join(filter(None, parts))


def scores(game: Game, grade: Grade) -> str:
    return _score_table(game, game.floor, grade_scores(grade), game.ceiling)


def own_scores(mark: Mark) -> list[str]:
    """As X, as O and their mean; each is a number or a range."""
    ranges = mark.ranges
    return ["-" if x is None else str(x) for x in (ranges.as_x, ranges.as_o, ranges.expected_score)]


def grade_scores(grade: Grade) -> list[str]:
    return [
        "-" if x is None else score_text(x) for x in (grade.as_x, grade.as_o, grade.expected_score)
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
    game = rows[0][2].game
    key = [game_named(game), "Scores are exact, against a random opponent."]
    key.append(f"Every {soundness.verdict_word(game, sound=True)} agent ranks above the others.")
    if meaning := seat_values_told(game):
        key.append(meaning)
    if any(mark.gambles for *_, mark in rows):
        key.append(f"One that gambles {GAMBLE}")
    key.append("Grade one file alone to see its losing game and its blunders.")
    passages = (["How they were read:", *read], notes, more, key)
    texts = ["\n".join(wrapped(line, "  ") for line in passage) for passage in passages if passage]
    return "\n\n".join([*tables, *_conventions_of_class(rows), *texts])


def _score_table(game: Game, floor: Grade, own: list[str], ceiling: Grade) -> str:
    rows = [
        ("Exact score against a random opponent", "as X", "as O", "mean"),
        ("  floor: random play", *grade_scores(floor)),
        ("  this agent", *own),
        (f"  ceiling: {ceiling_named(game)}", *grade_scores(ceiling)),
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
            verdict += f" in {count(len(mark.ranges.losing_line), 'move')}"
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
        verdict = soundness.verdict_word(mark.game, grade.sound)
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
    game, line, sound = mark.game, mark.ranges.losing_line, mark.ranges.sound
    if sound is None:
        return OPEN_VERDICT
    if line is None and not sound:
        return NO_COMMON_GAME
    verdict = f"It {soundness.verdict(game, sound)}"
    if line is None and game.value != 0.5:
        return f"{verdict}."
    if line is None:
        return f"{verdict}, {'in either seat' if mark.seats == 'XO' else f'as {mark.seats}'}."
    mistake = mistake_in(game, line)
    blame = (
        f"The mistake is move {mistake.turn + 1}: {game.appearance.move_name(mistake.move)}. "
        f"After it, {soundness.consequence(mistake)}."
    )
    if mark.gambles:
        blame += f" This agent gambles: it {GAMBLE}"
    opening = f"{verdict}. Here is a {bad_game(mark, mistake)}. {numbering(game)}"
    return "\n\n".join([wrapped(opening), _drawn_game(game, line), wrapped(blame)])


def _drawn_game(game: Game, moves: Sequence[Move]) -> str:
    """The board after each move, with as many side by side as fit."""
    boards = game.line(moves)
    panels = [
        [f"{n + 1}. {printable(notated(boards[n].to_move, move))}", *_drawn(boards[n + 1], move)]
        for n, move in enumerate(moves)
    ]
    width = max(len(line) for panel in panels for line in panel) + 2
    abreast, strips = max(1, (WIDTH - 2) // width), []
    for start in range(0, len(panels), abreast):
        rows = zip_longest(*panels[start : start + abreast], fillvalue="")
        lines = ("  " + "".join(part.ljust(width) for part in row) for row in rows)
        strips.append("\n".join(map(str.rstrip, lines)))
    return "\n\n".join(strips)


def _drawn(board: Board, last: Move) -> list[str]:
    """Its rows, with brackets around the cell on which the last move ended."""
    appearance = board.game.appearance
    if not appearance.width:
        return list(map(printable, board.cells[0].splitlines()))
    cells = list(map(printable, board.cells))
    widest = max(map(len, cells))
    gaps = [[" "] * (appearance.width + 1) for _ in appearance.rows(board.cells)]
    for cell in appearance.clicks(last)[-1:]:
        row, column = divmod(cell, appearance.width)
        gaps[row][column : column + 2] = "[", "]"
    lines = []
    for texts, (first, *others) in zip(appearance.rows(tuple(cells)), gaps, strict=True):
        pairs = zip(texts, others, strict=True)
        lines.append(first + "".join(cell.rjust(widest) + gap for cell, gap in pairs))
    return lines


def _blunders(game: Game, blunders: Blunders) -> str:
    if not (shown := blunders.costliest):
        return "It makes no blunders: each of its moves is one of the best safe ones."
    rows = [("  Board", "Seat", "Plays", "Better", "Under perfect play", "Games", "Cost")]
    for each in shown:
        better = listed(list(map(move_text, each.better)), "or")
        names = f"  {each.board.text}", each.board.to_move, move_text(each.move), better
        board, seat, move, better = map(printable, names)
        rows.append((board, seat, move, better, effect(each), chance_text(each), cost_text(each)))
    key = blunder_key(game)
    if shown[-1].cost < 0:
        key += " A cost below 0 is a gamble that pays against random play."
    title = f"The blunders that cost most ({len(shown)} of {blunders.count:,}):"
    return "\n\n".join([title, _columns(rows, "<<<<<>>"), fill(key, WIDTH)])


def chance_text(blunder: Blunder) -> str:
    return f"{_shown_above_0(100 * blunder.chance, places=2)}%"


def cost_text(blunder: Blunder) -> str:
    return _shown_above_0(blunder.cost, places=5)


def _shown_above_0(number: float, places: int) -> str:
    """With more places if it would look like 0. A good agent's blunders are rare."""
    while abs(number) > TIE and round(number, places) == 0:
        places += 1
    return f"{number:.{places}f}"


def effect(blunder: Blunder) -> str:
    if blunder.before == blunder.after:
        return f"still a {blunder.after}"
    return f"a {blunder.before} becomes a {blunder.after}"


def _columns(rows: Sequence[Sequence[str]], sides: str) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    looks = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, looks)).rstrip() for row in rows)
