"""What can be true of a learner. A passage of the report names the traits that it relies on."""

from dataclasses import dataclass, field, replace

from ttt_core.learning.settings import Settings

SETTINGS = (
    "learning_rate", "learning_rate_decay", "discount", "epsilon", "initial_q", "symmetry",
    "algorithm", "rewards",
    "hidden", "batch_size", "games_per_update", "replay_size", "target_every", "double", "focus",
)  # fmt: skip
SET_UP = (  # these depend on the game and the opponent, so lacking one is nothing to remark on
    "reply",  # s′ is the board after the reply
    "random-opponent",  # it trains against random play
    "tic-tac-toe",  # its game is that one
    "symmetric-game",  # the rules make some positions alike
    "gamble",  # in its game, the player with the top score is not sound
)
TRAITS = (  # besides the settings that it uses
    "epsilon-greedy",  # it chooses as the assignment says
    "one-step",  # it updates as the assignment says, or as the built-in learner's settings do
    "own-numbers",  # it is Q-learning, with a step size, a discount or rewards of its own
    "schedule",  # it explores just as often as the assignment's schedule says
    "compiled",  # it is the built-in learner, and that does what the report says of it
    "stock-code",  # the built-in learner does, whether or not it is in use
    "own-method",  # it does something that only its author can describe
    "textbook",  # its settings can give it the textbook's set-up, which it doesn't have yet
    "built-in",  # the settings name no learner
    "own-learner",  # they name one
    *SET_UP,
)


@dataclass(frozen=True)
class Profile:
    traits: frozenset[str]
    lowest_start: float = 0  # of the untrained values
    highest_start: float = 0
    shares: bool = False  # symmetric moves share a value
    findings: list[str] = field(default_factory=list)  # departures from the assignment's rule
    remarks: list[str] = field(default_factory=list)  # what the probes of a network left open
    is_unknown: bool = False  # training goes otherwise than we describe it, and we can't say how


def with_textbook_choices(settings: Settings) -> Settings:
    """A matrix of zeros, rewards of 1, 0 and −1, and no symmetry."""
    return replace(
        settings, initial_q=0, reward_win=1, reward_draw=0, reward_loss=-1, symmetry=False
    )
