"""An agent's grade in a few words, for someone who is about to play it."""

from typing import NamedTuple

from ttt_core.game.board import Game
from ttt_core.game.judge import Grade
from ttt_core.game.mistakes import mistake_in
from ttt_lab.grading import soundness
from ttt_lab.support.wording import score_text


class Verdict(NamedTuple):
    heading: str
    score: str
    meaning: str  # what the heading means for each seat, where perfect play is no draw
    line: str  # a game that shows a mistake, if there is one


def verdict(game: Game, grade: Grade) -> Verdict:
    score = (
        f"Exact score {score_text(grade.expected_score)}; the floor is "
        f"{score_text(game.floor.expected_score)} and the ceiling "
        f"{score_text(game.ceiling.expected_score)}."
    )
    heading, line = f"It {soundness.verdict(game, grade.sound)}.", ""
    if grade.losing_line is not None:
        is_lost = mistake_in(game, grade.losing_line).result == "loss"
        line = (
            f"It {'loses to' if is_lost else 'only draws in'} {game.notation(grade.losing_line)}."
        )
    if game.value == 0.5:
        return Verdict(heading, score, "", line)
    winner, loser = soundness.winner_and_loser(game)
    outcome = "it always does" if grade.sound else "it does not always do so"
    meaning = (
        f"In this game {winner} can force a win, and as {winner} {outcome}. "
        f"As {loser} it can be beaten, as any player can."
    )
    return Verdict(heading, score, meaning, line)
