"""One update as HTML: four boards, the brief's arithmetic, and what the learner made of it."""

from collections.abc import Mapping

from ttt_core.game.board import Board
from ttt_lab.check.spy import close
from ttt_lab.play.stepper import Update, Values
from ttt_lab.support.wording import count, signed


def as_html(update: Update) -> str:
    return f'<div class="ttt-boards">{_boards(update)}</div>{_sums(update)}{_verdict(update)}'


def number(value: float) -> str:
    """Short enough for a square."""
    return signed(round(value, 3), "g" if abs(value) < 1000 else ".3g")


def _boards(update: Update) -> str:
    board, move, reached = update.board, update.move, update.next_board
    moved, written = board.play(move), _written(update.before)
    best = _best(update.before)
    choice = "the highest value" if move in best else "not the highest value"
    choice = f"one of {len(best)} with the highest value" if move in best and best[1:] else choice
    reply = [n for n in range(9) if moved.cells[n] != reached.cells[n]]
    story = [f"{moved.to_move} replied on {square}" for square in reply]
    if reached.is_over:
        story.append(f"{reached.winner} won" if reached.winner else "a draw")
    marked = dict.fromkeys(reply, "fresh") | dict.fromkeys(_best(update.ahead), "best")
    result = f"<s>{number(update.old)}</s><br>" * (update.new != update.old) + number(update.new)
    return "".join([
        _board("<b>s</b>, with its Q-values", board, written, {move: "framed"},
               f"{board.to_move} to move"),
        _board(f"<b>a</b> = square {move}", moved, {}, {move: "fresh"}, choice),
        _board(f"<b>r</b> = {number(update.reward)}, and <b>s′</b>", reached,
               _written(update.ahead), marked, "; ".join(story)),
        _board("<b>s</b>, after the update", board, _written(update.after) | {move: result},
               {move: "changed"}, f"Q(s, a): {number(update.old)} → {number(update.new)}"),
    ])  # fmt: skip


def _board(
    title: str, board: Board, notes: Mapping[int, str], kinds: Mapping[int, str], caption: str
) -> str:
    cells = []
    for square, mark in enumerate(board.cells):
        names = [f"mark-{mark.lower()}"] * (mark != ".") + [kinds.get(square, "plain")]
        classes = " ".join(f"ttt-{name}" for name in names)
        text = notes.get(square, mark.strip("."))
        cells.append(f'<td class="{classes}" title="Square {square}">{text}</td>')
    rows = "".join(f"<tr>{''.join(cells[start : start + 3])}</tr>" for start in (0, 3, 6))
    return f"<div><div>{title}</div><table>{rows}</table><small>{caption}</small></div>"


def _sums(update: Update) -> str:
    old, target, settings = update.old, update.target, update.settings
    aim = "r, as the game is over", ""
    if not update.next_board.is_over:
        terms = f"{number(update.reward)} + {settings.discount:g} × {_term(update.future)}"
        aim = "r + γ · max Q(s′, a′)", f"= {terms} "
    step = f"{number(old)} + {settings.learning_rate:g} × ({number(target)} − {_term(old)})"
    cells = [
        "The brief's target", f"= {aim[0]}", f"{aim[1]}= <b>{number(target)}</b>",
        "The brief's new value", "= Q(s, a) + η · (target − Q(s, a))",
        f"= {step} = <b>{number(update.by_rule)}</b>",
    ]  # fmt: skip
    return f'<div class="ttt-sums">{"".join(f"<span>{cell}</span>" for cell in cells)}</div>'


def _verdict(update: Update) -> str:
    old, new, rule = number(update.old), number(update.new), number(update.by_rule)
    did = f"changed Q(s, a) from {old} to {new}"
    if old == new:
        did = f"left Q(s, a) at {old}"
        did = did if update.old == update.new else "changed Q(s, a) by less than 0.001"
    if update.follows_rule:
        said = [f"The learner {did}, as the rule says."]
    else:
        gap = f"gives {rule}" if rule != new else f"is {abs(update.new - update.by_rule):.1g} away"
        said = [f"<b>This differs from the brief's rule.</b> The learner {did}; the rule {gap}."]
    said.append(_copies(update))
    if others := update.others:
        first = others[0]
        said.append(
            f"<b>It also changed {count(len(others), 'other value')}</b>, which the brief's rule "
            f"leaves alone{', such as' if others[1:] else ':'} square {first.move} of "
            f"<code>{first.board.text}</code> ({number(first.old)} → {number(first.new)})."
        )
    differs = " ttt-differs" * bool(others or not update.follows_rule)
    return f'<div class="ttt-verdict{differs}">{" ".join(filter(None, said))}</div>'


def _copies(update: Update) -> str:
    def copies(size: int) -> str:
        return f"{size} turned or mirrored {'copy' if size == 1 else 'copies'} of the move"

    moved = [each for each in update.copies if each.new != each.old]
    unlike = [each for each in update.copies if not close(each.new, update.new)]
    if unlike and update.settings.symmetry:
        return f"Symmetry is on, but the new value did not reach {copies(len(unlike))}."
    return f"By symmetry, {copies(len(moved))} changed with it." if moved else ""


def _written(values: Values) -> dict[int, str]:
    return {move: number(value) for move, value in values.items()}


def _best(values: Values) -> list[int]:
    return [move for move, value in values.items() if value == max(values.values())]


def _term(value: float) -> str:
    return f"({number(value)})" if round(value, 3) < 0 else number(value)
