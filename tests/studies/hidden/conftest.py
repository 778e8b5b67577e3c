"""The tests read a copy of the cards, so that editing the project's own fails none of them."""

from pathlib import Path

import pytest

from ttt_studies import hidden

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture(scope="session")
def samples():
    return SAMPLES


@pytest.fixture(scope="session")
def standard():
    return hidden.load("standard", SAMPLES / "cards-1.toml")


@pytest.fixture(scope="session")
def pocket():
    return hidden.load("pocket", SAMPLES / "cards-1.toml")


@pytest.fixture(scope="session")
def kuhn():
    return hidden.load("kuhn")


@pytest.fixture(scope="session")
def leduc():
    return hidden.load("leduc")
