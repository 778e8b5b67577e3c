"""A sweep on a real Dask scheduler and two worker processes, all on loopback."""

import threading
import time
from pathlib import Path

import joblib
import pandas as pd
import pytest
from learners import Softmax

import ttt_core as ttt


def test_a_cluster_gives_the_same_results_though_a_worker_dies(cluster):
    scheduler, workers = cluster
    matrices = {"settings": ttt.Settings(), "seeds": range(30), "learning_rate": [0.1, 0.7]}
    networks = {"settings": ttt.NetworkSettings(epochs=3), "seeds": range(3)}
    victim = next(worker for worker in scheduler.workers.values() if worker.name == "a")

    def kill_it_at_work():
        """Once some results are in, so that the sweep is well under way."""
        while workers["a"].poll() is None:
            states = (group.states for group in list(scheduler.task_groups.values()))
            if victim.processing and any(state["memory"] or state["forgotten"] for state in states):
                workers["a"].kill()
            time.sleep(0.005)

    threading.Thread(target=kill_it_at_work, daemon=True).start()
    with joblib.parallel_config(backend="dask"):
        swept = ttt.sweep(**matrices)
        assert [worker.name for worker in scheduler.workers.values()] == ["b"]
        trained = ttt.sweep(**networks)
        with pytest.raises(ttt.InputError, match="diverged"):
            ttt.sweep(ttt.NetworkSettings(learning_rate=1), seeds=[3])
    pd.testing.assert_frame_equal(swept, ttt.sweep(**matrices), check_exact=True)
    pd.testing.assert_frame_equal(trained, ttt.sweep(**networks), check_exact=True)


def test_a_learner_of_ones_own_travels_to_workers_that_lack_its_file(cluster, project):
    source = (Path(__file__).parents[1] / "learners.py").read_text(encoding="utf-8")
    Path("mine.py").write_text(source, encoding="utf-8")

    class Local(Softmax):
        pass

    for learner in ("mine.py:Softmax", Local):
        settings = ttt.Settings(learner=learner, epochs=2, episodes_per_epoch=50)
        with joblib.parallel_config(backend="dask"):
            swept = ttt.sweep(settings, seeds=range(2), temperature=[0.1, 1.0])
        with joblib.parallel_config(backend="threading"):
            assert swept.equals(ttt.sweep(settings, seeds=range(2), temperature=[0.1, 1.0]))
