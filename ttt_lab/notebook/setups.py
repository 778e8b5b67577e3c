"""`nb.setups`: the set-ups that the report compares with those of settings.toml."""

from dataclasses import replace
from typing import Any

from ttt_core.games import TIC_TAC_TOE
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.settings import Settings, game_of
from ttt_lab.method.profile import profile
from ttt_lab.method.traits import with_textbook_choices
from ttt_lab.settings_file import SettingsFile

SCHEDULE = {"epsilon": "ε₀", "epsilon_step": "Δ", "epsilon_every": "m"}


def textbook(settings: Settings) -> Settings | None:
    """The same learner with a matrix of zeros, rewards of ±1 and no symmetry.

    None if it has those already, or if it takes no notice of the settings that would give them.
    """
    return with_textbook_choices(settings) if "textbook" in profile(settings).traits else None


def departures(settings: Settings) -> dict[str, Settings]:
    """The textbook set-up, with the choices of these settings added one by one and together."""
    plain = with_textbook_choices(settings)
    setups = {
        "the textbook set-up": plain,
        "our starting value": replace(plain, initial_q=settings.initial_q),
        "our rewards": replace(settings, initial_q=plain.initial_q, symmetry=plain.symmetry),
        "our use of symmetry": replace(plain, symmetry=settings.symmetry),
        "all our choices": settings,
    }
    if settings.opponent == "self":  # it has rewards of its own
        del setups["our rewards"]
    if not game_of(settings).has_symmetry:
        del setups["our use of symmetry"]
    different: dict[str, Settings] = {}
    for label, setup in setups.items():
        if setup not in different.values():
            different[label] = setup
    return different


def starts(settings: Settings) -> dict[str, Settings]:
    """The starting values from which the schedules are compared."""
    if "initial_q" not in profile(settings).traits:
        return {"From the learner's own start": settings}
    zeros = {"From a matrix of zeros": replace(settings, initial_q=0)}
    if settings.learner:  # it is slow, and ε matters most here
        return zeros
    optimistic = replace(settings, initial_q=max(settings.initial_q, *settings.rewards, 1))
    return {"From an optimistic matrix": optimistic, **zeros}


def schedules(settings: Settings, file: SettingsFile) -> dict[str, Settings]:
    """These settings, and each value of [exploration] that changes the course of ε."""
    setups = {"the Part 1 schedule": settings}
    for name, symbol in SCHEDULE.items():
        for value in getattr(file.exploration, name):
            other = replace(settings, **{name: value})
            if (epsilon_schedule(other) != epsilon_schedule(settings)).any():
                setups[f"{symbol} = {value:g}"] = other
    return setups


def rates(file: SettingsFile, *, with_part_1: bool = False) -> dict[str, Settings]:
    """Part 1 with each of [learning_rates], and if asked with its own rate, from the smallest."""
    values = set(file.learning_rates.rates)
    if with_part_1:
        values.add(file.training.learning_rate)
    return {f"η = {rate:g}": replace(file.training, learning_rate=rate) for rate in sorted(values)}


def largest_rate(file: SettingsFile) -> Settings:
    """Part 1 with the largest of [learning_rates], held constant."""
    part_1: Settings = file.training
    return replace(part_1, learning_rate=max(file.learning_rates.rates), learning_rate_decay=0)


def built_in_network(file: SettingsFile) -> NetworkSettings:
    """[network] for the built-in network and its game, whichever learner and game are named."""
    network: NetworkSettings = file.network
    return replace(
        network, game=TIC_TAC_TOE, course_game="", opponent="random", learner="", options={}
    )


def twin(file: SettingsFile) -> Settings:
    """The built-in matrix, started at zero, and trained as the network is."""
    shared = [
        "discount", *SCHEDULE, "epochs", "episodes_per_epoch", "reward_win", "reward_draw",
        "reward_loss", "symmetry", "opponent",
    ]  # fmt: skip
    network: NetworkSettings = file.network
    changes: dict[str, Any] = {name: getattr(network, name) for name in shared}
    changes |= {"initial_q": 0, "algorithm": "q-learning"}
    part_1: Settings = file.training
    return replace(part_1, **changes, learner="", options={})
