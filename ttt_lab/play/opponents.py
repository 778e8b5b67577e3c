"""Whom a person can play, and the scripted players that the report tries the agent against."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.npyio import NpzFile

from ttt_core.game.board import Game, tic_tac_toe
from ttt_core.game.judge import grade_policy
from ttt_core.game.mistakes import mistake_in
from ttt_core.game.players import SCRIPTED, game_played_by, policy_of, scripted
from ttt_core.game.rules import Move
from ttt_core.game.solver import move_results
from ttt_core.games import PAGES
from ttt_core.learning.agent import KINDS, load_agent
from ttt_core.learning.learner_source import version_of
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.opponents import opponent_policy
from ttt_core.learning.q_network import train_network
from ttt_core.learning.settings import PRESETS, Settings, game_of
from ttt_core.learning.training import train
from ttt_core.support.archives import read_archive
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_core.support.threads import silently
from ttt_lab.grading.fingerprints import fingerprint
from ttt_lab.grading.soundness import winner_and_loser
from ttt_lab.play.log import AGENTS
from ttt_lab.play.records import PART_1
from ttt_lab.settings_file import SettingsFile

EARLIER_EPOCHS = (1, 2, 5, 10, 20)


class Lesson(NamedTuple):
    """A game that an opponent may play, and loses."""

    seat: str  # the winner's
    moves: tuple[Move, ...]
    is_forced: bool  # whether any player at all would lose in the opponent's seat


@dataclass(frozen=True, eq=False)
class Opponent:
    game: Game
    policy: Floats  # [edge]
    player: Any = None  # what the policy came from; it may have Q-values to show

    @classmethod
    def of(cls, player: Any, game: Game | None = None) -> "Opponent":
        """From anything that `grade` takes."""
        game = game_played_by(player, game)
        return cls(game, policy_of(game, player), player)

    @classmethod
    def script(cls, name: str, game: Game) -> "Opponent":
        return cls(game, scripted(game, name))

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.game, self.policy)

    @cached_property
    def lesson(self) -> Lesson | None:
        """A mistake that loses if it makes one, or else a win from the better seat."""
        line = grade_policy(self.game, self.policy).losing_line
        if line is not None and (mistake := mistake_in(self.game, line)).result == "loss":
            return Lesson("XO"[mistake.player == "X"], line, is_forced=False)
        if self.game.value == 0.5:
            return None
        seat, board, moves = winner_and_loser(self.game)[0], self.game.start, []
        while not board.is_over:
            worth = move_results(self.game) if board.to_move == seat else self.policy
            moves.append(board.legal_moves[np.argmax(worth[board.edges])])
            board = board.play(moves[-1])
        return Lesson(seat, tuple(moves), is_forced=True)


Makers = dict[str, Callable[[], Opponent]]  # by name; few of the opponents will be wanted


def trained(settings: AnySettings) -> Opponent:
    """Afresh if the learner's file, the rules or a saved opponent have changed."""
    rival = hashlib.sha256(opponent_policy(settings).tobytes()).digest()
    return _trained(settings, game_of(settings), version_of(settings.learner), rival)


@lru_cache(maxsize=16)
@silently()
def _trained(settings: AnySettings, *_versions: object) -> Opponent:
    run = train(settings) if isinstance(settings, Settings) else train_network(settings)
    return Opponent.of(run.agent)


def project_agents(file: SettingsFile) -> Makers:
    """The agents that a project's settings describe, and the presets that suit its game."""
    settings, game = file.training, game_of(file.training)
    setups: dict[str, AnySettings] = {PART_1: settings}
    if file.network.can_play:
        setups["Part 3 network"] = file.network
    presets = [game.name] if game.name in PAGES else []
    if game == tic_tac_toe():
        presets = list(PRESETS)
    # The schedule doesn't depend on the length of a run, so a shorter run is an earlier stage.
    setups |= {
        f"epoch {n}": replace(settings, epochs=n) for n in EARLIER_EPOCHS if n < settings.epochs
    }
    setups |= {f"{name} preset": Settings.preset(name, seed=settings.seed) for name in presets}
    return {name: partial(trained, setup) for name, setup in setups.items()}


def other_players(game: Game, project: Path) -> Makers:
    """The scripted players, and the project's saved agents of this game."""
    makers: Makers = {name: partial(Opponent.script, name, game) for name in SCRIPTED}
    for folder in (project, project / "notebooks", project / AGENTS):
        for path in sorted(folder.glob("*.npz")):
            if _may_play(path, game):
                name = f"saved {path.relative_to(project).as_posix()}"
                makers[name] = partial(_saved, path, game)
    return makers


def _saved(path: Path, game: Game) -> Opponent:
    return Opponent.of(load_agent(path), game)


def _may_play(path: Path, game: Game) -> bool:
    """A damaged file is listed, so that choosing it tells what is wrong."""

    def rules_hash(stored: NpzFile) -> str:
        return str(stored.get("rules_hash", tic_tac_toe().rules_hash))

    try:
        return read_archive(path, "agent", KINDS, rules_hash) == game.rules_hash
    except InputError:
        return True
