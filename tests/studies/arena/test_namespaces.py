"""A game between two machines, which are network namespaces that the test makes and joins.

Both lie in a user namespace of their own, so the machine's network is never touched.
"""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

SERVER, CLIENT = "10.0.0.1", "10.0.0.2"
NEW = ["unshare", "--user", "--map-root-user", "--net"]
ENTER = ["nsenter", "--user", "--net", "--preserve-credentials"]
STAY = ["sh", "-c", "echo made; exec cat"]  # until its input is closed
ARENA = [sys.executable, "-m", "ttt_core", "arena"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


def inside(holder, *words):
    return [*ENTER, f"--target={holder.pid}", *words]


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(words):
            process = subprocess.Popen(words, cwd=tmp_path, encoding="utf-8", **PIPES)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def machines(start):
    """A process in each of two namespaces, between which there is one cable."""
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("Network namespaces need Linux, with unshare, nsenter and ip.")

    def made(words):
        holder = start([*words, *STAY])
        if (answer := holder.stdout.readline()) != "made\n":
            pytest.skip(f"This machine allows no network namespaces: {answer}")
        return holder

    near = made(NEW)
    far = made(inside(near, "unshare", "--net"))
    cable = f"link add cable type veth peer name cable netns {far.pid}"
    if start(inside(near, "ip", *cable.split())).wait():
        pytest.skip("This machine allows no virtual cable between namespaces.")
    for holder, address in ((near, SERVER), (far, CLIENT)):
        for step in (f"addr add {address}/30 dev cable", "link set cable up", "link set lo up"):
            subprocess.run(inside(holder, "ip", *step.split()), check=True)
    return near, far


def test_a_championship_between_two_machines(machines, start, tmp_path):
    near, far = machines
    flags = f"--game nim --host {SERVER} --folder records --championship near far"
    server = start(inside(near, *ARENA, "serve", *flags.split()))
    assert server.stdout.readline() == f"Listening on {SERVER}:4081\n"
    join = [*ARENA, "join", SERVER, "--player", "random", "--password", "secret", "--name"]
    clients = start(inside(near, *join, "near")), start(inside(far, *join, "far"))
    for process in (*clients, server):
        output = process.communicate(timeout=120)[0]
        assert process.returncode == 0, output
    lines = (tmp_path / "records/games.jsonl").read_bytes().splitlines()[1:]
    games = [(game["first"], game["reason"]) for game in map(json.loads, lines)]
    assert sorted(games) == [("far", "RULES"), ("near", "RULES")]
