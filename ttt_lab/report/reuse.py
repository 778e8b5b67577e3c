"""The last outputs of our own notebooks. docs/rebuilding.md gives the rules.

We know all that our code reads, so its outputs hold while none of that changes. Nobody can know
what an author's code depends on, so a notebook that has any is never reused.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from nbformat import NotebookNode, from_dict

from ttt_core.learning.learner_source import version_of
from ttt_core.learning.network_settings import AnySettings
from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.version import source_hash
from ttt_lab import result_cache
from ttt_lab.report.seals import code_cells, is_sealed, seal_of
from ttt_lab.report.starter import PACKAGES
from ttt_lab.settings_file import SettingsFile
from ttt_lab.support.project import CACHE

OUTPUTS = Path(CACHE, "outputs")
READ_BY_OUR_CODE = (
    SETTINGS_FILE,
    "report/games.csv",
    "notebooks/studies/cards.toml",
    "notebooks/studies/duels*.npz",
)


class Reuse:
    """One build's dealings with the last one and the next."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._inputs = _inputs(project)
        self._learners: list[str | None] = []

    def forget(self, notebooks: Iterable[Path]) -> None:
        """At the start of a fresh build, or old results could come back after it has failed."""
        result_cache.forget_all(self._project)
        for path in notebooks:
            with suppress(OSError):
                self._file(path).unlink()

    def fill_in(self, notebooks: Mapping[Path, NotebookNode], settings: SettingsFile) -> list[Path]:
        """Give those notebooks their last outputs for which they hold, and return their paths."""
        self._learners = _learners(settings)
        filled = []
        for path, notebook in notebooks.items():
            if is_sealed(notebook) and (results := self._load(path, notebook)):
                for cell, (count, outputs) in zip(code_cells(notebook), results, strict=True):
                    cell.execution_count, cell.outputs = count, from_dict(outputs)
                filled.append(path)
        return filled

    def keep(self, notebooks: Mapping[Path, NotebookNode], settings: SettingsFile) -> None:
        """Unless an input has changed meanwhile, so that we can't tell which version they saw."""
        if (self._inputs, self._learners) != (_inputs(self._project), _learners(settings)):
            return
        for path, notebook in notebooks.items():
            if is_sealed(notebook):
                results = [(cell.execution_count, cell.outputs) for cell in code_cells(notebook)]
                body = json.dumps(results).encode()
                with suppress(OSError):  # the report doesn't need it
                    result_cache.create_folder(self._project, OUTPUTS)
                    self._file(path).write_bytes(self._checksum(notebook, body) + body)

    def _load(self, path: Path, notebook: NotebookNode) -> list[tuple[int, object]] | None:
        with suppress(OSError), self._file(path).open("rb") as file:
            checksum, body = file.readline(), file.read()
            if checksum == self._checksum(notebook, body):
                return list(json.loads(body))
        return None

    def _checksum(self, notebook: NotebookNode, body: bytes) -> bytes:
        """It fails if the file is damaged, or if the outputs came from other code or inputs."""
        origin = ascii([seal_of(notebook), self._inputs, self._learners]).encode()
        return f"{hashlib.sha256(origin + body).hexdigest()}\n".encode()

    def _file(self, notebook: Path) -> Path:
        name = hashlib.sha256(os.fsencode(notebook.relative_to(self._project))).hexdigest()[:16]
        return self._project / OUTPUTS / name


def _inputs(project: Path) -> list[str]:
    names = filter(find_spec, PACKAGES)  # an editable install's spec is a stub's, with no source
    folders = [Path(folder) for name in names for folder in import_module(name).__path__]
    files = [path for pattern in READ_BY_OUR_CODE for path in sorted(project.glob(pattern))]
    return [source_hash(*folders), *(f"{path.name} {_file_hash(path)}" for path in files)]


def _learners(settings: SettingsFile) -> list[str | None]:
    """The name of a run stands for its learner and for the installed versions."""
    return [_name_of_run(settings.training), _name_of_run(settings.network)]


def _name_of_run(settings: AnySettings) -> str | None:
    try:
        text = version_of(settings.learner)  # which the report lists
        return result_cache.key_for(f"run {text}", settings)
    except InputError as error:  # most of the studies can do without the learner
        return str(error)


def _file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return str(error.errno)
