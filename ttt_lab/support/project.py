"""The project that a notebook belongs to, and the one that we ship."""

import sys
from contextlib import suppress
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.project import PACKAGE, find_project

LEARNER_FILE, SIMULATOR_FILE, NETWORK_FILE = "learner.py", "simulator.py", "network.py"
README, ONE_TAB, RUBRIC_FILE = "README.md", "colab.ipynb", "rubric.toml"
CACHE = ".ttt_cache"  # a folder in a project
# A wheel carries the checkout's own files in this folder, so that there is one source for them.
IN_WHEEL = PACKAGE / "_project"
SHIPPED = IN_WHEEL if IN_WHEEL.is_dir() else PACKAGE.parent


def current_project() -> Path:
    """A kernel stays with the project that it started in, even if a cell changes the folder."""
    ipython = sys.modules.get("IPython")
    if ipython and (shell := ipython.get_ipython()):
        with suppress(InputError):
            return find_project(Path(shell.starting_dir))
    return find_project()


def project_or_here() -> Path:
    """Outside any project, the current folder serves as one that has the default settings."""
    try:
        return current_project()
    except InputError:
        return Path.cwd()
