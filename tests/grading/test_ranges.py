"""What a file leaves open gives the exact range, and what it hints at gives a refusal."""

import json
import pickle
import random
import re
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from conventions import (
    AGENTS,
    BOARDS,
    CONTAINERS,
    LAYOUTS,
    MOVES,
    SYMBOLS,
    Convention,
    values_of,
    written,
)
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core.game.listing import O, X
from ttt_core.game.squares import boards, by_edge, index, is_legal
from ttt_core.support.arrays import uniform_policy
from ttt_lab.cli import main
from ttt_lab.grading.foreign.choices import parse
from ttt_lab.grading.marks import mark
from ttt_lab.grading.play import Play, ranges_of
from ttt_lab.grading.policy_tables import read_policy

OPEN = [board for board in boards() if not board.is_over]
Q = "board," + ",".join(f"q{square}" for square in range(9))
P = Q.replace("q", "p")
LEARNERS = ("trained", "young", "plain", "self-play")


@pytest.fixture
def graded(project, capsys):
    def graded(content, *flags):
        Path("agent").write_bytes(content.encode() if isinstance(content, str) else content)
        capsys.readouterr()
        main(["grade", "--json", "agent", *(f"--read={flag}" for flag in flags)])
        (row,) = json.loads(capsys.readouterr().out)
        return row

    return graded


def offered(row):
    return re.findall(r"(?m)^--read (\S+)", row["error"])


def our_csv(heading, rows):
    lines = (f"{board.text},{','.join(map(str, row))}" for board, row in rows.items())
    return "\n".join([heading, *lines])


@pytest.mark.parametrize("seed", range(4))
def test_the_range_is_that_of_plain_recursion_in_fractions(seed):
    rng = np.random.default_rng(seed)
    q = np.nan_to_num(values_of("trained" if seed % 2 else "self-play"), nan=-99)
    best = is_legal() & (q == q.max(axis=1, keepdims=True))
    alternatives = is_legal() & (rng.random(q.shape) < 0.02 * seed)

    @cache
    def extreme(board, me, pick, counts_losses):
        if board.is_over:
            lost = board.winner not in (me, None)
            return (
                Fraction(lost) if counts_losses else Fraction(2 - 2 * lost - (not board.winner), 2)
            )
        after = {m: extreme(board.play(m), me, pick, counts_losses) for m in board.legal_moves}
        if board.to_move != me:
            return sum(after.values()) / len(after)
        position = index()[board.cells]
        usual = [after[move] for move in np.flatnonzero(best[position])]
        others = [after[move] for move in np.flatnonzero(alternatives[position])]
        return pick([sum(usual) / len(usual), *others])

    for seat, me in ((X, "X"), (O, "O")):
        found = ranges_of(
            Play(ttt.load_game(), by_edge(uniform_policy(best)), by_edge(alternatives)), (seat,)
        )
        truth = [float(extreme(ttt.Board(), me, pick, False)) for pick in (min, max)]
        assert list(found.expected_score) == pytest.approx(truth, abs=1e-12)
        fewest, most = (extreme(ttt.Board(), me, pick, True) for pick in (min, max))
        assert (
            found.sound
            == found.unbeatable
            == (True if most == 0 else False if fewest > 0 else None)
        )


def true_flags(way):
    """All that an instructor could learn from the program, as far as flags can say it."""
    name = {" ": "space", "-": ".", "_": "."}
    lead = name.get(way.symbols[1], str(way.symbols[1]))
    if "base" in way.board:
        lead = str(way.symbols[1] % (4 if "4" in way.board else 3))
    flags = {"me" if way.is_me else "first": lead, "ties": way.ties, "seats": way.seats}
    flags["absent"] = "never" if way.absent is None else str(way.absent)
    flags["lowest"] = way.lowest or "none"
    flags["symmetry"] = "yes" if way.is_folded else "no"
    if way.layout != "afterstates":
        flags["missing"] = way.missing
    is_turned = way.move == "column, row" and way.layout not in ("nine", "afterstates")
    if "base" not in way.board:
        flags["order"] = "columns" if is_turned else "rows"
    elif not is_turned:
        flags["order"] = "backwards" if "highest" in way.board else "rows"
    holds = {"move": "moves", "afterstates": "afterstates"}.get(way.layout, "values")
    flags["holds"] = "chances" if way.draws else holds
    return ",".join(f"{key}={value}" for key, value in flags.items())


def results(data, flag, depth=0):
    """The mark, or after a refusal those of the flags that it offers."""
    try:
        table = read_policy(data, parse(flag) if flag else {})
        table.check_alone()
        return [mark(table)]
    except ttt.InputError as error:
        assert "--read " in str(error) and depth < 3
        flags = re.findall(r"(?m)^--read (\S+)", str(error))
        return [each for flag in flags for each in results(data, flag, depth + 1)]


def holds_the_truth(found, truth):
    pairs = (found.ranges.as_x, truth.as_x), (found.ranges.as_o, truth.as_o)
    return found.ranges.unbeatable in (None, truth.unbeatable) and all(
        score is None if span is None else span.low - 1e-9 <= (score or -1) <= span.high + 1e-9
        for span, score in pairs
    )


WAYS = st.builds(
    Convention,
    symbols=st.sampled_from(SYMBOLS),
    is_me=st.booleans(),
    board=st.sampled_from(list(BOARDS)),
    move=st.sampled_from(list(MOVES)),
    layout=st.sampled_from(LAYOUTS),
    container=st.sampled_from(CONTAINERS),
    seats=st.sampled_from(["X", "O", "XO"]),
    is_whole=st.booleans(),
    taken=st.sampled_from([0.0, -99.0, -np.inf, None]),
    ties=st.sampled_from(["first", "last", "shared"]),
    missing=st.sampled_from(["random", "tied", "centre"]),
    absent=st.sampled_from([0.0, None, 1.0]),
    lists_all=st.booleans(),
    lowest=st.sampled_from(["", "", "", "O", "XO"]),
    is_folded=st.sampled_from([False, False, True]),
    draws=st.sampled_from([False, False, True]),
).filter(lambda way: way.is_possible)


@settings(max_examples=16, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
@given(st.sampled_from(AGENTS), WAYS)
def test_any_mix_of_conventions_and_habits(agent, way):
    # The costs of a player that has learned nothing are, byte for byte, another player's values.
    assume(not way.lowest or agent in LEARNERS)
    data, truth = written(agent, way)
    try:
        table = read_policy(data, {})
        table.check_alone()
    except ttt.InputError as error:
        assert "--read " in str(error)
    else:
        assert holds_the_truth(mark(table), truth)
    if way.missing != "centre":
        exact = [each for each in results(data, true_flags(way)) if holds_the_truth(each, truth)]
        assert exact and exact[0].ranges.expected_score.single is not None


@pytest.mark.parametrize(
    ("way", "flag"),
    [
        (Convention(ties="first", missing="tied", is_whole=False), "ties=first,missing=tied"),
        (Convention(ties="last", is_whole=False), "ties=last,missing=random"),
        (
            Convention(layout="nested by move", lists_all=False, absent=None),
            "absent=never,ties=shared,missing=random",
        ),
        (
            Convention(layout="by move", lists_all=False, absent=1, ties="first"),
            "absent=1,ties=first,missing=random",
        ),
    ],
)
def test_a_range_lists_the_flag_that_gives_the_truth(graded, way, flag):
    data, truth = written("young", way)
    row = graded(data, "first=X")
    low, high = row["range"]["expected_score"]
    assert low < truth.expected_score < high and "ttt.export" in row["notes"][-1]
    for key in ("expected_score", "as_x", "as_o", "rank", "fingerprint", "gamble", "blunder_count"):
        assert row[key] is None
    listed = {each["flag"]: each["expected_score"] for each in row["conventions"]}
    assert listed[f"--read first=X,{flag}"] == pytest.approx(truth.expected_score)
    assert all(low <= score <= high for score in listed.values())

    settled = graded(data, "first=X", flag)
    assert settled["expected_score"] == pytest.approx(truth.expected_score)
    assert settled["range"]["as_o"] == [settled["as_o"]] * 2
    assert settled["fingerprint"] and settled["rank"] == 1 and not settled["conventions"]


def test_what_all_such_programs_share_is_given(graded, capsys):
    """Every tie of a minimax player is between safe moves."""
    row = graded(written("self-play", Convention(ties="first"))[0], "first=X")
    assert (row["expected_score"], row["unbeatable"]) == (None, True)
    assert main(["grade", "agent", "--read", "first=X"]) == 0
    said = capsys.readouterr().out
    low, high = row["range"]["expected_score"]
    assert f"{low:.4f} to {high:.4f}" in said and "--read first=X,ties=last" in said
    assert "It cannot be beaten" in said and "ttt.export" in said and "fingerprint" not in said


def test_a_board_that_it_never_meets_leaves_only_the_fingerprint_open(graded):
    player = lambda board: board.legal_moves[0]  # noqa: E731
    ttt.export(player, "a.csv")
    rows = (line.split(",") for line in Path("a.csv").read_text().split()[1:])
    row = graded(json.dumps({board: int(move) for board, move in rows}), "first=X")
    assert row["expected_score"] == ttt.grade(player).expected_score and row["blunders"]
    assert row["fingerprint"] is None and row["missing"] > 0 == row["missing_reached"]


def test_a_losing_game_is_one_that_every_such_program_loses(graded):
    moves = {".........": 0, "X...O....": 1, "XXO.O....": 3}
    row = graded(json.dumps(moves), "first=X,holds=moves")
    assert (row["unbeatable"], row["losing_line"]) == (False, [0, 4, 1, 2, 3, 6])
    del moves["XXO.O...."]
    row = graded(json.dumps(moves), "first=X,holds=moves")
    assert (row["unbeatable"], row["losing_line"]) == (None, None)


def test_our_own_table_shares_ties_unless_a_flag_says_otherwise(graded):
    table = our_csv(Q, {board: [0] * 9 for board in OPEN})
    assert graded(table)["expected_score"] == pytest.approx(0.5)
    last = ttt.grade(lambda board: board.legal_moves[-1])
    assert graded(table, "ties=last")["expected_score"] == last.expected_score


@pytest.mark.parametrize("has_our_headings", [True, False])
@pytest.mark.parametrize(
    ("way", "right", "wrong"),
    [
        (Convention(lowest="XO"), "lowest=XO", "lowest=none"),
        (Convention(lowest="O"), "lowest=O", "lowest=none"),
        (Convention(is_folded=True), "symmetry=yes", "symmetry=no"),
        (Convention(draws=True), "holds=chances", "holds=values"),
    ],
)
def test_a_suspected_reading_is_refused_with_both_flags(
    graded, way, right, wrong, has_our_headings
):
    data, truth = written("self-play", way)
    given = "first=X,ties=shared"
    if has_our_headings:
        data = our_csv(Q, {ttt.Board(cells): row for cells, row in pickle.loads(data).items()})
    row = graded(data, given)
    assert {f"{given},{right}", f"{given},{wrong}"} <= set(offered(row))
    assert "ttt.export" in row["error"]
    assert graded(data, given, right)["expected_score"] == pytest.approx(truth.expected_score)
    other = graded(data, given, wrong, "missing=random")["expected_score"]
    assert other != pytest.approx(truth.expected_score)


@pytest.mark.parametrize(
    "spell",
    [lambda p: np.round(p, 1), lambda p: 100 * p, lambda p: 0.8 * p, lambda p: np.ceil(200 * p**2)],
)
def test_chances_that_do_not_add_up_to_one(graded, spell):
    rows = pickle.loads(written("plain", Convention(draws=True, seats="X"))[0])
    data = json.dumps({cells: spell(np.array(row)).tolist() for cells, row in rows.items()})
    assert "first=X,holds=chances" in offered(graded(data, "first=X"))


def test_first_needs_to_know_which_digit_is_the_first_square(graded):
    way = Convention((0, 1, 2), board="base 3, highest first", layout="afterstates", ties="first")
    data, truth = written("young", replace(way, seats="X", is_whole=False))
    flags = offered(graded(data, "first=1,absent=0,ties=first"))
    scores = [graded(data, flag)["expected_score"] for flag in flags]
    assert scores[0] != scores[1] == pytest.approx(truth.expected_score)


def test_costs_are_suspected_before_they_score_well(graded):
    """It knows only some winning moves, so its score is near the floor in either reading."""
    rows = {
        board: [-1.0 * (m in board.legal_moves and bool(board.play(m).winner)) for m in range(9)]
        for board in OPEN[::30]
    }
    assert "lowest=XO" in offered(graded(our_csv(Q, rows), "symmetry=no"))[0]


@pytest.mark.parametrize(
    "player",
    [
        lambda board: board.legal_moves[-1],
        lambda board: divmod(board.legal_moves[0], 3),
        lambda board: uniform_policy(np.isin(range(9), board.legal_moves)),
        ttt.greedy(lambda board: -values_of("trained")[index()[board.cells]]),
        "agent",
    ],
)
@pytest.mark.parametrize("seats", ["XO", "O"])
def test_an_export_has_the_players_grade_whatever_flags_a_class_has(graded, run, player, seats):
    player = run.agent if player == "agent" else player
    ttt.export(player, "a.csv", seats)
    truth, table = ttt.grade(player, seats), Path("a.csv").read_text()
    assert table.partition("\n")[0] in ("board,move", P)
    for flags in ([], ["ties=first,missing=tied,absent=1,lowest=XO,holds=values"]):
        row = graded(table, *flags)
        assert row["expected_score"] == pytest.approx(truth.expected_score, abs=1e-12)
        assert (row["seats"], row["unbeatable"], row["notes"]) == (seats, truth.unbeatable, [])
        assert row["fingerprint"]


def test_a_player_that_draws_its_moves_is_not_exported(project):
    rng = random.Random(0)
    with pytest.raises(ttt.InputError, match=r"another answer.*nine probabilities"):
        ttt.export(lambda b: rng.choice([0, 4]) if b == ttt.Board() else b.legal_moves[0], "a.csv")
    with pytest.raises(ttt.InputError, match=r"ends in \.csv"):
        ttt.export(lambda board: board.legal_moves[0], "settings.toml")
    assert not Path("a.csv").exists() and Path("settings.toml").read_text() == ""


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (".........,0.5,0.2,0,0,0,0,0,0,0", "line 2: .*add up to 0.7, not 1"),
        ("X........,0.5,0.5,0,0,0,0,0,0,0", "line 2: .*add up to 0.5, not 1"),
        (".........,1.5,-0.5,0,0,0,0,0,0,0", "line 2: .*negative"),
        (".........,1,,0,0,0,0,0,0,0", "line 2: p1 has no number"),
        (".........,.5,.5,0,0,0,0,0,0,0\n.........,.9,.1,0,0,0,0,0,0,0", "line 3: .*one row"),
    ],
)
def test_faulty_chances_are_refused_by_line(graded, row, message):
    assert re.search(message, graded(f"{P}\n{row}")["error"])
