"""A game for other libraries: a Gymnasium and a PettingZoo environment. See docs/grading.md."""

import sys
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.board import Board, Game, plain_move
from ttt_core.game.loading import load_game
from ttt_core.game.players import game_played_by, policy_of, seats_of
from ttt_core.games import TIC_TAC_TOE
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
MOST_DEALS = 1000
MARKS = {"player_1": "X", "player_2": "O"}


def observe(board: Board | str, mark: str | None = None) -> Observation:
    """A board as the environments show it to X or O; by default, to the player to move."""
    board = board if isinstance(board, Board) else Board.parse(board)
    if (mark := mark or board.to_move) not in MARKS.values():
        raise InputError(f'mark must be "X" or "O", not {mark!r}.')
    game = board.game
    cells = np.array(list(board.cells)).reshape(-1, game.appearance.width or 1)
    others, shows_seat = _further_planes(game, id(game))
    planes = [cells == mark, cells == "XO".replace(mark, ""), *(cells == each for each in others)]
    if shows_seat:
        planes.append(np.full(cells.shape, mark == "X"))
    mask = np.zeros(len(game.moves), np.int8)
    mask[game.label[board.edges]] = mark == board.to_move
    return {"observation": np.stack(planes, axis=-1).astype(np.int8), "action_mask": mask}


@lru_cache(maxsize=8)  # games that play alike are equal, but they may be drawn differently
def _further_planes(game: Game, _identity: int) -> tuple[list[str], bool]:
    """What else a cell may hold, and whether a player needs to be told its seat.

    It does if a board of its own could be taken for one that the other player sees.
    """
    texts = set().union(*game.pictures) - {"X", "O"}
    others = sorted(text for text in texts if game.appearance.shape(text) != "empty")
    views: list[set[tuple[str, ...]]] = [set(), set()]
    for position in np.flatnonzero(game.unfinished).tolist():
        seat = game.graph.mover[position]
        renamed = {"X": "O", "O": "X"} if seat else {}
        views[seat].add(tuple(renamed.get(cell, cell) for cell in game.pictures[position]))
    return others, bool(views[0] & views[1])


def gymnasium_env(
    opponent: Any = None, seats: str = "XO", render_mode: str | None = None, game: Any = None
) -> gymnasium.Env[Observation, int]:
    """One player against `opponent`, which is anything that `grade` takes; by default, random."""
    given = {"opponent": opponent, "seats": seats, "render_mode": render_mode, "game": game}
    return gymnasium.make(GYMNASIUM_ID, **given).unwrapped  # wrappers would hide action_masks


def pettingzoo_env(render_mode: str | None = None, game: Any = TIC_TAC_TOE) -> Any:
    """Two players, player_1 as X and player_2 as O."""
    return OrderEnforcingWrapper(_TwoPlayers(render_mode, load_game(game)))


class _Referee:
    """One game under both libraries' convention: an illegal move ends it, at the mover's cost."""

    def __init__(self, game: Game) -> None:
        self.board, self.illegal_move = game.start, False

    @property
    def is_over(self) -> bool:
        return self.illegal_move or self.board.is_over

    def play(self, action: Any) -> None:
        if self.is_over:
            raise InputError("The game is over. Call reset to start another.")
        moves = self.board.game.moves
        number = action.item() if isinstance(action, np.ndarray) and action.size == 1 else action
        if plain_move(number) not in range(len(moves)):
            raise InputError(f"An action is a number from 0 to {len(moves) - 1}, not {action!r}.")
        if moves[number] in self.board.legal_moves:
            self.board = self.board.play(moves[number])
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
            from ttt_lab.views.drawing import board_pixels  # it loads Matplotlib

            return board_pixels(self.board)
        if mode == "human":
            print(self.board, end="\n\n")
        return str(self.board) if mode == "ansi" else None


class _OnePlayer(gymnasium.Env[Observation, int]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponent: Any = None,
        seats: str = "XO",
        render_mode: str | None = None,
        game: Any = None,
    ) -> None:
        self.game = game = game_played_by(opponent, game)
        self.observation_space, self.render_mode = _observation_space(game), _checked(render_mode)
        self.action_space = spaces.Discrete(len(game.moves))  # type: ignore[assignment]
        self._seats, self._referee, self._mark = seats_of(seats), _Referee(game), ""
        others = tuple(1 - seat for seat in self._seats)
        self._opponent = game.even_policy()
        if opponent is not None:
            self._opponent = policy_of(game, opponent, others)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if options:
            raise InputError("reset takes no options. Choose the seat with seats= at the start.")
        for _ in range(MOST_DEALS):  # an episode can't be over before its first step
            self._referee = _Referee(self.game)
            self._mark = "XO"[self.np_random.choice(self._seats)]
            self._reply()
            if not self._referee.is_over:
                return self._referee.observe(self._mark), self._info()
        raise InputError('The opponent ends the game before O can move. Play it with seats="X".')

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
        while not self._referee.is_over and (board := self._referee.board).to_move != self._mark:
            actions, chances = self.game.label[board.edges], self._opponent[board.edges]
            self._referee.play(self.np_random.choice(actions, p=chances))
        if self.render_mode == "human":
            self.render()

    def _info(self) -> dict[str, Any]:
        mask = self.action_masks().astype(np.int8)
        return {"board": self._referee.board.text, "seat": self._mark, "action_mask": mask}


class _TwoPlayers(AECEnv):  # type: ignore[misc]
    metadata = {"name": "ttt_core_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, render_mode: str | None, game: Game) -> None:
        super().__init__()
        self.game = game
        self.possible_agents, self.render_mode = list(MARKS), _checked(render_mode)
        self.observation_spaces = {agent: _observation_space(game) for agent in MARKS}
        self.action_spaces: dict[str, Any] = {
            agent: spaces.Discrete(len(game.moves)) for agent in MARKS
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._referee = _Referee(self.game)
        self.agents, self.agent_selection = list(MARKS), "player_1"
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
        if self._referee.is_over or self._referee.board.to_move != MARKS[self.agent_selection]:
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


def _observation_space(game: Game) -> Any:
    shapes = {name: array.shape for name, array in observe(game.start).items()}
    return spaces.Dict({name: spaces.Box(0, 1, shape, np.int8) for name, shape in shapes.items()})


def _checked(render_mode: str | None) -> str | None:
    if render_mode not in (None, *RENDER_MODES):
        raise InputError(f"render_mode must be None or one of {RENDER_MODES}, not {render_mode!r}.")
    return render_mode


gymnasium.register(GYMNASIUM_ID, f"{__name__}:_OnePlayer")
