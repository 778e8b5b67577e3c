"""`ttt check` in an exercise: where a student stands on every part."""

from pathlib import Path
from typing import Any, NamedTuple

from ttt_core.game.loading import load_game
from ttt_core.game.players import grade
from ttt_core.learning.agent import Agent
from ttt_core.learning.network_settings import AnySettings
from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.check.learner import check
from ttt_lab.check.own_work import own_classes, playable
from ttt_lab.check.simulator import check_simulator
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.grading.soundness import verdict
from ttt_lab.marking.progress import points_so_far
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
    """Making one checks the student's code and trains it, unless those runs are kept."""

    def __init__(self, project: Path, settings: SettingsFile) -> None:
        self._project, self._settings = project, settings
        self._own = own_classes(settings)
        self._passes: dict[str, bool | None] = {}  # by role; None if the student has no such class
        self._agents: dict[str, Agent] = {}  # for those that can be trained
        self._games_played = 0
        self._unanswered: list[str] = []

        course_game = settings.training.course_game
        self.items = [self._simulator()] if course_game else []
        self.items.append(self._learner("learner", settings.training))
        if "network" in self._own or (course_game and 3 in settings.report.parts):
            self.items.append(self._learner("network", settings.network))
        self.items += [self._games(), self._questions(), self._author()]

    @property
    def code_passes(self) -> bool:
        return all(self._passes.values())

    def points(self) -> list[str]:
        """The lines to print, if the project has a rubric."""
        training = self._settings.training
        grades = {role: grade(agent) for role, agent in self._agents.items()}
        return points_so_far(
            self._project,
            load_game(training.course_game or training.game),
            grade=grades.get("learner"),
            simulator=self._passes.get("simulator"),
            learner=self._passes.get("learner"),
            network=self._passes.get("network"),
            network_score=grades["network"].expected_score if "network" in grades else None,
            games=self._games_played,
            unanswered=self._unanswered,
        )

    def _simulator(self) -> Item:
        training = self._settings.training
        if "simulator" not in self._own:
            return Item(False, f"Simulator: {SETTINGS_FILE} names none of yours, so ours is used.")
        try:
            result = check_simulator(training.game, training.course_game)
            passes, told = result.ok, repr(result)
        except InputError as error:
            passes, told = False, str(error)
        self._passes["simulator"] = passes
        return Item(passes, f"{training.game}: {told}")

    def _learner(self, role: str, settings: Any) -> Item:
        if role not in self._own:
            self._passes[role] = None
            return Item(False, f"{role.capitalize()}: {SETTINGS_FILE} names none of yours.")
        passes, told = False, []
        try:
            settings = playable(settings)
            result = check(settings)
            told.append(repr(result))
            if "failure" not in result.topics:
                told.append(self._train(role, settings))
            passes = result.ok
        except InputError as error:
            told.append(str(error))
        self._passes[role] = passes
        return Item(passes, f"{self._own[role]}: " + "\n".join(told))

    def _train(self, role: str, settings: AnySettings) -> str:
        self._agents[role] = agent = train(settings).agent
        result = grade(agent)
        return (
            f"After {count(settings.games, 'game')} it scores {score_text(result.expected_score)}, "
            f"beside a ceiling of {score_text(agent.game.ceiling.expected_score)}, and it "
            f"{verdict(agent.game, result.sound)}."
        )

    def _games(self) -> Item:
        if not (agent := self._agents.get("learner")):
            return Item(False, "Your ten games: they need your learner first.")
        records = GameLog(self._project).read(agent.game).records
        self._games_played = len(attempts(records, fingerprint_of(agent))[-1])
        text = f"Your ten games: {self._games_played} are recorded against this agent."
        if self._games_played < 10:
            text += " Play with `ttt lab 05_play` or `ttt play`."
        return Item(self._games_played == 10, text)

    def _questions(self) -> Item:
        lines = []
        for path, notebook in notebooks_of_report(self._project, self._settings).items():
            if titles := unanswered(notebook.cells):
                self._unanswered += titles
                lines.append(f"- {path.name}: {'; '.join(titles)}")
        if not lines:
            return Item(True, "Questions: all are answered.")
        return Item(False, "\n".join([f"Questions: {len(self._unanswered)} to answer.", *lines]))

    def _author(self) -> Item:
        author, seed = self._settings.report.author, self._settings.training.seed
        to_do = [] if author else ["enter your name"]
        if seed == 0:
            to_do.append("pick your own seed")
        if to_do:
            return Item(False, f"{SETTINGS_FILE}: {', and '.join(to_do)}.")
        return Item(True, f"{SETTINGS_FILE}: by {author}, with seed {seed}.")
