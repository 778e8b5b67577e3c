"""Search in m,n,k games. The public names are described in docs/search.md.

Read engine.py and uct.py first; then solver.py, alphabeta.py, dfpn.py, mmto.py and q_table.py.

- Depth-first searches keep their own stack, so they can pause for Ctrl-C and to enlarge a table.
- A search's random numbers come from its position and seed, so a batch gives the same on any
  number of cores.
- UCT's random games come from small_boards.py on up to 12 squares, and from uct.py on more.
- df-pn has two refinements. An unseen position starts with δ equal to its number of moves, and a
  branch is left only when it is 1.5 times as dear as the next. Together they save about three
  quarters of the nodes on the empty 4×4.

For search in parallel, read pruning.py and parallel_dfpn.py; then tds/worker.py, which
tds/simulator.py and tds/rank.py both drive; then splitting.py.

- Threads share the table without a lock. Both proof numbers are one word, which is replaced
  atomically, in an order that holds on Arm as well. The threads pause together for the table to
  grow, and for Ctrl-C.
- At the end of a TDS search every job goes home, so the root's visits equal the playouts, and no
  virtual loss is left.
"""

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
