from pathlib import Path

import nbformat
import pytest
from joblib import parallel_config

from ttt_core import notebook as nb
from ttt_core.support.threads import one_blas_thread

STUDIES = Path(__file__).parents[2] / "notebooks/studies"


@pytest.fixture(scope="module", autouse=True)
def blas_limit():
    """Setting the limit takes longer than a tiny run, and more threads only fight other tests."""
    with one_blas_thread():
        yield


class Cells:
    """Runs chosen cells of a study in this process, and keeps what they show."""

    def __init__(self, number):
        (path,) = STUDIES.glob(f"{number:02}_*.ipynb")
        cells = nbformat.read(path, 4).cells
        self._sources = {cell.id.removeprefix(f"{number:02}-"): cell.source for cell in cells}
        self.names, self.tables, self.figures, self.passages = {"__name__": "cells"}, {}, {}, []

    def run(self, *ids, **names):
        """Set these variables, run the cells with these ids, and return their text on one line."""
        self.names.update(names)
        self.passages.clear()
        with pytest.MonkeyPatch.context() as patch, parallel_config(n_jobs=1):
            patch.setattr(nb, "say", lambda text, **_: self.passages.append(text))
            patch.setattr(nb, "map_row", lambda answer, **_: self.passages.append(answer))
            patch.setattr(nb, "table", lambda table, name, _: self.tables.update({name: table}))
            patch.setattr(nb, "figure", lambda plot, name, _: self.figures.update({name: plot}))
            for number in ids:
                exec(self._sources[str(number)], self.names)
        return " ".join(" ".join(self.passages).split())


@pytest.fixture
def cells(project):
    """`cells(4, settings)` opens the fourth study with this settings.toml, and runs its imports."""

    def start(number, settings=""):
        (project / "settings.toml").write_text(settings)
        study = Cells(number)
        study.run(1)
        return study

    return start
