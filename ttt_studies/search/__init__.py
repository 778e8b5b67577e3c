"""Search in m,n,k games. The public names are described in docs/search.md."""

from typing import TYPE_CHECKING

from ttt_core.support.lazy_imports import lazy_imports

if TYPE_CHECKING:
    from ttt_studies.search.lookahead import alpha_beta as alpha_beta
    from ttt_studies.search.lookahead import prove as prove
    from ttt_studies.search.master import split_move as split_move
    from ttt_studies.search.position import Position as Position
    from ttt_studies.search.prover import Prover as Prover
    from ttt_studies.search.searcher import Searcher as Searcher
    from ttt_studies.search.solver import solve as solve
    from ttt_studies.search.symmetry import count_tree as count_tree
    from ttt_studies.search.tds.runs import distributed_uct as distributed_uct
    from ttt_studies.search.tds.runs import simulated_uct as simulated_uct
    from ttt_studies.search.tree import Tree as Tree
    from ttt_studies.search.tree import best_move as best_move

_NAMES = {
    "Position": "ttt_studies.search.position:Position",
    "Prover": "ttt_studies.search.prover:Prover",
    "Searcher": "ttt_studies.search.searcher:Searcher",
    "Tree": "ttt_studies.search.tree:Tree",
    "alpha_beta": "ttt_studies.search.lookahead:alpha_beta",
    "best_move": "ttt_studies.search.tree:best_move",
    "count_tree": "ttt_studies.search.symmetry:count_tree",
    "distributed_uct": "ttt_studies.search.tds.runs:distributed_uct",
    "prove": "ttt_studies.search.lookahead:prove",
    "simulated_uct": "ttt_studies.search.tds.runs:simulated_uct",
    "solve": "ttt_studies.search.solver:solve",
    "split_move": "ttt_studies.search.master:split_move",
}
__all__ = list(_NAMES)
__getattr__, __dir__ = lazy_imports(__name__, _NAMES)
