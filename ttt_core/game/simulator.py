"""A student's simulator: a page of rules that has to play as the course's game does.

Boards are matched by the moves that lead to them, so the two may encode a board in any way.
"""

from collections import deque
from collections.abc import Hashable
from reprlib import repr as brief
from typing import Any, NamedTuple

from ttt_core.game.board import Board, Game, plain_move
from ttt_core.game.exploring import UNHASHABLE, Limits, check_winner, pairs_in
from ttt_core.game.ordering import check_parts
from ttt_core.game.rules import Move, Rules
from ttt_core.games import Again
from ttt_core.support.errors import InputError
from ttt_core.support.user_source import UNWRITTEN, SourceError, describe_error

MOST_TWINS = 2 * Limits().max_positions  # a simulator may have several boards for one position
VERDICTS = {"X": "X has won", "O": "O has won", "draw": "it is a draw", None: "play goes on"}


class Twins(NamedTuple):
    """The boards that the same moves lead to."""

    board: Board  # the course's
    state: Hashable  # the simulator's
    moves: tuple[Move, ...]

    def __str__(self) -> str:
        way = "at the start"
        if self.moves:
            way = f"after the moves {self.board.game.notation(self.moves)}"
        picture = "\n".join(f"    {row}" for row in str(self.board).splitlines())
        return f"That is {way}, on this board, which it encodes as {self.state!r:.200}:\n{picture}"


def twins_of(rules: Rules, course: Game) -> list[Twins]:
    """The twins of each position. Raise at the first board on which the two differ."""
    check_parts(rules)
    if rules.start is NotImplemented:
        raise SourceError(f"{UNWRITTEN} Step 1 of 4: choose an encoding, and give start its value.")
    waiting = deque([Twins(course.start, rules.start, ())])  # the shortest games come first
    seen: set[tuple[int, Hashable]] = set()
    first: dict[int, Twins] = {}
    while waiting:
        twins = waiting.popleft()
        first.setdefault(twins.board.position, twins)
        try:
            for following in _following(rules, twins):
                if _is_new(following, seen):
                    waiting.append(following)
        except Exception as error:
            raise mistake_at(twins, error) from None
        if len(seen) > MOST_TWINS:
            raise SourceError(
                f"It has more than {MOST_TWINS:,} different boards for the game's "
                f"{course.positions:,} positions. Two boards that are alike must be equal by ==."
            )
    return [first[position] for position in range(course.positions)]


def mistake_at(twins: Twins, error: Exception) -> SourceError:
    if isinstance(error, NotImplementedError):  # as in the exercise's skeleton
        return SourceError(f"{UNWRITTEN} {error}")
    what = str(error) if isinstance(error, InputError) else describe_error(error, None)
    return SourceError(f"{what}\n{twins}")


def _is_new(twins: Twins, seen: set[tuple[int, Hashable]]) -> bool:
    known = len(seen)
    try:
        seen.add((twins.board.position, twins.state))
    except TypeError:
        raise InputError(UNHASHABLE.format(brief(twins.state))) from None
    return len(seen) > known


def _following(rules: Rules, twins: Twins) -> list[Twins]:
    """Compare one board's result, moves and turns. Return the boards that follow it."""
    board = twins.board
    players = (board.to_move, "XO"[board.to_move == "X"])
    _compare_results(
        rules.winner(twins.state, *players), board.game.rules.winner(board.state, *players)
    )
    if board.is_over:
        return []
    given = _moves_of(rules, twins.state, players)
    _compare_moves([move for move, _ in given], board)
    following = []
    for move, state in given:
        reached, keeps_turn = board.play(move), type(state) is Again
        if keeps_turn != (reached.to_move == board.to_move) and not reached.is_over:
            raise InputError(
                f"After the move {move!r} it is {reached.to_move}'s turn, but moves gives the turn "
                "to the other player. Again(board) keeps the turn, and a plain board passes it on."
            )
        following.append(Twins(reached, state.board if keeps_turn else state, (*twins.moves, move)))
    return following


def _compare_results(given: str | None, right: str | None) -> None:
    check_winner(given)
    if given != right:
        said = VERDICTS[given] if given else "play goes on, so it allows a move after the end"
        raise InputError(f"By the rules {VERDICTS[right]}, but winner says that {said}.")


def _moves_of(rules: Rules, state: Hashable, players: tuple[str, str]) -> list[tuple[Any, Any]]:
    given = rules.moves(state, *players)
    if given is None:
        raise InputError("moves gave None. It must return or yield pairs (move, next board).")
    pairs = pairs_in(given)
    return [(move if plain_move(move) is None else plain_move(move), to) for move, to in pairs]


def _compare_moves(given: list[Any], board: Board) -> None:
    legal = board.legal_moves
    if extra := [move for move in given if move not in legal]:
        fault = f"moves allows {brief(extra[0])}, which is not legal."
    elif missing := [move for move in legal if move not in given]:
        fault = f"moves leaves out {missing[0]!r}."
    elif len(given) > len(legal):
        fault = f"moves gives {max(given, key=given.count)!r} more than once."
    else:
        return
    raise InputError(f"{fault} {board.to_move}'s legal moves are {', '.join(map(repr, legal))}.")
