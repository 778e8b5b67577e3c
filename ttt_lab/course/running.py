"""Running Python in an unpacked hand-in, under a deadline. It is no sandbox."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded
from ttt_lab.course.handins import HandIn
from ttt_lab.play.log import AGENTS
from ttt_lab.processes import started
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, REPORT, SOURCE
from ttt_lab.support.files import write_scratch

RESULTS = (AGENT, NETWORK, RECORD, REPORT.pdf, AGENTS)


@dataclass(frozen=True)
class Unpacked:
    project: Path
    deadline: float  # seconds for all its runs together
    end: float

    def run(self, what: str, arguments: list[str], *, on_its_own_code: bool) -> None:
        """`what` starts a sentence on being late. Raise if the run fails."""
        ours = {"PYTHONUTF8": "1", "TQDM_DISABLE": "1"}
        if on_its_own_code:  # where format 2 has it, and format 1
            ours["PYTHONPATH"] = os.pathsep.join([str(self.project / SOURCE), str(self.project)])
        with tempfile.TemporaryFile() as said:
            with started(
                [sys.executable, "-P", *arguments], cwd=self.project, env=os.environ | ours,
                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=said,
            ) as process:  # fmt: skip
                while process.returncode is None:  # in spells, for Ctrl-C on Windows
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.2)
                    if process.returncode is None and time.monotonic() > self.end:
                        raise InputError(
                            f"{what} did not end within {self.deadline:g} s. "
                            "--deadline SECONDS allows more."
                        )
                    if os.fstat(said.fileno()).st_size > 50_000_000:
                        raise InputError("Its code wrote more than 50,000,000 bytes of messages.")
            if process.returncode:
                said.seek(max(0, os.fstat(said.fileno()).st_size - 2000))
                cause = _last_message(decoded(said.read(), "replace"))
                raise InputError(
                    f"Its code failed with exit code {process.returncode}. {cause}".strip()
                )


def unpack(handin: HandIn, project: Path, deadline: float) -> Unpacked:
    """Without its results, or its code could read the answer there."""
    end = time.monotonic() + deadline
    for parts, file in handin.files.items():
        is_result = any(Path(*parts).is_relative_to(result) for result in RESULTS)
        # On Windows, a part such as C: would start the path afresh.
        if not is_result and (path := project.joinpath(*parts)).is_relative_to(project):
            write_scratch(path, handin.budget.read(file))
    return Unpacked(project, deadline, end)


def _last_message(text: str) -> str:
    """What follows a traceback's last indented frame, or else the last line."""
    lines = text.strip().split("\n")
    frames = [at for at, line in enumerate(lines) if line.startswith('  File "')]
    starts = [at for at, line in enumerate(lines) if not line.startswith(" ")] or [0]
    start = next((at for at in starts if frames and at > frames[-1]), starts[-1])
    message = " ".join(" ".join(lines[start:]).split())
    return re.sub(r"^ttt_core\.[\w.]+: ", "", message)[:400]  # our errors speak for themselves
