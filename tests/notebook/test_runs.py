"""Training results are kept on disk, and a kept one is the one that training would give."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from learners import Plain

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab import result_cache
from ttt_lab.notebook import runs
from ttt_lab.support import claims

SHORT = "[training]\nepochs = 3\nepisodes_per_epoch = 40\n"
LEARNERS = (Path(__file__).parents[1] / "learners.py").read_text(encoding="utf-8")


@pytest.fixture
def trained(project, no_workers, monkeypatch):
    """The seed of each run that is really trained."""
    Path("settings.toml").write_text(SHORT)
    Path("mine.py").write_text(LEARNERS, encoding="utf-8")
    assert ttt.train is runs.training.train  # loaded now, or it would keep the stand-in below
    seeds = []

    def noting(train):
        return lambda settings: seeds.append(settings.seed) or train(settings)

    for owner, name in ((runs.training, "train"), (runs, "train_network"), (runs, "history_of")):
        monkeypatch.setattr(owner, name, noting(getattr(owner, name)))
    return seeds


@pytest.mark.parametrize("more", ["", "learner = 'mine.py:Plain'"])
def test_the_parts_are_trained_once_and_saved_as_if_they_were_fresh(trained, more):
    Path("settings.toml").write_text(SHORT + more)
    fresh = {nb.part1: ttt.train(ttt.Settings.load())}
    fresh[nb.part3] = ttt.train_network(ttt.NetworkSettings.load())
    trained.clear()
    for part, run in fresh.items():
        spoiled = part().history
        spoiled["games"] = -1
        assert part().history.equals(run.history) and part().settings == run.settings
        part().agent.save("kept.npz")
        run.agent.save("fresh.npz")
        assert Path("kept.npz").read_bytes() == Path("fresh.npz").read_bytes()
    assert trained == [0, 0]


def test_a_comparison_trains_only_the_seeds_that_it_lacks(trained):
    settings = replace(ttt.Settings.load(), seed=10)
    first = nb.compare({"a": settings}, 6).histories("a")
    more = nb.compare({"b": settings}, 8).histories("b")
    fewer = nb.compare({"c": settings}, 7).histories("c")
    assert trained == list(range(10, 18)) and len(fewer) == 7
    assert all(one.equals(other) for one, other in zip(first, fewer, strict=False))
    assert more[7].expected_score.equals(
        ttt.train(replace(settings, seed=17)).history.expected_score
    )


def test_a_comparison_starts_from_the_kept_run_of_its_first_seed(trained):
    run = nb.part3()
    first, *_ = nb.compare({"ours": run.settings}, 6).histories("ours")
    assert trained == [0, 1, 2, 3, 4, 5]
    assert first.equals(run.history[list(first)]) and "overestimate" in first


@pytest.fixture
def in_a_build(tmp_path_factory, monkeypatch):
    monkeypatch.setenv(claims.FOLDER_VARIABLE, str(tmp_path_factory.mktemp("claims")))


def test_what_two_notebooks_want_at_once_is_trained_once(trained, in_a_build):
    settings, together = ttt.Settings.load(), threading.Barrier(2)
    a, b = (replace(settings, seed=seed) for seed in (10, 20))

    def notebook(setups):
        together.wait()
        nb.train(settings)
        return nb.compare(setups, 6).histories("a")[5]

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(notebook, [{"a": a, "b": b}, {"b": b, "a": a}])
    assert sorted(trained) == [0, *range(10, 16), *range(20, 26)] and first.equals(second)


def test_a_claim_that_is_never_given_up_costs_only_time(trained, in_a_build, monkeypatch):
    monkeypatch.setattr(claims, "LONGEST_WAIT", 0.01)
    name = result_cache.key_for("run", ttt.Settings.load())
    with claims.claimed(name), ThreadPoolExecutor(1) as pool:
        assert len(pool.submit(nb.part1).result().history) == 4


def test_many_claims_hold_few_files_open(in_a_build):
    before = len(psutil.Process().open_files())
    with claims.claimed(*map(str, range(300))):
        assert 0 < len(psutil.Process().open_files()) - before < 50


def test_a_broken_set_up_is_refused_before_any_is_trained(trained):
    file = nb.load_file()
    broken = replace(file.training, learner="mine.py:Plain", options={"unknown": 1})
    with pytest.raises(ttt.InputError, match="unknown"):
        nb.compare({"network": file.network, "matrix": file.training, "broken": broken}, 6)
    assert trained == []


def test_the_number_of_test_games_changes_no_comparison(trained):
    settings = ttt.Settings.load()
    kept = nb.compare({"a": settings}, 6).histories("a")[3]
    nb.compare({"a": replace(settings, test_games=50)}, 6)
    assert len(trained) == 6
    assert kept.equals(ttt.train(replace(settings, seed=3, test_games=50)).history[list(kept)])


def test_a_new_comment_trains_nothing_but_is_in_the_agents_hash(trained):
    Path("settings.toml").write_text(SHORT + "learner = 'mine.py:Plain'")
    before = nb.part1().agent.source_hash
    Path("mine.py").write_text("# A note.\n\n" + LEARNERS, encoding="utf-8")
    after = nb.part1().agent.source_hash
    assert trained == [0]
    assert before != after == ttt.train(ttt.Settings.load()).agent.source_hash


def test_a_change_to_one_part_trains_only_that_part(trained):
    def runs_after(change):
        Path("settings.toml").write_text(SHORT + change)
        trained.clear()
        file = nb.load_file()
        nb.compare(nb.setups.rates(file, with_part_1=True), 6)
        nb.compare({"network": file.network, "twin": nb.setups.twin(file)}, 6)
        return len(trained)

    assert runs_after("") == 6 * 7
    assert runs_after("[network]\nfocus = 2") == 6
    assert runs_after("[learning_rates]\nrates = [0.1, 0.4, 0.9]") == 6


def test_other_settings_source_or_code_of_ours_train_again(trained, monkeypatch):
    settings = replace(ttt.Settings.load(), learner="mine.py:Plain")
    nb.train(settings)
    nb.train(replace(settings, discount=0.9499))
    Path("mine.py").write_text(LEARNERS + "\nEDITED = True", encoding="utf-8")
    nb.train(settings)
    nb.train(settings)
    assert len(trained) == 3
    monkeypatch.setattr(result_cache, "LOADED_CORE", "as it was before an edit")
    nb.train(settings)
    nb.train(settings)  # and a process whose code is outdated keeps nothing
    assert len(trained) == 5


def test_a_file_that_the_learner_names_counts_even_if_it_matters_only_late(trained):
    Path("mine.py").write_text(LEARNERS + "\nLATE = 'late.json', 'tables'", encoding="utf-8")
    settings = replace(ttt.Settings.load(), learner="mine.py:Plain")
    Path("tables").mkdir()
    for name in ("late.json", "tables/a.npy", "unrelated.txt"):
        for text in "112":
            Path(name).write_text(text)
            nb.train(settings)
    assert len(trained) == 4


def test_a_class_from_a_cell_is_never_kept(trained):
    for _ in range(2):
        nb.train(replace(ttt.Settings.load(), learner=Plain))
    assert len(trained) == 2 and not Path(".ttt_cache").exists()


def test_a_damaged_result_or_a_missing_project_costs_only_time(trained):
    score = ttt.grade(nb.part1().agent)
    [path] = Path(".ttt_cache/runs").iterdir()
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert ttt.grade(nb.part1().agent) == score and len(trained) == 2
    settings = ttt.Settings.load()
    Path("settings.toml").unlink()
    assert ttt.grade(nb.train(settings).agent) == score


def test_the_oldest_results_go_when_there_are_too_many(trained, project, monkeypatch):
    for seed in range(3):
        nb.train(replace(ttt.Settings.load(), seed=seed))
        for path in Path(".ttt_cache/runs").iterdir():
            os.utime(path, (0, path.stat().st_mtime - 10))
    monkeypatch.setattr(result_cache, "MOST_BYTES", 2.5 * path.stat().st_size)
    result_cache.forget_oldest(project)
    for seed in range(3):
        nb.train(replace(ttt.Settings.load(), seed=seed))
    assert trained == [0, 1, 2, 0]
