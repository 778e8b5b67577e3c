"""Games that have a page of rules."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pages
import pytest

import ttt_core as ttt
from ttt_studies.arena import join
from ttt_studies.arena.catalogue import load_game
from ttt_studies.arena.pairing import Championship
from ttt_studies.arena.tournament import Tournament


class Spaced(pages.Countdown):
    names = (" one ", "two,T0\nlines", "three")


@pytest.mark.parametrize("rules", ["nim", "dots-and-boxes(rows=1)", pages.Sprint(), Spaced()])
def test_perfect_players_get_the_value_of_their_seats(rules):
    players = {"one": "minimax", "other": "minimax"}
    tournament, value = Tournament(rules, players, rounds=6), ttt.load_game(rules).value
    assert f"Whoever starts takes {value:.1%}" in tournament.verdict()
    assert "No game was forfeited" in tournament.verdict()


def test_a_client_needs_no_rules_and_an_extra_turn_is_its_own(host):
    hall = host(load_game(pages.Sprint()))
    first, second = hall.started()
    assert json.loads(first.read()) == {"board": "<b>,.,$", "moves": ["1", "give up"]}
    assert first.send("+1").read() == "+1,T0"
    assert json.loads(first.read())["moves"] == ["0-2", "0-1", "give up"]
    assert first.send("+give up").lines(3) == ["+give up,T0", "#RULES", "#LOSE"]
    assert second.lines(4) == ["+1,T0", "+give up,T0", "#RULES", "#WIN"]
    assert (hall.games[0]["score"], hall.games[0]["moves"]) == (0, ["+1", "+give up"])


def test_a_users_game_is_joined_with_an_agent_or_a_copy_of_the_rules(host, project):
    shutil.copy(pages.__file__, project)
    name = "pages.py:Kalah"
    ttt.train(ttt.Settings(game=name, epochs=5)).agent.save("agent.npz")
    hall = host(f"{project / name}", scheme=Championship(["a", "b"], 2))
    for player, game, message in [
        ("random", None, "game is pages.py:Kalah, which is not one of ours"),
        ("random", "pages.py:Sprint", "ours is pages.py:Sprint with the hash"),
        (ttt.train(ttt.Settings(epochs=0)).agent, name, "plays tic-tac-toe, not Kalah"),
        ("uct", name, "has no player 'uct'"),
    ]:
        with pytest.raises(ttt.InputError, match=message):
            join(hall.address, player, "a", "secret", game=game)
    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(join, hall.address, "win or block", "b", "secret", game=name)
        results = join(hall.address, "agent.npz", "a", "secret") + other.result()
    assert len(results) == 8 and {result.reason for result in results} == {"RULES"}


def test_a_folder_is_for_one_set_of_rules(host):
    host(load_game(pages.Countdown())).stop()
    changed = type("Countdown", (pages.Countdown,), {"start": 8})
    with pytest.raises(ttt.InputError, match="rules"):
        host(load_game(changed()))
