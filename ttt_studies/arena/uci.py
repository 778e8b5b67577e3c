"""A bridge to an engine that speaks UCI and reads Fairy-Stockfish's files of variants."""

import io
import queue
import re
import shlex
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from string import ascii_lowercase as FILES
from subprocess import DEVNULL, PIPE
from typing import IO, cast

from ttt_core.support.errors import InputError
from ttt_lab.processes import started
from ttt_lab.support.files import write_scratch
from ttt_studies.arena.games import BoardGame, Marks

DEADLINE = 10.0  # seconds for an answer, beyond those that it was given to think
MOST_ROWS, MOST_COLUMNS = 10, 12  # Fairy-Stockfish's largest board
VARIANT = """[mnk]
maxRank = {m}
maxFile = {n}
connectN = {k}
immobile = p
startFen = {rows}[{hands}] w - - 0 1
pieceDrops = true
doubleStep = false
castling = false
immobilityIllegal = false
stalemateValue = draw
nMoveRule = 0
"""


class Engine:
    """Engines chatter and hang, so a thread reads it, and each wait has a deadline."""

    def __init__(self, to: IO[bytes], back: IO[bytes], deadline: float) -> None:
        self._to, self.deadline = to, deadline
        self._answers, self.reads_variants = queue.Queue[str | None](), False
        self.variant = ""  # the name and the board of the one that it last said it plays
        threading.Thread(target=self._listen, args=(back,), daemon=True).start()

    def ask(self, commands: list[str], wanted: str, thinking: float = 0) -> str:
        """The first line that starts with the wanted word."""
        with suppress(OSError):  # it has ended, as the reader will say
            self._to.write("".join(f"{command}\n" for command in commands).encode())
        seconds = thinking + self.deadline
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            with suppress(queue.Empty):
                if (line := self._answers.get(timeout=min(left, 0.5))) is None:
                    raise InputError(f"The engine ended before it had said {wanted}.")
                if line.startswith(wanted):
                    return line
        raise InputError(f"The engine did not say {wanted} within {seconds:g} s.")

    def move(self, marks: Marks, seconds: float) -> int:
        """Its first rank is our last row."""
        m, n = marks.grid.m, marks.grid.n
        drops = [f"P@{FILES[square % n]}{m - square // n}" for square in range(m * n)]
        played = "".join(f" {drops[square]}" for square in marks.moves)
        commands = [f"position startpos moves{played}" if played else "position startpos"]
        commands += [f"go movetime {max(1, round(1000 * seconds))}"]
        answer = [*self.ask(commands, "bestmove", seconds).split(), ""][1]
        if answer not in drops or drops.index(answer) in marks.moves:
            raise InputError(f"The engine's move {answer[:20]!r} is no drop on an empty square.")
        return drops.index(answer)

    def _listen(self, back: IO[bytes]) -> None:
        with back:
            for data in iter(partial(back.readline, 2**16), b""):
                line = data.decode(errors="replace").strip()
                self.reads_variants |= line.startswith("option name VariantPath")
                if taken := re.match(r"info string variant (\S+ files \d+ ranks \d+)", line):
                    self.variant = taken[1]
                if re.match("uciok|readyok|bestmove", line) and self._answers.qsize() < 100:
                    self._answers.put(line)
        self._answers.put(None)


@contextmanager
def engine_for(command: str, grid: BoardGame, deadline: float = DEADLINE) -> Iterator[Engine]:
    if grid.m > MOST_ROWS or grid.n > MOST_COLUMNS:
        raise InputError(
            f"An engine's board has up to {MOST_ROWS} rows and {MOST_COLUMNS} columns."
        )
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        hands, rows = "Pp" * ((grid.m * grid.n + 1) // 2), "/".join([str(grid.n)] * grid.m)
        text = VARIANT.format(m=grid.m, n=grid.n, k=grid.k, rows=rows, hands=hands)
        write_scratch(variants := Path(scratch, "variants.ini"), text.encode())
        try:
            words = command if sys.platform == "win32" else shlex.split(command)
            pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL, "bufsize": 0}
            process = stack.enter_context(started(words, **pipes))
        except (OSError, ValueError, IndexError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Can't start the engine {command!r}: {cause}.") from None
        to = stack.enter_context(cast(IO[bytes], process.stdin))
        engine = Engine(to, io.BufferedReader(cast(io.RawIOBase, process.stdout)), deadline)
        engine.ask(["uci"], "uciok")
        if not engine.reads_variants:
            raise InputError("The engine has no option VariantPath, so it can't learn this game.")
        options = {"VariantPath": variants, "UCI_Variant": "mnk"}
        commands = [f"setoption name {name} value {value}" for name, value in options.items()]
        engine.ask([*commands, "ucinewgame", "isready"], "readyok")
        # UCI has no error for a value that is refused, and the engine would go on with chess.
        if engine.variant != f"mnk files {grid.n} ranks {grid.m}":
            raise InputError(
                f"The engine did not confirm that it took the variant for {grid.name}. It may be "
                "too old, or built for smaller boards."
            )
        yield engine
