"""Which files a hand-in takes: the author's code, and the files that the code or the text names."""

import glob
import os
import posixpath
import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from ttt_core.game.names import is_in_a_file, read_game
from ttt_core.learning.learner_source import read_learner
from ttt_core.learning.settings import OPPONENTS, RunSettings
from ttt_core.support.errors import InputError
from ttt_core.support.files import read_text
from ttt_core.support.project import PACKAGE
from ttt_core.support.user_source import path_of
from ttt_core.support.written import COPIES
from ttt_lab.handin import mentions
from ttt_lab.play.log import AGENTS, LOG
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, REPORT, SOURCE, STUDIES, ZIP
from ttt_lab.report.seals import code_cells, is_sealed
from ttt_lab.report.starter import (
    CLUTTER,
    CODE,
    INSTALL_FILES,
    OWN_FILES,
    PACKAGES,
    STUDIES_CODE,
    TUTORIALS,
    files_in,
    is_draft,
)
from ttt_lab.settings_file import SettingsFile
from ttt_lab.support.project import NETWORK_FILE, ONE_TAB, RUBRIC_FILE, SHIPPED, SIMULATOR_FILE
from ttt_lab.typeset.notebooks import load
from ttt_lab.typeset.tags import is_try_it

README = Path("README.md")
OF_AN_EXERCISE = (ONE_TAB, RUBRIC_FILE)  # these come with it, and are not the author's work
# The hand-in writes these itself, so they are never taken from the project.
RESERVED = {Path(name) for name in (AGENT, NETWORK, RECORD, "Makefile", SOURCE, *PACKAGES)}
RESERVED |= {ZIP, REPORT.pdf, REPORT.html}
# What a checkout has besides, which is not the author's work.
OF_A_CHECKOUT = (
    *INSTALL_FILES, "requirements-dev.txt", "CHANGELOG.md", "docs", "tests", "benchmarks",
    "exercise",
)  # fmt: skip
SYSTEM_FOLDERS = ("/proc", "/sys", "/etc", "/usr/share", "/System", "/Library", "C:/Windows")
SECRET = re.compile(
    r"(?i)(kaggle|service[_-]?account.*|(client_)?secrets?_.*"
    r"|(.*[_-])?(token|credentials|secrets?|api[_-]?keys?|passwords?))\.(json|toml|ya?ml|txt|py)"
    r"|id_(rsa|ecdsa|ed25519)|.*\.(pem|key|env)"
)


class Selection:
    """All paths are from the project's folder."""

    def __init__(self, project: Path, settings: SettingsFile) -> None:
        self._project = project
        self.files: set[Path] = set()
        self.folders: set[Path] = set()  # those that the code names, perhaps to write into
        self.refused: dict[str, str] = {}  # named files that can't be packed, and why
        self.uses_studies = False
        self.has_authors_cells = False  # that the report runs
        self._searched = {project, project / REPORT.notebooks}  # for the names in code
        self._read: set[Path] = set()

        notebooks = sorted((project / REPORT.notebooks).glob("*.ipynb"))
        notebooks = [path for path in notebooks if not is_draft(path)]
        trained = [settings.training, *([settings.network] if 3 in settings.report.parts else [])]
        for name, paths in _files_to_train_with(trained).items():
            for path in paths:
                if _is_full(name):
                    raise _full_path_error(path)
                self._take(path, is_run=True)
        for path in sorted(notebooks, key=lambda path: path.stem in TUTORIALS):
            self._take(path, is_run=path.stem not in TUTORIALS)
        for path in [*self._scripts(), *self._usual_files()]:
            self._take(path)
        options = [value for each in trained for value in each.options.values()]
        for value in (settings.report.font, *options):
            if isinstance(value, str):
                self._take_all([glob.escape(value)], self._searched, is_run=True)

    @property
    def unusual(self) -> list[Path]:
        """What it has that a new project hasn't, but for the report's notebooks and the games."""
        usual = {path.relative_to(self._project) for path in self._usual_files()}
        return sorted(
            name
            for name in self.files - usual
            if name.parent != REPORT.notebooks or name.suffix != ".ipynb" or is_draft(name)
        )

    def left_out(self) -> list[Path]:
        """The files and folders that lie beside packed ones, and of which nothing is taken."""
        taken = {place for name in self.files for place in (name, *name.parents)}
        results = {REPORT.figures, ZIP.parent, AGENTS}
        beside = {
            folder / path.name
            for folder in {name.parent for name in self.files} - results
            for path in (self._project / folder).glob("[!.]*")
            if path.name not in (*CLUTTER, COPIES)
        }
        not_the_authors = {
            *RESERVED,
            *results,
            README,
            STUDIES.notebooks,
            *map(Path, OF_AN_EXERCISE),
        }
        if self._is_checkout():
            not_the_authors |= {Path(name) for name in OF_A_CHECKOUT}
        return sorted(beside - taken - not_the_authors)

    def _is_checkout(self) -> bool:
        return (self._project / PACKAGE.name).is_dir()

    def _scripts(self) -> list[Path]:
        patterns = ["*.py", f"{REPORT.notebooks}/*.py"]
        if not self._is_checkout():
            patterns.append("tests/**/*.py")
        return sorted(path for pattern in patterns for path in self._project.glob(pattern))

    def _usual_files(self) -> list[Path]:
        paths = [self._project / name for name in (*OWN_FILES, SIMULATOR_FILE, NETWORK_FILE)]
        paths += [self._project / REPORT.notebooks / "board.png", self._project / LOG]
        paths += (self._project / AGENTS).glob("v1-*")
        return [path for path in paths if path.is_file()]

    def _take_all(self, patterns: Iterable[str], folders: set[Path], is_run: bool = False) -> None:
        for pattern, folder in product(sorted(patterns), sorted(folders)):
            for path in filter(Path.is_file, _matches(pattern, folder)):
                if not _is_full(pattern) and folder.is_relative_to(self._project):
                    self._take(path, is_run)
                elif is_run and not _is_the_systems(path):
                    raise _full_path_error(path)

    def _take(self, path: Path, is_run: bool = False) -> None:
        """`is_run` says that the report runs this file, or the code that names it."""
        name = Path(os.path.relpath(path, self._project))
        if name == README and self._is_checkout():
            return
        if reason := refusal(self._project, name) or _reserved(name):
            self.refused[name.as_posix()] = reason
            return
        self.files.add(name)
        if name not in self._read:
            self._read.add(name)
            if name.suffix == ".ipynb":
                self._read_notebook(path, is_run and not is_draft(path))
            elif name.suffix == ".py":
                code = read_text(path, errors="replace")
                self._read_code(code, path.parent, is_run)
                self._take_all(mentions.in_text(code), {path.parent, self._project})

    def _read_notebook(self, path: Path, is_run: bool) -> None:
        notebook = load(path)
        if is_run and code_cells(notebook) and not is_sealed(notebook):
            self.has_authors_cells = True
        cells = notebook.cells
        code = [cell for cell in cells if cell.cell_type == "code"]
        in_report = [mentions.as_python(cell.source) for cell in code if not is_try_it(cell)]
        # Together, for a path may be put together over several cells; and each alone, for one
        # that isn't Python spoils the whole.
        for source in ["\n".join(in_report), *in_report]:
            self._read_code(source, path.parent, is_run)
        for cell in filter(is_try_it, code):
            self._read_code(mentions.as_python(cell.source), path.parent, is_run=False)
        for cell in cells:
            self._take_all(mentions.in_text(cell.source), {path.parent, self._project})

    def _read_code(self, code: str, folder: Path, is_run: bool) -> None:
        found = mentions.in_code(code)
        starts = {folder, self._project / REPORT.notebooks}  # the latter is where the report runs
        wild = {pattern for pattern in found.paths if "*" in pattern.replace("[*]", "")}
        for pattern, start in product(found.paths - wild, starts | {self._project}):
            self._note_folder(pattern, start, is_run)
        self._take_all(wild, starts, is_run)
        self._take_all(found.paths - wild, starts | self._searched, is_run)
        for module in found.modules:
            self._take_module(module, starts | self._searched, is_run)

    def _take_module(self, module: str, folders: set[Path], is_run: bool) -> None:
        package = module.partition("/")[0]
        if package in PACKAGES:
            self.uses_studies |= package == STUDIES_CODE
            return
        self._take_all(_files_of(module), folders, is_run)
        # A checkout's top folder is always on the module path, so no build would miss this one.
        for name in map(Path, _files_of(module)):
            if is_run and (reason := self.refused.get(name.as_posix())):
                raise InputError(f"The report imports {name.as_posix()}, but it {reason}.")

    def _note_folder(self, pattern: str, start: Path, is_run: bool) -> None:
        """Code may write into a folder that it names, import from it, or find other names there."""
        if _is_full(pattern):
            for folder in filter(Path.is_dir, _matches(pattern, start)) if is_run else ():
                if folder.is_relative_to(self._project):
                    raise _full_path_error(folder)
                self._searched.add(folder)  # it is harmless, unless a file is taken from it
            return
        named = [*_matches(pattern, start), *_matches(posixpath.dirname(pattern), start)]
        for folder in filter(Path.is_dir, named):
            name = Path(os.path.relpath(folder, self._project))
            if not (refusal(self._project, name) or _reserved(name)):
                self._searched.add(folder)
                self.folders.add(name)


def _files_to_train_with(trained: list[RunSettings]) -> dict[str, list[Path]]:
    """By the setting that names them: a learner and rules with their imports, and an opponent."""
    found = {}
    for settings in trained:
        if isinstance(settings.learner, str) and settings.learner:
            found[settings.learner] = list(read_learner(settings.learner).texts)
        for game in filter(is_in_a_file, (settings.game, settings.course_game)):
            found[game] = list(read_game(game).texts)
        if settings.opponent not in OPPONENTS:
            found[settings.opponent] = [path_of(settings.opponent, settings.opponent)]
    return found


def refusal(folder: Path, name: Path) -> str | None:
    """Why this file may not leave the folder, whatever names it."""
    if ".." in name.parts:
        return "is outside the project. Move it into the project"
    target, top = (folder / name).resolve(), folder.resolve()
    if not target.is_relative_to(top):
        return "is a link that leads out of the project. Put a copy in its place"
    if any(part.startswith(".") for part in (*name.parts, *target.relative_to(top).parts)):
        return "is hidden, and may hold secrets"
    if SECRET.fullmatch(name.name) or SECRET.fullmatch(target.name):
        return "has the name of a file with passwords or keys"
    return None


def our_source(with_studies: bool) -> dict[Path, Path]:
    """The code that is running, and so made the report: each file by its name in the zip."""
    code = files_in(PACKAGE.parent, *(PACKAGES if with_studies else CODE))
    found = {name: path for name, path in code.items() if not refusal(PACKAGE.parent, name)}
    found |= files_in(SHIPPED, *INSTALL_FILES)
    return {SOURCE / name: path for name, path in found.items()}


def _reserved(name: Path) -> str | None:
    if any(name.is_relative_to(ours) for ours in RESERVED):
        return "has a name that the hand-in needs for a file of its own. Rename it"
    return None


def _is_the_systems(path: Path) -> bool:
    """Such as /proc/cpuinfo or a font, which is not the author's to hand in."""
    return any(path.is_relative_to(folder) for folder in SYSTEM_FOLDERS)


def _is_full(pattern: str) -> bool:
    return pattern.startswith("~/") or bool(Path(pattern).anchor)


def _full_path_error(path: Path) -> InputError:
    """A build from the packed files would find it all the same, and nobody else's build would."""
    return InputError(
        f"{path} is named by its full path, which works only on this computer. "
        "Move it into the project, and name it by its path from the notebook."
    )


def _matches(pattern: str, folder: Path) -> list[Path]:
    if pattern.startswith("~/"):
        pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path's raises if there is no home)
    names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (takes full paths)
    return [Path(os.path.normpath(folder / name)) for name in sorted(names)]


def _files_of(module: str) -> list[str]:
    """Those that importing it may run: its own, and those of the packages around it."""
    parts = module.split("/")
    packages = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
    return [f"{module}.py", *(f"./{package}/__init__.py" for package in packages)]
