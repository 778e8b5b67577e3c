"""`ttt handin`: one zip with the report and all that it takes to build it again."""

import copy
import io
import json
import tempfile
import zipfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from pypdf import PdfReader

from ttt_core.learning.check import check
from ttt_core.learning.learner_source import read
from ttt_core.learning.q_network import train_network
from ttt_core.learning.training import train
from ttt_core.support.errors import InputError
from ttt_core.support.project import PACKAGE, SETTINGS_FILE, SHIPPED
from ttt_core.support.wording import count
from ttt_lab.play.log import AGENTS, LOG
from ttt_lab.report.build import Built, part_of
from ttt_lab.report.outputs import (
    AGENT,
    NETWORK,
    RECORD,
    REPORT,
    STUDIES,
    ZIP,
    built_figures,
    locked,
)
from ttt_lab.report.passages import LEFT_OUT
from ttt_lab.report.starter import CODE, INSTRUCTIONS, OWN_FILES, files_in
from ttt_lab.typeset.spelling import WORD_LIST

RESULTS = (REPORT.figures, LOG, AGENTS)  # the PDF comes from the build itself


def pack(project: Path, built: Built) -> bytes:
    try:
        with locked(project):
            sources = _sources(project, built)
            files = {name: path.read_bytes() for name, path in sources.items()}
    except OSError as error:
        raise InputError(f"Can't read {error.filename}: {error.strerror}.") from None
    files |= {name: content for name, content in built.files.items() if name != REPORT.html}
    files |= {path.relative_to(project): _executed(nb) for path, nb in built.notebooks.items()}
    agents = {AGENT: train(built.settings.training).agent}
    if any(part_of(notebook) == 3 for notebook in built.notebooks.values()):
        agents[NETWORK] = train_network(built.settings.network).agent
    with tempfile.TemporaryDirectory() as scratch:
        for name, agent in agents.items():
            agent.save(saved := Path(scratch, name))
            files[Path(name)] = saved.read_bytes()
    learner = built.settings.training.learner
    record = {
        "format_version": 1,
        "findings": check(built.settings.training).findings if learner else None,
    }
    files[Path(RECORD)] = json.dumps(record, indent=2).encode()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for path, content in sorted(files.items()):
            member = zipfile.ZipInfo(f"{ZIP.stem}/{path.as_posix()}")
            member.external_attr = 0o100644 << 16
            packed.writestr(member, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def checklist(built: Built) -> list[tuple[bool, str]]:
    """Whether each item is done, and its line."""
    author, games, empty = built.settings.report.author, built.games or 0, built.empty_discussions
    typos, pdf = len(built.misspellings), PdfReader(io.BytesIO(built.files[REPORT.pdf]))
    to_do = "; run make play or ttt play" * (games < 10)
    if built.bad_rows:
        to_do += f"; {count(built.bad_rows, 'row')} of the log left out, as listed above"
    return [
        (bool(author), f"Author: {author or f'missing; add your name to {SETTINGS_FILE}'}"),
        (games == 10 and not built.bad_rows, f"Games: {games} of 10 recorded{to_do}"),
        (not typos, f"Spelling: {count(typos, 'unknown word')}" + ", listed above" * bool(typos)),
        (not empty, f"Discussions: {'empty in ' + '; '.join(empty) if empty else 'none is empty'}"),
        (True, f"Pages: {len(pdf.pages)}, appendices included; check your course's limit"),
    ]


def _sources(project: Path, built: Built) -> dict[Path, Path]:
    """Each name in the zip, and the file that goes there."""
    if (project / PACKAGE.name).is_dir():
        code = files_in(project, *CODE, *INSTRUCTIONS)
    else:  # a project from `ttt init` runs on the installed code
        code = files_in(PACKAGE.parent, *CODE) | files_in(SHIPPED, *INSTRUCTIONS, WORD_LIST)
        code |= files_in(project, "README.md", "docs", "tests")  # unless the author has their own
    found = code | files_in(project, *OWN_FILES, *RESULTS)
    earlier = built_figures(project, REPORT)
    found = {name: x for name, x in found.items() if not _is_study(name) and x not in earlier}
    learner = built.settings.training.learner
    for extra in [
        *built.extras,
        *(path.resolve() for path in (read(learner).texts if learner else ())),
    ]:
        if not extra.is_relative_to(project):
            raise InputError(f"The file {extra} can't be handed in. Move it into the project.")
        found[extra.relative_to(project)] = extra
    return found


def _is_study(name: Path) -> bool:
    folders = (STUDIES.notebooks, STUDIES.figures, Path("tests/studies"))
    return any(name.is_relative_to(folder) for folder in folders)


def _executed(notebook: NotebookNode) -> bytes:
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        del cell.metadata["ttt_place"]
        cell.metadata.pop(LEFT_OUT, None)
    return str(nbformat.writes(notebook)).encode()
