"""What the students were given, and how a hand-in differs from that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from nbformat import NotebookNode

from ttt_core.game.board import Game
from ttt_core.games import PAGES
from ttt_core.support.project import PACKAGE, SETTINGS_FILE
from ttt_lab.course.handins import HandIn, Parts, is_in_report
from ttt_lab.course.notebooks import notebook_in, text_of
from ttt_lab.course.trees import DEBRIS, Budget, File, item_at
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, REPORT, SOURCE, STUDIES
from ttt_lab.report.starter import CODE, INSTALL_FILES, PACKAGES, files_in, own_files
from ttt_lab.support.project import SHIPPED

RESULTS = (AGENT, NETWORK, RECORD, REPORT.pdf.parts[0], REPORT.figures.name)
GUIDES = ("README.md", "HOW-TO-RUN.md", "Makefile")
OF_FORMAT_1 = ("docs", "tests", "CHANGELOG.md", "requirements-dev.txt")


@dataclass(frozen=True)
class Handout:
    files: Mapping[Parts, File]  # read only when they are needed, as a download may lie there too
    _essences: dict[Parts, bytes] = field(default_factory=dict)

    def essence(self, parts: Parts) -> bytes | None:
        if parts in self.files and parts not in self._essences:
            self._essences[parts] = _essence(parts, Budget().read(self.files[parts]))
        return self._essences.get(parts)

    @cached_property
    def notebooks(self) -> dict[Parts, NotebookNode]:
        """Those of the report."""
        names = sorted(filter(is_in_report, self.files))
        found = {parts: notebook_in(Budget().read(self.files[parts])) for parts in names}
        return {parts: notebook for parts, notebook in found.items() if notebook}

    @cached_property
    def code(self) -> list[bytes]:
        """The Python files at its top."""
        names = [parts for parts in self.files if len(parts) == 1 and parts[0].endswith(".py")]
        return [self.essence(parts) or b"" for parts in names]


def handout_with(rubric: Path) -> Handout | None:
    """The rubric's folder, if that is a project."""
    if not rubric.with_name(SETTINGS_FILE).is_file():
        return None
    return Handout({file.parts: file for file in item_at(str(rubric.parent)).files if file.name})


def our_handouts(game: Game, is_exercise: bool) -> list[Handout]:
    """What `ttt init` writes: first in that form, and then in the other."""
    name = game.name if game.name.partition("(")[0] in PAGES and game.rules is not None else None
    return [_ours(name, form) for form in (is_exercise, not is_exercise)]


def changed_files(handin: HandIn, handouts: list[Handout], parts: Iterable[int]) -> list[str]:
    """A file may be like that of any of the handouts. The first says which notebooks are due."""
    passed_over = (*RESULTS, *GUIDES, *(() if handin.source else OF_FORMAT_1))
    code = _our_code(handin.source)
    due = [name for name, notebook in handouts[0].notebooks.items() if notebook.part in parts]
    due += [name for name in code.files if set(name[:2]) & set(CODE)]
    names = [
        name
        for name in {*handin.files, *due}
        if name[0] not in passed_over and name != (SOURCE, "README.md")
    ]
    found = ((name, _difference(handin, name, [code, *handouts])) for name in sorted(names))
    return ["/".join(name) + how for name, how in found if how is not None]


def changed_code(handin: HandIn) -> list[str]:
    """The files of our packages that it has in another form than this installation."""
    depth = len(handin.source)
    tops = {(*handin.source, package) for package in CODE}
    names = sorted(name for name in handin.files if name[: depth + 1] in tops)
    ours = [_our_code(handin.source)]
    return ["/".join(name) for name in names if _difference(handin, name, ours) is not None]


def _difference(handin: HandIn, name: Parts, handouts: list[Handout]) -> str | None:
    """What to put after the file's name, or None if it is as it was handed out."""
    given = [handout.essence(name) for handout in handouts if name in handout.files]
    if name not in handin.files:
        return " (missing)"
    if not given:
        return " (new)"
    if is_in_report(name) and (notebook := handin.notebooks[name]):
        return None if text_of(notebook) in given else ""
    return None if _essence(name, handin.budget.read(handin.files[name])) in given else ""


@cache
def _ours(game: str | None, is_exercise: bool) -> Handout:
    files = own_files(is_exercise, game)
    return _in_memory({k: v for k, v in files.items() if not k.is_relative_to(STUDIES.notebooks)})


@cache
def _our_code(folder: Parts) -> Handout:
    """This installation's code, as it would lie in that folder of a hand-in."""
    files = files_in(PACKAGE.parent, *PACKAGES) | files_in(SHIPPED, *INSTALL_FILES)
    return _in_memory({Path(*folder, name): path.read_bytes() for name, path in files.items()})


def _in_memory(contents: Mapping[Path, bytes]) -> Handout:
    def file(name: Path) -> File:
        return File(name.parts, name.as_posix(), len(contents[name]), lambda _: contents[name])

    names = [name for name in contents if not any(map(DEBRIS.fullmatch, name.parts))]
    return Handout({name.parts: file(name) for name in names})


def _essence(name: Parts, content: bytes) -> bytes:
    """A notebook's outputs and a file's line ends don't count."""
    if name[-1].endswith(".ipynb") and (notebook := notebook_in(content)):
        return text_of(notebook)
    return content.replace(b"\r\n", b"\n")
