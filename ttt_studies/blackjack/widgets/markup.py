"""What the widgets show, as HTML: cards, the table, and a sheet of Q-values."""

from collections.abc import Sequence
from pathlib import Path

from ttt_core.game.listing import DRAW, LOSS, WIN
from ttt_core.support.files import read_text
from ttt_lab.support.wording import count, signed
from ttt_studies.blackjack.judge import hit_chances
from ttt_studies.blackjack.plots import CARD_NAMES, COLUMNS
from ttt_studies.blackjack.policy import Strategy
from ttt_studies.blackjack.rules import BUST, PLAYABLE, total_of
from ttt_studies.blackjack.table import RANKS, SUITS, BlackjackTable, PlayingCard, Seat

CSS = read_text(Path(__file__).with_name("blackjack.css"))
RESULTS = {WIN: "wins", DRAW: "pushes", LOSS: "loses"}
SHAPES = {  # each suit, about 20 units across, so that no font is needed
    "spades": "M0-10C5-4 10-1 10 3S3 9 1 4L3 10H-3L-1 4C-3 9-10 7-10 3S-5-4 0-10Z",
    "hearts": "M0 10C-4 4-10 1-10-4S-2-11 0-5C2-11 10-9 10-4S4 4 0 10Z",
    "diamonds": "M0-10L8 0 0 10-8 0Z",
    "clubs": "M-3-2A4.6 4.6 0 1 1 3-2 4.6 4.6 0 1 1 1 4L3 10H-3L-1 4A4.6 4.6 0 1 1-3-2Z",
}
_CORNERS = [(x, y) for x in (-1, 1) for y in (-1, 1)]
_SIX, _EIGHT = [*_CORNERS, (-1, 0), (1, 0)], [*_CORNERS, *((x, y / 3) for x, y in _CORNERS)]
PIPS = (  # [rank]: places on the face, from −1 to 1
    [(0, 0)], [(0, -1), (0, 1)], [(0, -1), (0, 0), (0, 1)], _CORNERS, [*_CORNERS, (0, 0)], _SIX,
    [*_SIX, (0, -0.5)], [*_SIX, (0, -0.5), (0, 0.5)], [*_EIGHT, (0, 0)],
    [*_EIGHT, (0, -0.66), (0, 0.66)],
)  # fmt: skip


def felt(table: BlackjackTable) -> str:
    """The dealer, with one card face down while anybody has to choose, and below it the seats."""
    shown: Sequence[PlayingCard | None] = [table.dealer[0], None] if table.turn else table.dealer
    total = "" if table.turn else total_text(table, table.dealer)
    rule = f"The dealer stands on {table.rules.dealer_stands}"
    if table.rules.natural_wins:
        rule += " · Your two-card 21 beats other 21s"
    seats = "".join(_seat(table, seat, n) for n, seat in enumerate(table.seats, 1))
    return (
        f'<div class="bj-felt"><div class="bj-dealer"><div class="bj-name">Dealer {total}</div>'
        f'{_cards(shown)}</div><div class="bj-rule">{rule}</div>'
        f'<div class="bj-seats">{seats}</div></div>'
    )


def total_text(table: BlackjackTable, cards: Sequence[PlayingCard]) -> str:
    hand = table.hand_of(cards)
    if hand == BUST:
        text = "bust"
    else:
        text = f"soft {total_of(hand)}" if hand > BUST else str(total_of(hand))
    return f'<span class="bj-total">{text}</span>' if cards else ""


def q_sheet(policy: Strategy, best: Strategy) -> str:
    """Both values in each situation, with the choice in bold, and a frame if it is wrong."""
    hits, right, sheets = hit_chances(policy), hit_chances(best), []
    cards = "".join(f"<th>{CARD_NAMES[card]}</th>" for card in COLUMNS)
    for soft in (False, True):
        rows = [f"<tr><th>{'Soft' if soft else 'Hard'}</th>{cards}</tr>"]
        for hand in (hand for hand in PLAYABLE if (hand > BUST) == soft):
            cells = []
            for card in COLUMNS:
                kind = {0: "bj-stand", 1: "bj-hit"}.get(hits[hand, card], "")
                if abs(hits[hand, card] - right[hand, card]) == 1:
                    kind += " bj-wrong"
                values = policy.q_values(total_of(hand), card + 1, soft)
                lines = "".join(f"<span>{_brief(value)}</span>" for value in values)
                cells.append(f'<td class="{kind}">{lines}</td>')
            rows.append(f"<tr><th>{total_of(hand)}</th>{''.join(cells)}</tr>")
        sheets.append(f"<table>{''.join(rows)}</table>")
    return f'<div class="bj-sheets">{"".join(sheets)}</div>'


def _seat(table: BlackjackTable, seat: Seat, number: int) -> str:
    hands, (lost, pushed, won) = seat.counts.total(), (seat.counts[r] for r in (LOSS, DRAW, WIN))
    state = "to play" if seat is table.turn else "" if seat.result is None else RESULTS[seat.result]
    badge = f'<span class="bj-badge bj-{state.replace(" ", "-")}">{state}</span>' if state else ""
    classes = "bj-seat bj-turn" if seat is table.turn else "bj-seat"
    share = f" · {won / hands:.1%} won · net {signed(won - lost, '+,.0f')}" if hands else ""
    return (
        f'<div class="{classes}">{_cards(seat.cards)}'
        f'<div class="bj-state">{total_text(table, seat.cards)} {badge}</div>'
        f'<div class="bj-name">Seat {number}: {seat.player}</div>'
        f'<div class="bj-counts">{won:,} won, {pushed:,} pushed, {lost:,} lost<br>'
        f"{count(hands, 'hand')}{share}</div></div>"
    )


def _cards(cards: Sequence[PlayingCard | None]) -> str:
    drawn = "".join(f'<span class="bj-card">{_card(card)}</span>' for card in cards)
    return f'<div class="bj-cards">{drawn or 2 * "<span class=bj-place></span>"}</div>'


def _card(card: PlayingCard | None) -> str:
    name, face = "a card face down", (
        '<rect x="6" y="6" width="64" height="94" rx="4" fill="#1d4e89"/>'
        '<path d="M38 16L62 53 38 90 14 53ZM38 34L50 53 38 72 26 53Z" '
        'fill="none" stroke="#cfe0f5"/>'
    )  # fmt: skip
    if card:
        rank, suit = RANKS[card.rank], SUITS[card.suit]

        def pip(x: float, y: float, size: float) -> str:
            return f'<path d="{SHAPES[suit]}" transform="translate({x} {y:.1f}) scale({size})"/>'

        corner = f'<text x="11" y="17" font-size="14">{rank}</text>{pip(11, 26, 0.45)}'
        if card.rank < len(PIPS):
            size = 0.58 if card.rank else 1.6
            middle = "".join(pip(38 + 11 * x, 53 + 29 * y, size) for x, y in PIPS[card.rank])
        else:
            frame = '<rect x="21" y="20" width="34" height="66" rx="3" fill="#f7edcf"/>'
            middle = f'{frame}<text x="38" y="54" font-size="28">{rank}</text>{pip(38, 70, 0.8)}'
        ink = "#c1121f" if suit in ("hearts", "diamonds") else "#1a1a1a"
        name = f"{rank} of {suit}"
        face = f'<g fill="{ink}">{corner}<g transform="rotate(180 38 53)">{corner}</g>{middle}</g>'
    return (
        f'<svg role="img" aria-label="{name}" width="76" height="106" viewBox="0 0 76 106">'
        f'<rect x=".5" y=".5" width="75" height="105" rx="7" fill="white" stroke="#999"/>'
        f"{face}</svg>"
    )


def _brief(value: float) -> str:
    return signed(
        round(value, 2), ".2f" if abs(value) < 10 else ".0f" if abs(value) < 1e4 else ".0e"
    )
