"""`over_seeds` on functions that know nothing of this project."""

import importlib
import math
import random
import sys

import joblib
import pytest

import ttt_core as ttt
from ttt_core import notebook as nb


def climb(slope, seed):
    return {"step": [0, 10, 20], "height": [seed, seed + slope, seed + 2 * slope]}


def test_any_history_gets_a_table_verdicts_and_curves():
    measures = {
        "height": "height",
        "start": lambda history: history.height[0],
        "odd": nb.Measure(lambda h: h.height[0] % 2, format="{:.0%}".format, average="share"),
        "time": nb.Measure(lambda h: h.step[h.height > 30].min(), more_is_better=False),
    }
    study = nb.over_seeds(climb, {"flat": 0, "steep": 50}, range(3, 9), measures, workers="threads")
    assert study.estimate("steep", "height").value == 105.5
    assert study.table("odd").to_dict("list")["Odd"] == ["50% (19%–81%)"] * 2
    assert study.against("flat", "height", "start") == (
        "The height is 5.5 with flat; it is clearly higher with steep (105.5). "
        "These runs cannot tell the set-ups apart by the start."
    )
    assert [each.value for each in study.curve("steep", "height")] == [5.5, 55.5, 105.5]
    for along, x in ((None, 1), ("step", 10)):
        assert list(study.plot("height", along=along).axes[0].lines[1].get_xydata()[1]) == [x, 55.5]
    with pytest.raises(ttt.InputError, match="In run 1 of flat, the time is nan"):
        study.table()


def test_a_global_generator_gives_the_same_on_any_number_of_cores():
    def walk(steps, seed):
        random.seed(seed)
        return {"end": sum(random.random() for _ in range(steps)), "lab": "ttt_lab" in sys.modules}

    with joblib.parallel_config(n_jobs=2):
        runs = nb.over_seeds(walk, {"long": 300_000}, 6).histories("long")
    assert [run.end[0] for run in runs] == [walk(300_000, seed)["end"] for seed in range(6)]
    assert not any(run.lab[0] for run in runs)  # which would slow each worker's start


def test_an_edited_module_runs_at_once(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for start in (10, 200):
        (tmp_path / "edited.py").write_text(f"def run(_, seed): return dict(x={start} + seed)")
        run = importlib.reload(importlib.import_module("edited")).run
        with joblib.parallel_config(n_jobs=2):
            assert nb.over_seeds(run, {"a": 0}, 6).estimate("a", "x").value == start + 2.5


def test_runs_share_no_set_up_and_an_unused_seed_is_noticed():
    def grow(items, seed):
        items.append(seed)
        return {"size": len(items)}

    with pytest.warns(UserWarning, match="use its seed"):
        study = nb.over_seeds(grow, {"a": []}, 6, workers="serial")
    assert study.table("size").to_dict("list") == {"Set-up": ["a"], "Final size": ["1"]}


@pytest.mark.parametrize(
    ("run", "seeds", "cause"),
    [
        (climb, 5, "from 6"),
        (climb, range(10**12), "number of seeds"),
        (climb, [1, 2, 3, 4, 5, 5], "twice"),
        (lambda *_: None, 6, "With seed 0, a gave None"),
        (lambda _, seed: {"hight": seed}, 6, "Did you mean hight"),
        (lambda _, seed: {"height": seed or math.inf}, 6, "a median also takes infinity"),
        (lambda _, seed: {"height": range(seed + 1)}, 6, "differ in length"),
        (
            lambda _, seed: {"end": ttt.Board().play(3 * seed)},
            6,
            "(?s)play 9.*run of a with seed 3",
        ),
    ],
)
def test_what_is_wrong_is_named(run, seeds, cause):
    with pytest.raises(ttt.InputError, match=cause):
        study = nb.over_seeds(run, {"a": 1}, seeds, {"top": "height"}, workers="serial")
        study.table(), study.plot("height")
