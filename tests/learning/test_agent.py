import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ttt_core as ttt

SAMPLE = Path(__file__).parents[1] / "samples" / "agent-1.npz"
BOARD = ttt.Board.parse("X.O/.X./..O")


def rewritten(path, **changes):
    with np.load(SAMPLE) as stored:
        np.savez(path, **dict(stored) | {k: change(stored[k]) for k, change in changes.items()})
    return path


def test_values_and_probabilities(run):
    values, chances = run.agent.q_values(BOARD), run.agent.probabilities(BOARD)
    assert tuple(np.flatnonzero(~np.isnan(values))) == BOARD.legal_moves
    assert np.array_equal(chances > 0, values == np.nanmax(values))
    assert chances.sum() == pytest.approx(1)
    chances[:] = 0
    assert run.agent.probabilities(BOARD).any()
    for method in (run.agent.q_values, run.agent.probabilities):
        with pytest.raises(ttt.InputError, match="over"):
            method(ttt.Board.parse("XXX/OO./..."))


@settings(max_examples=8)
@given(st.builds(ttt.Settings, epochs=st.integers(0, 3), symmetry=st.booleans(),
                 seed=st.integers(0, 2**64), initial_q=st.floats(-9, 9)))  # fmt: skip
def test_a_saved_agent_comes_back_whole(tmp_path_factory, chosen):
    agent, path = ttt.train(chosen).agent, tmp_path_factory.mktemp("agent") / "new folder" / "a"
    agent.save(path)
    loaded = ttt.load_agent(path)
    assert loaded.settings == chosen
    assert np.array_equal(loaded._q, agent._q, equal_nan=True)


def test_the_first_format_opens_with_its_rows_in_any_order(tmp_path):
    reverse = {"boards": lambda a: a[::-1], "q": lambda a: a[::-1]}
    for path in (SAMPLE, rewritten(tmp_path / "a.npz", **reverse)):
        agent = ttt.load_agent(path)
        assert agent.settings == ttt.Settings.preset("self-play")
        assert round(ttt.grade(agent).expected_score, 6) == 0.936324


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": lambda _: 3}, "newer release"),
        ({"kind": lambda _: "dqn"}, "no agents of the kind 'dqn'"),
        ({"q": lambda q: q * 1j}, "damaged"),
        ({"q": lambda q: q[1:]}, "one row"),
        ({"q": lambda q: q * np.nan}, "finite"),
        ({"q": lambda q: np.zeros(10**7)}, "far larger"),
        ({"settings": lambda _: '{"discount": 7}'}, "discount"),
        ({"settings": lambda _: "{"}, "damaged"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, changes, cause):
    with pytest.raises(ttt.InputError, match=cause):
        ttt.load_agent(rewritten(tmp_path / "a.npz", **changes))


def test_foreign_files_are_refused_and_nothing_in_them_is_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "cut.npz").write_bytes(SAMPLE.read_bytes()[:5000])
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps(Trap()))
    rewritten(tmp_path / "inner.npz", q=lambda _: np.array([Trap()]))
    for name in ("cut.npz", "pickle.npz", "inner.npz", "missing.npz"):
        with pytest.raises(ttt.InputError, match=name):
            ttt.load_agent(tmp_path / name)
    assert not (tmp_path / "ran").exists()
