import atexit
import gc
import os
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import ttt_core as ttt
from ttt_core.support.workers import collect_garbage_less_often
from ttt_lab.method import probes
from ttt_lab.play.match import Match

pytest_plugins = ["in_process", "lab_fixtures"]

os.environ["TQDM_DISABLE"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each kernel would compile all our source again
collect_garbage_less_often()
atexit.register(gc.freeze)  # or Python would scan every object again on its way out
sys.modules.setdefault("rfc3987_syntax", None)  # as `ttt` does: it takes a second to import
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker("browser")


def pytest_collection_finish():
    gc.freeze()  # what has been imported stays, so the collector need not scan it again


@pytest.fixture(scope="session", autouse=True)
def quick_subprocesses():
    """Have the processes that tests start run startup/sitecustomize.py."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("startup")), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def signals_work():
    """A background job starts with Ctrl-C switched off, and one under nohup with SIGHUP too."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="session", autouse=True)
def shared_probes():
    """Every build probes its learners. For the built-in ones, the same settings give the same."""
    probed = probes.probed
    remembered = cache(probed)

    def probed_once(settings):
        return probed(settings) if getattr(settings, "learner", "") else remembered(settings)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(probes, "probed", probed_once)
        yield


@pytest.fixture
def no_workers(monkeypatch):
    """For tiny runs, which take less time than a worker's start. Other tests try the workers."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture
def cluster(tmp_path):
    """A client, and each worker's process by name. No nanny brings a dead one back."""
    distributed = pytest.importorskip("distributed", reason="Dask is the cluster extra")
    local = distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs={"dashboard": False}
    )
    command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
    command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
    workers = {name: subprocess.Popen([*command, f"--name={name}"], cwd=tmp_path) for name in "ab"}
    try:
        with local, distributed.Client(local) as client:
            client.wait_for_workers(2, timeout=120)
            yield local.scheduler, workers
    finally:
        for worker in workers.values():
            worker.kill()
            worker.wait()


@pytest.fixture
def shipped_learner():
    """The path of learner.py. An exercise or a hand-in may have its author's in that place."""
    path = Path(__file__).parents[1] / "learner.py"
    if not path.exists() or "Q-learning in plain Python" not in path.read_text(encoding="utf-8"):
        (pytest.fail if os.getenv("TTT_REQUIRE_DEFAULTS") else pytest.skip)("it is an author's own")
    return path


@pytest.fixture(scope="session")
def run():
    return ttt.train(ttt.Settings())


@pytest.fixture
def project(tmp_path, monkeypatch, request):
    """A scratch project as the current folder, so that no test touches the user's games."""
    folder = tmp_path / "my café"
    if "lab_server" in request.fixturenames:
        server = request.getfixturevalue("lab_server")
        server.reset()
        request.addfinalizer(server.reset)
        folder = server.project
    (folder / "notebooks").mkdir(parents=True)
    (folder / "settings.toml").write_text("")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def match(project):
    return Match(project, rng=np.random.default_rng(0))


@pytest.fixture
def finish():
    """Play the first free square, or the hint, until the game is over."""

    def finish(match):
        while not match.board.is_over:
            match.play(match.board.legal_moves[0] if match.hint is None else match.hint)

    return finish
