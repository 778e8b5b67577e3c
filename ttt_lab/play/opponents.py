"""Whom a person can play, and the scripted players that the report tries the agent against."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from ttt_core.game.board import Board
from ttt_core.game.by_square_tables import grade_policy, is_legal, optimal_moves, policy_of
from ttt_core.game.squares import LINES
from ttt_core.learning.agent import load_agent
from ttt_core.learning.learner_source import version_of
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.q_network import train_network
from ttt_core.learning.settings import PRESETS, Settings
from ttt_core.learning.training import train
from ttt_core.support.arrays import Floats, uniform_policy
from ttt_lab.grading.fingerprints import fingerprint
from ttt_lab.play.log import AGENTS
from ttt_lab.play.records import PART_1
from ttt_lab.settings_file import SettingsFile

EARLIER_EPOCHS = (1, 2, 5, 10, 20)


@dataclass(frozen=True, eq=False)
class Opponent:
    policy: Floats  # [position, move]
    player: Any = None  # what the policy came from; it may have Q-values to show

    @classmethod
    def of(cls, player: Any) -> "Opponent":
        """From anything that `grade` takes."""
        return cls(policy_of(player), player)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.policy)

    @cached_property
    def losing_line(self) -> tuple[int, ...] | None:
        return grade_policy(self.policy).losing_line


def trained(settings: AnySettings) -> Opponent:
    """Afresh if the learner's file has been edited."""
    return _trained(settings, version_of(getattr(settings, "learner", "")))


@lru_cache(maxsize=16)
def _trained(settings: AnySettings, _version: object) -> Opponent:
    run = train(settings) if isinstance(settings, Settings) else train_network(settings)
    return Opponent.of(run.agent)


SCRIPTED: dict[str, Callable[[], Opponent]] = {
    "random": lambda: Opponent(uniform_policy(is_legal())),
    "win or block": lambda: Opponent.of(_win_or_block),
    "minimax": lambda: Opponent(uniform_policy(optimal_moves())),
}


def opponents(file: SettingsFile, project: Path) -> dict[str, Callable[[], Opponent]]:
    """Each opponent's name and how to make it, since few of them will be wanted."""
    settings = file.training
    setups: dict[str, AnySettings] = {PART_1: settings, "Part 3 network": file.network}
    # The schedule doesn't depend on the length of a run, so a shorter run is an earlier stage.
    setups |= {
        f"epoch {n}": replace(settings, epochs=n) for n in EARLIER_EPOCHS if n < settings.epochs
    }
    setups |= {f"{name} preset": Settings.preset(name, seed=settings.seed) for name in PRESETS}
    makers: dict[str, Callable[[], Opponent]] = {
        name: partial(trained, setup) for name, setup in setups.items()
    }
    makers |= SCRIPTED
    for folder in (project, project / "notebooks", project / AGENTS):
        for path in sorted(folder.glob("*.npz")):
            makers[f"saved {path.relative_to(project).as_posix()}"] = partial(_saved, path)
    return makers


def _saved(path: Path) -> Opponent:
    return Opponent.of(load_agent(path))


def _win_or_block(board: Board) -> list[float]:
    """Complete a line if possible, or else block one, or else play at random."""
    for mark in (board.to_move, "O" if board.to_move == "X" else "X"):
        lines = [x for x in LINES if sorted(board.cells[i] for i in x) == [".", mark, mark]]
        if moves := set().union(*lines) & set(board.legal_moves):
            return _among(moves)
    return _among(set(board.legal_moves))


def _among(moves: set[int]) -> list[float]:
    return [(square in moves) / len(moves) for square in range(9)]
