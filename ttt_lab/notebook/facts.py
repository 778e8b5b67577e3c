"""`parameters`: a table of everything that decides a run."""

import json

import pandas as pd

from ttt_core.learning.learner_source import name_of
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_lab.method.profile import profile
from ttt_lab.method.words import method_name
from ttt_lab.support.wording import signed

EPSILON = "Starting ε, its step Δ, and epochs per step m"
REWARDS = "Rewards for a win, a draw and a loss"
# Only its code says what a user's network does with these, so they go by their own names.
NETWORK_KEYS = (
    "hidden", "learning_rate", "batch_size", "games_per_update", "replay_size", "target_every",
    "double", "focus", "symmetry",
)  # fmt: skip


def parameters(**columns: AnySettings) -> pd.DataFrame:
    """Every parameter of one or more set-ups, a column each; a dash where one has no such."""
    described = {heading: _describe(settings) for heading, settings in columns.items()}
    return pd.DataFrame(described).fillna("–").rename_axis("Parameter").reset_index()


def _describe(s: AnySettings) -> dict[str, str]:
    found = profile(s)
    rewards = {REWARDS: ", ".join(map(signed, reversed(s.rewards)))}
    rewards["Symmetric moves share a value"] = "yes" if s.symmetry else "no"
    schedule = {
        "Discount γ": f"{s.discount:g}",
        EPSILON: f"{s.epsilon:g}, {s.epsilon_step:g}, {s.epsilon_every}",
        "Epochs × training games in each": f"{s.epochs:,} × {s.episodes_per_epoch:,}",
        "Test games after each epoch": f"{s.test_games:,}",
    }
    if "schedule" not in found.traits:
        schedule[EPSILON] = "see the code"
    if isinstance(s, NetworkSettings) and s.learner:
        return _of_own_network(s, found.traits, schedule)
    if isinstance(s, NetworkSettings):
        return {
            "Units in each layer": ", ".join(map(str, s.layers)),
            "Adam's learning rate, falling evenly to 0": f"{s.learning_rate:g}",
            "Moves in a batch, and games per update": f"{s.batch_size:,}; {s.games_per_update:,}",
            "Moves in the replay memory, at most": f"{s.replay_size:,}",
            "Updates between copies to the target network": f"{s.target_every:,}",
            "Double DQN, and the focus f": f"{'yes' if s.double else 'no'}, {s.focus:g}",
            **rewards,
            **schedule,
            "Seed": str(s.seed),
        }
    low, high = found.lowest_start, found.highest_start

    def shown(name: str) -> str:
        if name in found.traits:
            return f"{getattr(s, name):g}"
        return "not used" if "one-step" in found.traits else "see the code"

    rewards["Symmetric moves share a value"] = "yes" if found.shares else "no"
    if "rewards" not in found.traits:
        rewards[REWARDS] = "see the code"
    schedule["Discount γ"] = shown("discount")
    who = _learner(s) if s.learner else {"Algorithm": method_name(s, found)}
    rate = {"Learning rate η": shown("learning_rate")}
    if shown("learning_rate_decay") != "not used":
        both = f"{shown('learning_rate')}, {shown('learning_rate_decay')}"
        rate = {"Learning rate η, and its decay d": both}
    return {
        "Starting value of Q": signed(low)
        if low == high
        else f"{signed(low, '.3g')} to {signed(high, '.3g')}",
        **rewards,
        **rate,
        **schedule,
        **who,
        "Training opponent": s.opponent_name,
        "Seed": str(s.seed),
    }


def _of_own_network(
    s: NetworkSettings, traits: frozenset[str], schedule: dict[str, str]
) -> dict[str, str]:
    """A setting is shown only if the probes saw it make a difference."""
    used = {f"Setting {key}": _as_typed(getattr(s, key)) for key in NETWORK_KEYS if key in traits}
    rewards = ", ".join(map(signed, reversed(s.rewards)))
    return {
        **_learner(s),
        **used,
        REWARDS: rewards if "rewards" in traits else "see the code",
        **schedule,
        "Discount γ": f"{s.discount:g}" if "discount" in traits else "see the code",
        "Training opponent": s.opponent_name,
        "Seed": str(s.seed),
    }


def _learner(s: AnySettings) -> dict[str, str]:
    options = {f"Its option {name}": str(value) for name, value in s.options.items()}
    return {"Learner": name_of(s.learner), **options}


def _as_typed(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)
