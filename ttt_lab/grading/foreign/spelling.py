"""Finding the nine squares in each row, however they are written. What they mean comes later."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ttt_lab.grading.foreign.rows import TELLING, Faulty, Rows
from ttt_lab.support.wording import count

BLANKS = (".", "space", "_", "-", "None", "0", "B", "E", "N", "*")  # by how surely they mean empty
LETTERS = {"X", "O", *BLANKS} - {"0"}
LONGEST_TEXT = 2000  # characters; a longer one is no board and no row, and is not looked into
BASES = ("3", "4", "10", "balanced")  # the last has the digits −1, 0 and 1
NUMPY_CALLS = re.compile(r"\b(np\.|numpy\.)?(array|(u?int|float|str_)\d*)(?=\()|,\s*dtype=[^)]+")
_WORD = re.compile(r"(?<![\w.])-?(?:\d+\.?\d*(?:e[+-]?\d+)?|inf)|None|nan|[^\s,;:|/()\[\]{}]")
QUOTED = re.compile(r"'([^']*)'" r'|"([^"]*)"')
FEW_NUMBERS = re.compile(
    r"\(-?\d+(,[ (]*-?\d+\)?){1,2}\)"
)  # a move, or a board's number and a move
Split = Callable[[str], list[Any]]


class Spelled(NamedTuple):
    place: str
    board: tuple[str, ...]  # nine symbols
    mover: str  # its symbol, if the row says who moves
    rest: list[Any]


@dataclass(frozen=True)
class Spelling:
    table: Rows
    rows: list[Spelled]
    symbols: tuple[str, ...]
    base: str  # if a board is one number
    boards_in: Callable[[list[Any]], tuple[str, ...] | None]  # reads another board, if that is one


def flat(thing: Any) -> list[Any]:
    """The numbers and texts in it. What a text has in quotes is a text of its own."""
    if isinstance(thing, str | bytes) and len(thing) > LONGEST_TEXT:
        return ["?"]
    if isinstance(thing, str):
        if "'" in thing or '"' in thing:
            return list(_unquoted(thing))
        return words(thing) if FEW_NUMBERS.fullmatch(thing) else [thing]
    if isinstance(thing, list | tuple | set | frozenset):
        return [x for each in thing for x in ([each] if type(each) in (int, float) else flat(each))]
    if isinstance(thing, dict):
        return flat(list(thing.items()))
    if isinstance(thing, bytes) and len(thing) in (9, 18, 36, 72) and not thing.isalpha():
        whole = np.frombuffer(thing, f"<i{len(thing) // 9}")  # as array.tobytes() gives
        is_float = len(thing) > 9 and np.abs(whole.astype(float)).max() > 9
        return list((whole.view(f"<f{whole.itemsize}") if is_float else whole).tolist())
    return [thing.decode("latin1") if isinstance(thing, bytes) else thing]


@lru_cache(maxsize=2**15)
def _unquoted(text: str) -> tuple[Any, ...]:
    parts = re.split(QUOTED, NUMPY_CALLS.sub("", text).replace("\\n", "\n"))
    if len(parts) == 1:
        return (text.removeprefix("'"),)  # a spreadsheet's sign for text
    found = ((flat if n % 3 else words)(part) for n, part in enumerate(parts) if part is not None)
    return tuple(atom for atoms in found for atom in atoms)


def words(text: str) -> list[Any]:
    """As in "[ 0. 1. -1.]" and "X.O/.X./..O": spaces only separate."""
    found = _WORD.findall(
        NUMPY_CALLS.sub("", text).replace("…", "...").replace("True", "1").replace("False", "0")
    )
    return [float(x) if x.isdecimal() or (x[1:] and x != "None") else x for x in found]


def _fields(text: str) -> list[Any]:
    """As in "X, ,O" and "|X||O|", where a blank between two bars is a square."""
    lines = re.split(r"\n[-+ ]{5,}\n|[\n/]", text.strip("[]()\n"))
    inner = (line[1:-1] if line.count("|") in (4, 10) else line for line in lines)
    return [x for line in inner for part in re.split("[,|;]", line) for x in words(part) or [" "]]


def _characters(text: str, square: str = "[^/|,\n]") -> list[Any]:
    """As in "X O  X   " and "120000000": one character a square, and then anything."""
    found = list(re.finditer(square, text))[:9]
    rest = words(re.sub(r"(?<![\de])-(?=\d$)|_", " ", text[found[-1].end() :])) if found else []
    return [*(each[0] for each in found), *rest]


SPLITS: tuple[Split, ...] = (
    words,
    partial(_characters, square=r"-1|[^/|,\s]"),
    partial(_characters, square=r"[^/|,\s]"),
    _characters,
    _fields,
    lambda text: _characters(re.sub(r"^[^|:_]{1,2}[|:_]", "", text)) + words(text[:2].strip("|:_")),
)


def symbol(atom: Any) -> str:
    return _symbol(atom) if isinstance(atom, str | int | float | None) else "?"


@lru_cache(maxsize=1024)
def _symbol(atom: str | float | None) -> str:
    if isinstance(atom, str):
        text = atom.strip().upper()
        return {"": "space", "NONE": "None"}.get(text, text)
    return "None" if atom is None or atom != atom else f"{max(min(atom, 1e9), -1e9) + 0:g}"


def has_board(sample: Sequence[list[Any]]) -> bool:
    return bool(_best_way(sample) or (_numbers(sample) and len(sample) > 9))


def spellings(table: Rows) -> Iterator[Spelling]:
    """One, unless boards are numbers; or one for each player, if rows are labelled so."""
    table = replace(table, rows=[x if x.fields else x._replace(fields=[""]) for x in table.rows])
    step = max(1, len(table.rows) // 200)
    sample = [row.fields for row in table.rows[::step]]
    way = _best_way(sample, table.is_ours)
    # Nine digits are also a number, and a spreadsheet drops the zeros in front.
    if _numbers(sample) and not (way and way.fits == len(sample) and way.start + way.field == 0):
        yield from _numbered(table)
    elif way or table.is_ours:
        yield from _labelled(_written(table, way or _Way(0, 0, words, 0)))


class _Way(NamedTuple):
    fits: int  # rows of the sample
    field: int  # the text to split, if any
    split: Split
    start: int  # atoms before the board

    def atoms(self, fields: list[Any]) -> tuple[list[Any], list[Any]]:
        """Those that end with the board's text, and the other fields."""
        head, text = fields[: self.field], fields[self.field : self.field + 1]
        if text and isinstance(text[0], str) and len(text[0].strip()) != 1 and text[0]:
            text = self.split(text[0]) or text
        elif text and isinstance(text[0], str) and len(text[0]) >= 8:
            text = self.split(text[0])
        return head + text, fields[self.field + 1 :]


def _best_way(sample: Sequence[list[Any]], is_ours: bool = False) -> _Way | None:
    """The way under which most rows have nine squares of three symbols, and are equally long."""
    best: tuple[tuple[int, tuple[int, ...]], _Way] | None = None
    for field in range(1 if is_ours else 3):
        texts = [x for row in sample for x in row[field : field + 1] if isinstance(x, str)]
        is_text = any(len(text) >= 8 for text in texts)
        for split in SPLITS if is_text else SPLITS[: not field]:
            parts = [_Way(0, field, split, 0).atoms(row[:14]) for row in sample]
            lengths = Counter(len(head) for head, _ in parts)
            usual = max(lengths, key=lengths.__getitem__, default=0)
            if is_text and usual - field < 9 and len(texts[0]) > 8 and usual > field + 1:
                continue
            rows = [list(map(symbol, (h + rest)[:12])) for h, rest in parts if len(h) == usual]
            is_just_a_board = is_ours or (is_text and usual - field == 9)
            for start in [field] if is_just_a_board else range(field, 4):
                boards = [row[start : start + 9] for row in rows if len(row) >= start + 9]
                allowed = _symbols(boards)
                fitting = [board for board in boards if allowed.issuperset(board)]
                merit = len(fitting), _likeness_to_boards(fitting) if len(sample) >= TELLING else ()
                if 2 * len(fitting) >= len(sample) > 0 and (best is None or merit > best[0]):
                    best = merit, _Way(len(fitting), field, split, start)
    return best and best[1]


def _likeness_to_boards(boards: Sequence[Sequence[str]]) -> tuple[int, int]:
    """It tells the nine squares from eight of them and a neighbour, such as whose turn it is.

    Players take turns, so two of the symbols keep level. And a square mostly shows all three.
    """
    counts = [Counter(board) for board in boards]
    commonest = [name for name, _ in sum(counts, Counter[str]()).most_common(3)]
    level = (
        sum(abs(each[one] - each[other]) <= 1 for each in counts)
        for one, other in combinations(commonest, 2)
    )
    variety = (len(set(square)) for square in zip(*boards, strict=True))
    return max(level, default=0), min(variety, default=0)


def _symbols(boards: Sequence[Sequence[str]]) -> set[str]:
    """The three commonest, or X, O and any blank."""
    used = Counter(x for board in boards for x in board if re.fullmatch(r"-?\w|\W|space|None", x))
    common = {name for name, _ in used.most_common(3)}
    return LETTERS if common <= LETTERS and common & {"X", "O", ".", "space"} else common


def _written(table: Rows, way: _Way) -> Spelling:
    way = way._replace(split=lru_cache(maxsize=None)(way.split))
    rows, faults, end = [], {}, way.start + 9
    for place, fields in table.rows:
        head, others = way.atoms(fields)
        atoms = head + others
        if len(atoms) < end or ((len(head) > 1 + way.field or not way.fits) and len(head) < 9):
            size = count(len(head), "square")
            faults[place] = f"The board {str(fields[0])[:40]!r} has {size}, not 9."
        else:
            board = tuple(map(symbol, atoms[way.start : end]))
            rows.append(Spelled(place, board, "", atoms[: way.start] + atoms[end:]))
    allowed = _symbols([row.board for row in rows[:: max(1, len(rows) // 2000)]])
    for row in rows:
        if stray := set(row.board) - allowed:
            faults[row.place] = f"The board has {min(stray)[:20]!r}, a fourth kind of square."
    # Settings and totals are often saved beside the boards. What looks like a board is a fault.
    firsts = {place: str(fields[0]) for place, fields in table.rows if place in faults}
    is_other = all(re.search(r"^$|[^\W\dxXoOb_]{2}", text) for text in firsts.values())
    if faults and (table.is_ours or not is_other or len(faults) > len(rows) / 20):
        raise Faulty(table.faults | faults)
    if faults:
        note = f"Passed over: {count(len(faults), 'row')} with no board, from {next(iter(faults))}."
        table = replace(table, notes=[*table.notes, note])
        rows = [row for row in rows if row.place not in faults]
    tidy = dict.fromkeys(allowed, ".") | {"X": "X", "O": "O"} if allowed is LETTERS else {}
    if tidy:
        rows = [row._replace(board=tuple(map(tidy.__getitem__, row.board))) for row in rows]

    def boards_in(atoms: list[Any]) -> tuple[str, ...] | None:
        atoms = way.split(atoms[0]) if len(atoms) == 1 and isinstance(atoms[0], str) else atoms
        found = [symbol(atom) for atom in atoms] if len(atoms) == 9 else ["?"]
        return tuple(tidy.get(x, x) for x in found) if allowed.issuperset(found) else None

    return Spelling(table, rows, (".", "X", "O") if tidy else _three(allowed), "", boards_in)


def _three(symbols: set[str]) -> tuple[str, ...]:
    """A small table may not show them all."""
    spare = [x for x in ("0", "1", "2") if x not in symbols]
    return tuple(sorted([*symbols, *spare][:3]))


def _numbers(sample: Sequence[list[Any]]) -> bool:
    """Whether each row starts with a whole number, and some are too large for a square."""
    found = [_whole(row[0]) if row else None for row in sample]
    return None not in found and any(abs(number or 0) > 20 for number in found)


def _whole(atom: Any) -> int | None:
    if isinstance(atom, str):
        return int(atom) if re.fullmatch(r"\s*-?\d{1,9}\s*", atom) else None
    return int(atom) if isinstance(atom, int | float) and abs(atom) < 1e9 and not atom % 1 else None


@lru_cache(maxsize=2**16)
def _digits(number: int | None, base: str) -> tuple[str, ...] | None:
    """The lowest digit first."""
    size, shift = (3, 1) if base == "balanced" else (int(base), 0)
    if number is None or not 0 <= (number := number + shift * (3**9 // 2)) < size**9:
        return None
    return tuple(str(number // size**place % size - shift) for place in range(9))


def _numbered(table: Rows) -> Iterator[Spelling]:
    numbers = [_whole(row.fields[0]) for row in table.rows]
    for base in BASES:
        boards, used = [], set[str]()
        for number in numbers:
            if not (board := _digits(number, base)) or len(used := used.union(board)) > 3:
                break
            boards.append(board)
        else:

            def boards_in(atoms: list[Any], base: str = base) -> tuple[str, ...] | None:
                return _digits(_whole(atoms[0]), base) if len(atoms) == 1 else None

            pairs = zip(table.rows, boards, strict=True)
            rows = [Spelled(row.place, board, "", row.fields[1:]) for row, board in pairs]
            yield from _labelled(Spelling(table, rows, _three(used), base, boards_in))


def _labelled(whole: Spelling) -> Iterator[Spelling]:
    """Take out a column that names a player. If it uses other names than the boards do, it only
    tells two tables apart."""
    rows = [row for row in whole.rows if row.rest]
    labels = {symbol(row.rest[0]) for row in rows}
    is_word = all(re.fullmatch(r"[A-Z]\w{0,9}", label) and len(label) != 9 for label in labels)
    widths = {len(row.rest) for row in rows}
    is_number = len(rows) >= TELLING and not widths <= {1, 9} and max(map(len, labels)) <= 5
    # Under one key of a dictionary, each player comes once. The start of a move comes many times.
    is_repeated = len({(row.place, row.board, symbol(row.rest[0])) for row in rows}) < len(rows)
    is_label = len(labels) <= 2 and (is_word or (is_number and not is_repeated))
    if not rows or whole.table.is_ours or not is_label:
        yield whole
    elif labels <= set(whole.symbols) - set(BLANKS):
        told = [row._replace(mover=symbol(row.rest[0]), rest=row.rest[1:]) for row in rows]
        yield replace(whole, rows=told)
    else:
        for label in sorted(labels):
            own = [row._replace(rest=row.rest[1:]) for row in rows if symbol(row.rest[0]) == label]
            name = ".".join(filter(None, [whole.table.name, label if len(labels) > 1 else ""]))
            yield replace(whole, table=replace(whole.table, name=name), rows=own)
