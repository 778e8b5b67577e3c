"""One update as HTML. The layout is in step.html, and this words what depends on the values."""

from collections.abc import Mapping
from functools import partial

from markupsafe import Markup

from ttt_core.game.board import Board
from ttt_core.game.rules import Move
from ttt_lab.check.spy import close
from ttt_lab.play.panel import TEMPLATES
from ttt_lab.play.stepper import Update, Values
from ttt_lab.support.wording import count, listed, signed
from ttt_lab.views.markup import still_board
from ttt_lab.views.scene import Scene, Step, spoken


def as_html(update: Update) -> str:
    board, move, replies = update.board, update.move, _replies(update)
    was = [f"was {number(update.old)}"] if update.old != update.new else []
    boards = [
        _board(board, update.before, {move: "framed"}),
        still_board(Scene.of(board.play(move), [(board, move)], last=()), {move: "fresh"}),
        _board(
            update.next_board,
            update.ahead,
            {reply: "fresh" for _, reply in replies} | dict.fromkeys(_best(update.ahead), "best"),
        ),
        _board(board, update.after, {move: "changed"}, {move: [number(update.new), *was]}),
    ]
    return TEMPLATES.get_template("step.html").render(
        update=update,
        choice=_choice(update),
        story=_story(update, replies),
        boards=boards,
        name=partial(spoken, board.game.appearance),
        change=_change(update),
        gap=_gap(update),
        copies=_copies(update),
        number=number,
        term=_term,
        count=count,
    )


def number(value: float) -> str:
    """Short enough for a square."""
    return signed(round(value, 3), "g" if abs(value) < 1000 else ".3g")


def _choice(update: Update) -> str:
    best = _best(update.before)
    if update.move not in best:
        return "not the highest value"
    return f"one of {len(best)} with the highest value" if len(best) > 1 else "the highest value"


def _board(
    board: Board,
    values: Values,
    kinds: Mapping[Move, str],
    instead: Mapping[Move, list[str]] | None = None,
) -> Markup:
    notes = {move: [number(value)] for move, value in values.items()} | dict(instead or {})
    return still_board(Scene.of(board, notes=notes), kinds)


def _replies(update: Update) -> list[Step]:
    """The opponent's moves that lead to s′. If several orders would, it is one of them."""
    mover, ways = update.board.to_move, [(update.board.play(update.move), list[Step]())]
    seen = set()
    for board, steps in ways:  # the list grows on the way
        if board == update.next_board:
            return steps
        if board.to_move != mover and board not in seen:
            seen.add(board)
            ways += [(board.play(move), [*steps, (board, move)]) for move in board.legal_moves]
    return []


def _story(update: Update, replies: list[Step]) -> str:
    reached, events = update.next_board, []
    if replies:
        names = [spoken(reached.game.appearance, move) for _, move in replies]
        events.append(f"{replies[0][0].to_move} replied with {listed(names)}")
    elif not reached.is_over:
        events.append(f"{reached.to_move} moves again")
    if reached.is_over:
        events.append(f"{reached.winner} won" if reached.winner else "a draw")
    return "; ".join(events)


def _change(update: Update) -> str:
    """Completes "The learner ..."."""
    old, new = number(update.old), number(update.new)
    if update.old == update.new:
        return f"left Q(s, a) at {old}"
    if old == new:
        return "changed Q(s, a) by less than 0.001"
    return f"changed Q(s, a) from {old} to {new}"


def _gap(update: Update) -> str:
    """Completes "The rule ..."."""
    if number(update.by_rule) == number(update.new):
        return f"is {abs(update.new - update.by_rule):.1g} away"
    return f"gives {number(update.by_rule)}"


def _copies(update: Update) -> str:
    def copies(size: int) -> str:
        return f"{size} symmetric {'copy' if size == 1 else 'copies'} of the move"

    moved = [each for each in update.copies if each.new != each.old]
    unlike = [each for each in update.copies if not close(each.new, update.new)]
    if unlike and update.settings.symmetry:
        return f"Symmetry is on, but the new value did not reach {copies(len(unlike))}."
    return f"By symmetry, {copies(len(moved))} changed with it." if moved else ""


def _best(values: Values) -> list[Move]:
    return [move for move, value in values.items() if value == max(values.values())]


def _term(value: float) -> str:
    return f"({number(value)})" if round(value, 3) < 0 else number(value)
