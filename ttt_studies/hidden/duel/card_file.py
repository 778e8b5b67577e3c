"""cards.toml: reading it, and saying exactly what is wrong with it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.lib.npyio import NpzFile

from ttt_core.support.errors import InputError, suggestion
from ttt_core.support.files import read_text
from ttt_core.support.project import find_project
from ttt_core.support.rules import Rule, whole
from ttt_lab.support.errors import error_context
from ttt_lab.support.lenient_toml import LARGEST_FILE, lower_case, parse
from ttt_lab.support.project import SHIPPED
from ttt_studies.archives import read_archive
from ttt_studies.hidden.duel import cards as spec
from ttt_studies.hidden.duel.cards import CARD_KEYS, DECK_KEYS, MOST_CARDS, MOST_KINDS, Card, Deck

PLACE = Path("notebooks/studies/cards.toml")
GUESS_CARDS = Path(__file__).with_name("guess.toml")
LONGEST_NAME = 24


def read_decks(path: str | PathLike[str] | None = None) -> dict[str, Deck]:
    """Every deck of a file, by its name in lower case. The default is the project's own file."""
    file = _default_file() if path is None else Path(path)
    if file.suffix == ".npz":
        text = read_archive(file, "deck", ["hidden-network", "duel-games"], _stored_cards)
    else:
        text = read_text(file, LARGEST_FILE)
    with error_context(file.name):
        document = _table(parse(_quote_names(text), _type), "the file")
        _refuse_unknown(document, ["cards", "decks"], "table")
        cards, decks = {}, {}
        for name, keys in _named(document.get("cards", {}), "card").items():
            with error_context(f"card {name}"):
                cards[name.lower()] = _card(name, _table(keys, "a card"))
        for name, keys in _named(document.get("decks", {}), "deck").items():
            with error_context(f"deck {name}"):
                decks[name.lower()] = _deck(name.lower(), _table(keys, "a deck"), cards)
        if not decks:
            raise InputError("It has no deck. Add one under [decks.NAME].")
    return decks


def _stored_cards(stored: NpzFile) -> str:
    if "cards" not in stored:
        raise InputError("it holds no cards. Give the cards.toml that it was made with.")
    return str(stored["cards"])


def _quote_names(text: str) -> str:
    """TOML wants quotes around a name with spaces or accents, and people leave them out."""

    def quoted(name: re.Match[str]) -> str:
        return name[0] if re.fullmatch(r"[\w-]+", name[2], re.ASCII) else f'{name[1]}"{name[2]}"'

    return re.sub(r"(?m)^([ \t]*)([^\W\d_](?:[\w '’!-]*[\w!])?)(?=[ \t]*=)", quoted, text)


def _type(place: Sequence[str]) -> type | None:
    """The numbers of a card or a deck are all whole."""
    return int if len(place) == 3 and place[2] != "cards" else None


def _default_file() -> Path:
    with suppress(InputError):
        if (own := find_project() / PLACE).exists():
            return own
    return SHIPPED / PLACE


def _card(name: str, keys: dict[str, Any]) -> Card:
    if "kind" not in keys:
        _refuse_unknown(keys, [key for rules in CARD_KEYS.values() for key in rules])
        raise InputError(f"kind is missing. It must be {CARD_KEYS['spell']['kind'].allowed}.")
    kind = CARD_KEYS["spell"]["kind"].check("kind", keys["kind"])
    for key in keys:
        if key not in CARD_KEYS[kind] and any(key in rules for rules in CARD_KEYS.values()):
            raise InputError(f"a {kind} has no {key}. Its keys are: {', '.join(CARD_KEYS[kind])}.")
    values = _checked(keys, CARD_KEYS[kind])
    values["kind"] = spec.KINDS.index(kind)
    key, names = ("class", spec.CLASSES) if kind == "minion" else ("effect", spec.EFFECTS)
    return Card(name, trait=list(names).index(values.pop(key)), **values)


def _deck(name: str, keys: dict[str, Any], known: Mapping[str, Card]) -> Deck:
    if name in ("kuhn", "leduc") or name.split()[0] == "phantom":
        raise InputError("that name belongs to another game.")
    listed = Rule("a table such as { Squire = 2, Bolt = 1 }", lambda v: isinstance(v, dict))
    values, cards = _checked(keys, DECK_KEYS | {"cards": listed}), []
    for card, copies in _named(values.pop("cards"), "card").items():
        if card.lower() not in known:
            hint = suggestion(card, [each.name for each in known.values()]) if known else ""
            raise InputError(f"{card} is not defined under [cards]. {hint}".strip())
        if copies := whole(0, MOST_CARDS).check(f"the number of copies of {card}", copies):
            cards.append(replace(known[card.lower()], copies=copies))
    cards.sort(key=lambda card: (card.numbers, card.name.lower()))
    deck = Deck(name, tuple(cards), **values)
    _check_playable(deck)
    return deck


def _check_playable(deck: Deck) -> None:
    if not 1 <= deck.size <= MOST_CARDS:
        raise InputError(f"it has {deck.size} cards, and must have 1 to {MOST_CARDS}.")
    if len(deck.cards) > MOST_KINDS:
        raise InputError(f"it has {len(deck.cards)} different cards; the limit is {MOST_KINDS}.")
    if (hand := deck.hand + deck.extra_cards) > deck.size:
        raise InputError(f"a hand of {hand} can't be dealt from its {deck.size} cards.")
    if deck.mana > deck.most_mana:
        raise InputError(f"mana starts at {deck.mana}, above most_mana, {deck.most_mana}.")
    mana = deck.last_mana
    for card in sorted(deck.cards, key=lambda card: card.cost):
        if card.cost > mana:
            raise InputError(f"{card.name} costs {card.cost}, but mana never goes above {mana}.")
        if card.kind != spec.MINION and card.trait == spec.MANA:
            gain = spec.MOST_AMOUNT if card.amount == spec.ITS_ATTACK else card.amount
            mana += card.copies * max(0, gain - card.cost)
        if card.kind == spec.SACRIFICE and deck.cards[0].kind != spec.MINION:
            raise InputError(f"{card.name} needs a minion to give up, and the deck has none.")


def _checked(keys: dict[str, Any], rules: Mapping[str, Rule]) -> dict[str, Any]:
    _refuse_unknown(keys, list(rules))
    for key, rule in rules.items():
        if key not in keys:
            raise InputError(f"{key} is missing. It must be {rule.allowed}.")
    return {key: rule.check(key, keys[key]) for key, rule in rules.items()}


def _refuse_unknown(keys: Mapping[str, Any], known: list[str], noun: str = "key") -> None:
    for key in keys:
        if key not in known:
            hint = suggestion(key, dict.fromkeys(known))
            raise InputError(f"there is no {noun} called {key[:60]}. {hint}")


def _table(keys: object, noun: str) -> dict[str, Any]:
    if not isinstance(keys, dict):
        raise InputError(f"{noun} must be a table of keys, not {keys!r:.60}.")
    return lower_case(keys)


def _named(table: Any, noun: str) -> dict[str, Any]:
    """Names keep their letter case, but may not differ by that alone."""
    _table(table, f"the list of {noun}s")
    tidy = {" ".join(unicodedata.normalize("NFC", name).split()): v for name, v in table.items()}
    if len(lower_case(tidy)) < len(table):
        raise InputError(f"two {noun}s have names that differ only by their spaces.")
    for name in tidy:
        if not 1 <= len(name) <= LONGEST_NAME or not name.isprintable():
            raise InputError(
                f"a {noun} can't be called {name[:60]!r}. A name has 1 to {LONGEST_NAME} "
                "characters, all printable."
            )
    return tidy
