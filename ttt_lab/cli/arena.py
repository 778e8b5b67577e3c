"""`ttt arena`. Its code is among the studies, which a hand-in leaves out."""

import argparse
from functools import partial
from importlib import import_module
from pathlib import Path

from ttt_core.support.errors import InputError


def arena(options: argparse.Namespace) -> None:
    """Host games between programs, or enter a player in them."""
    try:
        commands = import_module("ttt_studies.arena.commands")
    except ModuleNotFoundError as error:
        if error.name not in ("ttt_studies", "ttt_studies.arena"):
            raise
        raise InputError(
            "The arena is one of the studies, which this copy lacks, as every hand-in does. "
            "Install the whole project to use it."
        ) from None
    getattr(commands, options.action)(options)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    serve, join = (
        actions.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in (
            ("serve", "Host a league or a championship, and keep its records and standings."),
            ("join", "Play at a server, with one of our players, a saved agent or a UCI engine."),
        )
    )
    add = serve.add_argument
    add(
        "--game",
        required=True,
        help="nim, game.py:Mine, ...; or an m,n,k game such as 3,3,3; or a deck",
    )
    add("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (default: this one)")
    add("--port", type=int, default=4081, help="0 takes any free one (default: %(default)s)")
    add("--folder", type=Path, help="for the records (default: one for this game, in arena/)")
    add("--championship", nargs="+", metavar="NAME", help="a round robin among these, no league")
    add("--rounds", type=int, metavar="N", help="how often each pair plays both sides (default: 1)")
    clock = partial(add, type=float, metavar="SECONDS")
    clock("--total", default=60, help="for each player's whole game (default: %(default)s)")
    clock("--allowance", default=10, help="free at each move (default: %(default)s)")
    clock("--increment", default=0, help="added after each move (default: %(default)s)")

    add, who = join.add_argument, join.add_mutually_exclusive_group(required=True)
    add("address", nargs="?", default="127.0.0.1:4081", metavar="HOST:PORT", help="%(default)s")
    who.add_argument(
        "--player",
        help="random, uct[:PLAYOUTS], alpha-beta[:DEPTH], prover, minimax, win-or-block, "
        "rule-based, or an agent's file",
    )
    who.add_argument("--uci", metavar="COMMAND", help="an engine, such as fairy-stockfish")
    add("--game", help="your copy of the rules, if the server's game is a user's")
    add("--name", required=True, help="up to 32 characters, without spaces")
    add("--password", help="it travels unencrypted; if left out, you are asked for it")
    add("--games", type=int, metavar="N", help="leave after so many")
    add("--seed", type=int, default=0, help="for the player's luck (default: %(default)s)")
    add("--think", type=float, metavar="SECONDS", help="an engine's time for a move (default: 1)")
    for each in (serve, join):
        each.add_argument(
            "--cards", type=Path, metavar="FILE", help="the duel's, if not cards.toml"
        )
