"""The drills that show which targets a network learns, and the findings that they lead to."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ttt_core.game.board import Board, Game
from ttt_core.game.rules import Move
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.settings import game_of
from ttt_lab.check.drills import MOST_STEPS, Drill, Example, looks
from ttt_lab.check.result import Check
from ttt_lab.check.spy import named
from ttt_lab.support.wording import signed

DISCOUNT, OTHER_DISCOUNT = 0.9, 0.5
NEAR = 0.1  # a value this close to its target has settled
UNRIVALLED = 3.0  # far above what an output gives that was never taught
BOARDS = 40  # on which one move's values are compared
STEADY = 3  # the looks in a row at which it has to be so
# What the difference between two rewards has to do to a value, as shares of that difference:
CLEARLY, HARDLY, BLURRED = 0.3, 0.001, 0.01
QUICKLY = MOST_STEPS // 20  # steps; a network that learns so soon has time to tell moves apart


class Scene(NamedTuple):
    """Two turns of one player in a row. The second has few moves, so that all can be taught."""

    board: Board
    move: Move
    next_board: Board
    taken: Move | None  # another move of `board`, which is no longer legal on `next_board`


class Chain(NamedTuple):
    """How a drill of a scene has ended."""

    is_taught: bool  # the moves that end the game have the values of their rewards
    value: float  # of the scene's move
    best: float  # the largest value on the next board
    discount: float

    @property
    def is_right(self) -> bool:
        return self.is_taught and abs(self.value - self.discount * self.best) < NEAR


class Targets:
    def __init__(self, settings: NetworkSettings) -> None:
        # Rewards lie within reach of a tanh, and of a sigmoid if the author has no negative ones.
        self._low = -0.9 if min(settings.rewards) < 0 else 0.1
        self._high = 0.9
        self._settings = replace(
            settings, discount=DISCOUNT, reward_win=1, reward_draw=0, reward_loss=round(self._low)
        )
        self._game = game_of(settings)
        self._finished = [board for board in self._game.all_boards if board.is_over]

    def probe(self) -> Check:
        """Each drill relies on what those before it have shown, so only one finding is made."""
        scene = _scene_in(self._game)
        board, move = (scene.board, scene.move) if scene else _first_move(self._game)
        share, steps = self._response([(board, move, True)])
        if share < HARDLY:
            return _found(self._no_learning(board, move, share, steps))

        def last_moves(ending: int = 0, discount: float = DISCOUNT) -> Drill:
            """A right network learns exactly the same from these, whatever the two arguments."""
            wins = self._last_move(board, move, self._high, ending)
            loses = self._last_move(board, board.legal_moves[-1], self._low, ending)
            drill = Drill(replace(self._settings, discount=discount), [wins, wins, loses])
            return drill.teach_until(min(2 * steps, MOST_STEPS))

        usual = last_moves()
        if last_moves().rows() != usual.rows():  # a replay memory may draw its first batch only now
            return Check({"randomness": [_unrepeatable(board)]})
        if _differ(usual, last_moves(discount=OTHER_DISCOUNT)):
            return _found(_discounted_ending(board))
        if finding := self._same_on_every_board(usual, board, move):
            return _found(finding)

        chain = self._chain(scene, self._low / 2 if self._low < 0 else 0.4) if scene else None
        if scene and chain and chain.is_right:
            chain = self._chain(scene, self._high)  # one right value may be an accident
            if chain.is_right or not chain.is_taught:
                return Check({})
        if _differ(usual, last_moves(ending=-1)):  # it may have a discount of its own
            return _found(_looks_at_ending(board))
        if not scene or not chain:
            return _left_open("this game has no two turns in a row that suit them")
        if chain.is_taught:
            return self._other_target(scene, chain, steps)
        return self._not_taught(scene, steps)

    def _last_move(self, board: Board, move: Move, reward: float, ending: int = 0) -> Example:
        """A move that ends the game. Its finished board has the result that the reward suggests."""
        is_won = reward > (self._low + self._high) / 2
        fitting = [x for x in self._finished if x.winner and (x.winner == board.to_move) == is_won]
        return Example(board, move, reward, (fitting or self._finished)[ending])

    def _response(self, moves: Sequence[tuple[Board, Move, bool]]) -> tuple[float, int]:
        """Teach one network that the marked moves win and the others lose, and one the opposite.

        Return the share of the difference in rewards that their values show, and after what steps.
        """
        drills = []
        for side in (True, False):
            rewards = [self._high if wins == side else self._low for _, _, wins in moves]
            examples = [self._last_move(*x[:2], r) for x, r in zip(moves, rewards, strict=True)]
            drills.append(Drill(self._settings, examples))
        for steps in looks():
            ones, others = (drill.teach_until(steps).values() for drill in drills)
            pairs = zip(moves, ones, others, strict=True)
            gaps = [one - other if wins else other - one for (_, _, wins), one, other in pairs]
            share = sum(gaps) / len(gaps) / (self._high - self._low)
            if abs(share) > CLEARLY:
                break
        return share, steps

    def _chain(
        self, scene: Scene, best: float, reward: float | None = None, discount: float = DISCOUNT
    ) -> Chain:
        """Teach that the scene's move leads to the next board, whose best move is worth `best`.

        The move that is taken there is worth most if `best` is low, and else least. With a
        `reward`, the scene's move ends the game instead.
        """
        board, move, next_board, taken = scene
        first, *others = next_board.legal_moves
        ends = [self._last_move(next_board, first, best)]
        ends += [self._last_move(next_board, other, self._low) for other in others]
        if taken is not None:
            ends.append(self._last_move(board, taken, self._high if best < 0.45 else self._low))
        opening = Example(board, move, 0.0, next_board)
        if reward is not None:
            opening = self._last_move(board, move, reward)
        drill = Drill(replace(self._settings, discount=discount), [opening, *ends])
        right_looks = 0
        for steps in looks():
            value, *values = drill.teach_until(steps).values()
            is_taught = all(abs(x - end.reward) < NEAR for x, end in zip(values, ends, strict=True))
            chain = Chain(is_taught, value, max(values[: len(next_board.legal_moves)]), discount)
            right_looks = right_looks + 1 if chain.is_right else 0
            if right_looks == STEADY:
                break
        return chain

    def _other_target(self, scene: Scene, chain: Chain, steps: int) -> Check:
        """The value has settled elsewhere. That is a finding only if it could have been right."""
        due = DISCOUNT * chain.best
        if not self._chain(scene, chain.best, reward=due).is_right:
            return _left_open("it could not learn the values of a few chosen moves all at once")
        cause = "While the game goes on, it does not learn the target r + γ max Q(s′)"
        if chain.value > due and self._heeds_next_board(scene, steps) and self._finds_best(scene):
            cause = (
                "Its maximum runs over more than the legal moves of s′, such as taken squares or "
                "zeros in their place"
            )
        where = f"{named(scene.board, scene.move)} of {scene.board.text}"
        return _found(
            f"{cause}: it was taught, for {MOST_STEPS:,} steps, that {where} leads to "
            f"{scene.next_board.text} with r = 0. With γ = {DISCOUNT} and max Q(s′) = "
            f"{_short(chain.best)} the target is {_short(due)}, and its value came to "
            f"{_short(chain.value)}."
        )

    def _heeds_next_board(self, scene: Scene, steps: int) -> bool:
        """Whether it makes any difference which unfinished board a move is said to lead to."""
        drills = []
        for next_board in (scene.next_board, self._game.start):
            opening = Example(scene.board, scene.move, self._high / 2, next_board)
            drills.append(Drill(self._settings, [opening]).teach_until(min(4 * steps, MOST_STEPS)))
        return _differ(*drills)

    def _finds_best(self, scene: Scene) -> bool:
        """Whether its target is right when a legal move is worth more than any other can be.

        The scene's own move is taken on the next board. A low discount keeps its value down, but
        the network may have a discount of its own.
        """
        for discount in (OTHER_DISCOUNT, DISCOUNT):
            chain = self._chain(scene, UNRIVALLED, discount=discount)
            if not chain.is_taught:  # its outputs may be bounded
                chain = self._chain(scene, self._high, discount=discount)
            if chain.is_right:
                return True
        return False

    def _same_on_every_board(self, drill: Drill, board: Board, move: Move) -> str:
        boards = [each for each in self._game.all_boards if move in each.next_positions]
        boards = boards[:: 1 + len(boards) // BOARDS]
        value = drill.value(board, move)
        if len(boards) < BOARDS / 4 or any(drill.value(x, move) != value for x in boards):
            return ""
        return (
            f"It does not learn to tell boards apart: after {drill.steps:,} steps on {board.text} "
            f"it gave {named(board, move)} exactly the same value on {len(boards)} boards. That "
            "happens when the inputs don't show the board, or the hidden units are always 0."
        )

    def _not_taught(self, scene: Scene, steps: int) -> Check:
        """It learns, but not these values. It may just be slow, or have rewards of its own."""
        board, (one, *others) = scene.next_board, scene.next_board.legal_moves
        if others and steps <= QUICKLY:
            share, _ = self._response([(board, one, True), (board, others[0], False)])
            if abs(share) < BLURRED:
                return _found(
                    f"It does not learn to tell two moves apart: one copy was taught that "
                    f"{named(board, one)} of {board.text} wins and {named(board, others[0])} "
                    f"loses, and another the opposite. After {MOST_STEPS:,} steps they had much "
                    "the same values."
                )
        return _left_open(
            f"{MOST_STEPS:,} steps did not bring the values of a few last moves to their rewards. "
            "It may learn slowly, or change the rewards"
        )

    def _no_learning(self, board: Board, move: Move, share: float, steps: int) -> str:
        cause = "It does not learn"
        if share < -HARDLY:
            cause = "It moves a value away from its target"
        gap = share * (self._high - self._low)
        return (
            f"{cause}: two copies were told {steps:,} times that {named(board, move)} of "
            f"{board.text} ends the game, with the rewards {_short(self._high)} and "
            f"{_short(self._low)}. The first one's value should then be the higher by nearly "
            f"{_short(self._high - self._low)}, and the difference was {_short(gap)}, with "
            f"learning_rate = {self._settings.learning_rate:g}."
        )


def _scene_in(game: Game) -> Scene | None:
    """From late in the game, if possible with two moves on the next board and a taken one."""
    entry, fallback = game.entries(True), None
    for board in reversed(game.all_boards):
        for move in board.legal_moves:
            moved = board.play(move)
            for next_board in map(moved.play, moved.legal_moves):
                if next_board.is_over or next_board.to_move != board.to_move:
                    continue
                gone = [x for x in board.legal_moves if x not in (move, *next_board.legal_moves)]
                scene = Scene(board, move, next_board, gone[0] if gone else None)
                moves = [(board, x) for x in (move, *gone[:1])]
                moves += [(next_board, x) for x in next_board.legal_moves]
                # A network may give one value to like moves, or to moves with like results.
                kinds = {entry[where.edge(x)] for where, x in moves}
                results = {game.like[where.next_positions[x]] for where, x in moves}
                if len(kinds) == len(results) == len(moves):
                    if gone and len(next_board.legal_moves) == 2:
                        return scene
                    fallback = fallback or scene
    return fallback


def _first_move(game: Game) -> tuple[Board, Move]:
    return game.start, game.start.legal_moves[0]


def _differ(one: Drill, other: Drill) -> bool:
    return any(abs(x - y) > 1e-6 for x, y in zip(one.rows(), other.rows(), strict=True))


def _short(value: float) -> str:
    return signed(value, ".2f")


def _found(finding: str) -> Check:
    return Check({"update": [finding]})


def _left_open(reason: str) -> Check:
    remark = f"The probes could not tell what it makes of the next board's values: {reason}."
    return Check({}, remarks=[remark], is_open=True)


def _unrepeatable(board: Board) -> str:
    return (
        "It takes random numbers from something other than rng, or its instances share something: "
        f"two copies with one seed were taught the same about {board.text} and came to differ."
    )


def _discounted_ending(board: Board) -> str:
    return (
        "Its target is not just the reward when the game is over, as when it still adds a next "
        f"value: it was taught only moves of {board.text} that end the game, and learned other "
        f"values with γ = {DISCOUNT} than with γ = {OTHER_DISCOUNT}."
    )


def _looks_at_ending(board: Board) -> str:
    return (
        "It still adds a next value when the game is over: it was taught only moves of "
        f"{board.text} that end the game, and with the same rewards it learned other values for "
        "other finished boards."
    )
