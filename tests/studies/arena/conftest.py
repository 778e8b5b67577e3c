"""Servers on loopback, and a client that knows only the protocol's lines."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from ttt_studies.arena import accounts, server
from ttt_studies.arena.catalogue import load_game
from ttt_studies.arena.hosting import in_background, set_up
from ttt_studies.arena.pairing import League
from ttt_studies.arena.protocol import Clock

AMPLE = Clock(total=600)


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    """The real cost is a fifth of a second for each log-in. A server in its own process pays it."""
    monkeypatch.setattr(accounts, "COST", {"n": 16, "r": 8, "p": 1})


@pytest.fixture(autouse=True)
def no_farewell(monkeypatch):
    """A server whose page has been fetched would stay for some seconds after it is stopped."""
    monkeypatch.setattr(server, "FAREWELL", 0)


class Client:
    def __init__(self, address):
        host, port = address.split(":")
        self.socket = socket.create_connection((host, int(port)), timeout=120)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.file, self.heard = self.socket.makefile("rb"), b""

    def send(self, *lines):
        self.socket.sendall("".join(f"{line}\n" for line in lines).encode())
        return self

    def read(self):
        """An empty line once the server has hung up."""
        self.heard += (line := self.file.readline())
        return line.decode().removesuffix("\n")

    def lines(self, count):
        return [self.read() for _ in range(count)]

    def summary(self):
        assert self.read() == "BEGIN Game_Summary"
        return dict(line.split(":", 1) for line in iter(self.read, "END Game_Summary"))

    def play(self, choose=min):
        """One game of 3,3,3, without knowing when that is won. Gives its id and last two lines."""
        me, free = self.summary()["Your_Turn"], set(range(9))
        line = start = self.send("AGREE").read()
        assert start.startswith("START:")
        while not line.startswith("#"):
            free -= {int(line[1])} if line[0] in "+-" else set()
            if free and me == ("-" if line[0] == "+" else "+"):
                self.send(f"{me}{choose(free)}")
            line = self.read()
        return int(start[6:]), line, self.read()

    def close(self):
        self.file.close()
        self.socket.close()


class Hall:
    """One server, and the means to reach it."""

    def __init__(self, address, folder, stack):
        self.address, self.folder, self._stack = address, folder, stack

    def connect(self):
        self._stack.callback((client := Client(self.address)).close)
        return client

    def log_in(self, name, password="secret"):
        client = self.connect().send(f"LOGIN {name} {password}")
        assert client.read() == f"LOGIN:{name} OK"
        return client

    def offered(self, *names):
        """Two clients who have read their summaries, the first player first."""
        pair = [self.log_in(name) for name in names or "ab"]
        seats = {client.summary()["Your_Turn"]: client for client in pair}
        return seats["+"], seats["-"]

    def started(self, *names):
        pair = [client.send("AGREE") for client in self.offered(*names)]
        assert all(client.read().startswith("START:") for client in pair)
        return pair

    @property
    def games(self):
        lines = (self.folder / "games.jsonl").read_bytes().split(b"\n")
        return [json.loads(line) for line in lines[1:-1]]


@pytest.fixture
def host(tmp_path):
    """Start a server in a thread. Its `stop` hangs up on the clients that it gave out."""
    with ExitStack() as every:

        def host(game="3,3,3", clock=AMPLE, scheme=None, folder="records", **options):
            stack, path = every.enter_context(ExitStack()), tmp_path / folder
            game = load_game(game) if isinstance(game, str) else game
            server = stack.enter_context(set_up(game, clock, scheme or League(), path, **options))
            hall = Hall(stack.enter_context(in_background(server)), path, stack)
            hall.server, hall.stop = server, stack.close
            return hall

        yield host


@pytest.fixture
def serve(tmp_path):
    """Start the real command, in a scratch folder."""
    with ExitStack() as stack:

        def serve(*flags, folder="arena/league-3-3-3"):
            words = [sys.executable, "-m", "ttt_core", "arena", "serve", "--port", "0", *flags]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
            process = stack.enter_context(subprocess.Popen(words, cwd=tmp_path, **pipes))
            stack.callback(process.kill)
            first = process.stdout.readline()
            assert first.startswith("Listening on 127.0.0.1:")
            hall = Hall(first.split()[-1], tmp_path / folder, stack)
            hall.process = process
            return hall

        yield serve
