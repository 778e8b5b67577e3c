"""`ttt verify`: does a hand-in's own code give what was handed in? That code is run, unconfined."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ttt_core.game.board import Game
from ttt_core.game.greedy import grade_greedy
from ttt_core.game.judge import Grade
from ttt_core.game.players import grade, policy_of
from ttt_core.game.solver import TIE
from ttt_core.learning.agent import Agent, load_agent
from ttt_core.learning.learner_source import read_learner
from ttt_core.support.errors import InputError
from ttt_core.support.files import read_text
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.user_source import named_in
from ttt_lab.course.claims import claim_about, is_about_several, pages_of, same_numbers
from ttt_lab.course.classes import findings_in
from ttt_lab.course.games import CourseGame
from ttt_lab.course.handins import HandIn
from ttt_lab.course.handouts import changed_code
from ttt_lab.course.running import Unpacked, unpack
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.grading.text import game_named
from ttt_lab.report.outputs import NETWORK, REPORT
from ttt_lab.settings_file import load_file
from ttt_lab.support.wording import count, first_few, listed, score_text

DEADLINE = 600.0  # seconds for one hand-in
WARNING = (
    "This runs the student's code with all your rights. It is no sandbox: use an account or a "
    "machine with nothing to lose."
)
OTHER_RULES = "Its rules are not the course's."
BORN_KNOWING = 0.9  # an exact score that starting values seldom reach by luck
RANDOM_STARTS = 1000
PART_3 = REPORT.notebooks / "04_q_network.ipynb"
SCRIPT = Path(__file__).with_name("retrain.py")
SOLVER = re.compile(r"(?m)^\s*(from|import) [^#\n]*\bttt_core\.game\b[^#\n]*\bsolver\b")
PASSES = {
    "simulator": "It plays the course's game in every position.",
    "learner": "It follows the assignment's rule.",
    "network": "It passes every probe.",
}
Line = tuple[bool | None, str]  # one with None only informs


@dataclass
class Rerun:
    """What running a hand-in has shown that bears on its points. The gradebook keeps it."""

    findings: dict[str, list[str]] = field(default_factory=dict)  # of each class's check, by role
    confirmed: list[str] = field(default_factory=list)  # "agent", "network": learned as handed in


@dataclass
class Verdict:
    """What was not compared counts as a failure."""

    lines: list[Line] = field(default_factory=list)
    rerun: Rerun = field(default_factory=Rerun)

    @property
    def reasons(self) -> list[str]:
        """The failures, and then all else that qualifies the verdict."""
        failures = [text for holds, text in self.lines if holds is False]
        return failures + [text for holds, text in self.lines if holds is None]

    @property
    def ok(self) -> bool:
        return _all_hold(self.lines)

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
    verdict = Verdict()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        project = Path(scratch, "project")
        try:
            verdict.lines += _on_the_game(handin.agent(), course)
            _compare(verdict, handin, unpack(handin, project, deadline), whole)
        except (ValueError, TypeError, OSError) as error:  # its code may have left anything there
            verdict.lines.append((False, str(error)))
    verdict.lines = [(x, text.replace(f"{project}{os.sep}", "")) for x, text in verdict.lines]
    return verdict


def _compare(verdict: Verdict, handin: HandIn, unpacked: Unpacked, whole: bool) -> None:
    """A run that fails has still left the results of its earlier steps."""
    is_courses_game, project = verdict.ok, unpacked.project
    printed, changed = pages_of(handin.read(REPORT.pdf)), changed_code(handin)
    retrained = ["agent", "network"] if (NETWORK,) in handin.files else ["agent"]
    (results := project.with_name("results")).mkdir()
    on_the_run = list(_run_steps(unpacked, results, retrained, changed))
    verdict.lines += on_the_run
    _add_checks(verdict, results)

    for what in retrained:
        if not (path := results / f"{what}.npz").exists():
            if _all_hold(on_the_run):
                raise InputError(f"Its code ended without training the {what}.")
            return
        again = load_agent(path)
        same = (
            _same_agent(handin.agent(), again) if what == "agent" else _same_network(handin, again)
        )
        lines = [same, *_from_play(what, again, project, results)]
        verdict.lines += lines
        if is_courses_game and _all_hold(lines):
            verdict.rerun.confirmed.append(what)
        if what == "agent" or same[0]:
            verdict.lines.append(
                claim_about(f"the {what}", again, printed, is_first=what == "agent")
            )
    if "network" not in retrained and is_about_several(printed) and _has_verdict_3(handin, project):
        lacking = f"It has no {NETWORK}, so the PDF's claims on a network were not compared."
        verdict.lines.append((False, lacking))
    if whole:
        arguments = ["-m", "ttt_core", "report", "--fresh"]
        unpacked.run("Rebuilding the report", arguments, on_its_own_code=bool(changed))
        verdict.lines.append(same_numbers(printed, pages_of((project / REPORT.pdf).read_bytes())))


def _all_hold(lines: list[Line]) -> bool:
    return all(holds is not False for holds, _ in lines)


def _run_steps(
    unpacked: Unpacked, results: Path, retrained: list[str], changed: list[str]
) -> Iterator[Line]:
    """If its copy of our code differs, retraining runs on that. The checks never do."""
    checks, retraining = ([f"{step}_{x}" for x in retrained] for step in ("check", "retrain"))
    script = [str(SCRIPT), str(results)]
    try:
        steps = retraining if changed else checks + retraining
        unpacked.run("Retraining", script + steps, on_its_own_code=bool(changed))
    except InputError as error:
        yield False, str(error)
    if changed:
        yield None, f"It ran on a core that differs from this one in {first_few(changed)}."
        try:
            unpacked.run("Checking", script + checks, on_its_own_code=False)
        except InputError as error:
            yield None, f"Its classes could not all be checked on the installed code. {error}"


def _add_checks(verdict: Verdict, results: Path) -> None:
    """A class that departs from the assignment may still have given what was handed in."""
    for role, passes in PASSES.items():
        if (path := results / f"{role}.json").exists():
            found = findings_in(json.loads(read_text(path)))
            if found is None:
                raise InputError(f"Its code has spoiled the result of the {role}'s check.")
            verdict.rerun.findings[role] = found
            told = " ".join(" ".join(found).split()) or passes
            verdict.lines.append((None if found else True, f"The {role}'s check: {told}"))


def game_of_handin(handin: HandIn, course: CourseGame) -> Game | None:
    """None if it has a fault, which `verify` will tell of."""
    with suppress(InputError):
        return course.of(handin.agent())
    return None


def _on_the_game(handed: Agent, course: CourseGame) -> Iterator[Line]:
    try:
        game = course.of(handed)
    except InputError as error:
        yield False, f"{OTHER_RULES} {error}"
    else:
        yield None if game.rules is None else True, game_named(game)


def _has_verdict_3(handin: HandIn, project: Path) -> bool:
    """If Part 3 gives none, a second verdict in the PDF is on an experiment of the author's."""
    if 3 not in load_file(project / SETTINGS_FILE).report.parts:
        return False
    return b"final agent's exact score is" in (handin.read(PART_3) or b"")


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


def _from_play(what: str, again: Agent, project: Path, results: Path) -> Iterator[Line]:
    """Code that fills in the answers gives the same agent every time, too."""
    name = str(again.settings.learner)
    if what == "agent" or name:
        yield before_training(load_agent(results / f"untrained-{what}.npz"), what)
    if name:  # the author's other code may well use the solver, to study the agent
        for path, text in read_learner(named_in(project, name)).texts.items():
            if SOLVER.search(text):
                yield False, f"{path.name} imports the solver, which no learner may read."


def before_training(untrained: Agent, what: str = "agent") -> Line:
    before, game = grade(untrained), untrained.game
    opening = f"Before its first game the {what} scores {score_text(before.expected_score)}."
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


def _same_network(handin: HandIn, again: Agent) -> Line:
    try:
        handed = handin.network() or again
    except InputError as error:
        return False, str(error)
    one, other = (policy_of(agent.game, agent) for agent in (handed, again))
    if handed.game != again.game or not np.array_equal(one, other):
        return False, (
            f"The network that was handed in scores {grade(handed).expected_score:.4f}. Retraining "
            f"gives another, with {grade(again).expected_score:.4f}. An honest network can differ "
            "too, if it was trained on another kind of processor."
        )
    if handed.settings.learner != again.settings.learner:
        return False, f"{NETWORK} names another class than retraining used."
    return True, "Retraining gives the network that was handed in."
