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

from ttt_core.support.doors import on_first_use

if TYPE_CHECKING:
    from ttt_studies.ppo.judge import grade, optimum
    from ttt_studies.ppo.policy import load_policy
    from ttt_studies.ppo.tasks.catalogue import load
    from ttt_studies.ppo.training import Training, train

__all__ = ["Training", "grade", "load", "load_policy", "optimum", "train"]
__getattr__, __dir__ = on_first_use(__name__)
