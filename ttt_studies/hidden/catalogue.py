"""The games, by name."""

import re
from os import PathLike

from ttt_core.support.errors import InputError, suggestion
from ttt_studies.hidden.duel.card_file import GUESS_CARDS, read_decks
from ttt_studies.hidden.duel.game import Duel
from ttt_studies.hidden.games import HiddenGame, ListedGame
from ttt_studies.hidden.geister.game import Geister
from ttt_studies.hidden.geister.graph import start_of
from ttt_studies.hidden.geister.rules import GeisterRules
from ttt_studies.hidden.phantom import Phantom
from ttt_studies.hidden.poker import KUHN, LEDUC

POKER = {rules.name: rules for rules in (KUHN, LEDUC)}


def load(name: str, cards: str | PathLike[str] | None = None) -> HiddenGame:
    """ "kuhn", "leduc", "phantom" with an opening, "geister" with its plies, or a deck."""
    if not isinstance(name, str):
        raise InputError(f'Give a game\'s name, such as "kuhn", not {name!r:.60}.')
    name = " ".join(name.lower().split())
    if name in POKER:
        return ListedGame(POKER[name])
    if name.partition(" ")[0] == "phantom":
        return ListedGame(Phantom.parse(name.partition(" ")[2]))
    if re.fullmatch(r"geister -?[\d.]+( .*)?", name) and not (cards and name in read_decks(cards)):
        rules = GeisterRules.parse(name.partition(" ")[2])
        start_of(rules.squares)  # which refuses a position that no game reaches
        return Geister(rules)
    decks = read_decks(GUESS_CARDS) | read_decks(cards)  # a user's deck of that name comes first
    if name not in decks:
        hint = suggestion(name, [*POKER, "phantom X4 O0 X8", "geister 8", *decks])
        raise InputError(f"There is no game or deck called {name[:60]!r}. {hint}")
    return Duel(decks[name])
