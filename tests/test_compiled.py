"""Whatever has happened to Numba's cache, the code still runs."""

import os
import runpy
from pathlib import Path

import pytest

SOURCE = "from ttt_core.support.compiled import compiled\n@compiled\ndef twice(x): return 2 * x"


@pytest.fixture
def is_loaded(tmp_path):
    """Run a function as a new process would. Did it come from the cache?"""
    (tmp_path / "code.py").write_text(SOURCE)

    def is_loaded():
        twice = runpy.run_path(str(tmp_path / "code.py"), run_name="builtins")["twice"]
        assert twice(21) == 42
        return bool(twice.stats.cache_hits)

    return is_loaded


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda x: x[:-9], lambda x: bytes(len(x))])
def test_a_damaged_cache_costs_one_compilation(is_loaded, tmp_path, pattern, damage):
    assert not is_loaded()
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    assert not is_loaded() and is_loaded()


def test_a_read_only_install_is_tried_once(is_loaded, tmp_path, monkeypatch):
    """As on Windows, where os.access says yes, and tempfile tries name after name."""
    real, tries = os.open, []

    def refuse(path, *how, **more):
        if Path(path).is_relative_to(tmp_path / "__pycache__"):
            tries.append(path)
            raise PermissionError
        return real(path, *how, **more)

    monkeypatch.setattr(os, "open", refuse)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "own")
    assert not is_loaded() and is_loaded()
    assert len(tries) == 1 and list((tmp_path / "own").rglob("*.nbi"))
