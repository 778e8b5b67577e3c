"""The options for one notebook by itself, with its code and its saved outputs."""

from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode

from ttt_core.support.errors import InputError
from ttt_core.support.project import find_project
from ttt_lab.typeset.document import TitlePage
from ttt_lab.typeset.references import BIBLIOGRAPHY
from ttt_lab.typeset.typeset import Options
from ttt_lab.typeset.widgets import saved_models


def options_for(
    notebook: NotebookNode,
    name: str,
    folder: Path,
    *,
    paper: str = "a4",
    single_spaced: bool = False,
    pictures_from: Sequence[str | Path] = (),
    served: Path = Path(),
) -> Options:
    """`folder` is the notebook's own, and `served` is the one that JupyterLab serves."""
    further = [Path(each).expanduser() for each in pictures_from]
    for each in further:
        if not each.is_dir():
            raise InputError(f"There is no folder {each} to take pictures from.")
    return Options(
        folder=folder,
        picture_folders=[*_picture_folders(folder, served), *further],
        about=TitlePage(title=name, paper=paper),
        alone=True,
        language=_language(notebook),
        widgets=saved_models(notebook.metadata),
        single_spaced=single_spaced,
        with_html=False,
        bibliography=_nearest_bibliography(folder),
    )


def _picture_folders(folder: Path, served: Path) -> list[Path]:
    try:
        return [find_project(folder.resolve()), folder]
    except InputError:
        return [served, folder]


def _language(notebook: NotebookNode) -> str:
    for table_name, key in (("language_info", "name"), ("kernelspec", "language")):
        table = notebook.metadata.get(table_name)
        if isinstance(table, dict) and table.get(key):
            return str(table[key]).lower()
    return "python"


def _nearest_bibliography(folder: Path) -> list[Path]:
    for each in (folder.resolve(), *folder.resolve().parents):
        if (each / BIBLIOGRAPHY).is_file():
            return [each / BIBLIOGRAPHY]
    return []
