"""`ttt arena serve` and `ttt arena join`. Their flags are in ttt_lab/cli/arena.py."""

import argparse
import asyncio
import getpass
import re
import sys
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from ttt_core.support.errors import InputError
from ttt_core.support.files import noting_writes
from ttt_core.support.rules import number
from ttt_lab.support.wording import count
from ttt_studies.arena.catalogue import load_game
from ttt_studies.arena.hosting import address_of, listening, set_up
from ttt_studies.arena.pairing import Championship, League
from ttt_studies.arena.protocol import Clock
from ttt_studies.arena.records import GAMES, PAGE
from ttt_studies.arena.server import Server
from ttt_studies.arena.standings import spelled


def serve(options: argparse.Namespace) -> None:
    if options.rounds is not None and not options.championship:
        raise InputError("--rounds belongs to a --championship.")
    rounds = 1 if options.rounds is None else options.rounds
    scheme = Championship(options.championship, rounds) if options.championship else League()
    clock = Clock(options.total, options.allowance, options.increment)
    game = load_game(options.game, options.cards)
    folder = options.folder or Path("arena", re.sub(r"\W+", "-", f"{scheme.kind} {game.name}"))
    with (
        listening(options.host, options.port) as listener,
        set_up(game, clock, scheme, folder) as server,
        noting_writes([]),  # the page, again and again
    ):
        address = address_of(listener)
        print(f"Listening on {address}", flush=True)
        print(f"A {scheme.kind} of {game.name}, in {folder}. {scheme.state(())}")
        print(f"The standings are at http://{address}/ and in {folder / PAGE}.", flush=True)
        if scheme.is_over:
            print("This folder's event was already over. For a new one, give another --folder.")
        for note in (note for journal in server.folder.journals for note in journal.notes):
            print(note, file=sys.stderr)
        # Only on a terminal: a pipe that nobody reads would fill up, and stop every game.
        with tqdm(bar_format="{desc}", leave=False, disable=None) as bar:
            try:
                asyncio.run(server.run(listener, lambda: bar.set_description_str(_state(server))))
            except KeyboardInterrupt as stop:
                stop.add_note(f"{folder / GAMES} has {count(len(scheme.records), 'game')}.")
                stop.add_note("The same command goes on from there.")
                raise
    print(scheme.state(()), f"{'Rank':>4}  {'Points':>9}  {'Rating':>6}  Player", sep="\n")
    for row in server.standings:
        print(f"{row.rank:>4}  {row.points:>9,.1f}  {spelled(row.rating):>6}  {row.name}")
    print(f"The final standings are in {folder / PAGE}.")


def _state(server: Server) -> str:
    if not server.is_live:
        return "Stopping, once any open page has had time to load the last standings."
    return f"{count(len(server.guests), 'player')} here. {server.scheme.state(server.guests)}"


def join(options: argparse.Namespace) -> None:
    from ttt_studies.arena.entrant import Uci, visit  # the server needs no player

    if options.think is not None and options.uci is None:
        raise InputError("--think belongs to --uci. Our searchers take a number, as in uct:1000.")
    think = number(0.001, 3600).check("--think", 1 if options.think is None else options.think)
    player = options.player if options.uci is None else Uci(options.uci, think)
    password, scores = options.password or _asked_password(), Counter[float]()
    outcomes = visit(
        options.address, player, options.name, password, options.games, options.seed, options.cards,
        options.game, lambda game: print(f"Logged in as {options.name}, to play {game}."),
    )  # fmt: skip
    try:
        for game, side, opponent, score, reason in outcomes:
            scores[score] += 1
            how = {1: "won", 0.5: "drew", 0: "lost"}[score]
            print(f"Game {game}, as {side} against {opponent}: {how} ({reason})")
    finally:
        if scores:
            print(f"Won {scores[1]:,}, drew {scores[0.5]:,} and lost {scores[0]:,}.")


def _asked_password() -> str:
    if not sys.stdin.isatty():
        raise InputError("There is no terminal to ask for a password on. Give --password.")
    return getpass.getpass("Password (a name keeps its first one): ")
