"""Games with hidden information, graded by exploitability. See docs/hidden.md.

Read rules.py and poker.py first; then tree.py, judge.py, cfr.py and training.py.

- The judge and CFR+ work on sequences of actions, and not on histories. Leduc poker's 9,457
  histories come down to one sparse product and one sweep for each player.
- Each distinct input of a batch goes through the network once (the core's neural/lookup.py). That
  makes large batches cheap. The listed games need them, or rare sets would drown in the noise of
  common ones.
- In our NFSP, both seats share the two networks. The reservoir gets the Q-network's greedy move,
  also where it then explored.
- Every 200 updates, hidden units that are silent on a whole batch get new weights. Without that,
  three quarters of them die in a long run, and the exploitability rises again.
"""

from typing import TYPE_CHECKING

from ttt_core.support.lazy_imports import lazy_imports

if TYPE_CHECKING:
    from ttt_studies.hidden.catalogue import load as load
    from ttt_studies.hidden.cfr import cfr_plus as cfr_plus
    from ttt_studies.hidden.cfr import mccfr as mccfr
    from ttt_studies.hidden.duel.imitation import imitate as imitate
    from ttt_studies.hidden.duel.matches import match as match
    from ttt_studies.hidden.duel.records import load_recording as load_recording
    from ttt_studies.hidden.duel.records import record as record
    from ttt_studies.hidden.duel.rule_based import rule_based as rule_based
    from ttt_studies.hidden.geister.solver import BeliefCFR as BeliefCFR
    from ttt_studies.hidden.geister.solver import belief_cfr as belief_cfr
    from ttt_studies.hidden.judge import best_response as best_response
    from ttt_studies.hidden.judge import exploitability as exploitability
    from ttt_studies.hidden.judge import exploitability_bounds as exploitability_bounds
    from ttt_studies.hidden.judge import value as value
    from ttt_studies.hidden.networks import load_policy as load_policy
    from ttt_studies.hidden.policies import uniform as uniform
    from ttt_studies.hidden.training import Training as Training
    from ttt_studies.hidden.training import dqn as dqn
    from ttt_studies.hidden.training import nfsp as nfsp

_NAMES = {
    "BeliefCFR": "ttt_studies.hidden.geister.solver:BeliefCFR",
    "Training": "ttt_studies.hidden.training:Training",
    "belief_cfr": "ttt_studies.hidden.geister.solver:belief_cfr",
    "best_response": "ttt_studies.hidden.judge:best_response",
    "cfr_plus": "ttt_studies.hidden.cfr:cfr_plus",
    "dqn": "ttt_studies.hidden.training:dqn",
    "exploitability": "ttt_studies.hidden.judge:exploitability",
    "exploitability_bounds": "ttt_studies.hidden.judge:exploitability_bounds",
    "imitate": "ttt_studies.hidden.duel.imitation:imitate",
    "load": "ttt_studies.hidden.catalogue:load",
    "load_policy": "ttt_studies.hidden.networks:load_policy",
    "load_recording": "ttt_studies.hidden.duel.records:load_recording",
    "match": "ttt_studies.hidden.duel.matches:match",
    "mccfr": "ttt_studies.hidden.cfr:mccfr",
    "nfsp": "ttt_studies.hidden.training:nfsp",
    "record": "ttt_studies.hidden.duel.records:record",
    "rule_based": "ttt_studies.hidden.duel.rule_based:rule_based",
    "uniform": "ttt_studies.hidden.policies:uniform",
    "value": "ttt_studies.hidden.judge:value",
}
__all__ = list(_NAMES)
__getattr__, __dir__ = lazy_imports(__name__, _NAMES)
