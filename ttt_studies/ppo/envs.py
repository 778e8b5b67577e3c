"""The tasks for other libraries: Gymnasium for one agent, and PettingZoo for a team."""

import ttt_core.envs  # noqa: F401  # isort: skip  # it says how to install both, if they are missing
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from matplotlib.backends.backend_agg import FigureCanvasAgg
from pettingzoo import ParallelEnv

from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError
from ttt_studies.ppo.drawing import picture
from ttt_studies.ppo.episodes import Episode
from ttt_studies.ppo.tasks.catalogue import checked
from ttt_studies.ppo.tasks.task import Task

__all__ = ["gymnasium_env", "pettingzoo_env"]

GYMNASIUM_ID = "ttt_studies/Task-v0"
METADATA = {"name": "ttt_studies_task_v0", "render_modes": ["rgb_array"], "render_fps": 4}
NOISE_REACH = 10  # standard deviations, which float32 normal numbers never exceed


def gymnasium_env(task: Task, render_mode: str | None = None) -> gymnasium.Env[Array, Any]:
    return gymnasium.make(GYMNASIUM_ID, task=task, render_mode=_checked(render_mode)).unwrapped


def pettingzoo_env(task: Task, render_mode: str | None = None) -> Any:
    """A parallel environment, in which agent_0, agent_1 and so on act at once."""
    return _Team(checked(task), _checked(render_mode))


class _Referee:
    def __init__(self, task: Task) -> None:
        self.task = task
        self._episode: Episode | None = None
        self.info: dict[str, int] = {}  # on the last step

    def spaces(self) -> tuple[spaces.Box, spaces.Space[Any]]:
        """Of observations and of actions; new ones, since each has a random generator."""
        task, kinds = self.task, spaces.Discrete(len(self.task.actions))
        reach, dtype = NOISE_REACH * task.noise, np.float32 if task.noise else task.views.dtype
        low, high = task.bounds
        seen = spaces.Box(low - reach, high + reach, task.shape, dtype)
        strengths = spaces.Box(-1, 1, (len(task.actions),))  # one for each kind, as a die may pick
        return seen, spaces.Tuple([kinds, strengths]) if task.has_strength else kinds

    def reset(self, rng: np.random.Generator) -> Array:
        self._episode, self._rng = Episode(self.task, rng), rng
        return self._episode.seen

    def step(self, actions: Sequence[Any]) -> tuple[Array, float, bool, bool]:
        episode = self._episode
        if not episode or episode.ended or episode.timed_out:
            raise InputError("No episode is under way. Call reset to start one.")
        kinds, strengths = map(np.array, zip(*map(self._parted, actions), strict=True))
        reward = episode.step(kinds, strengths)
        self.info = {"kind": int(kinds[0])} if self.task.has_strength else {}
        return episode.seen, reward, episode.ended, episode.timed_out

    def render(self, mode: str | None) -> Array | None:
        if not mode:
            return None
        if not self._episode:
            raise InputError("Call reset before render.")
        canvas = FigureCanvasAgg(picture(self.task, self._episode.states))
        canvas.draw()
        return np.array(canvas.buffer_rgba())[..., :3]

    def _parted(self, action: Any) -> tuple[int, float]:
        task, count = self.task, len(self.task.actions)
        try:
            kind, strengths = action if task.has_strength else (action, [0] * count)
            kind = range(count).index(np.asarray(kind).item())
            strengths = np.asarray_chkfinite(strengths, float).reshape(count)
        except (TypeError, ValueError):
            more = f", paired with {count} strengths" if task.has_strength else ""
            raise InputError(
                f"An action is a number from 0 to {count - 1}{more}, not {action!r:.60}."
            ) from None
        kind = int(self._rng.integers(count)) if task.die else kind
        return kind, strengths[kind]


class _Alone(gymnasium.Env[Array, Any]):
    metadata = METADATA

    def __init__(self, task: Task, render_mode: str | None = None) -> None:
        if checked(task).agents > 1:
            raise InputError(f"{task.name} is for a team. Use pettingzoo_env.")
        self._referee, self.render_mode = _Referee(task), _checked(render_mode)
        self.observation_space, self.action_space = self._referee.spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._referee.reset(self.np_random)[0], {}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        seen, reward, ended, timed_out = self._referee.step([action])
        return seen[0], reward, ended, timed_out, self._referee.info

    def render(self) -> Any:
        return self._referee.render(self.render_mode)


class _Team(ParallelEnv):  # type: ignore[misc]
    metadata = METADATA

    def __init__(self, task: Task, render_mode: str | None) -> None:
        self._referee, self.render_mode = _Referee(task), render_mode
        self.possible_agents = [f"agent_{n}" for n in range(task.agents)]
        self.agents: list[str] = []
        self._spaces = {agent: self._referee.spaces() for agent in self.possible_agents}
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> Any:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> Any:
        return self._spaces[agent][1]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], ...]:
        self._rng = self._rng if seed is None else np.random.default_rng(seed)
        self.agents = team = list(self.possible_agents)
        return dict(zip(team, self._referee.reset(self._rng), strict=True)), {x: {} for x in team}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        team = self.agents
        if missing := [agent for agent in team if agent not in actions]:
            raise InputError(f"There is no action for {missing[0]}.")
        seen, *shared = self._referee.step([actions[agent] for agent in team])
        self.agents = [] if any(shared[1:]) else team
        each = (dict.fromkeys(team, value) for value in shared)
        return (
            dict(zip(team, seen, strict=True)),
            *each,
            {x: dict(self._referee.info) for x in team},
        )

    def render(self) -> Any:
        return self._referee.render(self.render_mode)


def _checked(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise InputError(f'render_mode must be None or "rgb_array", not {render_mode!r}.')
    return render_mode


gymnasium.register(GYMNASIUM_ID, f"{__name__}:_Alone")
