import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ttt_core as ttt
from ttt_lab.cli import main
from ttt_studies import arena
from ttt_studies.arena.entrant import Uci
from ttt_studies.arena.games import BoardGame
from ttt_studies.arena.notebook import Tournament
from ttt_studies.arena.pairing import Championship
from ttt_studies.arena.uci import engine_for

ROOT = Path(__file__).parents[3]
ENGINE = """
import sys
for line in sys.stdin:
    print("info string chatter")
    if line == "uci\\n":
        print("option name VariantPath type string", "uciok", sep="\\n", flush=True)
    if "UCI_Variant" in line:
        print("info string variant mnk files 4 ranks 3 pocket 1")
    if line == "isready\\n":
        print("readyok", flush=True)
    if line.startswith("go"):
        {}
"""


def command(*words):
    words = list(map(str, words))
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


@pytest.fixture
def fairy():
    search = os.pathsep.join([os.environ["PATH"], "/usr/games"])
    if found := shutil.which("fairy-stockfish", path=search):
        return command(found)
    (pytest.fail if os.getenv("TTT_REQUIRE_EXTRAS") else pytest.skip)("it needs fairy-stockfish")


def championship(host, game, players, rounds=1):
    hall = host(game, scheme=Championship(list(players), rounds))
    with ThreadPoolExecutor(len(players)) as threads:
        runs = [threads.submit(arena.join, hall.address, players[x], x, "pw") for x in players]
        try:
            return dict(zip(players, [run.result() for run in runs], strict=True))
        finally:
            hall.stop()


def test_the_manuals_client_plays_a_saved_agent_at_the_plain_command(serve, tmp_path, capsys):
    manual = (ROOT / "docs/arena.md").read_text(encoding="utf-8")
    (tmp_path / "client.py").write_text(re.search(r"(?s)```py\n(.*?)```", manual)[1])
    ttt.train(ttt.Settings.preset("optimal")).agent.save(tmp_path / "agent.npz")
    hall = serve("--game", "3,3,3")
    words = [sys.executable, "-I", "-S", "client.py", *hall.address.split(":"), "team-7", "pw"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as client:
        who = ["--player", str(tmp_path / "agent.npz"), "--name", "agent", "--password", "pw"]
        status = main(["arena", "join", hall.address, *who, "--games", "30"])
        hall.process.kill() if sys.platform == "win32" else hall.process.send_signal(signal.SIGINT)
        heard = client.communicate()[0].split()
    assert status == client.returncode == 0 and "and lost 0." in capsys.readouterr().out
    assert {game["reason"] for game in hall.games} <= {"LINE", "FULL_BOARD"}
    assert len(hall.games) == heard.count("#LOSE") + heard.count("#DRAW") == 30
    if sys.platform != "win32":
        assert "has 30 games" in hall.process.communicate()[0] and hall.process.returncode == 130


def test_a_tournament_is_the_same_on_every_run_and_reports_its_forfeits():
    players = {x: x for x in ("random", "uct:200", "alpha-beta", "win-or-block", "minimax")}
    players["stuck"] = lambda position: 4
    one, again, other = (Tournament("3,3,3", players, rounds=6, seed=seed) for seed in (1, 1, 2))
    assert one.table().equals(again.table()) and not one.table().equals(other.table())
    table = one.table().set_index("Player")
    assert table.Lost["minimax"] == 0 and table.Forfeited["stuck"] == table.Forfeited.sum() == 60
    assert "180 games" in one.explain() and "60 forfeits, by `stuck`" in one.verdict()


def test_a_player_that_crashes_ends_the_tournament_with_its_error():
    with pytest.raises(ZeroDivisionError):
        Tournament("3,3,3", {"a": "random", "b": lambda p: 1 // (not p.moves), "c": "random"})


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("serve --game 3,3", "as in 3,3,3"),
        ("serve --game 9,9,5", "up to 64 squares"),
        ("serve --game standerd", "Did you mean standard"),
        ("serve --game 3,3,3 --total -1", "total must be a number"),
        ("serve --game 3,3,3 --port 70000", "port must be"),
        ("serve --game 3,3,3 --port {port}", "Can't listen on"),
        ("serve --game 3,3,3 --rounds 2", "belongs to a --championship"),
        ("serve --game 3,3,3 --championship a,b", "spaces between them"),
        ("serve --game 3,3,3 --championship a b a", "a is entered twice"),
        ("join {port} --player random", "HOST:PORT"),
        ("join {address} --player utc", "Did you mean uct"),
        ("join {address} --player uct:many", "as in uct:1000"),
        ("join {address} --player uct:0", "must be a whole number"),
        ("join {address} --player minimax", "only 3,3,3"),
        ("join {address} --player random --games 0", "games must be"),
        ("join {address} --player random --think 1", "belongs to --uci"),
        ("join {address} --uci no-such-engine", "Can't start the engine"),
        ("join {address} --player random", "refused: That name is not entered"),
    ],
)
def test_bad_input_is_named(flags, cause, host, project, capsys):
    hall = host("4,4,4", scheme=Championship("ab", 1))
    words = flags.format(address=hall.address, port=hall.address.split(":")[1]).split()
    if "join" in words:
        words += ["--name", "c", "--password", "pw"]
    assert main(["arena", *words]) == 1
    assert cause in capsys.readouterr().err and not (project / "arena").exists()


def test_a_copy_without_the_studies_says_so(monkeypatch, capsys):
    def missing(name):
        raise ModuleNotFoundError(name="ttt_studies")

    monkeypatch.setattr("ttt_lab.cli.arena.import_module", missing)
    assert main(["arena", "serve", "--game", "3,3,3"]) == 1
    assert "one of the studies" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("on_go", "cause"),
    [
        ("pass", "did not say bestmove within 0.01 s"),
        ("while True: print('info depth 1')", "did not say bestmove"),
        ("sys.exit()", "ended before"),
        ("print('bestmove e2e4', flush=True)", "'e2e4' is no drop"),
    ],
)
def test_an_engine_that_misbehaves_is_an_error(on_go, cause):
    grid = BoardGame(3, 4, 3)
    with engine_for(command(sys.executable, "-c", ENGINE.format(on_go)), grid) as engine:
        engine.deadline = 0 if "did not" in cause else 60
        with pytest.raises(ttt.InputError, match=cause):
            engine.move(grid.start(), 0.01)


@pytest.mark.parametrize(
    "answer", ["nothing", "variant chess files 4 ranks 3", "variant mnk files 8 ranks 8"]
)
def test_an_engine_that_does_not_take_the_variant_is_an_error(answer):
    program = ENGINE.format("pass").replace("variant mnk files 4 ranks 3", answer)
    engine = engine_for(command(sys.executable, "-c", program), BoardGame(3, 4, 3))
    with pytest.raises(ttt.InputError, match="took the variant for 3,4,3"), engine:
        pass


def test_fairy_stockfish_knows_the_board_and_the_line(fairy):
    for shape, moves, wanted in (
        ((3, 5, 3), (4, 0, 9, 1), {14}),
        ((8, 8, 5), (63, 0, 54, 1, 45, 2, 36, 7), {27}),
    ):
        marks = (grid := BoardGame(*shape)).start()
        assert all(marks.move(str(square)) for square in moves)
        with engine_for(fairy, grid, deadline=60) as engine:
            assert engine.move(marks, 0.2) in wanted


@pytest.mark.parametrize(
    ("game", "least"), [("5,5,4", {"+": 0.5, "-": 0.5}), ("5,6,4", {"+": 1, "-": 0})]
)
def test_the_prover_gets_its_due_from_fairy_stockfish(host, fairy, game, least):
    ends = championship(host, game, {"prover": "prover", "fairy": Uci(fairy, 0.02)})["prover"]
    assert len(ends) == 2 and {end.reason for end in ends} <= {"LINE", "FULL_BOARD"}
    assert all(end.score >= least[end.side] for end in ends)
