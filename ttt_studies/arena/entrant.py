"""Entering a player: it gets ready first, and only then logs in."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import whole
from ttt_lab.grading.players import load_player
from ttt_studies.arena import listed
from ttt_studies.arena.board_players import Chooser, chooser
from ttt_studies.arena.catalogue import load_deck
from ttt_studies.arena.client import (
    GameResult,
    SeatedPlayer,
    ask_terms,
    is_prompt,
    logged_in,
    move_in,
    play_game,
)
from ttt_studies.arena.duel_players import DuelSeat, policy_for
from ttt_studies.arena.duels import Cards
from ttt_studies.arena.games import BoardGame, HostedGame, OpenGame, grid_of
from ttt_studies.arena.protocol import SIGNS, check_login
from ttt_studies.arena.uci import engine_for

Seater = Callable[[int, np.random.Generator], SeatedPlayer]  # from a seat's number


class Uci(NamedTuple):
    command: str
    think: float  # seconds for a move


@dataclass
class OpenSeat:
    """It follows the game by the moves that it hears, so it has no use for a prompt."""

    play: OpenGame
    seat: int
    choose: Callable[[Any, np.random.Generator, float], object]
    rng: np.random.Generator

    def answer(self, line: str, seconds: float) -> str | None:
        if (move := move_in(line)) is not None:
            self.play.move(move)
        if is_prompt(line) or self.play.ending or self.play.mover != self.seat:
            return None
        return str(self.choose(self.play, self.rng, seconds))


def join(
    address: str,
    player: Any,
    name: str,
    password: str,
    *,
    games: int | None = None,
    seed: int = 0,
    cards: str | PathLike[str] | None = None,
    game: Any = None,
) -> list[GameResult]:
    """Play at a server, for so many games or until its championship has none left.

    `game` is our copy of the rules, if the server's game is a user's and the player is no agent.
    """
    with progress(games or 0, "games") as advance:
        outcomes = []
        for outcome in visit(address, player, name, password, games, seed, cards, game):
            outcomes.append(outcome)
            advance(1)
    return outcomes


def visit(
    address: str,
    player: Any,
    name: str,
    password: str,
    games: int | None,
    seed: int,
    cards: str | PathLike[str] | None,
    rules: Any = None,
    announce: Callable[[str], object] = lambda game: None,
) -> Iterator[GameResult]:
    check_login(name, password)
    seed = SEED.check("seed", seed)
    games = None if games is None else whole(1, 10**9).check("games", games)
    terms = ask_terms(address)
    game: HostedGame
    if "Rules" in terms:
        player = load_player(path) if (path := _file_of(player)) else player
        game = listed.game_at(terms, rules or getattr(player, "game", None))
    else:
        game = grid_of(terms["Game"]) or load_deck(terms["Game"], Path(cards) if cards else None)
        if not game.terms.items() <= terms.items():
            raise InputError(
                f"The server's deck {game.name} differs from ours. Give its file of cards with "
                "--cards."
            )
    with ready(player, game) as seater:
        yield from play_on(
            address, seater, name, password, games, seed, lambda: announce(game.name)
        )


def play_on(
    address: str,
    seater: Seater,
    name: str,
    password: str,
    games: int | None,
    seed: int,
    announce: Callable[[], object] = lambda: None,
) -> Iterator[GameResult]:
    """A game's luck comes from the seed, the names and the round, not from the order of play."""
    with logged_in(address, name, password) as link:
        announce()
        for number in count(1):
            summary = link.read_block("Game_Summary")
            which = " ".join(summary[key] for key in ("Name+", "Name-", "Round", "Your_Turn"))
            rng = np.random.default_rng([seed, zlib.crc32(which.encode())])
            is_last = number == games or summary.get("Games_Left") == "1"
            yield play_game(link, summary, seater(SIGNS.index(summary["Your_Turn"]), rng), is_last)
            if is_last:
                return


@contextmanager
def ready(player: Any, game: HostedGame) -> Iterator[Seater]:
    """It is asked for one move now, so that it compiles, or fails, while no clock runs."""
    player, rng = _file_of(player) or player, np.random.default_rng(0)
    if isinstance(game, Cards):
        if isinstance(player, Uci):
            raise InputError("A UCI engine can't play the card duel.")
        policy = policy_for(player, game.duel)
        DuelSeat(game.duel, 0, policy, rng).action(game.start().seen)
        yield lambda seat, rng: DuelSeat(game.duel, seat, policy, rng)
    elif isinstance(game, BoardGame):
        with _chooser(player, game) as choose:
            choose(marks := game.start(), rng, 0.1)
            marks.position.play(0).is_over  # noqa: B018  # the rules have compiled code too
            yield lambda seat, rng: OpenSeat(game.start(), seat, choose, rng)
    elif isinstance(game, listed.ListedGame):
        if isinstance(player, Uci):
            raise InputError(f"A UCI engine plays only m,n,k games, and not {game.name}.")
        pick = listed.chooser(player, game.game)
        yield lambda seat, rng: OpenSeat(game.start(), seat, pick, rng)


def _file_of(player: Any) -> Path | None:
    is_file = isinstance(player, PathLike) or (isinstance(player, str) and Path(player).suffix)
    return Path(player) if is_file else None


@contextmanager
def _chooser(player: Any, grid: BoardGame) -> Iterator[Chooser]:
    if not isinstance(player, Uci):
        yield chooser(player, grid)
        return
    with engine_for(player.command, grid) as engine:
        yield lambda marks, _, seconds: engine.move(marks, min(player.think, seconds / 2))
