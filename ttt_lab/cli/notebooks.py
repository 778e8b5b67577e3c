"""Which of the project's notebooks a name on the command line means."""

import re
from collections.abc import Callable
from pathlib import Path

from ttt_core.support.errors import InputError, choose
from ttt_lab.report.outputs import REPORT, STUDIES, Volume
from ttt_lab.report.starter import TUTORIALS, is_draft
from ttt_lab.support.wording import listed


def find_notebook(project: Path, typed: str, likeliest: Volume | None = None) -> Path:
    """By its path, its name, its number or words of its name. The likeliest volume wins a tie."""
    known = [x for v in (REPORT, STUDIES) for x in sorted((project / v.notebooks).glob("*.ipynb"))]
    given = Path(re.sub(r"(?i)(\.ipynb)?$", ".ipynb", typed.replace("\\", "/"), count=1))
    if given.parent != Path():
        for file in filter(Path.is_file, (given, project / given)):
            if found := next((x for x in known if x.is_file() and x.samefile(file)), None):
                return found
            raise InputError(
                f"{typed} is not one of the notebooks in {project / REPORT.notebooks}."
            )

    def likelier(paths: list[Path]) -> dict[str, Path]:
        first = [x for x in paths if likeliest and x.parent == project / likeliest.notebooks]
        return {path.stem: path for path in first or paths}

    name = given.name.removesuffix(".ipynb")
    for fits in _readings(name):
        # A copy that JupyterLab has made would share its number and its words with the original.
        fitting = [x for x in known if fits(x.stem)]
        names = likelier([x for x in fitting if not is_draft(x)] or fitting)
        if len(names) > 1:
            raise InputError(f"{typed} could be {listed(list(names), 'or')}. Give its whole name.")
        if names:
            return names.popitem()[1]
    return choose(likelier([x for x in known if not is_draft(x)]), name or repr(typed), "notebook")


def find_study(project: Path, typed: str) -> Path:
    path = find_notebook(project, typed, STUDIES)
    if path.parent != project / STUDIES.notebooks:
        advice = "It belongs to the report, which `ttt report` builds."
        if path.stem in TUTORIALS or is_draft(path):
            advice = f"`ttt pdf` prints any notebook that is not in {STUDIES.notebooks.as_posix()}."
        raise InputError(f"{path.name} is not a study. {advice}")
    if is_draft(path):
        raise InputError(f"{path.name} is a draft. To build it, name it like 12_mine.ipynb.")
    return path


def _readings(name: str) -> list[Callable[[str], bool]]:
    """Tests of a notebook's name, from the strictest to the loosest."""
    words = _words(name)
    return [
        lambda stem: stem == name,
        lambda stem: words in (_words(stem), _words(stem.lstrip("0123456789"))),
        lambda stem: (
            _words(stem).startswith(words) if words[1].isdigit() else words in _words(stem)
        ),
    ]


def _words(name: str) -> str:
    """Each between spaces, so that only whole ones match: " 5 blackjack " for 05_Blackjack."""
    words = (word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", name.lower()))
    return f" {' '.join(words)} "
