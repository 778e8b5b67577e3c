"""Setting a server up: its port and its folder, and a thread for it if others need this one."""

import asyncio
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.rules import whole
from ttt_studies.arena.games import HostedGame
from ttt_studies.arena.pairing import Scheme
from ttt_studies.arena.protocol import HOST, Clock
from ttt_studies.arena.records import opened
from ttt_studies.arena.server import MOST_CLIENTS, PATIENCE, Server


def listening(host: str, port: int) -> socket.socket:
    port = whole(0, 65_535).check("The port", port)
    try:
        return socket.create_server((socket.gethostbyname(host), port), backlog=MOST_CLIENTS)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            f"Can't listen on {host}:{port}: {cause}. Check --host, or give another --port."
        ) from None


def address_of(listener: socket.socket) -> str:
    return "{}:{}".format(*listener.getsockname())


@contextmanager
def set_up(
    game: HostedGame, clock: Clock, scheme: Scheme, folder: Path, patience: float = PATIENCE
) -> Iterator[Server]:
    about = {key.lower(): value for key, value in game.terms.items()} | {"event": scheme.kind}
    with opened(folder, about) as files:
        yield Server(game, clock, scheme, files, patience)


@contextmanager
def in_background(server: Server) -> Iterator[str]:
    """Its address, on loopback. On the way out it is stopped, and any error of its is raised."""
    is_done = threading.Event()

    async def run(listener: socket.socket) -> None:
        watch = asyncio.create_task(asyncio.to_thread(is_done.wait))
        watch.add_done_callback(lambda _: server.stop())
        try:
            await server.run(listener, lambda: None)
        finally:
            is_done.set()

    with listening(HOST, 0) as listener, ThreadPoolExecutor(1) as thread:
        address, running = address_of(listener), thread.submit(asyncio.run, run(listener))
        try:
            yield address
        finally:
            is_done.set()
            running.result()
