"""Finding the user's project, and telling the user's files from those of libraries."""

import os
import site
import sysconfig
from pathlib import Path

from ttt_core.support.errors import InputError

SETTINGS_FILE = "settings.toml"
PACKAGE = Path(__file__).parents[1]
# A file whose path starts with none of these is the user's own.
LIBRARIES = (
    *(f"{package}{os.sep}" for package in PACKAGE.parent.glob("ttt_*/")),  # our own packages
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    "<frozen",
)


def find_project(start: Path | None = None) -> Path:
    """The nearest folder that holds a settings file, from this or the current one upwards."""
    here = start or Path.cwd()
    for folder in (here, *here.parents):
        if (folder / SETTINGS_FILE).is_file():
            return folder
    raise InputError(
        f"There is no {SETTINGS_FILE} in {here} or above it. "
        "Go to the project's folder first, or start one with `ttt init FOLDER`."
    )
