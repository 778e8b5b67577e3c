"""What the report says of its game. All of it is read from the listing, so it fits any game."""

from typing import Any

import numpy as np
import pandas as pd

from ttt_core.game.board import Board, Game
from ttt_core.game.judge import references
from ttt_core.game.listing import DRAW, LOSS, START, WIN, X
from ttt_core.game.loading import load_game
from ttt_core.game.names import is_in_a_file
from ttt_core.learning.settings import game_of
from ttt_core.support.user_source import read_source
from ttt_lab.grading.soundness import perfect_play, what_sound_means, winner_and_loser
from ttt_lab.notebook.display import code, say
from ttt_lab.notebook.runs import load_file
from ttt_lab.support.wording import as_markdown, listed, score_text

MOST_IMAGES = 8  # in a figure


def game_or_projects(name: Any = None) -> Game:
    """The game that is named, or else the project's, or tic-tac-toe outside any project."""
    if name is not None:
        return load_game(name)
    return game_of(load_file().training)


def title(game: Any = None) -> str:
    """The game's title, as Markdown."""
    return as_markdown(game_or_projects(game).title)


def counts(game: Any = None) -> dict[str, int]:
    """The numbers of positions, final positions, games and Q-values, counted from the rules."""
    listing = game_or_projects(game)
    routes = [0] * listing.positions  # Python's own numbers, which never overflow
    routes[START] = 1
    for parent, child in zip(listing.parent.tolist(), listing.graph.child.tolist(), strict=True):
        routes[child] += routes[parent]
    final = np.flatnonzero(~listing.unfinished).tolist()
    return {
        "positions": listing.positions,
        "distinct positions": len(np.unique(listing.like)),
        "final positions": len(final),
        "games": sum(routes[position] for position in final),
        "values": len(listing.parent),
        "distinct values": int(listing.entries(True).max()) + 1,
    }


def yardsticks(game: Any = None) -> pd.DataFrame:
    """The exact grades of four solved players, indexed by "random", "minimax", "safe", "best"."""
    grades = references(game_or_projects(game))
    return pd.DataFrame({name: vars(grade) for name, grade in grades.items()}).T


def explain_rules(game: Any = None) -> str:
    """How the game is played, and how its boards and moves are written."""
    listing = game_or_projects(game)
    looks, cells = listing.appearance, len(listing.start.cells)
    sentences = [as_markdown(looks.description), "The players are X and O, and X always starts."]
    if isinstance(state := listing.start.state, str | tuple) and "`" not in repr(state):
        form = "text" if isinstance(state, str) else "a tuple"
        sentences.append(f"A board is encoded as {form}, and the first is `{state!r}`.")
    if looks.width:
        sentences.append(
            f"A board is drawn on a grid of {cells} cells, numbered 0 to {cells - 1} row by row."
        )
    kinds = {type(move) if looks.width else str for move in listing.moves}
    ways = {int: "by a cell", tuple: "by several cells in turn", str: "by a label"}
    named = listed([way for kind, way in ways.items() if kind in kinds], "or")
    first = as_markdown(looks.move_name(listing.start.legal_moves[0]))
    return " ".join([*sentences, f"A move is named {named}, as in {first}."]).strip()


def list_rules() -> None:
    """Show the source of the project's page of rules, unless that is one of ours."""
    name = load_file().training.game
    if is_in_a_file(name):
        say('The rules that run are in [the listing below](#rules-code-0 "Listing").')
        for n, (path, text) in enumerate(reversed(list(read_source(name).texts.items()))):
            code(text, f"rules-code-{n}", f"The rules, from `{path.name}`.")


def example_boards(game: Any = None) -> dict[str, Board]:
    """The start, a board from mid-game, and one for each end that looks different, by heading."""
    listing = game_or_projects(game)
    going, examples = np.flatnonzero(listing.unfinished), {"The start": listing.start}
    if len(going) > 1:
        middle = listing.board_at(going[len(going) // 2])
        examples[f"{middle.to_move} to move"] = middle
    for result, heading in ((WIN, "X has won"), (LOSS, "O has won"), (DRAW, "Drawn")):
        ends = np.flatnonzero(~listing.unfinished & (listing.graph.result[X] == result))
        for board in map(listing.board_at, ends[len(ends) // 2 :][:1]):
            if board.cells not in [shown.cells for shown in examples.values()]:
                examples[heading] = board
    return examples


def openings(game: Any = None) -> list[Board]:
    """The start, and the boards after up to three first moves that are not alike."""
    listing = game_or_projects(game)
    kinds: dict[int, Board] = {}
    for board in map(listing.start.play, listing.start.legal_moves):
        if not board.is_over:
            kinds.setdefault(listing.like[board.position], board)
    return [listing.start, *list(kinds.values())[:3]]


def like_boards(game: Any = None) -> list[Board]:
    """An early position that has as many like ones as any, with those."""
    listing = game_or_projects(game)
    sizes = np.minimum(np.bincount(listing.like)[listing.like], MOST_IMAGES)
    board = listing.board_at(int(sizes.argmax()))
    return list(dict.fromkeys(board.symmetries()))[:MOST_IMAGES]


def explain_size(game: Any = None) -> str:
    """How many games and positions there are, and what symmetry saves."""
    listing, n = game_or_projects(game), counts(game)
    text = (
        f"These rules allow {n['games']:,} different games, which pass through "
        f"{n['positions']:,} positions, {n['final positions']:,} of them final. "
    )
    if not listing.has_symmetry:
        return f"{text}There are {n['values']:,} pairs of a position and a legal move."
    symmetry = (listing.course or listing).rules.symmetry
    figure = '[the next figure](#symmetries "Figure")'
    if isinstance(symmetry, str):
        change = "Mirroring" if symmetry == "mirror" else "Turning or mirroring"
        text += f"{change} a board, as in {figure}, changes nothing that matters. "
    else:
        text += f"Some positions, such as those of {figure}, differ in nothing that matters. "
    return (
        f"{text}Counting such copies once leaves {n['distinct positions']:,} positions, and cuts "
        f"the pairs of a position and a legal move from {n['values']:,} to "
        f"{n['distinct values']:,}."
    )


def explain_value(game: Any = None, *, brief: bool = False) -> str:
    """How perfect play ends, and what soundness therefore asks of an agent."""
    listing = game_or_projects(game)
    text = (
        f"With perfect play {perfect_play(listing)}, so a sound agent {what_sound_means(listing)}"
    )
    if listing.value == 0.5:
        return f"{text}: it is *unbeatable*."
    if brief:
        return f"{text}."
    return (
        f"{text}. As {winner_and_loser(listing)[1]} it can be beaten whatever it does, and "
        "only its score shows how well it plays there."
    )


def explain_yardsticks(game: Any = None) -> str:
    """The floor, minimax's score and the ceiling."""
    grades = references(game_or_projects(game))
    score = {name: grade.expected_score for name, grade in grades.items()}
    minimax = "Minimax is sound, and happens to score as much as any sound player can."
    if score["minimax"] < score["safe"] - 1e-9:
        places = {name: score_text(score[name]) for name in ("minimax", "safe")}
        how_much = "a little less than it could"
        if places["minimax"] != places["safe"]:
            how_much = f"only {places['minimax']}"
        minimax = (
            f"Minimax is sound, but scores {how_much}, because it expects perfect replies and so "
            "sets no traps on purpose."
        )
    return (
        f"Random play sets the *floor* of {score['random']:.1f}. {minimax} The most that a sound "
        f"player can score is {score_text(score['safe'])}, which we call the *ceiling*."
    )
