import pytest

from ttt_studies import blackjack


@pytest.fixture(scope="session")
def short():
    return blackjack.Settings(epochs=40, episodes_per_epoch=5000, epsilon_every=1)


@pytest.fixture(scope="session")
def policy(short):
    return blackjack.train(short).policy
