import os

import pytest
from hypothesis import settings

import ttt_core as ttt

os.environ["TQDM_DISABLE"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def run():
    return ttt.train(ttt.Settings())
