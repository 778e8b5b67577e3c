"""PPO on tasks that can be graded exactly. The public names are described in docs/ppo.md.

Read learner.py first, with playing.py and losses.py; then a task and its judge, such as
tasks/ledges.py and judges/ledges.py.

- A step that ends an episode gets no bonus, and teaches the bonus nothing, since the next
  observation is another episode's.
- DEIR's memories are stored during the rollout, so a gradient passes through only two steps of its
  GRU.
- The tests check every gradient by finite differences, run Gymnasium's and PettingZoo's
  conformance checks, and play DoorKey step by step beside the minigrid package.
"""

from typing import TYPE_CHECKING

from ttt_core.support.lazy_imports import lazy_imports

if TYPE_CHECKING:
    from ttt_studies.ppo.judge import grade as grade
    from ttt_studies.ppo.judge import optimum as optimum
    from ttt_studies.ppo.policy import load_policy as load_policy
    from ttt_studies.ppo.tasks.catalogue import load as load
    from ttt_studies.ppo.training import Training as Training
    from ttt_studies.ppo.training import train as train

_NAMES = {
    "Training": "ttt_studies.ppo.training:Training",
    "grade": "ttt_studies.ppo.judge:grade",
    "load": "ttt_studies.ppo.tasks.catalogue:load",
    "load_policy": "ttt_studies.ppo.policy:load_policy",
    "optimum": "ttt_studies.ppo.judge:optimum",
    "train": "ttt_studies.ppo.training:train",
}
__all__ = list(_NAMES)
__getattr__, __dir__ = lazy_imports(__name__, _NAMES)
