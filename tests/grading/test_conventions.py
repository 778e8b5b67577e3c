"""Agents as other programs save them: the same grade or a refusal, and never another grade."""

import io
import json
import pickle
import re
import tracemalloc
from collections import OrderedDict, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conventions import Convention, values_of, written
from hypothesis import example, given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core.game.judge import grade_policy
from ttt_core.game.listing import O, X
from ttt_core.game.squares import boards, index
from ttt_core.support.arrays import best_of, uniform_policy
from ttt_lab.grading.foreign import printed
from ttt_lab.grading.foreign.choices import parse
from ttt_lab.grading.foreign.squares import grade_table
from ttt_lab.grading.policy_tables import read_policy

CASES = Path(__file__).parents[1] / "samples/agents"
EARLY = [b for b in boards() if not b.is_over and b.to_move == "X" and b.cells.count(".") >= 5]


def scores(grade):
    return pytest.approx([-1 if x is None else x for x in (grade.as_x, grade.as_o)], abs=1e-9)


def read(data, *flags):
    data = data.encode() if isinstance(data, str) else data
    return read_policy(data, parse(",".join(flags)) if flags else {})


def grade_of(data, *flags):
    table = read(data, *flags)
    grade = grade_policy(table.game, table._policy, table.seats)
    return [-1 if x is None else x for x in (grade.as_x, grade.as_o)]


def offered(data, *flags):
    with pytest.raises(ttt.InputError) as refusal:
        read(data, *flags)
    return re.findall(r"--read (\w+=[\w=,.-]*\w)", str(refusal.value))


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda path: path.name)
def test_one_small_agent_in_many_spellings(case):
    table = read(case.read_bytes())
    if "always-x" in case.name:
        assert table.probabilities(ttt.Board.parse("X../.../..."))[4] == 1
        assert "X is the agent, in either seat" in table.reading
    else:
        assert grade_of(case.read_bytes()) == pytest.approx([0.7343, -1], abs=5e-5)


@pytest.mark.parametrize(
    ("agent", "way", "words"),
    [
        ("trained", Convention((0, 1, -1), True, "tuple", layout="by move"), "1 is the agent"),
        ("trained", Convention((0, 2, 1), False, "numpy", container="json"), "2 is the first"),
        ("young", Convention(board="bars", move="1 to 9", layout="move", is_whole=False), "1 to 9"),
        ("plain", Convention((0, 1, 2), True, "base 3, highest first", container="npy"), "highest"),
        (
            "young",
            Convention((0, 1, 2), False, "base 4", "next board", "move", is_whole=False),
            "4",
        ),
        ("young", Convention(move="column, row", layout="by move", is_whole=False), "the columns"),
        (
            "trained",
            Convention((0, 2, 1), False, "base 3, highest first", container="npy", taken=-99),
            "2 is the first",
        ),
        ("negated", Convention((0, 1, 2), True, "list", container="bare csv"), "1 is the agent"),
    ],
)
def test_the_rules_settle_these(agent, way, words):
    """The negated agent is the worst of its readings."""
    data, truth = written(agent, way)
    table = read(data, "lowest=none") if agent == "negated" else read(data)
    assert words in table.reading
    assert grade_policy(table.game, table._policy, table.seats) == truth


@pytest.mark.parametrize("flag", ["me=1", "first=2"])
def test_two_readings_that_play_differently_are_both_named(flag):
    symbols, is_me = ((0, 1, 2), True) if flag == "me=1" else ((0, 2, 1), False)
    data, truth = written("noise", Convention(symbols, is_me, "tuple"))
    assert offered(data)[:2] == ["me=1", "first=2"]
    assert grade_of(data, flag, "lowest=none") == scores(truth)


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        ('{".........": 4}', ["from=0", "from=1"]),
        ('{"....X....": 1}', ["holds=moves", "holds=afterstates"]),
        (
            '{"a": {".........": [1,0,0,0,0,0,0,0,0]}, "b": {".........": [0,1,0,0,0,0,0,0,0]}}',
            ["table=a", "table=b"],
        ),
    ],
)
def test_what_a_short_file_leaves_open(data, flags):
    found = offered(data)
    assert all(any(flag in each for each in found) for flag in flags)
    assert grade_of(data, found[0]) != grade_of(data, found[-1])


def test_one_slip_is_not_taken_for_another_numbering():
    with pytest.raises(ttt.InputError, match="line 2: Can't play 4"):
        read("board,move\n....X....,4\n")


def test_values_from_one_side_are_refused_and_not_turned_round():
    q = values_of("self-play")
    sign = {"X": 1, "O": -1}
    rows = {
        b.cells: (q[n] * sign[b.to_move]).tolist() for n, b in enumerate(boards()) if b.legal_moves
    }
    data, truth = pickle.dumps(rows), grade_table(uniform_policy(best_of(q)), (X, O))
    assert offered(data) == ["lowest=O", "seats=X", "lowest=none"]
    assert grade_of(data, "lowest=O") == scores(truth)
    assert grade_of(data, "seats=X") == [pytest.approx(truth.as_x), -1]
    assert grade_of(data, "lowest=none")[1] < 0.35
    from_o = pickle.dumps({board: [-value for value in row] for board, row in rows.items()})
    assert offered(from_o)[0] == offered(from_o, "first=X")[0] == "first=X,lowest=X"
    assert grade_of(from_o, "first=X", "lowest=X") == scores(truth)


@pytest.mark.parametrize("seat", "XO")
def test_a_value_for_every_board_from_one_players_view(seat):
    """As in Sutton and Barto's first chapter, with 1 for the empty square in base 3."""
    worth = np.zeros(len(boards()))
    for n, board in reversed(list(enumerate(boards()))):
        ahead = [worth[index()[board.play(move).cells]] for move in board.legal_moves]
        best = max if board.to_move == seat else np.mean
        worth[n] = best(ahead) if ahead else {seat: 1, None: 0.5}.get(board.winner, 0)
    keys = (float(int(b.cells.translate(str.maketrans("O.X", "012")), 3)) for b in boards())
    data = pickle.dumps(dict(zip(keys, worth.round(12).tolist(), strict=True)))
    top = {"X": [383 / 384, -1], "O": [-1, 1819 / 1890]}[seat]
    assert grade_of(data) == pytest.approx(top) and "from the view of" in read(data).reading
    other = "XO".replace(seat, "")
    with pytest.raises(ttt.InputError, match=f"(?s)seats={seat}.*lowest={other}"):
        read(data).check_alone()
    assert read(data, f"lowest={other}").seats == (0, 1)


def test_afterstates_in_an_array_that_started_at_a_half():
    data, truth = written(
        "plain", Convention((0, 1, 2), board="base 3", layout="afterstates", seats="O")
    )
    learned, array = pickle.loads(data), np.full(3**9, 0.5)
    array[list(learned)] = list(learned.values())
    assert grade_of(saved(np.save, array)) == scores(truth)


def test_a_solvers_scores_beside_its_moves():
    data, truth = written("self-play", Convention(layout="move"))
    table = {board: (n % 3 - 1, move) for n, (board, move) in enumerate(pickle.loads(data).items())}
    assert grade_of(pickle.dumps(table)) == scores(truth)


def test_no_row_is_taken_for_a_heading():
    rows = [".........,8,7,6,5,4,3,2,1,0", "XO.......,1,0,2,3,4,5,6,8,7"]
    table = read("\n".join(rows))
    assert table.covered.sum() == 2 and table.probabilities(ttt.Board())[0] == 1


def test_a_reading_that_makes_nothing_of_the_values_is_no_reading():
    """Penalties on taken squares speak against the true one, and nothing against a silent one."""
    q, rng = values_of("trained"), np.random.default_rng(0)
    rows = {
        b: np.where(np.isnan(q[n]), -rng.random(9), q[n])
        for n, b in enumerate(boards())
        if b.legal_moves and b.to_move == "O"
    }
    truth = grade_table(uniform_policy(best_of(q)), (1,))
    assert grade_of(saved(np.save, indexed(rows))) == scores(truth)


def test_a_table_with_one_board_for_all_its_images():
    q = values_of("trained")
    kept = {min(b.symmetries(), key=lambda x: x.cells) for b in boards() if not b.is_over}
    data = pickle.dumps({board.cells: q[index()[board.cells]].tolist() for board in kept})
    assert offered(data) == ["symmetry=yes", "symmetry=no"]
    assert grade_of(data, "symmetry=yes") == scores(grade_table(uniform_policy(best_of(q)), (X, O)))
    assert "turned and mirrored" in read(data, "symmetry=yes").reading
    assert grade_of(data, "symmetry=no")[1] < 0.8


@pytest.mark.parametrize("board", ["numpy 3x3", "tuple"])
def test_a_square_that_is_mostly_empty_is_still_part_of_the_board(board):
    """Among one board for each symmetry, the first square hardly ever has a mark."""
    way = Convention((0, 1, 2), False, board, "row, column", "by move", seats="X", is_folded=True)
    data, truth = written("trained", way)
    assert grade_of(data, "first=1,empty=0,symmetry=yes") == scores(truth)


def test_what_is_absent():
    data = "state,action,value\n.........,0,-1\n.........,4,-0.5\n"
    assert np.flatnonzero(read(data).play().alternatives[:9]).tolist() == [1, 2, 3, 5, 6, 7, 8]
    assert read(data, "absent=0").probabilities(ttt.Board())[[0, 1, 4]].tolist() == [0, 1 / 7, 0]
    assert read(data, "absent=never").probabilities(ttt.Board())[4] == 1


def test_a_layout_of_its_own_is_refused_in_one_sentence():
    one_hot = [tuple(row) for row in np.eye(9, dtype=int).tolist()]
    table = {tuple(digits(b)): {one_hot[m]: 0.5 for m in b.legal_moves} for b in EARLY[:99]}
    with pytest.raises(ttt.InputError, match=r"^We found its boards, but [^.]*\.$"):
        read(str(table))


@pytest.mark.parametrize(("separator", "mark"), [(" ", "."), (",", "."), (", ", "."), (";", ",")])
def test_all_the_values_on_one_line(separator, mark):
    way = Convention((0, 1, 2), board="base 3", layout="afterstates", seats="X")
    data, truth = written("plain", way)
    values = defaultdict(float, pickle.loads(data))
    line = separator.join(str(values[n]).replace(".", mark) for n in range(3**9))
    assert grade_of(line + "\n") == scores(truth)


def saved(save, *given, **named):
    save(file := io.BytesIO(), *given, **named)
    return file.getvalue()


def digits(board):
    return [".XO".index(cell) for cell in board.cells]


def number(board, base=3):
    return sum(digit * base**n for n, digit in enumerate(digits(board)))


def indexed(rows, size=3**9, base=3):
    array = np.zeros((size, 9))
    array[[number(board, base) for board in rows]] = list(rows.values())
    return array


def frame(rows):
    return pd.DataFrame({b.cells.replace(".", " "): q for b, q in rows.items()}).T


def each(rows, key, value=lambda board, q: q):
    return {key(board): value(board, q) for board, q in rows.items()}


def pairs(board, q):
    return [(move, q[move]) for move in board.legal_moves]


FORMS = {
    "settings beside it": lambda r: json.dumps({"epsilon": 0.1, "q": each(r, lambda b: b.cells)}),
    "settings among it": lambda r: json.dumps({"epsilon": 0.1} | each(r, lambda b: b.cells)),
    "records": lambda r: json.dumps([{"id": 1, "state": digits(b), "q": q} for b, q in r.items()]),
    "lines": lambda r: "\n".join(json.dumps({"board": b.text, "values": q}) for b, q in r.items()),
    "inner names": lambda r: json.dumps(each(r, lambda b: b.cells, lambda b, q: {"n": 3, "q": q})),
    "list of pairs": lambda r: json.dumps([[digits(b), q] for b, q in r.items()]),
    "moves with values": lambda r: json.dumps(each(r, lambda b: b.cells, pairs)),
    "free squares": lambda r: json.dumps(
        each(r, lambda b: b.cells, lambda b, q: [q[m] for m in b.legal_moves])
    ),
    "whose turn": lambda r: pickle.dumps(each(r, lambda b: (tuple(b.cells), "X"))),
    "turn in front": lambda r: json.dumps(each(r, lambda b: f"X:{b.cells}")),
    "spare square": lambda r: pickle.dumps(each(r, lambda b: (" ", *b.cells.replace(".", " ")))),
    "key with move": lambda r: json.dumps(
        {f"{b.cells.replace('.', ' ')}_{m}": v for b, q in r.items() for m, v in pairs(b, q)}
    ),
    "bytes": lambda r: pickle.dumps(each(r, lambda b: np.array(digits(b), float).tobytes())),
    "scalars": lambda r: pickle.dumps(
        each(r, lambda b: tuple(np.array(digits(b))), lambda b, q: np.array(q).reshape(3, 3)), 5
    ),
    "printed scalars": lambda r: json.dumps(each(r, lambda b: str(tuple(np.array(digits(b)))))),
    "defaultdict": lambda r: pickle.dumps(defaultdict(list, each(r, lambda b: b.cells)), 2),
    "protocol 0": lambda r: pickle.dumps(
        OrderedDict(each(r, lambda b: b.cells, lambda b, q: np.array(q))), 0
    ),
    "printed": lambda r: str(each(r, lambda b: tuple(digits(b)), lambda b, q: np.array(q))),
    "np.save of a dict": lambda r: saved(np.save, each(r, lambda b: b.cells)),
    "two arrays": lambda r: saved(np.savez, states=list(map(digits, r)), q=list(r.values())),
    "nine axes": lambda r: saved(np.save, indexed(r).reshape((3,) * 9 + (3, 3))),
    "base 4 array": lambda r: saved(np.savez_compressed, indexed(r, 4**9, 4).astype("f4")),
    "one line": lambda r: saved(np.savetxt, indexed(r).reshape(1, -1), fmt="%g"),
    "nine lines": lambda r: saved(np.savetxt, indexed(r).T, fmt="%g", delimiter=","),
    "bare array, protocol 0": lambda r: pickle.dumps(indexed(r), 0),
    "bare array, protocol 1": lambda r: pickle.dumps(indexed(r), 1),
    "savetxt": lambda r: saved(np.savetxt, indexed(r), fmt="%g"),
    "pandas": lambda r: frame(r).to_csv(),
    "pandas, row numbers": lambda r: (
        frame(r).reset_index(names="state").to_csv(sep=";", decimal=",")
    ),
    "pandas, pairs": lambda r: frame(r).rename(columns=lambda n: str(divmod(n, 3))).to_csv(),
    "pandas to_json": lambda r: frame(r).to_json(),
    "a column a square": lambda r: "\n".join(
        ",".join(map(str, digits(b) + q)) for b, q in r.items()
    ),
    "no quotes": lambda r: "\n".join(f"{tuple(digits(b))}: {q}" for b, q in r.items()),
    "zeros dropped": lambda r: "\n".join(
        f"{int(''.join(map(str, digits(b))))}\t" + "\t".join(map(str, q)) for b, q in r.items()
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_other_ways_to_save_one_table(form):
    q = np.nan_to_num(values_of("plain")).round(4)
    rows = {board: q[index()[board.cells]].tolist() for board in EARLY}
    table = read(FORMS[form](rows))
    assert table.seats == (0,)
    for board, row in rows.items():
        best = [m for m in board.legal_moves if row[m] == max(row[n] for n in board.legal_moves)]
        assert np.flatnonzero(table.probabilities(board)).tolist() == best


def test_a_table_for_each_seat_in_one_file():
    parts = {seat: written("young", Convention(seats=seat, is_whole=False)) for seat in "XO"}
    data = pickle.dumps([pickle.loads(parts[seat][0]) for seat in "OX"])
    assert grade_of(data) == pytest.approx([parts["X"][1].as_x, parts["O"][1].as_o])
    assert read(data).reading.startswith("One agent, with 1 as X and 0 as O.")


@pytest.mark.parametrize(
    ("flag", "message"),
    [("frist=1", "Did you mean first"), ("from=2", "0, 1"), ("me=1,first=2", "not both"),
     ("me", "needs a value"), ("absent=x", "number or never"), ("me=7", "written with"),
     ("ties=random", "first, last, shared")],
)  # fmt: skip
def test_a_wrong_flag(flag, message):
    with pytest.raises(ttt.InputError, match=message):
        read('{".........": 0}', flag)


KEYS = st.sampled_from([".........", "X........", "XO.......", "q", (0,) * 9, 0, 4, 81, (1, 1)])
LEAVES = (
    KEYS | st.none() | st.floats() | st.integers() | st.text(max_size=10) | st.binary(max_size=9)
)


@settings(max_examples=80)
@example([["........."], []])
@given(st.recursive(LEAVES, lambda x: st.lists(x, max_size=10) | st.dictionaries(KEYS, x)))
def test_any_data_is_a_policy_or_an_input_error(data):
    try:
        table = read(pickle.dumps(data))
    except ttt.InputError:
        return
    assert set(table.game.total(table._policy).round(9)) == {0, 1}


PLAIN = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5)
PRINTABLE = st.recursive(
    PLAIN | st.binary(max_size=3),
    lambda x: st.lists(x) | st.lists(x).map(tuple) | st.dictionaries(PLAIN | st.tuples(PLAIN), x),
    max_leaves=12,
)


@given(PRINTABLE)
def test_printed_data_comes_back(data):
    assert printed.parse(repr(data)) == data


@pytest.mark.parametrize(
    "text", ["{1: 2", "{1: 2, 3}", "{1 2}", "{1: f(2)}", "{1: [2)}", "{1:: 2}"]
)
def test_other_text_is_no_printed_dictionary(text):
    with pytest.raises(ttt.InputError, match="not valid JSON"):
        read(text)


def test_a_printed_dictionary_takes_little_memory():
    text = str({(n,) * 9: [0] * 9 for n in range(2000)})
    tracemalloc.start()
    printed.parse(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * len(text)
