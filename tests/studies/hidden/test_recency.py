"""The reservoir's recency, and the duel's defaults, which use it."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from ttt_core import InputError
from ttt_studies import hidden
from ttt_studies.hidden.duel.game import Duel
from ttt_studies.hidden.supervised import Moves, Reservoir


def numbered(start, stop):
    numbers = np.arange(start, stop)
    return Moves(numbers, numbers, numbers)


@pytest.mark.parametrize("recency", [0.5, 1, 3])
def test_the_nth_move_weighs_n_to_the_recency(recency):
    rng, reservoir = np.random.default_rng(0), Reservoir(5000, recency)
    for start in range(0, 500_000, 10_000):
        reservoir.add(numbered(start, start + 10_000), rng)
    shares = np.bincount(reservoir.sample(100_000, rng).action // 100_000, minlength=5) / 100_000
    assert shares == pytest.approx(np.diff(np.linspace(0, 1, 6) ** (1 + recency)), abs=0.02)


def test_recency_loses_no_move_while_there_is_room():
    rng, reservoir = np.random.default_rng(0), Reservoir(50, 100)
    reservoir.add(numbered(0, 50), rng)
    assert set(reservoir.sample(2000, rng).action) == set(range(50))


def test_without_recency_the_draws_are_those_of_a_plain_reservoir():
    rng, twin, reservoir, kept = *map(np.random.default_rng, (0, 0)), Reservoir(20), np.arange(20)
    reservoir.add(numbered(0, 300), rng)
    for number, place in enumerate(twin.integers(np.arange(300) + 1)):
        if place < 20 <= number:
            kept[place] = number
    assert reservoir.sample(99, rng).action.tolist() == kept[twin.integers(20, size=99)].tolist()


def test_given_settings_replace_the_defaults(pocket):
    settings = hidden.Training(pocket, recency=0, games=7).settings
    assert settings == replace(pocket.Settings(), recency=0, games=7) != pocket.Settings()


def test_the_defaults_go_by_the_size_of_a_deck(pocket, standard):
    def defaults(game):
        return asdict(hidden.Training(game).settings)

    def deck_of(size):
        card = replace(pocket.deck.cards[0], copies=size)
        return Duel(replace(pocket.deck, name="mine", cards=(card,)))

    assert defaults(deck_of(8)) == defaults(pocket) != defaults(standard) == defaults(deck_of(9))


def test_double_dqn_has_no_use_for_the_settings_of_the_average(standard):
    def weights(**settings):
        return hidden.dqn(standard, games=300, **settings).mlp.parameters.tolist()

    assert weights(recency=0, reservoir_size=200_000, anticipation=0.5) == weights()
    assert weights(learning_rate=0.01) != weights()


def test_a_recency_below_zero_is_refused(kuhn):
    with pytest.raises(InputError, match="recency must be a number from 0"):
        hidden.nfsp(kuhn, recency=-1)


def test_nfsp_is_hard_to_exploit_on_the_pocket_deck(pocket):
    policies = [hidden.nfsp(pocket, seed) for seed in (70_000, 70_001)]
    assert np.mean([hidden.exploitability(pocket, policy) for policy in policies]) < 0.06
