"""Words for the verdict. If perfect play is a draw, a sound player is one that can't be beaten."""

from ttt_core.game.board import Game
from ttt_core.game.mistakes import Mistake


def verdict(game: Game, sound: bool) -> str:
    """Completes "It ...". `ttt verify` looks for these words in a PDF."""
    if game.value == 0.5:
        return "cannot be beaten" if sound else "can be beaten"
    return "is sound" if sound else "is not sound"


def verdict_word(game: Game, sound: bool) -> str:
    """For a table or a gradebook."""
    if game.value == 0.5:
        return "unbeatable" if sound else "beatable"
    return "sound" if sound else "unsound"


def perfect_play(game: Game) -> str:
    """Completes "With perfect play, ..."."""
    return {1: "X wins", 0.5: "the game is a draw", 0: "O wins"}[game.value]


def winner_and_loser(game: Game) -> tuple[str, str]:
    """The two players under perfect play, in a game where that is no draw."""
    return ("X", "O") if game.value == 1 else ("O", "X")


def what_sound_means(game: Game) -> str:
    """Completes "A sound player ..."."""
    if game.value == 0.5:
        return "never loses, in either seat"
    return f"wins every game as {winner_and_loser(game)[0]}"


def how_it_ends(mistake: Mistake) -> str:
    """Completes "It can ..."."""
    return "lose" if mistake.result == "loss" else "be held to a draw"


def consequence(mistake: Mistake) -> str:
    """Completes "After that move, ..."."""
    return f"the opponent can force a {'win' if mistake.after == 'loss' else 'draw'}"
