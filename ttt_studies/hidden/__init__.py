"""Games with hidden information, graded by exploitability. See docs/hidden.md.

Read rules.py and poker.py first; then tree.py, judge.py, cfr.py and training.py.

- The judge and CFR+ work on sequences of actions, and not on histories. Leduc poker's 9,457
  histories come down to one sparse product and one sweep for each player.
- Each distinct input of a batch goes through the network once (lookup.py). That makes large batches
  cheap. The listed games need them, or rare sets would drown in the noise of common ones.
- In our NFSP, both seats share the two networks. The reservoir gets the Q-network's greedy move,
  also where it then explored.
- Every 200 updates, hidden units that are silent on a whole batch get new weights. Without that,
  three quarters of them die in a long run, and the exploitability rises again.
"""

from typing import TYPE_CHECKING

from ttt_core.support.doors import on_first_use

if TYPE_CHECKING:
    from ttt_studies.hidden.catalogue import load
    from ttt_studies.hidden.cfr import cfr_plus, mccfr
    from ttt_studies.hidden.duel.imitation import imitate
    from ttt_studies.hidden.duel.matches import match
    from ttt_studies.hidden.duel.records import load_recording, record
    from ttt_studies.hidden.duel.rule_based import rule_based
    from ttt_studies.hidden.geister.solver import BeliefCFR, belief_cfr
    from ttt_studies.hidden.judge import best_response, exploitability, exploitability_bounds, value
    from ttt_studies.hidden.networks import load_policy
    from ttt_studies.hidden.policies import uniform
    from ttt_studies.hidden.training import Training, dqn, nfsp

__all__ = [
    "BeliefCFR", "Training", "belief_cfr", "best_response", "cfr_plus", "dqn", "exploitability",
    "exploitability_bounds", "imitate", "load", "load_policy", "load_recording", "match", "mccfr",
    "nfsp", "record", "rule_based", "uniform", "value",
]  # fmt: skip
__getattr__, __dir__ = on_first_use(__name__)
