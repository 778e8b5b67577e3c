"""The game for other libraries: a Gymnasium and a PettingZoo environment. See docs/grading.md."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.board import Board
from ttt_core.game.by_square_tables import index, is_legal, policy_of, seats_of
from ttt_core.support.arrays import uniform_policy
from ttt_core.support.errors import InputError

try:
    import gymnasium
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"ttt_core.envs needs {error.name}, of the envs extra. Install it with this Python, which "
        f'is {sys.executable}:\npython -m pip install "gymnasium>=1.1" "pettingzoo>=1.25"'
    ) from None

__all__ = ["gymnasium_env", "observe", "pettingzoo_env"]

Observation = dict[str, NDArray[np.int8]]
GYMNASIUM_ID = "ttt_core/TicTacToe-v0"
RENDER_MODES = ["ansi", "human", "rgb_array"]  # return text, print it after each move, or draw
MARKS = {"player_1": "X", "player_2": "O"}


def observe(board: Board | str, mark: str | None = None) -> Observation:
    """A board as the environments show it to X or O; by default, to the player to move."""
    board = board if isinstance(board, Board) else Board.parse(board)
    if (mark := mark or board.to_move) not in MARKS.values():
        raise InputError(f'mark must be "X" or "O", not {mark!r}.')
    cells = np.array(list(board.cells)).reshape(3, 3)
    planes = np.stack([cells == mark, (cells != mark) & (cells != ".")], axis=-1)
    mask = np.isin(range(9), board.legal_moves if mark == board.to_move else ())
    return {"observation": planes.astype(np.int8), "action_mask": mask.astype(np.int8)}


def gymnasium_env(
    opponent: Any = None, seats: str = "XO", render_mode: str | None = None
) -> gymnasium.Env[Observation, int]:
    """One player against `opponent`, which is anything that `grade` takes; by default, random."""
    env = gymnasium.make(GYMNASIUM_ID, opponent=opponent, seats=seats, render_mode=render_mode)
    return env.unwrapped  # wrappers would hide action_masks


def pettingzoo_env(render_mode: str | None = None) -> Any:
    """Two players, player_1 as X and player_2 as O."""
    return OrderEnforcingWrapper(_TwoPlayers(render_mode))


class _Referee:
    """One game under both libraries' convention: a taken square ends it, at the mover's cost."""

    def __init__(self) -> None:
        self.board, self.illegal_move = Board(), False

    @property
    def is_over(self) -> bool:
        return self.illegal_move or self.board.is_over

    def play(self, action: Any) -> None:
        if self.is_over:
            raise InputError("The game is over. Call reset to start another.")
        square = action.item() if isinstance(action, np.ndarray) and action.size == 1 else action
        Board().play(square)  # raises unless it is a number from 0 to 8
        if square in self.board.legal_moves:
            self.board = self.board.play(square)
        else:
            self.illegal_move = True

    def reward(self, mark: str) -> float:
        if self.illegal_move:
            return -1.0 if mark == self.board.to_move else 0.0
        return {mark: 1.0, None: 0.0}.get(self.board.winner, -1.0)

    def observe(self, mark: str) -> Observation:
        seen = observe(self.board, mark)
        if self.illegal_move:
            seen["action_mask"][:] = 0
        return seen

    def render(self, mode: str | None) -> str | NDArray[np.uint8] | None:
        if mode == "rgb_array":
            return _picture(self.board)
        if mode == "human":
            print(self.board, end="\n\n")
        return str(self.board) if mode == "ansi" else None


class _OnePlayer(gymnasium.Env[Observation, int]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(self, opponent: Any = None, seats: str = "XO", render_mode: str | None = None):
        self.observation_space, self.render_mode = _observation_space(), _checked(render_mode)
        self.action_space = spaces.Discrete(9)  # type: ignore[assignment]
        self._seats, self._referee, self._mark = seats_of(seats), _Referee(), ""
        others = tuple(1 - seat for seat in self._seats)
        self._opponent = (
            uniform_policy(is_legal()) if opponent is None else policy_of(opponent, others)
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if options:
            raise InputError("reset takes no options. Choose the seat with seats= at the start.")
        self._referee, self._mark = _Referee(), "XO"[self.np_random.choice(self._seats)]
        self._reply()
        return self._referee.observe(self._mark), self._info()

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._mark:
            raise InputError("Call reset before the first step.")
        referee = self._referee
        referee.play(action)
        self._reply()
        seen, reward = referee.observe(self._mark), referee.reward(self._mark)
        return seen, reward, referee.is_over, False, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal moves, where maskable learners look for them."""
        return self._referee.observe(self._mark)["action_mask"].astype(np.bool_)

    def render(self) -> Any:
        return self._referee.render(self.render_mode)

    def _reply(self) -> None:
        board = self._referee.board
        if not self._referee.is_over and board.to_move != self._mark:
            self._referee.play(self.np_random.choice(9, p=self._opponent[index()[board.cells]]))
        if self.render_mode == "human":
            self.render()

    def _info(self) -> dict[str, Any]:
        mask = self.action_masks().astype(np.int8)
        return {"board": self._referee.board.text, "seat": self._mark, "action_mask": mask}


class _TwoPlayers(AECEnv):  # type: ignore[misc]
    metadata = {"name": "ttt_core_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, render_mode: str | None) -> None:
        super().__init__()
        self.possible_agents, self.render_mode = list(MARKS), _checked(render_mode)
        self.observation_spaces = {agent: _observation_space() for agent in MARKS}
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(9) for agent in MARKS}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._referee, self.agents, self.agent_selection = _Referee(), list(MARKS), "player_1"
        self._cumulative_rewards = dict.fromkeys(MARKS, 0.0)
        self.truncations = dict.fromkeys(MARKS, False)
        self._publish()

    def step(self, action: Any) -> None:
        if self._referee.is_over:  # each player then takes one last, empty step
            self._was_dead_step(action)
            return
        self._referee.play(action)
        self._publish()
        self._accumulate_rewards()
        (self.agent_selection,) = set(MARKS) - {self.agent_selection}
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        return self._referee.observe(MARKS[agent])

    def render(self) -> Any:
        return self._referee.render(self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _publish(self) -> None:
        self.rewards = {agent: self._referee.reward(mark) for agent, mark in MARKS.items()}
        self.terminations = dict.fromkeys(MARKS, self._referee.is_over)
        self.infos = {agent: {"board": self._referee.board.text} for agent in MARKS}


def _observation_space() -> Any:
    shapes = {"observation": (3, 3, 2), "action_mask": (9,)}
    return spaces.Dict({name: spaces.Box(0, 1, shape, np.int8) for name, shape in shapes.items()})


def _picture(board: Board) -> NDArray[np.uint8]:
    """[y, x, colour], with 64 pixels to a square."""
    y, x = np.abs(np.meshgrid(*[np.linspace(-1, 1, 64)] * 2))  # from a square's centre
    tiles = {cell: np.full((64, 64, 3), 255, np.uint8) for cell in "XO."}
    tiles["X"][(abs(x - y) < 0.15) & (x + y < 1.2)] = 0, 114, 178
    tiles["O"][abs(np.hypot(x, y) - 0.54) < 0.11] = 213, 94, 0
    squares = np.array([tiles[cell] for cell in board.cells])
    squares[:, np.maximum(x, y) == 1] = 128  # the grid
    return np.vstack([np.hstack(list(row)) for row in np.split(squares, 3)])


def _checked(render_mode: str | None) -> str | None:
    if render_mode not in (None, *RENDER_MODES):
        raise InputError(f"render_mode must be None or one of {RENDER_MODES}, not {render_mode!r}.")
    return render_mode


gymnasium.register(GYMNASIUM_ID, f"{__name__}:_OnePlayer")
