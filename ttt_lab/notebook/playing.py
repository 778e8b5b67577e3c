"""The widgets, and the report's account of the games that were played on them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from ttt_core.game.board import Game
from ttt_core.game.judge import result_chances
from ttt_core.game.listing import O, X
from ttt_core.game.players import SCRIPTED, policy_of, scripted
from ttt_core.learning.agent import Agent
from ttt_core.learning.settings import Settings
from ttt_lab.grading.soundness import winner_and_loser
from ttt_lab.notebook.display import figure, measured, say, table
from ttt_lab.play.log import AGENTS, GameLog
from ttt_lab.play.match import Match
from ttt_lab.play.opponents import Opponent
from ttt_lab.play.records import PART_1, POINTS, Record, attempts, tally
from ttt_lab.plots.boards import draw_boards
from ttt_lab.support.project import project_or_here
from ttt_lab.support.wording import as_markdown, count, listed


def play(
    opponents: Mapping[str, Any] | None = None, *, first: str = PART_1, game: Any = None
) -> None:
    """Show the board, set to the opponent `first`. `opponents` adds players to its list by name.

    If `first` moves unlike the Part 1 agent, all games on this board are practice. The game is
    the project's, unless `game` names another or `first` is an agent of another.
    """
    from ttt_lab.play.board_widget import BoardWidget  # a build never needs ipywidgets

    display(BoardWidget(Match(project_or_here(), opponents, first, game=game)).view)


def lab(settings: Settings) -> None:
    """Show sliders that retrain an agent, starting from these settings."""
    from ttt_lab.play.lab_widget import LabWidget

    display(LabWidget(project_or_here(), settings).view)


def step_through(learner: type | str | Settings) -> None:
    """Show a learner's updates one by one. It is a class, a "file.py:Class", or in the settings."""
    from ttt_lab.play.stepper import Stepper
    from ttt_lab.play.stepper_widget import StepperWidget

    display(StepperWidget(Stepper(learner)).view)


def against_scripts(agent: Agent) -> pd.DataFrame:
    """The agent's exact chances against each scripted player, in each seat."""
    game, policy, rows = agent.game, policy_of(agent.game, agent), []
    for name in SCRIPTED:
        script, row = scripted(game, name), {"Scripted opponent": name}
        for seat in (X, O):
            loss, draw, win = map(_percent, result_chances(game, policy, script, seat))
            row[f"As {'XO'[seat]}: wins, draws, losses"] = f"{win}, {draw}, {loss}"
        rows.append(row)
    return pd.DataFrame(rows)


def ten_games(agent: Agent, *, brief: bool = False) -> str:
    """Show the author's recorded games against an agent, and return a summary of them.

    If `brief`, as in the exercise, the text has the results alone, and is set apart as ours.
    """
    game, fingerprint = agent.game, Opponent.of(agent).fingerprint
    contents = GameLog(project_or_here()).read(game)
    tens = attempts(contents.records, fingerprint)
    ten = tens[-1]
    summary = _summary(ten, len(tens)) + _seats(game, ten)
    how = (
        " To play them, run `make play` for the board or `ttt play` for the terminal, and then "
        "build the report again."
    )
    where = " [The table below](#ten-games 'Table') lists the games"
    if _endings_differ(game):
        where += ", and [the figure](#ten-boards 'Figure') shows how they ended"
    if brief:
        measured(summary)
    else:
        say(summary + (f"{where}." if ten else "") + (how if len(ten) < 10 else ""))
    tell = measured if brief else say
    if ten:
        _show(game, ten)
    _show_the_rest(contents.records, tens, fingerprint, tell)
    if contents.others:
        tell(
            f"The log also has {count(contents.others, 'row')} of another game or of other rules. "
            "Such rows are kept, and do not count."
        )
    if contents.problems:
        tell("Some rows of the log could not be used:")
        say("\n".join(f"- `{problem.replace('`', chr(39))}`" for problem in contents.problems[:10]))
        if len(contents.problems) > 10:
            say(f"There are {len(contents.problems) - 10:,} more.")
    for_the_build = {"games": len(ten), "bad_rows": contents.problems}
    display({"text/plain": ""}, metadata={"ttt": for_the_build}, raw=True)
    return summary


def _summary(ten: list[Record], tries: int) -> str:
    attempt = ""
    if tries > 1:
        attempt = f" This is attempt {tries}."
    elif ten:
        attempt = " This is the first attempt."
    if not ten:
        return f"So far, **0 of 10** games between the author and the agent are recorded.{attempt}"
    points = sum(POINTS[record.result] for record in ten)
    return (
        f"In all, **{len(ten)} of 10** games between the author and the agent are recorded. The "
        f"author scored **{points:g} out of {len(ten)}** ({tally(ten)}), and the agent "
        f"{len(ten) - points:g}.{attempt}"
    )


def _seats(game: Game, ten: list[Record]) -> str:
    """Where perfect play is no draw, a score says little without the seats."""
    if game.value == 0.5 or not ten:
        return ""
    winner, _ = winner_and_loser(game)
    results = [record.result for record in ten if record.seat == winner]
    text = f" In this game {winner} can force a win against any player. The author "
    if not results:
        return f"{text}has not yet played as {winner}."
    return f"{text}won {results.count('win')} of {count(len(results), 'game')} as {winner}."


def _endings_differ(game: Game) -> bool:
    """If every game ends on the same board, as Nim does, that is not worth a figure."""
    return len({game.pictures[end] for end in np.flatnonzero(~game.unfinished).tolist()}) > 1


def _key(record: Record) -> str:
    """How to read the moves, by the example of a game's first."""
    game, first = record.game, record.moves[0]
    clicks = list(map(str, game.appearance.clicks(first)))
    if not clicks:
        return "Each move follows the mark of its player."
    place = f"{as_markdown(game.appearance.cell)} {' to '.join(clicks)}"
    return f"{game.notation([first])} is X's move {'from' if clicks[1:] else 'on'} {place}."


def _moves(record: Record) -> str:
    """For a table, where a dollar sign or a backslash in a move's name would start a formula."""
    text = record.game.notation(record.moves)
    return text.replace("\\", "\\\N{WORD JOINER}").replace("$", r"\$")


def _show(game: Game, ten: list[Record]) -> None:
    winners = {"win": "Author won", "draw": "Draw", "loss": "Agent won"}
    rows = [
        (str(n), each.seat, _moves(each), winners[each.result], POINTS[each.result])
        for n, each in enumerate(ten, 1)
    ]
    rows.append(("Total", "", "", "", sum(row[-1] for row in rows)))
    frame = pd.DataFrame(rows, columns=["Game", "Author as", "Moves", "Result", "Author's score"])
    frame["Author's score"] = frame["Author's score"].map("{:.1f}".format)
    caption = f"The author's unaided games against the Part 1 agent. {_key(ten[0])}"
    table(frame, "ten-games", caption)
    if _endings_differ(game):
        titles = [f"{n}. {winners[each.result]}" for n, each in enumerate(ten, 1)]
        boards = draw_boards([each.board for each in ten], titles)
        figure(boards, "ten-boards", "The final boards of the author's games.")


def _show_the_rest(
    records: list[Record], tens: list[list[Record]], fingerprint: str, tell: Callable[[str], None]
) -> None:
    """Earlier attempts, practice, and games against agents that were once the Part 1 agent."""
    former: dict[str, list[Record]] = {}
    games = [record for record in records if record.moves]
    for game in games:
        if game.is_official and game.agent != fingerprint:
            former.setdefault(game.agent, []).append(game)
    sentences = []
    if earlier := [f"attempt {n} ({tally(ten)})" for n, ten in enumerate(tens[:-1], 1)]:
        sentences.append(f"The author's earlier results were those of {listed(earlier)}.")
    if practice := len(games) - sum(map(len, [*tens, *former.values()])):
        sentences.append(
            f"The log also holds {count(practice, 'practice game')}: played with an aid, against "
            "another opponent, or after a ten was complete."
        )
    if aided := [g for g in games if g.is_official and g.agent == fingerprint and g.helped]:
        sentences.append(f"With aids against this agent, the author's results were {tally(aided)}.")
    if former:
        sentences.append(
            "[The table below](#earlier-agents 'Table') lists games against earlier versions of "
            "the agent, which "
            f"do not count. Their settings are kept in `{AGENTS.as_posix()}`, under these names."
        )
    tell(" ".join(sentences))
    if former:
        rows = [
            (agent, len(played), sum(game.helped for game in played), tally(played))
            for agent, played in former.items()
        ]
        frame = pd.DataFrame(rows, columns=["Agent", "Games", "With aids", "Author's results"])
        table(frame, "earlier-agents", "Games against earlier agents.")


def _percent(chance: float) -> str:
    """Only what is impossible shows as 0%, and only what is certain as 100%."""
    if chance == 0 or chance > 1 - 1e-12:
        return f"{chance:.0%}"
    return "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"
