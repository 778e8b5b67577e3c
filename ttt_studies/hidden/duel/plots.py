"""A position of the duel, drawn as it is and as the player to move sees it."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from ttt_core.support.errors import expect
from ttt_lab.plots.style import GREY, INK, SHADE, in_our_style, new_figure
from ttt_studies.hidden.duel.cards import Deck
from ttt_studies.hidden.duel.records import Recording
from ttt_studies.hidden.duel.rules import EMPTY, UNKNOWN, Record, hide_from

WIDTH, SLOT, MOST_HELD = 5.0, 0.92, 5  # in cards


@in_our_style
def draw_position(recording: Recording, number: int = 0) -> Figure:
    """A busy moment of a recorded game. What the mover can't see is shaded."""
    expect(recording, Recording, "Give a recording, from hidden.record")

    def interest(state: Record) -> tuple[bool, bool, int]:
        secrets = state["face_down"][1 - state["turn"] % 2].any()
        return secrets, max(state["held"]) <= MOST_HELD, (state["minion"] != EMPTY).sum()

    state = max((sitting.view for sitting in recording.positions(number)), key=interest)
    figure, mover = new_figure(2.5), state["turn"] % 2
    whole, seen = figure.subplots(1, 2)
    _draw(whole, recording.game.deck, state, f"Round {state['turn'] // 2 + 1}, as it is")
    hide_from(state, mover)
    _draw(seen, recording.game.deck, state, "As the player below sees it")
    return figure


def _draw(axes: Axes, deck: Deck, view: Record, title: str) -> None:
    axes.set(xlim=(-WIDTH / 2, WIDTH / 2), ylim=(-2.45, 2.45), title=title)
    axes.set_axis_off()
    mover = view["turn"] % 2
    for player, side in ((mover, -1), (1 - mover, 1)):
        held = view["held"][player]
        hand = list(deck.names(view["hand"][player])) or ["?"] * held
        if held > MOST_HELD:
            hand[MOST_HELD - 1 :] = [f"{held - MOST_HELD + 1} more"]
        for place, name in enumerate(hand):
            _card(axes, place - (len(hand) - 1) / 2, 2.1 * side, 0.5, name, secret=side == 1)
        note = f"{view['life'][player]} life"
        if side < 0:
            note += f", {view['mana']} mana"
        axes.text(0, 1.5 * side, note, ha="center", va="center", size=9.5)
        for lane in range(deck.lanes):
            card, x = view["minion"][player, lane], lane - (deck.lanes - 1) / 2
            text = "" if card == EMPTY else "?"
            if card not in (EMPTY, UNKNOWN):
                stats = f"{view['attack'][player, lane]}/{view['health'][player, lane]}"
                text = f"{deck.cards[card].name}\n{stats}"
            secret = side == 1 and view["face_down"][player, lane]
            _card(axes, 1.1 * x, 0.6 * side, 1.0, text, secret=secret)


def _card(axes: Axes, x: float, y: float, height: float, text: str, *, secret: bool) -> None:
    look = {
        "fc": SHADE if secret else "white",
        "ec": INK if text else GREY,
        "ls": "-" if text else ":",
    }
    box = FancyBboxPatch(
        (x - SLOT / 2, y - height / 2), SLOT, height, "round,pad=0,rounding_size=0.07"
    )
    box.set(linewidth=0.7, **look)
    axes.add_patch(box)
    lines = [line if len(line) <= 9 else f"{line[:8]}…" for line in text.split("\n")]
    axes.text(x, y, "\n".join(lines), ha="center", va="center", size=8.5, parse_math=False)
