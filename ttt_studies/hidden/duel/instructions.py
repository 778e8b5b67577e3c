"""How to play, with a deck's own numbers and only the kinds of card that it has."""

from ttt_lab.support.wording import count
from ttt_studies.hidden.duel.cards import MINION, SACRIFICE, SPELL, Deck

BY_KIND = {
    MINION: (
        "Minions",
        "go face down into a lane where you have none, and turn up when they fight or an effect "
        "touches them. When you end your turn, yours attack, but not those that have just arrived. "
        "Each hits the minion opposite, which strikes back, or else the hero. Wounds stay, and a "
        "minion without health is discarded. Any exception is written on its card.",
    ),
    SPELL: ("Spells", "do what they say at once, and are discarded."),
    SACRIFICE: (
        "Sacrifices",
        "do what they say at once, but also cost one of your minions: the one whose lane you "
        "click. Both cards are discarded.",
    ),
}


def how_to_play(deck: Deck) -> str:
    """As HTML, folded away."""
    kinds = {card.kind for card in deck.cards}
    choice = extra = ""
    if deck.lanes > 1 and MINION in kinds:
        choice = " Of the lanes with no minion on either side, only the first is on offer."
    if deck.extra_cards:
        extra = f", and whoever goes second starts with {count(deck.extra_cards, 'more card')}"
    parts = [
        (
            "The aim",
            f"is to bring the other hero from {deck.life} life to 0, or to have more life after "
            f"round {deck.rounds}. Equal life is then a draw. A round is a turn for each player.",
        ),
        (
            "A turn",
            "starts with drawing a card, except the game's very first. To play a card, click it "
            "and then a lane that lights up. Play as many as you can pay for, and press End turn."
            + choice,
        ),
        ("Mana", f"pays for cards; the cost is the number in a card's blue circle. {_mana(deck)}"),
        *(BY_KIND[kind] for kind in sorted(kinds)),
        ("Seats", f"swap after each finished game. You go first in the first game{extra}."),
    ]
    text = "".join(f"<p><b>{subject}</b> {rest}</p>" for subject, rest in parts)
    return f"<details><summary>How to play</summary>{text}</details>"


def _mana(deck: Deck) -> str:
    amount = f"{deck.mana} in each turn"
    if deck.last_mana > deck.mana:
        amount = f"{deck.mana} in round 1, and one more in each later round, up to {deck.last_mana}"
    return f"You get {amount}. What you don't spend in a turn is lost."
