"""`ttt verify`: does a hand-in's own code give what was handed in? That code is run, unconfined."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ttt_core.game.board import Game
from ttt_core.game.judge import Grade, grade_greedy
from ttt_core.game.players import grade, policy_of
from ttt_core.game.solver import TIE
from ttt_core.learning.agent import Agent, load_agent
from ttt_core.learning.learner_source import read_learner
from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded, read_text
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.user_source import NamedFile
from ttt_lab.course.claims import claim_about, is_about_several, pages_of, same_numbers
from ttt_lab.course.games import CourseGame
from ttt_lab.course.handins import HandIn
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.grading.text import game_named
from ttt_lab.play.log import AGENTS
from ttt_lab.processes import started
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, REPORT, SOURCE
from ttt_lab.settings_file import load_file
from ttt_lab.support.files import write_scratch
from ttt_lab.support.wording import count, first_few, listed, score_text

DEADLINE = 600.0  # seconds for one hand-in
WARNING = (
    "This runs the student's code with all your rights. It is no sandbox: use an account or a "
    "machine with nothing to lose."
)
OTHER_RULES = "Its rules are not the course's."
BORN_KNOWING = 0.9  # an exact score that starting values seldom reach by luck
RANDOM_STARTS = 1000
RESULTS = (AGENT, NETWORK, RECORD, REPORT.pdf, AGENTS)
PART_3 = REPORT.notebooks / "04_q_network.ipynb"
SCRIPT = Path(__file__).with_name("retrain.py")
SOLVER = re.compile(r"(?m)^\s*(from|import) [^#\n]*\bttt_core\.game\b[^#\n]*\bsolver\b")


@dataclass
class Verdict:
    """What was not compared counts as a failure. A line with None only informs."""

    lines: list[tuple[bool | None, str]] = field(default_factory=list)
    findings: list[str] | None = None  # of the learner's check, if there is a learner

    @property
    def reasons(self) -> list[str]:
        """The failures, and then all else that qualifies the verdict."""
        failures = [text for holds, text in self.lines if holds is False]
        return failures + [text for holds, text in self.lines if holds is None]

    @property
    def ok(self) -> bool:
        return all(holds is not False for holds, _ in self.lines)

    @property
    def summary(self) -> str:
        if self.ok:
            return "Verified: its code and settings give what was handed in."
        if any(text.startswith(OTHER_RULES) for _, text in self.lines):
            return "Not verified: it is for another game than the course's."
        return "Not verified: its code and settings were not shown to give what was handed in."


def verify(
    handin: HandIn, course: CourseGame, deadline: float = DEADLINE, whole: bool = False
) -> Verdict:
    verdict, end = Verdict(), time.monotonic() + deadline
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        project, results = Path(scratch, "project"), Path(scratch, "results")
        try:
            handed, printed = handin.agent(), pages_of(handin.read(REPORT.pdf))
            verdict.lines += _on_the_game(handed, course)
            _unpack(handin, project)
            has_network = (NETWORK,) in handin.files
            script = [str(SCRIPT), str(results), *(["network"] if has_network else [])]
            _run(script, project, end, f"Retraining did not end within {deadline:g} s.")
            again = load_agent(results / AGENT)
            verdict.lines.append(_same_agent(handed, again))
            verdict.lines += _from_play(handin, again, project, results)
            verdict.lines.append(claim_about("the agent", again, printed, is_first=True))
            if has_network:
                verdict.lines += _network(handin, load_agent(results / NETWORK), printed)
            elif is_about_several(printed) and _part_3_has_a_verdict(handin, project):
                lacking = (
                    f"It has no {NETWORK}, so the PDF's claims on a network were not compared."
                )
                verdict.lines.append((False, lacking))
            if (results / "findings.json").exists():
                verdict.findings = [
                    str(x) for x in json.loads(read_text(results / "findings.json"))
                ]
                told = " ".join(verdict.findings) or "It follows the assignment's rule."
                verdict.lines.append((None, f"The learner's check: {told}"))
            if whole:
                late = f"The report was not rebuilt within {deadline:g} s."
                _run(["-m", "ttt_core", "report", "--fresh"], project, end, late)
                rebuilt = pages_of((project / REPORT.pdf).read_bytes())
                verdict.lines.append(same_numbers(printed, rebuilt))
        except (ValueError, TypeError, OSError) as error:  # its code may have left anything there
            verdict.lines.append((False, str(error).replace(f"{project}{os.sep}", "")))
    return verdict


def game_of_handin(handin: HandIn, course: CourseGame) -> Game | None:
    """None if it has a fault, which `verify` will tell of."""
    with suppress(InputError):
        return course.of(handin.agent())
    return None


def _on_the_game(handed: Agent, course: CourseGame) -> Iterator[tuple[bool | None, str]]:
    try:
        game = course.of(handed)
    except InputError as error:
        yield False, f"{OTHER_RULES} {error}"
    else:
        yield None if game.rules is None else True, game_named(game)


def _part_3_has_a_verdict(handin: HandIn, project: Path) -> bool:
    """Without one, a second verdict in the PDF is on some experiment of the author's."""
    if 3 not in load_file(project / SETTINGS_FILE).report.parts:
        return False
    return b"final agent's exact score is" in (handin.read(PART_3) or b"")


def _unpack(handin: HandIn, project: Path) -> None:
    """Without its results, or its code could read the answer there."""
    for parts, file in handin.files.items():
        is_result = any(Path(*parts).is_relative_to(result) for result in RESULTS)
        # On Windows, a part such as C: would start the path afresh.
        if not is_result and (path := project.joinpath(*parts)).is_relative_to(project):
            write_scratch(path, handin.budget.read(file))


def _run(arguments: list[str], project: Path, end: float, if_late: str) -> None:
    search = os.pathsep.join([str(project / SOURCE), str(project)])  # format 2, and format 1
    ours = {"PYTHONPATH": search, "PYTHONUTF8": "1", "TQDM_DISABLE": "1"}
    with tempfile.TemporaryFile() as said:
        with started(
            [sys.executable, "-P", *arguments], cwd=project, env=os.environ | ours,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=said,
        ) as process:  # fmt: skip
            while process.returncode is None:  # in spells, for Ctrl-C on Windows
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
                if process.returncode is None and time.monotonic() > end:
                    raise InputError(f"{if_late} --deadline SECONDS allows more.")
                if os.fstat(said.fileno()).st_size > 50_000_000:
                    raise InputError("Its code wrote more than 50,000,000 bytes of messages.")
        if process.returncode:
            said.seek(max(0, os.fstat(said.fileno()).st_size - 2000))
            lines = decoded(said.read(), "replace").strip().split("\n")
            last = max((n for n, line in enumerate(lines) if not line.startswith(" ")), default=0)
            cause = " ".join(" ".join(lines[last:]).split())[:400]
            raise InputError(
                f"Its code failed with exit code {process.returncode}. {cause}".strip()
            )


def _same_agent(handed: Agent, again: Agent) -> tuple[bool, str]:
    if handed.game != again.game:
        return False, (
            f"The agent that was handed in plays by the rules {handed.game.rules_hash}, but the "
            f"hand-in's settings and code give {again.game.name}, with {again.game.rules_hash}."
        )
    one, other = (fingerprint_of(agent) for agent in (handed, again))
    if one != other:
        scores = [score_text(grade(agent).expected_score) for agent in (handed, again)]
        return False, (
            f"The agent that was handed in is {one}, with a score of {scores[0]}. Retraining gives "
            f"another: {other}, with {scores[1]}."
        )
    if not np.allclose(handed._q, again._q, rtol=1e-6, atol=1e-9, equal_nan=True):
        return False, f"Retraining gives the same moves ({one}), but other Q-values."
    theirs, ours = (vars(agent.settings) for agent in (handed, again))
    if keys := [key for key in theirs if theirs[key] != ours.get(key)]:
        return False, f"The agent's file states another {listed(keys)} than retraining used."
    games = count(again.settings.games, "game")
    return True, f"Retraining on {games} gives the agent that was handed in, {one}."


def _from_play(
    handin: HandIn, again: Agent, project: Path, results: Path
) -> Iterator[tuple[bool | None, str]]:
    """Code that fills in the answers gives the same agent every time, too."""
    yield before_training(load_agent(results / "untrained.npz"))
    for path, text in _learners_files(again, project).items():
        if SOLVER.search(text):
            yield False, f"{path.name} imports the solver, which no learner may read."
    if code := handin.changed_core():
        yield None, f"It ran on a core that differs from this one in {first_few(code)}."


def before_training(untrained: Agent) -> tuple[bool | None, str]:
    before, game = grade(untrained), untrained.game
    opening = f"Before its first game it scores {score_text(before.expected_score)}."
    if not before.sound and before.expected_score < BORN_KNOWING:
        return True, opening
    if _may_be_luck(game, before):
        return None, f"{opening} In so small a game, random starting values can do as well."
    return False, f"{opening} That was not learned from play."


def _may_be_luck(game: Game, start: Grade) -> bool:
    """Whether any of many tables of random values does as well."""
    rng = np.random.default_rng(0)
    for _ in range(RANDOM_STARTS):
        table = rng.random((1, len(game.parent)))
        (score,), (sound,), _ = grade_greedy(game, table, game.graph, game.entries(False))
        if score >= start.expected_score - TIE and (sound or not start.sound):
            return True
    return False


def _learners_files(agent: Agent, project: Path) -> Mapping[Path, str]:
    """The author's other code may well use the solver, to study the agent."""
    if not agent.source_hash:
        return {}
    learner = NamedFile(getattr(agent.settings, "learner", ""))
    learner.folder = project
    return read_learner(learner).texts


def _network(handin: HandIn, again: Agent, printed: list[str]) -> Iterator[tuple[bool, str]]:
    try:
        handed = handin.network()
    except InputError as error:
        yield False, str(error)
        return
    if handed and not np.array_equal(policy_of(handed.game, handed), policy_of(again.game, again)):
        yield False, (
            f"The network that was handed in scores {grade(handed).expected_score:.4f}. Retraining "
            f"gives another, with {grade(again).expected_score:.4f}. An honest network can differ "
            "too, if it was trained on another kind of processor."
        )  # fmt: skip
        return
    yield True, "Retraining gives the network that was handed in."
    yield claim_about("the network", again, printed, is_first=False)
