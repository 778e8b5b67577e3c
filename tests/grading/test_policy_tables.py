import csv
import io
import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core.game.squares import boards
from ttt_lab.grading.foreign.cells import decimal_mark, number
from ttt_lab.grading.foreign.headings import OURS as VALUES
from ttt_lab.grading.players import load_player
from ttt_lab.grading.policy_tables import to_csv

OPEN = [board for board in boards() if not board.is_over]
Q = f"board,{','.join(VALUES)}\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.csv"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_player(path)

    return read


def moves(table, text):
    return np.flatnonzero(table.probabilities(ttt.Board.parse(text))).tolist()


@pytest.mark.parametrize(
    "train",
    [
        lambda: ttt.train(ttt.Settings(epochs=3)),
        lambda: ttt.train(ttt.Settings.preset("textbook", epochs=0)),
        lambda: ttt.train_network(ttt.NetworkSettings(epochs=2)),
    ],
)
def test_an_exported_agent_plays_the_same(read, train):
    agent = train().agent
    table = read(to_csv(agent))
    assert np.array_equal(table._policy, agent._policy)
    assert table.covered.sum() == 4520 and table.notes == []


@settings(max_examples=60)
@given(
    st.dictionaries(
        st.sampled_from(OPEN),
        st.lists(st.integers(-(10**6), 10**6).map(lambda n: n / 100), min_size=9, max_size=9),
        min_size=1,
        max_size=4,
    ),
    st.permutations(["board", *VALUES, "note"]),
    st.sampled_from(",;\t|"),
    st.sampled_from([".,", ",.", ".", ","]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([str.lower, str.upper, lambda text: f" {text} "]),
    st.sampled_from(".-_b"),
    st.sampled_from(["", "My board of Q-values\n\n"]),
)
def test_any_spreadsheet_saves_the_same_table(
    read, rows, columns, separator, marks, encoding, end, spell, empty, title
):
    def written(value):
        text = format(value, ",.2f" if len(marks) == 2 else ".2f")
        return text.translate(str.maketrans(".,"[: len(marks)], marks))

    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n\n")
    writer.writerow(map(spell, columns))
    for board, values in rows.items():
        cells = dict(zip(VALUES, map(written, values), strict=True))
        cells |= {"board": board.text.replace(".", empty), "note": "café, oui"}
        writer.writerow(spell(cells[name]) for name in columns)
    table = read((title + text.getvalue()).replace("\n", end).encode(encoding))
    assert table.covered.sum() == len(rows)
    for board, values in rows.items():
        best = max(values[move] for move in board.legal_moves)
        assert moves(table, board.text) == [m for m in board.legal_moves if values[m] == best]


PIECES = [
    "board",
    "move",
    Q,
    ",",
    ";",
    "\n",
    '"',
    "X........",
    ".........",
    "4",
    "1e999",
    "\0",
    "é",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3)), st.sampled_from(["", "board,move\n"])
)
def test_any_text_is_a_policy_or_an_input_error(read, pieces, heading):
    try:
        table = read(heading + "".join(pieces))
    except ttt.InputError as error:
        assert "t.csv" in str(error)
    else:
        assert set(table.game.total(table._policy).round(9)) == {0, 1}


@given(st.floats(allow_nan=False), st.sampled_from(".,"))
def test_a_number_comes_back_exactly(value, mark):
    cell = repr(value).replace(".", mark).replace("-", "−")
    assert number(cell, decimal_mark([cell, f"0{mark}5"])) == value


def test_the_decimal_mark_is_not_guessed():
    assert decimal_mark(["1,234", "7", ""]) is None
    assert [number("1,234", mark) for mark in ".,"] == [1234, 1.234]
    assert number("(0,5)", ",") == -0.5
    assert math.isnan(number("NaN", None))
    with pytest.raises(ttt.InputError, match="decimals or thousands"):
        number("1,234", None)


def test_boards_and_moves_as_people_write_them(read):
    table = read('board,move\n…/…/…,4.0\n\'--x------,4\n"x,o,_,_,_,_,_,_,_",3\nbbxbbbbbb,4')
    assert [moves(table, x) for x in (".........", "..X......", "XO.......")] == [[4], [4], [3]]
    assert moves(table, "X........") == list(range(1, 9))


def test_values_on_taken_squares_count_for_nothing(read):
    assert moves(read(Q + "XO./.../...,1e9,taken,-inf,2,2,1,1,1,1"), "XO.......") == [3, 4]


def test_a_whole_matrix_with_its_unused_rows(read):
    rows = (f"{''.join(cells)},0,0,0,0,1,0,0,0,0\n" for cells in itertools.product(".XO", repeat=9))
    table = read(Q + "".join(rows))
    assert table.covered.sum() == 4520
    assert "rows with a choice of move on a board that no game" in " ".join(table.notes)
    assert "958 rows with a finished game" in " ".join(table.notes)


def test_a_whole_matrix_that_was_trained_in_one_seat(read):
    own = {board.cells for board in OPEN if board.to_move == "X"}
    texts = map("".join, itertools.product(".XO", repeat=9))
    table = read("# " + Q + "".join(f"{x},0,0,0,0,{int(x in own)},0,0,0,0\n" for x in texts))
    assert table.seats == (0,) and "O to move, all the moves tie" in table.notes[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("board,move\n.........,4\n\n.../.../...,0", "line 4: It plays 0 on .*line 2 plays 4"),
        (Q + ".........,1,1,0,0,0,0,0,0,0\n.........,1,0,0,0,0,0,0,0,0", "line 2 plays 0 or 1"),
        ("board,move\nX........,0\nX........,9", r"line 2: .*taken\.\n.*line 3: .*0 to 8"),
        ("board,move\nX........,1.5", "line 2: move is '1.5', not a square"),
        ("board,move\nX........,b2", "line 2: move is 'b2', not a number"),
        ("board,move\nOO.......,4", "line 2: No game reaches.*X starts"),
        ("board,move\nX..,4", "line 2: .*3 squares"),
        (Q + ".........,1,,1,1,1,1,1,1,1", "line 2: q1 has no number"),
        (Q + "........." + ",0,5" * 9, "line 2: It has more cells"),
        ("board,move\n" + "X........,0\n" * 30, r"line 11: [^\n]*\n20 more lines"),
        ("board,q1,q2,q3,q4,q5,q6,q7,q8,q9\n", "no rows of boards"),
        (Q.strip() + ",q9\n.........,0,1,1,1,1,1,1,1,1,1", "1 to 9"),
        ("board,move\n.........,9", "line 2: .* 0 to 8.*\n.*--read from=1"),
        ("state,action\n", "no rows of boards"),
        ("board,move\n", "no rows"),
        ("", "no rows"),
        ("board,move\nXXXOO....,5", "gives no move"),
        pytest.param("board,move\n" + "x,1\n" * 200_001, "limit of 200,000 lines", id="long"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_faulty_table_is_refused_by_line(read, content, message):
    with pytest.raises(ttt.InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("name", "message"), [("a.xlsx", "Save it as CSV"), (".", "folder"), ("b.csv", "No such")]
)
def test_other_files(project, name, message):
    with pytest.raises(ttt.InputError, match=message):
        load_player(Path(name))
