"""Building the report from the files that will be packed, and from no others, and zipping it."""

import copy
import io
import json
import os
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup
from nbformat import NotebookNode

from ttt_core.game.players import grade
from ttt_core.learning.agent import Agent
from ttt_core.learning.q_network import train_network
from ttt_core.learning.training import train
from ttt_core.support.errors import InputError
from ttt_core.support.files import read_bytes, write_files
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.threads import silently
from ttt_lab.check.learner import check
from ttt_lab.check.own_work import own_classes
from ttt_lab.check.simulator import check_simulator
from ttt_lab.course.claims import SCORES, scores_of
from ttt_lab.course.handins import FORMAT_VERSION
from ttt_lab.grading.fingerprints import fingerprint_of
from ttt_lab.handin.imports import importing_from
from ttt_lab.handin.rehearsal import Outputs, check_same, outputs_of
from ttt_lab.handin.selection import README, Selection, our_source
from ttt_lab.notebook import runs
from ttt_lab.report.build import Built, build, part_of
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, REPORT, SOURCE, ZIP
from ttt_lab.result_cache import RUNS
from ttt_lab.settings_file import load_file
from ttt_lab.support.files import write_scratch
from ttt_lab.support.project import CACHE

GUIDE = Path(__file__).with_name("guide")
SOURCE_README = b"The library that made this report. See ../README.md for how to run it.\n"
HOW_TO_RUN = Path("HOW-TO-RUN.md")  # our README's name, if the author has one too


@dataclass(frozen=True)
class Packed:
    built: Built
    content: bytes  # the zip
    agents: list[str]  # the names of their files
    unusual: list[Path]
    left_out: list[Path]
    shown: list[Path]  # the project's images that the report shows


def pack(project: Path) -> Packed:
    settings = load_file(project / SETTINGS_FILE)
    selection, whole = Selection(project, settings), {}
    if selection.has_authors_cells:
        print("Building from the whole project")
        whole = _outputs_in(project)
        selection = Selection(project, settings)  # with the files that the cells have just written
        print("Building from the packed files")
    files = {name: read_bytes(project / name) for name in selection.files}
    source = {name: read_bytes(path) for name, path in our_source(selection.uses_studies).items()}
    with _staged(project, selection, files) as stage:
        built = build(stage, REPORT)
        packed = outputs_of(built, stage)
        print("Packing")
        _check_extras(built, stage)
        with chdir(stage):  # a learner may read a file
            agents, files[Path(RECORD)] = _agents_in(built), _record(built)
        for name, agent in agents.items():
            agent.save(stage.parent / name)
            files[Path(name)] = read_bytes(stage.parent / name)
        files |= {path.relative_to(stage): _executed(nb) for path, nb in built.notebooks.items()}
    check_same(packed, whole, lambda: _outputs_in(project), selection.left_out())
    files |= {name: content for name, content in built.files.items() if name != REPORT.html}
    files |= source | _guide(files.get(README))
    unusual = [name for name in selection.unusual if name not in built.files]
    if HOW_TO_RUN not in files:  # then any README is our own
        unusual = [name for name in unusual if name != README]
    content = _zipped(files, selection.folders)
    shown = [project / path.relative_to(stage) for path in built.extras]
    return Packed(built, content, list(agents), unusual, selection.left_out(), shown)


def _outputs_in(project: Path) -> Outputs:
    with importing_from(project):
        return outputs_of(build(project, REPORT), project)


@contextmanager
def _staged(project: Path, selection: Selection, files: dict[Path, bytes]) -> Iterator[Path]:
    """A temporary project with these files alone, which shares the real one's training results."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        stage = Path(scratch).resolve() / ZIP.stem
        for name in (*selection.folders, REPORT.notebooks):
            (stage / name).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_scratch(stage / name, content)
        _copy_new_runs(project, stage)
        try:
            with importing_from(stage):
                yield stage
        except InputError as error:
            message = str(error).replace(f"{stage}{os.sep}", "")
            raise InputError(message + _advice(message, selection)) from None
        finally:
            _copy_new_runs(stage, project)


def _copy_new_runs(source: Path, target: Path) -> None:
    """Without them a build is only slower."""
    with suppress(InputError, OSError):
        paths = [source / CACHE / ".gitignore", *(source / RUNS).rglob("*")]
        names = [path.relative_to(source) for path in paths if path.is_file()]
        for name in (name for name in names if not (target / name).exists()):
            write_files({target / name: read_bytes(source / name)})


def _advice(message: str, selection: Selection) -> str:
    """Why a build may fail here that succeeds in the project."""
    lines = [
        f"{name} can't be handed in: it {reason}."
        for name, reason in selection.refused.items()
        if re.search(rf"(?<!\w){re.escape(Path(name).name.removesuffix('.py'))}\b", message)
    ]
    if not lines and re.search(r"(?i)no such file|not ?found|no module|no file", message):
        lines = [
            "A hand-in is built from the packed files alone. It takes a file of the project only "
            "if your code or text names it, so write that file's path in a comment or a cell."
        ]
    return "".join(f"\n{line}" for line in lines)


def _check_extras(built: Built, stage: Path) -> None:
    """An image or a font with a full path is found from anywhere on this computer."""
    for path in built.extras:
        if not path.is_relative_to(stage):
            raise InputError(
                f"The file {path} can't be handed in under its full path. Move it into the "
                "project, and name it by its path from there."
            )


@silently()
def _agents_in(built: Built) -> dict[str, Agent]:
    """The agents of the settings that the report is about, by the names of their files."""
    cells = (cell for notebook in built.notebooks.values() for cell in notebook.cells)
    outputs = json.dumps([cell.get("outputs") for cell in cells])
    page = BeautifulSoup(built.files[REPORT.html], "html.parser")
    text, agents = "".join(page.get_text().split()), {}

    matrix = train(built.settings.training).agent
    reported = runs.train(built.settings.training).agent
    if fingerprint_of(matrix) != fingerprint_of(reported):
        raise InputError(
            "Training again gives another agent than the one that was kept for the report. Does "
            "the learner depend on something besides its files? Run `ttt report --fresh` first."
        )
    if _scores_of(matrix) in text or fingerprint_of(matrix) in outputs:
        agents[AGENT] = matrix
    if any(part_of(notebook) == 3 for notebook in built.notebooks.values()):
        network = train_network(built.settings.network).agent
        # Good agents often have the same scores, so those may be the matrix's or the author's own.
        if _scores_of(network) in text and fingerprint_of(network) in outputs:
            agents[NETWORK] = network
    return agents


def _scores_of(agent: Agent) -> str:
    return SCORES.format(*scores_of(grade(agent)))


def _record(built: Built) -> bytes:
    """The findings of each check; None where the author has no such class."""
    training, own = built.settings.training, own_classes(built.settings)
    record: dict[str, object] = {
        "format_version": FORMAT_VERSION,
        "findings": None,
        "network": None,
        "simulator": None,
    }
    if "learner" in own:
        record["findings"] = check(training).findings
    if "network" in own:
        record["network"] = check(built.settings.network).findings
    if "simulator" in own:
        record["simulator"] = check_simulator(training.game, training.course_game).findings
    return json.dumps(record, indent=2).encode()


def _executed(notebook: NotebookNode) -> bytes:
    """With its outputs, and without the marks that the build has put on its cells."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        for key in [key for key in cell.metadata if key.startswith("ttt_")]:
            del cell.metadata[key]
    return str(nbformat.writes(notebook)).encode()


def _guide(authors_readme: bytes | None) -> dict[Path, bytes]:
    readme = read_bytes(GUIDE / README)
    return {
        README if authors_readme in (None, readme) else HOW_TO_RUN: readme,
        Path("Makefile"): read_bytes(GUIDE / "Makefile"),
        SOURCE / README: SOURCE_README,
    }


def _zipped(files: dict[Path, bytes], folders: set[Path]) -> bytes:
    """The same files always give the same bytes."""
    archive = io.BytesIO()
    empty = folders - {parent for name in files for parent in name.parents}
    with zipfile.ZipFile(archive, "w") as packed:
        for folder in sorted(empty):
            packed.mkdir(f"{ZIP.stem}/{folder.as_posix()}", 0o755)
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(f"{ZIP.stem}/{name.as_posix()}")
            member.external_attr = 0o100644 << 16
            packed.writestr(member, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
