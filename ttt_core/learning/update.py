"""The update rule. Edit it freely: the next build, or a restarted kernel, runs your version."""

from ttt_core.support.compiled import compiled


@compiled
def update(q: float, reward: float, next_q: float, eta: float, gamma: float) -> float:
    """The new Q(s, a). next_q is the value of s′, or 0 if the game is over."""
    target = reward + gamma * next_q
    return q + eta * (target - q)
