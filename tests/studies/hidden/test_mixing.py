"""The deck in which good play must mix, and the floor for policies that don't."""

from itertools import product

import pytest

from ttt_core import InputError
from ttt_studies import hidden
from ttt_studies.hidden import notebook as study


@pytest.fixture(scope="module")
def guess(samples):
    return hidden.load("guess", samples / "cards-1.toml")  # a file that lacks it


def test_a_right_guess_draws_and_a_wrong_one_loses(guess):
    pairs = product(("Hawk #1", "Knight #1"), ("Bolt #1", "Knight #1"))
    values = []
    for hides, answers in pairs:

        def player(situation, actions, hides=hides, answers=answers):
            if situation.round > 1:
                return actions[-1]
            return answers if "Bolt #1" in actions else hides

        values.append(hidden.value(guess, player))
    assert values == [0, 1, 1, 0]


def test_only_a_coin_is_safe(guess):
    solved = hidden.cfr_plus(guess)
    first = solved.probabilities(guess.information_sets[0])
    assert first == pytest.approx({"end": 0, "Hawk #1": 0.5, "Knight #1": 0.5}, abs=0.01)
    assert study.least_pure_exploitability(guess) == 0.5


def test_nfsp_mixes_and_double_dqn_cannot(guess):
    assert hidden.exploitability(guess, hidden.dqn(guess, games=2000)) >= 0.5
    averaged = hidden.nfsp(guess, games=6000, recency=0, replay_size=1000)
    assert hidden.exploitability(guess, averaged) < 0.25


def test_the_floor_in_other_games(kuhn):
    assert study.least_pure_exploitability(kuhn) == pytest.approx(1 / 6)
    assert study.least_pure_exploitability() == pytest.approx(1 / 6)
    with pytest.raises(InputError, match="too many pure policies"):
        study.least_pure_exploitability(hidden.load("leduc"))


def test_a_users_deck_keeps_its_name(samples, pocket, tmp_path):
    text = (samples / "cards-1.toml").read_text().replace("decks.pocket", "decks.guess")
    (tmp_path / "cards.toml").write_text(text)
    assert hidden.load("guess", tmp_path / "cards.toml").identity == pocket.identity
