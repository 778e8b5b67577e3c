"""What any notebook may depend on, whether or not it is seen to open it."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from nbformat import NotebookNode

from ttt_lab.names import STOCK
from ttt_lab.report import outputs
from ttt_lab.report.opened import LARGEST_READ, fingerprint
from ttt_lab.report.starter import CLUTTER, CODE
from ttt_lab.typeset.tags import is_try_it, tags

# Files and folders with these names count only for a notebook that opens them.
PROSE = ("*.ipynb", "*.md", "words.txt", "references.bib")
BY_PRODUCTS = (
    *CLUTTER, ".git", ".*_cache", ".hypothesis", ".coverage*", ".*.lock", ".*.partial", "*.log",
    ".*.sw?", "*~", ".~*", ".#*", "#*#", ".idea", ".vscode", ".virtual_documents",
)  # fmt: skip
SKIPPED = re.compile("|".join(map(translate, (*PROSE, *BY_PRODUCTS))))
ENVIRONMENTS = {"pyvenv.cfg", "conda-meta"}  # a folder with one of these holds installed packages
# The variables that steer Python and its numerical libraries.
VARIABLES = (
    "PYTHON", "NUMBA_", "NPY_", "OMP_", "OPENBLAS_", "MKL_", "MATPLOTLIB", "LANG", "LC_", "TZ",
)  # fmt: skip
MOST_FILES, MOST_BYTES = 20_000, 1_000_000_000  # to be read in a survey


def survey(project: Path) -> dict[str, str]:
    """Fingerprints of the project's files, our packages' source and the installed versions.

    There are none if that is too much to read, as when the project is a user's whole home.
    """
    names = filter(find_spec, (*CODE, "ttt_studies"))  # an editable install's spec is a stub's
    packages = [folder for name in names for folder in import_module(name).__path__]
    seen = {os.path.realpath(path) for path in outputs.owned(project)}
    tops = map(os.path.realpath, (str(project), *packages))
    found, total = {}, 0
    for path, target in chain.from_iterable(_walk(top, seen, is_top=True) for top in tops):
        found[path] = target or fingerprint(path)
        with suppress(OSError):
            size = Path(path).lstat().st_size
            total += size if size <= LARGEST_READ else 0
        if len(found) > MOST_FILES or total > MOST_BYTES:
            return {}
    return found | {path: fingerprint(path) for path in _distributions()}


def key_of(notebook: NotebookNode, learner: str) -> str:
    """All that decides a notebook's outputs and is not in a file of its own."""
    cells = [
        (cell.source, tags(cell), STOCK.fullmatch(cell.get("id", "")) and cell.id)
        for cell in code_cells(notebook)
    ]
    named = {name for source, *_ in cells for name in re.findall(r"[\"'](\w+)[\"']", source)}
    variables = {k: v for k, v in os.environ.items() if k in named or k.startswith(VARIABLES)}
    if folder := os.getenv("MPLCONFIGDIR"):  # a user without a home gets a new one for each build
        variables["matplotlibrc"] = fingerprint(str(Path(folder, "matplotlibrc")))
    parts = [cells, learner, variables, sys.version, sys.prefix]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and not is_try_it(cell)]


def _walk(path: str, seen: set[str], is_top: bool = False) -> Iterator[tuple[str, str]]:
    """Files, and links with their targets. Nothing is visited twice, so circles of links end."""
    if path in seen:
        return
    seen.add(path)
    try:
        entries = list(os.scandir(path))
    except OSError:  # above all, it is a file
        yield path, ""
        return
    if is_top or not ENVIRONMENTS & {entry.name for entry in entries}:
        for entry in (entry for entry in entries if not SKIPPED.match(entry.name)):
            target = entry.path
            if entry.is_symlink():
                yield entry.path, (target := os.path.realpath(target))
            yield from _walk(target, seen)


def _distributions() -> Iterable[str]:
    """The files that give each one's version and contents. Parsing them would take longer."""
    for entry in sys.path:
        with suppress(OSError):
            for found in Path(entry).absolute().glob("*-info"):
                files = [found, found / "METADATA", found / "RECORD", found / "PKG-INFO"]
                yield from (str(file) for file in files if file.is_file())
