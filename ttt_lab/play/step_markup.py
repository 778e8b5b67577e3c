"""One update as HTML. The layout is in step.html, and this words what depends on the values."""

from ttt_lab.check.spy import close
from ttt_lab.play.panel import TEMPLATES
from ttt_lab.play.stepper import Update, Values
from ttt_lab.support.wording import count, signed


def as_html(update: Update) -> str:
    return TEMPLATES.get_template("step.html").render(
        update=update,
        choice=_choice(update),
        story=_story(update),
        marked=dict.fromkeys(_reply(update), "fresh") | dict.fromkeys(_best(update.ahead), "best"),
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


def _reply(update: Update) -> list[int]:
    """The square on which the opponent replied, if it did."""
    moved = update.board.play(update.move)
    return [n for n in range(9) if moved.cells[n] != update.next_board.cells[n]]


def _story(update: Update) -> str:
    opponent, reached = update.board.play(update.move).to_move, update.next_board
    events = [f"{opponent} replied on {square}" for square in _reply(update)]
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
        return f"{size} turned or mirrored {'copy' if size == 1 else 'copies'} of the move"

    moved = [each for each in update.copies if each.new != each.old]
    unlike = [each for each in update.copies if not close(each.new, update.new)]
    if unlike and update.settings.symmetry:
        return f"Symmetry is on, but the new value did not reach {copies(len(unlike))}."
    return f"By symmetry, {copies(len(moved))} changed with it." if moved else ""


def _best(values: Values) -> list[int]:
    return [move for move, value in values.items() if value == max(values.values())]


def _term(value: float) -> str:
    return f"({number(value)})" if round(value, 3) < 0 else number(value)
