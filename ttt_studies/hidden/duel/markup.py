"""What the widget shows, as HTML. All of it is made from the person's view."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from pathlib import Path

from ttt_core.support.files import read_text
from ttt_lab.support.wording import count
from ttt_studies.hidden.duel.cards import KINDS, MINION, Card, Deck
from ttt_studies.hidden.duel.rules import EMPTY, UNKNOWN, Record

CSS = read_text(Path(__file__).with_name("duel.css"))


def face(card: Card, stats: tuple[int, int] | None = None, note: str = "") -> str:
    """`stats` are a minion's attack and health on the board, in place of the printed ones."""
    attack, health = stats or (card.attack, card.health)
    numbers = ""
    if card.kind == MINION:
        numbers = (
            f'<span class="duel-attack">{attack}<small>attack</small></span>'
            f'<span class="duel-health">{health}<small>health</small></span>'
        )
    wordy = " duel-wordy" if len(card.name) > 8 or len(card.text) > 60 else ""
    badge = f"<span class=duel-note>{note}</span>" if note else ""
    return (
        f'<div class="duel-card duel-{KINDS[card.kind]}{wordy}">'
        f'<div class="duel-head"><span class="duel-cost" title="mana">{card.cost}</span>'
        f"<b>{escape(card.name)}</b></div>"
        f'<div class="duel-text"><i>{card.label}</i>{card.text}</div>'
        f'<div class="duel-stats">{numbers}</div>{badge}</div>'
    )


def in_full(cards: Sequence[Card]) -> str:
    """As plain text for a tooltip, since a long name may not fit on its card."""
    return "\n".join(f"{card.name}, {card.label}: {card.text}" for card in cards)


def discards(deck: Deck, view: Record, viewer: int) -> str:
    lines = []
    for title, player in (("Their discards", 1 - viewer), ("Your discards", viewer)):
        copies = Counter(deck.names(view["gone"][player]))
        names = ", ".join(f"{name} × {n}" if n > 1 else name for name, n in copies.items())
        lines.append(f"<b>{title}:</b> {escape(names) or 'none'}")
    return f'<div class="duel-discards">{"<br>".join(lines)}</div>'


def lane(deck: Deck, view: Record, number: int, viewer: int) -> str:
    theirs, ours = (_place(deck, view, player, number) for player in (1 - viewer, viewer))
    return f'{theirs}<div class="duel-lane-name">lane {number + 1}</div>{ours}'


def hero(deck: Deck, view: Record, player: int, name: str, extra: str) -> str:
    life = max(0, int(view["life"][player]))
    pile = count(deck.size - int(view["drawn"][player]), "card")
    return (
        f'<div class="duel-hero"><b>{escape(name)}</b><span class="duel-life">'
        f'<span style="width:{life / deck.life:.0%}"></span><b>{life} life</b></span>'
        f'{extra}<span class="duel-pile">{pile} to draw</span></div>'
    )


def backs(held: int) -> str:
    cards = '<i class="duel-mini"></i>' * min(held, 8)
    return f'<span class="duel-held">{cards} {held} in hand</span>'


def mana(left: int) -> str:
    return f'<span class="duel-mana">{"<i></i>" * min(left, 10)} {left} mana</span>'


def story(turns: Sequence[Sequence[str]]) -> str:
    """The latest turn first."""
    told = (f"<p><b>{first}</b> {escape(' '.join(rest))}</p>" for first, *rest in reversed(turns))
    return f'<div class="duel-story" role="log">{"".join(told) or "<p>No move yet.</p>"}</div>'


def _place(deck: Deck, view: Record, player: int, lane: int) -> str:
    card = view["minion"][player, lane]
    if card == EMPTY:
        return '<div class="duel-card duel-vacant"></div>'
    if card == UNKNOWN:
        return '<div class="duel-card duel-back"><span>a minion, face down</span></div>'
    stats = int(view["attack"][player, lane]), int(view["health"][player, lane])
    return face(deck.cards[card], stats, "face down" if view["face_down"][player, lane] else "")
