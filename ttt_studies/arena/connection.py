"""One client's socket, as lines. Nothing that a client does can make the server wait."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import cast

LONGEST_LINE = 1024  # bytes from a client, without the line's end
MOST_UNREAD = 2**16  # bytes for a client, beyond what the system holds for it
LINGER = 2  # seconds for a client to read our last lines


class Connection(asyncio.Protocol):
    """Its owner sets `hear` and `lose`. After `close` or a loss, neither is called again."""

    def __init__(self, greet: Callable[["Connection"], None]) -> None:
        self._greet, self._rest, self.is_open = greet, b"", True
        self.hear: Callable[[str], None] = lambda line: None
        self.lose: Callable[[], None] = lambda: None
        self.gone = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(MOST_UNREAD)
        with suppress(OSError):  # on macOS, if it has gone already
            # Or a move that follows our echo would wait 40 ms, on its player's clock.
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._greet(self)

    def data_received(self, data: bytes) -> None:
        if not self.is_open:
            return
        *lines, self._rest = (self._rest + data).replace(b"\r\n", b"\n").split(b"\n")
        is_endless = len(self._rest.removesuffix(b"\r")) > LONGEST_LINE
        if is_endless:
            lines.append(self._rest)
        for line in filter(None, lines):
            if len(line) > LONGEST_LINE:
                self.hear(f"(a line of more than {LONGEST_LINE:,} bytes)")  # which is no command
                self.close()
            elif text := line.decode(errors="surrogateescape").strip():
                self.hear(text)
            if not self.is_open:
                return

    def send(self, *lines: str) -> None:
        self.write("".join(f"{line}\n" for line in lines).encode())

    def write(self, data: bytes) -> None:
        if self.is_open and not self._transport.is_closing():
            self._transport.write(data)

    def close(self) -> None:
        """Only our half at first: closing with unread input would wipe out our last lines."""
        if self.is_open:
            self.is_open = False
            asyncio.get_running_loop().call_later(LINGER, self.abort)
            try:
                self._transport.write_eof()
            except OSError:
                self.abort()
            self.lose()

    def abort(self) -> None:
        if not self.gone.done():
            self._transport.abort()

    def pause_writing(self) -> None:
        self.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self.gone.set_result(None)
        if self.is_open:
            self.is_open = False
            self.lose()
