import asyncio
import json
import random
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttt_core import InputError
from ttt_studies.arena import accounts, connection, server
from ttt_studies.arena.games import BoardGame
from ttt_studies.arena.pairing import Championship
from ttt_studies.arena.protocol import Clock


def test_a_game_line_by_line_and_then_the_other_way_round(host):
    hall = host()
    x, o = hall.started()
    moves = ["+4", "-0", "+2", "-1", "+6"]
    for ply, move in enumerate(moves):
        (x, o)[ply % 2].socket.sendall(f"\r\n{move}\r\n".encode())
        assert (echo := x.read()) == o.read() and echo.rstrip("0123456789") == f"{move},T"
    assert (x.lines(2), o.lines(2)) == (["#LINE", "#WIN"], ["#LINE", "#LOSE"])
    (game,) = hall.games
    assert (game["first"], game["score"], game["moves"], len(game["seconds"])) == ("a", 1, moves, 5)
    assert x.summary() == {
        "Protocol_Version": "1", "Game": "3,3,3", "Total": "600", "Allowance": "10",
        "Increment": "0", "Game_ID": "2", "Name+": "b", "Name-": "a", "Round": "1",
        "Your_Turn": "-",
    }  # fmt: skip


@given(st.integers(1, 6), st.integers(1, 6), st.integers(1, 5), st.randoms(use_true_random=False))
def test_the_referee_agrees_with_the_search_study(m, n, k, rng):
    marks = BoardGame(m, n, k).start()
    for square in rng.sample(range(m * n), m * n):
        was_over = marks.position.is_over
        assert marks.move(str(square)) != was_over and not marks.move(str(square))
        score = {"X": 1, "O": 0, None: 0.5 if marks.position.is_over else None}
        assert (marks.ending and marks.ending[1]) == score[marks.position.winner]


def test_each_forfeit_is_recorded_and_disturbs_no_other_game(host):
    hall = host()
    bystanders = hall.started("c", "d")
    cases = [(0, "+9"), (0, "-4"), (1, "-4"), (0, "+04"), (0, "+４"), (0, "hello"), (0, "+")]
    cases += [(0, b"+\xff\x00\n"), (1, b"x" * 5000), (0, None), (1, None)]
    for number, (seat, sent) in enumerate(cases):
        pair = hall.started(f"a{number}", f"b{number}")
        culprit, other = pair[seat], pair[1 - seat].send("LOGOUT")
        if sent is None:
            culprit.close()
        else:
            culprit.send("LOGOUT").socket.sendall(
                f"{sent}\n".encode() if str(sent) == sent else sent
            )
            assert culprit.lines(3) == ["#ILLEGAL_MOVE", "#LOSE", ""]
        reason = "DISCONNECTED" if sent is None else "ILLEGAL_MOVE"
        assert other.lines(2) == [f"#{reason}", "#WIN"]
        if sent == "hello":
            assert hall.games[-1]["said"] == "hello"
        assert [hall.games[-1][key] for key in ("score", "reason")] == [seat, reason]
        other.close()
    assert len(hall.games) == len(cases)
    bystanders[0].send("+4")
    assert bystanders[1].read().startswith("+4,T")
    assert bystanders[1].send("-4").lines(2) == ["#ILLEGAL_MOVE", "#LOSE"]


def test_silence_loses_on_time_and_the_late_move_is_ignored(host):
    hall = host(clock=Clock(total=0.02, allowance=0.02))
    x, o = hall.started()
    assert (x.lines(2), o.lines(2)) == (["#TIME_UP", "#LOSE"], ["#TIME_UP", "#WIN"])
    x.send("+4").summary(), o.summary()
    x.send("AGREE"), o.send("AGREE 2")
    assert x.lines(3) == ["START:2", "#TIME_UP", "#WIN"]


def test_the_clock():
    clock = Clock(total=10, allowance=2, increment=1)
    assert [clock.after(10, used) for used in (0, 2, 5, 12.1)] == [11, 11, 8, 1]
    assert Clock.of(clock.terms) == clock
    with pytest.raises(InputError, match="nobody has time"):
        Clock(total=0, allowance=0)


@pytest.mark.parametrize("answer", ["REJECT", "LOGOUT", "what?", None])
def test_whoever_agrees_gets_a_start_and_a_result(host, answer):
    hall = host()
    x, o = hall.offered()
    o.send(answer) if answer else o.close()
    assert x.send("AGREE").lines(3) == ["START:1", "#NO_START", "#WIN"]
    assert [(game["score"], game["reason"]) for game in hall.games] == [(1, "NO_START")]
    if answer == "REJECT":
        assert o.summary()["Game_ID"] == x.summary()["Game_ID"] == "2"
    if answer == "what?":
        assert o.lines(2) == ["#ERROR Answer a summary with AGREE or REJECT.", ""]


def test_a_game_that_nobody_wants_is_not_recorded(host):
    hall = host()
    assert [client.send("LOGOUT") for client in hall.offered()][1].read() == ""
    assert hall.games == []


def test_those_who_never_speak_are_disconnected(host):
    hall = host()
    pair = hall.log_in("a"), hall.connect().send("INFO")
    assert "Game:3,3,3" in iter(pair[1].read, "")
    hall.server.patience = 0.01
    assert hall.connect().lines(2) == ["LOGIN:incorrect No log-in came in time.", ""]
    hall.server.patience = 600
    late = hall.connect()
    hall.connect().send("INFO").read()  # by now the server has let the late one in
    hall.server.patience = 0.01
    late.send("LOGIN b secret").read()
    assert [(client.summary()["Game_ID"], client.read()) for client in (pair[0], late)] == [
        ("1", "")
    ] * 2


def test_a_name_belongs_to_its_first_password(host):
    hall = host()
    rivals = [hall.connect().send(f"LOGIN José {word}") for word in ("sesame", "barley")]
    answers = [client.read() for client in rivals]
    assert Counter(answer.split()[0] for answer in answers) == {
        "LOGIN:José": 1,
        "LOGIN:incorrect": 1,
    }
    right, wrong = ("sesame", "barley")[:: 1 if answers[0].endswith("OK") else -1]
    hall.log_in("twin", right)
    hall.stop()
    text = (hall.folder / "names.jsonl").read_text()
    one, twin = map(json.loads, text.splitlines()[1:])
    assert right not in text and one["scrypt"] != twin["scrypt"]
    again = host()
    assert "another password" in again.connect().send(f"LOGIN José {wrong}").read()
    again.log_in("José", right)


def test_a_second_login_replaces_an_idle_one_but_not_a_playing_one(host):
    hall = host()
    idle = hall.log_in("a")
    x, o = hall.started()
    assert idle.read() == ""
    assert "in a game" in hall.connect().send("LOGIN a secret").read()
    x.send("+4")
    assert o.read().startswith("+4,T")


def test_bad_logins_are_told_why(host, monkeypatch):
    monkeypatch.setattr(accounts, "MOST_NAMES", 1)
    hall = host()
    hall.log_in("a")
    for line, cause in {
        "LOGIN a": "Send LOGIN", "login a b": "Send LOGIN", "LOGIN a b c": "Send LOGIN",
        f"LOGIN {'n' * 33} b": "1 to 32", "LOGIN \x1b[2J b": "printable", "x" * 2000: "Send LOGIN",
        f"LOGIN b {'p' * 129}": "1 to 128", "LOGIN b secret": "limit of 1 names",
    }.items():  # fmt: skip
        answer, end = hall.connect().send(line).lines(2)
        assert answer.startswith("LOGIN:incorrect ") and cause in answer and end == ""


def test_the_limits_on_clients_and_on_chatter(host, monkeypatch):
    monkeypatch.setattr(server, "MOST_CLIENTS", 1)
    hall = host()
    talker = hall.log_in("a")
    assert "limit of 1 connections" in hall.connect().read()
    assert talker.send(*["hello"] * 21).read() == ""


def test_a_client_that_reads_nothing_is_dropped():
    async def flood(listener):
        loop, lines = asyncio.get_running_loop(), []
        await loop.connect_accepted_socket(
            lambda: connection.Connection(lines.append), listener.accept()[0]
        )
        lines[0].lose = lost = Mock()
        for _ in range(10_000):  # far more than any system holds
            lines[0].send("x" * 10_000)
            await asyncio.sleep(0)
        return lost.call_count

    with socket.create_server(("127.0.0.1", 0)) as listener:  # noqa: SIM117
        with socket.create_connection(listener.getsockname()):
            assert asyncio.run(flood(listener)) == 1


@given(
    st.lists(st.sampled_from([b"\n", b"\r\n", b"a", b" ", b"\xc3\xa9", b"\xff", b"x" * 512])),
    st.data(),
)
def test_lines_are_the_same_however_the_bytes_arrive(pieces, data):
    async def heard(chunks):
        line, found = connection.Connection(lambda _: None), []
        line.connection_made(Mock())
        line.hear = found.append
        for chunk in chunks:
            line.data_received(chunk)
        return found, line.is_open

    whole = b"".join(pieces)
    cuts = [0, *sorted(data.draw(st.lists(st.integers(0, len(whole))))), len(whole)]
    chunks = [whole[start:end] for start, end in pairwise(cuts)]
    found, is_open = asyncio.run(heard([whole]))
    assert asyncio.run(heard(chunks)) == (found, is_open)
    assert is_open == all(len(line) <= 1024 for line in whole.replace(b"\r", b"").split(b"\n"))


def test_sixteen_clients_and_1200_games_lose_no_record(host):
    names = [f"team-{number}" for number in range(16)]
    hall = host(scheme=Championship(names, 5))

    def enter(name):
        client, rng = hall.log_in(name), random.Random(name)
        games = [client.play(lambda free: rng.choice(sorted(free))) for _ in range(150)]
        assert client.read() == ""
        return {(number, name): (reason, result) for number, reason, result in games}

    with ThreadPoolExecutor(16) as threads:
        heard = {key: end for each in threads.map(enter, names) for key, end in each.items()}
    words = {1: "#WIN", 0.5: "#DRAW", 0: "#LOSE"}
    assert heard == {
        (game["id"], game[side]): (f"#{game['reason']}", words[score])
        for game in hall.games
        for side, score in (("first", game["score"]), ("second", 1 - game["score"]))
    }
    assert {game["reason"] for game in hall.games} == {"LINE", "FULL_BOARD"}
    assert Counter(Counter((x["first"], x["second"]) for x in hall.games).values()) == {5: 240}
