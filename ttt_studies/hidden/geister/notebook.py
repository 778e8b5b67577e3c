"""What the study's notebook calls, as `study`. See docs/geister.md."""

from collections.abc import Mapping

from IPython.display import display

from ttt_core.support.ranges import SEED
from ttt_studies.hidden.games import HiddenGame
from ttt_studies.hidden.geister import graph
from ttt_studies.hidden.geister.bluff import draw_bluff, find_bluff, share_moved
from ttt_studies.hidden.geister.game import checked_geister
from ttt_studies.hidden.geister.sitting import GeisterSitting
from ttt_studies.hidden.policies import Policy, Rule, by_name

__all__ = ["draw_bluff", "find_bluff", "play", "share_moved", "sizes"]


def sizes(game: HiddenGame) -> dict[str, int]:
    """Counted without listing anything. A position stands for its mirror image too."""
    rules = checked_geister(game).rules
    size = graph.size(rules.plies, graph.start_of(rules.squares))
    return {
        "Positions": size.positions,
        "Sequences of moves": size.public,
        "Histories": size.histories,
        "Information sets": size.sets,
    }


def play(game: HiddenGame, opponents: Mapping[str, Policy | Rule], seed: int | None = None) -> None:
    """Show the board. Without a seed, the deals differ each time."""
    from ttt_studies.hidden.geister.widget import GeisterWidget  # a build never needs ipywidgets

    named = by_name(opponents)
    sitting = GeisterSitting(checked_geister(game), named, seed and SEED.check("seed", seed))
    display(GeisterWidget(sitting).view)
