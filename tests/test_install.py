"""Installing: the commands that we print, a .pth file that is misread, and no .venv at all."""

import ensurepip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.build import build_editable

from ttt_core.support.written import write_outputs
from ttt_lab.cli import main
from ttt_lab.report.starter import OWN_FILES

ROOT = Path(__file__).parents[1]


@pytest.fixture
def checkout(project):
    for name in ("pyproject.toml", "Makefile"):
        shutil.copy(ROOT / name, name)
    for code in ("ttt_core", "ttt_lab"):
        shutil.copytree(ROOT / code, code, ignore=shutil.ignore_patterns("numba-*"))
    return project


def test_an_editable_install_needs_no_pth_file(checkout, tmp_path):
    for name in (*OWN_FILES, "README.md"):
        Path(name).touch()
    with zipfile.ZipFile(tmp_path / build_editable(str(tmp_path))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    (pth,) = site.glob("*.pth")
    assert pth.read_bytes().isascii()  # although the checkout's name is not

    def where(prelude):
        code = f"import site, sys; {prelude}; import ttt_lab; print(ascii(ttt_lab.__file__))"
        command = [sys.executable, "-I", "-S", "-c", code, str(site)]
        return subprocess.run(command, capture_output=True, text=True)

    for prelude in ("sys.path.append(sys.argv[1])", "site.addsitedir(sys.argv[1])"):
        assert where(prelude).stdout.strip() == ascii(str(checkout / "ttt_lab/__init__.py"))
    shutil.rmtree("ttt_lab")
    assert "ttt_lab is no longer in" in where("sys.path.append(sys.argv[1])").stderr


@pytest.mark.skipif(not shutil.which("make") or os.name == "nt", reason="it needs make")
def test_make_clean_needs_nothing_installed(checkout):
    write_outputs({Path("report/report.pdf"): b"built"})
    subprocess.run(["make", "clean", f"PYTHON='{sys.executable}' -S"], check=True)
    assert not Path("report/report.pdf").exists() and not Path(".venv").exists()


def run_pip(command):
    """Run a printed command with the pip that Python brings, and return what it would install.

    It stays offline and changes nothing, so all that it needs has to be installed already.
    """
    program, option, module, *arguments = shlex.split(command)
    assert (program, option, module) == ("python", "-m", "pip")
    bundled = Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl")  # Debian has none
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, bundled))}
    harmless = ["--dry-run", "--no-index", "--no-build-isolation", "--report", "report.json"]
    subprocess.run(
        [sys.executable, "-m", "pip", *arguments, *harmless], env=environment, check=True
    )
    return json.loads(Path("report.json").read_text(encoding="utf-8"))["install"]


@pytest.fixture
def offline_pip(tmp_path, monkeypatch):
    for package in ("pip", "gymnasium", "pettingzoo"):
        pytest.importorskip(package)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")


def test_the_manuals_commands_install_and_start_a_project(offline_pip):
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    install, start = re.search(r"```sh\n(python -m pip .*)\n(ttt .*)\n```", page).groups()
    (package,) = run_pip(install.replace("/path/to/the/repository", ROOT.as_posix()))
    assert (package["metadata"]["name"], package["requested_extras"]) == ("ttt-core", ["envs"])
    assert main(shlex.split(start)[1:]) == 0 and Path("my-report/settings.toml").exists()


def test_the_hint_for_a_missing_extra_works_outside_a_checkout(offline_pip):
    code = "import sys; sys.modules['gymnasium'] = None; import ttt_core.envs"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    hint = error.splitlines()[-1]
    run_pip(hint)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert shlex.split(hint)[4:] == project["optional-dependencies"]["envs"]
    assert hint in (ROOT / "docs/grading.md").read_text(encoding="utf-8")
