import json
from pathlib import Path

import numpy as np
import pytest

import ttt_core as ttt
from ttt_core.game.judge import grade_policy
from ttt_core.game.listing import O, X
from ttt_core.game.players import policy_of
from ttt_core.game.solver import reference_policies
from ttt_core.game.squares import boards
from ttt_lab.cli import main
from ttt_lab.grading.blunders import blunders


def first_free(board):
    return board.legal_moves[0]


def write(name, seats="XO"):
    rows = [f"{b.text},{first_free(b)}\n" for b in boards() if not b.is_over and b.to_move in seats]
    Path(name).write_text("board,move\n" + "".join(rows))
    return name


def graded(capsys, *files, status=0):
    capsys.readouterr()
    assert main(["grade", "--json", *files]) == status
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("seats", [(X, O), (X,), (O,)])
@pytest.mark.parametrize("name", ["random", "minimax", "safe", "best", "first free"])
@pytest.mark.parametrize("rules", ["tic-tac-toe", "hexapawn", "dots-and-boxes(rows=1, columns=3)"])
def test_the_costs_add_up_to_the_gap_to_the_ceiling(rules, name, seats):
    game = ttt.load_game(rules)
    solved = reference_policies(game)
    policy = solved[name] if name in solved else policy_of(game, first_free)
    found = blunders(game, policy, seats, most=len(policy))
    costs = [blunder.cost for blunder in found.costliest]
    ceiling, own = (grade_policy(game, x, seats).expected_score for x in (solved["safe"], policy))
    assert found.count == len(costs)
    assert sum(costs) == pytest.approx(ceiling - own, abs=1e-12)
    assert np.all(np.diff(costs) <= 1e-12)
    assert not costs if name == "safe" else costs or own == pytest.approx(ceiling)


def test_a_gamble_is_a_blunder_that_pays():
    game = ttt.load_game()
    gamble = blunders(game, reference_policies(game)["best"], (X, O), most=100).costliest[-1]
    assert (gamble.before, gamble.after) == ("draw", "loss") and gamble.cost < 0
    assert gamble.move not in gamble.better and gamble.better == (4,)


def test_export_and_grade_agree(project, run, capsys):
    run.agent.save("a.npz")
    assert main(["export", "a.npz", "a.csv"]) == 0
    first, second = graded(capsys, "a.npz", "a.csv")
    assert {key for key in first if first[key] != second[key]} == {
        "file", "student", "reading", "copies", "games_trained",
    }  # fmt: skip
    assert first["expected_score"] == ttt.grade(run.agent).expected_score
    assert first["floor"]["as_x"] == pytest.approx(817 / 1260)
    assert first["ceiling"]["as_o"] == pytest.approx(1811 / 1890)
    assert main(["export", "a.npz"]) == 0
    assert capsys.readouterr().out == Path("a.csv").read_text()
    assert main(["export", "a.npz", "a.npz"]) == 1
    assert ttt.load_agent("a.npz").settings == run.settings


def test_one_file_in_full(project, capsys):
    assert main(["grade", write("a.csv")]) == 0
    said, truth = capsys.readouterr().out, ttt.grade(first_free)
    assert f"{truth.as_x:.4f}  {truth.as_o:.4f}" in said and "0.9974  0.9582  0.9778" in said
    assert "It can be beaten" in said and "a draw becomes a loss" in said
    assert said.count("[X]") + said.count("[O]") == len(truth.losing_line) == 5
    assert "lacks" not in said


def test_one_seat_and_missing_positions(project, capsys):
    Path("b.csv").write_text("board,move\n.../.../...,4\n")
    (only_o, opening) = sorted(
        graded(capsys, write("a.csv", "O"), "b.csv"), key=lambda x: x["file"]
    )
    assert (only_o["seats"], only_o["as_x"], only_o["missing"]) == ("O", None, 0)
    assert only_o["expected_score"] == ttt.grade(first_free, "O").as_o
    assert only_o["ceiling"]["expected_score"] == pytest.approx(1811 / 1890)
    lacking = [b for b in boards()[1:] if not b.is_over and b.to_move == "X"]
    assert opening["missing"] == len(lacking)
    assert opening["missing_reached"] == sum(board.cells[4] == "X" for board in lacking)
    assert main(["grade", "b.csv"]) == 0
    assert f"lacks {len(lacking):,} positions, and can get into" in capsys.readouterr().out


def test_a_class_is_ranked_and_a_bad_file_stops_nothing(project, run, capsys):
    Path("bad.csv").write_text("board,move\nX........,0")
    run.agent.save("good")
    write("a.csv"), write("b.csv"), write("x.csv", "X")
    rows = graded(capsys, "*.csv", "gone.npz", "good", "a.csv", status=1)
    assert [(row["file"], row.get("rank")) for row in rows] == [
        ("good", 1), ("a.csv", 2), ("b.csv", 2), ("x.csv", None), ("bad.csv", None),
        ("gone.npz", None),
    ]  # fmt: skip
    assert "line 2" in rows[4]["error"]
    assert main(["grade", "bad.csv", "x.csv", "a.csv", "good"]) == 1
    out, err = capsys.readouterr()
    order = [
        out.index(x) for x in ("good", "unbeatable", "a.csv", "in 5 moves", "X alone", "x.csv")
    ]
    assert order == sorted(order) and "bad.csv, line 2" in err


def test_a_table_and_the_network_can_be_played(project, monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda _: "q")
    assert main(["play", "--seat", "o", "--opponent", write("a.csv")]) == 0
    assert "[X]| 1 | 2" in capsys.readouterr().out
    Path("settings.toml").write_text("[network]\nepochs = 1")
    assert main(["play", "--opponent", "Part 3 network"]) == 0
    assert "practice, because this is not the Part 1 agent" in capsys.readouterr().out
    assert main(["train", "--network", "--seed", "2", "--save", "n.npz"]) == 0
    assert ttt.load_agent("n.npz").settings == ttt.NetworkSettings(epochs=1, seed=2)
