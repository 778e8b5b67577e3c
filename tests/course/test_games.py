"""Grading on any game, and keeping out the agents of another."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup

import ttt_core as ttt
from ttt_core.game.solver import move_results, reference_policies
from ttt_core.learning.agent import Agent
from ttt_lab.cli import main
from ttt_lab.course import games
from ttt_lab.course.ranks import Standing, ranks
from ttt_lab.grading.marks import mark

NIM = "nim(heaps=[2, 3, 4])"
BOXES = "dots-and-boxes(rows=1, columns=3)"
PAGE = '''from pathlib import Path

import ttt_core as ttt

Path("ran").touch()


class Count:
    """X wins by adding 1, which keeps the turn, and then 2. Passing 3 is a draw."""

    title = "=<b>Count"
    start = 0

    def moves(self, total, me, you):
        yield "<i>1", ttt.Again(1) if total == 0 else total + 1
        yield "<i>2", total + 2
        yield "<i>4", total + 4

    def winner(self, total, me, you):
        return you if total == 3 else "draw" if total > 3 else None
'''
WRITE = ("--csv", "book.csv", "--feedback", "pages")


def solved(rules, name="safe", called=None):
    game = ttt.load_game(rules)
    values = reference_policies(game)[name]
    return Agent(replace(game, name=called or game.name), values, ttt.Settings())


def book():
    with Path("book.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def page(student):
    text = Path("pages", f"{student}-feedback.html").read_text(encoding="utf-8")
    return BeautifulSoup(text, "html.parser")


@pytest.fixture
def refused(graded, capsys):
    def refused(*arguments):
        capsys.readouterr()
        assert main(["grade", *arguments]) == 1
        out, err = capsys.readouterr()
        assert not out
        return err

    return refused


@pytest.fixture
def own_page(graded):
    """An agent that plays 1 and then 4, and so draws a game that it could win."""
    Path("game.py").write_text(PAGE, encoding="utf-8")
    game = ttt.load_game("game.py:Count")
    values = reference_policies(game)["safe"].copy()
    values[game.start.play("<i>1").edge("<i>4")] = 2
    Agent(game, values, ttt.Settings()).save("ann.npz")
    Path("ran").unlink()


def test_a_class_on_nim(graded, capsys):
    solved(NIM).save("ann.npz")
    solved(NIM, "random").save("bo.npz")
    ann, bo = graded("ann.npz", "bo.npz", *WRITE)
    game = ttt.load_game(NIM)
    assert (ann["game"], ann["rules_hash"], ann["rules_checked"]) == (NIM, game.rules_hash, True)
    assert (ann["sound"], ann["unbeatable"], ann["blunder_count"]) == (True, False, 0)
    assert ann["expected_score"] == ann["ceiling"]["expected_score"] == game.ceiling.expected_score
    assert (bo["sound"], bo["rank"], bo["expected_score"]) == (False, 2, pytest.approx(0.5))
    assert [(x["verdict"], x["rank"]) for x in book().values()] == [
        ("sound", "1"),
        ("unsound", "2"),
    ]
    assert "It is sound" in page("ann").text and "wins every game as X" in page("ann").text
    assert "beat" not in page("ann").text + page("bo").text
    assert main(["grade", "bo.npz"]) == 0
    said = capsys.readouterr().out
    assert "It is not sound" in said and NIM in said and "beat" not in said


def test_a_draw_in_a_won_seat_is_a_mistake(graded, own_page, capsys):
    (row,) = graded("ann.npz", "--game", f"{Path.cwd() / 'game.py'}:Count", *WRITE)
    assert row["game"] == "game.py:Count" and Path.cwd().name not in page("ann").text
    assert (row["sound"], row["losing_line"]) == (False, ["<i>1", "<i>4"])
    (blunder,) = row["blunders"]
    assert (blunder["before"], blunder["after"], blunder["better"]) == ("win", "draw", ["<i>2"])
    feedback = page("ann")
    assert "only draws, playing X" in feedback.text and "can force a draw" in feedback.text
    captions = [each.text for each in feedback.find_all("figcaption")]
    assert captions[:3] == ["The start", "1. X plays <i>1", "2. X plays <i>4The mistake"]
    assert "=<b>Count" in feedback.text and not feedback.find_all("i")
    assert not any(cell.startswith("=") for cell in book()["ann"].values())


def test_a_risk_in_a_lost_seat_is_no_blunder():
    game = ttt.load_game("dots-and-boxes")
    agent = solved(game)
    could_draw = game.largest(move_results(game))[game.parent] == 0.5
    assert (could_draw & (move_results(game) == 0) & (agent._policy > 0)).any()
    found = mark(agent)
    assert (found.verdict, found.blunders.count, found.gambles) == ("sound", 0, False)


def test_the_losing_game_names_each_mover_with_extra_turns(graded, capsys):
    solved(BOXES, "random").save("ann.npz")
    (row,) = graded("ann.npz", *WRITE)
    movers = [board.to_move for board in ttt.load_game(BOXES).line(row["losing_line"])[:-1]]
    assert "XX" in "".join(movers) or "OO" in "".join(movers)
    captions = [each.text.split()[1] for each in page("ann").find_all("figcaption")[1:]]
    assert captions[: len(movers)] == movers
    assert main(["grade", "ann.npz"]) == 0
    said = capsys.readouterr().out
    assert all(f"{n}. {mover}" in said for n, mover in enumerate(movers, 1))


def test_like_agents_of_a_tiny_game_are_no_copies(graded):
    ttt.train(ttt.Settings.preset("hexapawn", epochs=1)).agent.save("ann.npz")
    shutil.copy("ann.npz", "bo.npz")
    assert [row["copies"] for row in graded("ann.npz", "bo.npz", *WRITE)] == [[], []]
    assert "so small" in book()["ann"]["common_play"] and not book()["ann"]["same_play_as"]


def test_only_the_courses_game_is_graded(graded, run):
    solved(NIM).save("ann.npz")
    solved("nim(heaps=[1])").save("easier.npz")
    solved("nim(heaps=[1])", called=NIM).save("doctored.npz")
    run.agent.save("old.npz")
    Path("table.csv").write_text("board,move\n.../.../...,4\n")
    files = sorted(path.name for path in Path().iterdir())
    ann, *others = graded(*files, "--game", NIM, *WRITE, status=1)
    assert ann["rank"] == 1 and not any("expected_score" in row for row in others)
    errors = {row["student"]: row["error"] for row in others}
    assert "other rules" in errors["easier"] and "other rules" in errors["doctored"]
    assert "plays tic-tac-toe, not Nim" in errors["old"]
    assert "only for tic-tac-toe" in errors["table"] and "ttt.export" not in errors["table"]
    assert {book()[name]["verdict"] for name in errors} == {"not graded"}


@pytest.mark.parametrize("name", ["nim", "Nim", NIM, "tic-tac-toe"])
def test_a_file_is_held_against_the_page_that_it_names(graded, name):
    solved("nim(heaps=[1])", called=name).save("ann.npz")
    (row,) = graded("ann.npz", status=1)
    assert "other rules than ours" in row["error"] and "sound" not in row


def test_a_file_cannot_raise_the_limit_on_what_is_listed(graded, monkeypatch):
    monkeypatch.setattr(games, "MOST_POSITIONS", 100)
    solved("nim(heaps=[3, 4, 5], max_positions=10000000)").save("ann.npz")
    assert "too large" in graded("ann.npz", status=1)[0]["error"]
    assert graded("ann.npz", "--game", "nim(heaps=[3, 4, 5])")[0]["sound"]


def test_a_files_own_symmetry_and_title_count_for_nothing(graded):
    agent = solved(NIM, "random")
    agent.save("ann.npz")
    looks = replace(agent.game.appearance, title="Chess")
    agent.game = replace(
        agent.game, like=np.arange(agent.game.positions, dtype=np.uint32), appearance=looks
    )
    agent.save("bo.npz")
    ann, bo = graded("ann.npz", "bo.npz", *WRITE)
    assert ann["blunders"] == bo["blunders"] and "Chess" not in page("bo").text


def test_a_class_with_two_games_is_not_guessed_at(refused):
    for name, rules in {"ann": NIM, "bo": NIM, "cy": "hexapawn"}.items():
        solved(rules).save(f"{name}.npz")
    said = refused("ann.npz", "bo.npz", "cy.npz", *WRITE)
    assert f"ann.npz plays {NIM}" in said and "cy.npz plays hexapawn" in said and "--game" in said
    assert not Path("book.csv").exists() and not Path("pages").exists()


@pytest.mark.parametrize(("first", "late"), [(NIM, "tic-tac-toe"), ("tic-tac-toe", NIM)])
def test_a_gradebook_is_for_one_game(graded, refused, first, late):
    solved(first, "random").save("ann.npz")
    solved(late).save("bo.npz")
    solved(first).save("cy.npz")
    graded("ann.npz", "--csv", "book.csv")
    for flags in ([], ["--game", late]):
        assert "book.csv has grades for the rules" in refused("bo.npz", *WRITE, *flags)
    graded("cy.npz", "--csv", "book.csv")
    assert {name: row["rank"] for name, row in book().items()} == {"ann": "2", "cy": "1"}


def test_a_project_of_another_game_asks(graded, refused, run):
    Path("settings.toml").write_text('[training]\ngame = "Hexapawn"')
    run.agent.save("old.npz")
    solved("hexapawn").save("ann.npz")
    assert "This project's game is hexapawn, but old.npz plays tic-tac-toe" in refused("old.npz")
    assert graded("ann.npz")[0]["sound"] and graded("old.npz", "--game", "tic-tac-toe")[0]["sound"]


def test_a_page_is_run_only_if_the_flag_names_it(graded, refused, own_page):
    Path("settings.toml").write_text('[training]\ngame = "game.py:Count"')
    (row,) = graded("ann.npz")
    assert (row["sound"], row["rules_checked"]) == (False, False)
    for flags in (WRITE[:2], WRITE[2:]):
        assert "--game game.py:Mine" in refused("ann.npz", *flags)
    assert not Path("ran").exists()
    assert graded("ann.npz", "--game", "game.py:Count")[0]["rules_checked"]


def test_a_program_is_not_started_for_another_game(refused):
    assert "only for tic-tac-toe" in refused("--program", "no-such-program", "--game", NIM)


def test_a_rare_blunder_is_not_shown_as_free(graded):
    ttt.train(ttt.Settings.preset("nim")).agent.save("ann.npz")
    costs = [blunder["cost"] for blunder in graded("ann.npz", *WRITE)[0]["blunders"]]
    assert 0 < min(costs) < 5e-6 and "Cost: 0.00000." not in page("ann").text


def test_a_score_just_below_1_ranks_below_1():
    assert ranks([Standing("XO", 1 - 1e-7, True), Standing("XO", 1.0, True)]) == [2, 1]
