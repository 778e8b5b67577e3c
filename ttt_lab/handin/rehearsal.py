"""Whether the packed files give the outputs that the whole project gives.

Code that opens a missing file fails, but code that lists a folder only finds less in it.
"""

import json
from collections.abc import Callable
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_lab.report.build import Built
from ttt_lab.support.wording import first_few

Outputs = dict[str, str]  # by the place of their cell


def outputs_of(built: Built, folder: Path) -> Outputs:
    """Without the folder's own path, which a cell may print."""
    cells = (cell for notebook in built.notebooks.values() for cell in notebook.cells)
    path = _as_text(str(folder)).strip('"')
    return {x.metadata.ttt_place: _as_text(x.get("outputs")).replace(path, "") for x in cells}


def check_same(
    packed: Outputs, whole: Outputs, build_again: Callable[[], Outputs], left_out: list[Path]
) -> None:
    """A cell that differs even between two builds of the project, as a timing does, is excused."""
    different = [place for place in whole if packed.get(place) != whole[place]]
    if not different:
        return
    again = build_again()
    if places := [place for place in different if again.get(place) == whole[place]]:
        names = first_few([path.as_posix() for path in left_out]) or "hidden files"
        raise InputError(
            f"{first_few(places)}: the output changes when the report is built from the packed "
            f"files alone, which leave out {names}. Name the files that it needs in a comment, "
            "such as # data/*.csv"
        )


def _as_text(value: object) -> str:
    """A Windows path may be printed with one backslash, two, or a slash, so all of those go."""
    return json.dumps(value).replace("\\", "").replace("/", "")
