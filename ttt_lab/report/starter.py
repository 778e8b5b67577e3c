"""`ttt init`: a project of one's own, copied from the notebooks and settings that we ship."""

from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.files import write_files
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.support.project import (
    IN_WHEEL,
    LEARNER_FILE,
    NETWORK_FILE,
    ONE_TAB,
    README,
    RUBRIC_FILE,
    SHIPPED,
    SIMULATOR_FILE,
)
from ttt_lab.support.wording import first_few

CODE = ("ttt_core", "ttt_lab")  # all that the report needs
STUDIES_CODE = "ttt_studies"
PACKAGES = (*CODE, STUDIES_CODE)
# What a new project starts with, and its author edits.
OWN_FILES = (SETTINGS_FILE, LEARNER_FILE, "references.bib", "words.txt", "notebooks")
EXERCISE = "exercise"  # the folder with the students' version, which has these besides
EXERCISE_FILES = (SIMULATOR_FILE, NETWORK_FILE, README, ONE_TAB, RUBRIC_FILE)
INSTALL_FILES = ("pyproject.toml", "requirements.txt")  # a hand-in has them beside the code
TUTORIALS = ("tutorial", "learners", "new_game")  # they come with a project, but are not its report
CLUTTER = {"__pycache__", ".ipynb_checkpoints", ".DS_Store", IN_WHEEL.name}


def files_in(folder: Path, *names: str | Path) -> dict[Path, Path]:
    """Every file at or below these names, by its path from the folder; no caches or drafts."""
    found = (path for name in names for path in (folder / name, *(folder / name).rglob("*")))
    return {
        path.relative_to(folder): path
        for path in found
        if path.is_file()
        and not CLUTTER & set(path.relative_to(folder).parts)
        and not (path.suffix == ".ipynb" and is_draft(path) and path.name != ONE_TAB)
    }


def is_draft(notebook: Path) -> bool:
    """JupyterLab's scratch notebooks and copies would otherwise end up in the report."""
    return (
        not (notebook.name[0].isdigit() or notebook.stem in TUTORIALS) or "-Copy" in notebook.name
    )


def own_files(is_exercise: bool = False, game: str | None = None) -> dict[Path, bytes]:
    """What a new project starts with."""
    paths = files_in(SHIPPED, *OWN_FILES)
    if is_exercise:
        paths = files_in(SHIPPED / EXERCISE, *OWN_FILES, *EXERCISE_FILES)
    files = {name: path.read_bytes() for name, path in paths.items()}
    if Path(SETTINGS_FILE) not in files:
        raise InputError(
            f"The code in {SHIPPED} comes without a project to start from, as in every hand-in. "
            "Install the whole package."
        )
    if game is None:
        return files
    # These are imported late, because `make clean` has no NumPy.
    from ttt_lab.report.exercise import exercise_for
    from ttt_lab.report.other_game import worked_report_for

    return exercise_for(files, game) if is_exercise else worked_report_for(files, game)


def start_project(folder: Path, is_exercise: bool = False, game: str | None = None) -> int:
    """Write all the files, or none if that would change one that is there. Return their number."""
    sources = own_files(is_exercise, game)
    in_the_way = [name for name, content in sources.items() if _differs(folder / name, content)]
    if in_the_way:
        named = first_few([name.as_posix() for name in in_the_way])
        raise InputError(
            f"{folder} already has {named}. Nothing was written; choose another folder."
        )
    write_files({folder / name: content for name, content in sources.items()})
    return len(sources)


def _differs(path: Path, content: bytes) -> bool:
    if path.is_symlink() or path.is_dir():
        return True
    return path.exists() and path.read_bytes() != content
