"""The report's words for what the settings choose within a method."""

from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.settings import Settings
from ttt_lab.method.traits import Profile

SELF_PLAY = (
    "This run trains by self-play. Each seat has a learner of its own, and is the other's opponent."
)


def of_matrix(settings: Settings, found: Profile) -> str:
    if settings.learner and settings.opponent == "self":
        return SELF_PLAY
    if settings.learner or "one-step" not in found.traits:
        return ""
    sentences = []
    if settings.algorithm == "sarsa":
        sentences.append(
            "**This run uses SARSA** [@sutton2018, Section 6.4] instead: the value of the move "
            "that is chosen next replaces the maximum."
        )
    if settings.opponent == "self":
        sentences.append(
            "This run trains by self-play, with one matrix for both sides. So $s'$ is the board "
            "right after the move, and where it is then the other side's turn, its value enters "
            "with a minus sign."
        )
    if settings.learning_rate_decay:
        sentences.append(
            r"The step shrinks with experience: an entry's $n$-th update uses $\eta / n^d$, with "
            f"$d = {settings.learning_rate_decay:g}$."
        )
    return " ".join(sentences)


def of_network(settings: NetworkSettings, found: Profile) -> str:
    if settings.learner:
        return SELF_PLAY if settings.opponent == "self" else ""
    if found.is_unknown:
        return ""
    return f"{_next_move(settings)}\n\n{_weights(settings)}"


def _next_move(settings: NetworkSettings) -> str:
    if settings.target_every == 1:
        return "Here the copy is renewed after every update, so $a^*$ is just the best legal move."
    if not settings.double:
        return r"Here $a^*$ is the best legal move according to $\theta'$, as in plain DQN."
    return (
        r"We use *Double DQN* [@hasselt2016]: $a^*$ is the best legal move according to $\theta$, "
        r"and $\theta'$ only says what it is worth, so that a value that one of them overrates is "
        "less likely to be passed on."
    )


def _weights(settings: NetworkSettings) -> str:
    if not settings.focus:
        return "Every step in a batch counts the same, $w = 1/|B|$."
    return (
        "The factors $w$ of a batch add up to 1, and are proportional to $1/(1 + f g)^2$, where "
        r"$g$ is how far $Q_\theta(s,a)$ lies below the best possible return, "
        f"${max(0, *settings.rewards):g}$, and $f$ is the *focus*. This is our own addition. The "
        "network need not know just how bad a bad move is, and the heavy penalties would otherwise "
        "drown the small differences between good moves. As $w$ does not depend on how a game "
        "turned out, each value still aims at the mean of its targets."
    )
