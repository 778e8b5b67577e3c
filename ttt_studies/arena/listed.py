"""Any game that a page of rules describes, over the line, and our players of it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ttt_core.game.board import Game
from ttt_core.game.listing import X
from ttt_core.game.loading import load_game
from ttt_core.game.names import is_in_a_file, without_folder
from ttt_core.game.players import SCRIPTED, policy_of, scripted
from ttt_core.game.rules import Move, move_text
from ttt_core.games import PAGES
from ttt_core.support.errors import InputError, suggestion
from ttt_lab.grading.players import load_player
from ttt_lab.views.scene import Scene, latest_steps
from ttt_studies.arena.games import HostedGame, OpenGame
from ttt_studies.arena.protocol import RULES


class ListedGame(HostedGame):
    def __init__(self, game: Game) -> None:
        self.game, self.name = game, without_folder(game.name)

    @property
    def terms(self) -> dict[str, str]:
        return {"Game": self.name, "Rules": self.game.rules_hash}

    def start(self, meeting: str = "") -> "Playthrough":
        return Playthrough(self.game)


class Playthrough(OpenGame):
    def __init__(self, game: Game) -> None:
        self.board, self._moves = game.start, list[Move]()

    def move(self, text: str) -> bool:
        moves = {self.text_of(move): move for move in self.board.legal_moves}
        if text not in moves:
            return False
        self._moves.append(moves[text])
        self.board = board = self.board.play(moves[text])
        self.mover = "XO".index(board.to_move)
        if board.is_over:
            self.ending = RULES, (0, 0.5, 1)[board.game.graph.result[X, board.position]]
        return True

    def prompt(self) -> list[str]:
        """With this, a client needs no rules of its own."""
        moves = list(map(self.text_of, self.board.legal_moves))
        return [json.dumps({"board": self.board.text, "moves": moves})]

    def text_of(self, move: Move) -> str:
        """Text that would not get through as a line is escaped as in a web address."""
        text = move_text(move)
        return text if text.isprintable() and text == text.strip() else quote(text)

    def scene(self) -> Scene:
        return Scene.of(self.board, latest_steps(self.board.game, self._moves))


def game_at(terms: dict[str, str], ours: Any) -> ListedGame:
    """The server's game, from the rules or the agent's game that we have, or else by its name.

    A server may name any file, so a name from a server is taken only for one of our own games.
    """
    if ours is None and (is_in_a_file(terms["Game"]) or terms["Game"].split("(")[0] not in PAGES):
        raise InputError(
            f"The server's game is {terms['Game']}, which is not one of ours. Give your copy of "
            "its rules, as in --game game.py:Mine, or game= in Python."
        )
    game = load_game(terms["Game"] if ours is None else ours)
    if game.rules_hash != terms["Rules"]:
        raise InputError(
            f"The server's game is {terms['Game']} with the hash {terms['Rules']}, and ours is "
            f"{without_folder(game.name)} with the hash {game.rules_hash}."
        )
    return ListedGame(game)


def chooser(player: Any, game: Game) -> Callable[[Playthrough, np.random.Generator, float], str]:
    """From a scripted player's name, a file, or anything that `grade` takes."""
    if isinstance(player, str):
        names = [name.replace(" ", "-") for name in SCRIPTED]
        if (name := "-".join(player.lower().split())) not in names:
            raise InputError(
                f"{without_folder(game.name)} has no player {player[:40]!r}. "
                f"{suggestion(name, names)}"
            )
        policy = scripted(game, name.replace("-", " "))
    else:
        policy = policy_of(game, load_player(player) if isinstance(player, Path) else player)

    def choose(play: Playthrough, rng: np.random.Generator, _: float) -> str:
        chances = policy[play.board.edges]
        choice = rng.choice(len(chances), p=chances / chances.sum())
        return play.text_of(play.board.legal_moves[choice])

    return choose
