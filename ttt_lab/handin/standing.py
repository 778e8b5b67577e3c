"""`ttt check` in an exercise: where a student stands on every part."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ttt_core.game.judge import Grade
from ttt_core.game.players import grade
from ttt_core.learning.agent import Agent
from ttt_core.learning.network_settings import AnySettings
from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.check.learner import check
from ttt_lab.check.own_work import own_classes
from ttt_lab.check.simulator import check_simulator
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.grading.soundness import verdict
from ttt_lab.notebook.runs import train
from ttt_lab.play.log import GameLog
from ttt_lab.play.records import attempts
from ttt_lab.report.build import notebooks_of_report
from ttt_lab.report.questions import unanswered
from ttt_lab.settings_file import SettingsFile
from ttt_lab.support.wording import count, score_text


class Item(NamedTuple):
    is_done: bool
    text: str

    def __str__(self) -> str:
        return f"[{'x' if self.is_done else ' '}] " + self.text.replace("\n", "\n    ")


class Standing:
    """Its attributes are filled in as `items` goes along, which takes some seconds."""

    def __init__(self, project: Path, settings: SettingsFile) -> None:
        self._project, self._settings = project, settings
        self._own = own_classes(settings)
        self.passes: dict[str, bool] = {}  # by role, for each class of the student's
        self.agents: dict[str, Agent] = {}  # for those that can be trained
        self.grades: dict[str, Grade] = {}
        self.games = 0
        self.unanswered: list[str] = []

    def items(self) -> Iterator[Item]:
        file = self._settings
        if file.training.course_game:
            yield self._simulator()
        yield self._learner("learner", file.training)
        if "network" in self._own or (file.training.course_game and 3 in file.report.parts):
            yield self._learner("network", file.network)
        yield self._games()
        yield self._questions()
        yield self._author()

    def _simulator(self) -> Item:
        training = self._settings.training
        if "simulator" not in self._own:
            return Item(False, f"Simulator: {SETTINGS_FILE} names none of yours, so ours is used.")
        try:
            result = check_simulator(training.game, training.course_game)
            self.passes["simulator"], told = result.ok, repr(result)
        except InputError as error:
            self.passes["simulator"], told = False, str(error)
        return Item(self.passes["simulator"], f"{training.game}: {told}")

    def _learner(self, role: str, settings: AnySettings) -> Item:
        """A simulator that isn't right yet holds up nothing: the course's game stands in for it."""
        self.passes[role] = False
        if role not in self._own:
            return Item(False, f"{role.capitalize()}: {SETTINGS_FILE} names none of yours.")
        if not self.passes.get("simulator", True):
            settings = replace(settings, game=settings.course_game)
        told = []
        try:
            result = check(settings)
            told.append(repr(result))
            if "failure" not in result.topics:
                told.append(self._train(role, settings))
            self.passes[role] = result.ok
        except InputError as error:
            told.append(str(error))
        return Item(self.passes[role], f"{self._own[role]}: " + "\n".join(told))

    def _train(self, role: str, settings: AnySettings) -> str:
        self.agents[role] = agent = train(settings).agent
        self.grades[role] = result = grade(agent)
        return (
            f"After {count(settings.games, 'game')} it scores {score_text(result.expected_score)}, "
            f"beside a ceiling of {score_text(agent.game.ceiling.expected_score)}, and it "
            f"{verdict(agent.game, result.sound)}."
        )

    def _games(self) -> Item:
        if not (agent := self.agents.get("learner")):
            return Item(False, "Your ten games: they need your learner first.")
        records = GameLog(self._project).read(agent.game).records
        self.games = len(attempts(records, fingerprint_of(agent))[-1])
        text = f"Your ten games: {self.games} are recorded against this agent."
        if self.games < 10:
            text += " Play with `ttt lab 05_play` or `ttt play`."
        return Item(self.games == 10, text)

    def _questions(self) -> Item:
        lines = []
        for path, notebook in notebooks_of_report(self._project, self._settings).items():
            if titles := unanswered(notebook.cells):
                self.unanswered += titles
                lines.append(f"- {path.name}: {'; '.join(titles)}")
        if not lines:
            return Item(True, "Questions: all are answered.")
        return Item(False, "\n".join([f"Questions: {len(self.unanswered)} to answer.", *lines]))

    def _author(self) -> Item:
        author, seed = self._settings.report.author, self._settings.training.seed
        to_do = [] if author else ["enter your name"]
        if seed == 0:
            to_do.append("pick your own seed")
        if to_do:
            return Item(False, f"{SETTINGS_FILE}: {', and '.join(to_do)}.")
        return Item(True, f"{SETTINGS_FILE}: by {author}, with seed {seed}.")
