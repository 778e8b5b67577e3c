"""The commands of exercise/colab.ipynb, for a notebook that has no terminal and no other tab.

`%load_ext ttt_lab.one_tab` adds them.
"""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class
from IPython.display import FileLink, display

from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.report.outputs import REPORT, ZIP
from ttt_lab.report.questions import save_answer
from ttt_lab.report.starter import start_project
from ttt_lab.support.wording import count

RESULTS = {"report": [REPORT.pdf], "handin": [REPORT.pdf, ZIP]}  # by command


@magics_class
class OneTab(Magics):
    shell: Any

    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self._home = Path(shell.starting_dir)  # the notebook's own folder
        self._project: Path | None = None

    @line_magic
    def exercise(self, line: str) -> None:
        """%exercise FOLDER [--game NAME]: work in that folder, which is made if it is new."""
        match shlex.split(line):
            case [name]:
                game = None
            case [name, "--game", game]:
                pass
            case _:
                raise UsageError("Write %exercise FOLDER, or %exercise FOLDER --game NAME.")
        folder = self._home / name
        os.chdir(self._home)  # a game's own file lies beside the notebook
        with _as_usage_error():
            if not (folder / SETTINGS_FILE).exists():
                start_project(folder, is_exercise=True, game=game)
        os.chdir(folder)
        self._project, self.shell.starting_dir = folder, str(folder)
        print(f"Your files are in {folder}.")

    @line_magic
    def ttt(self, line: str) -> None:
        """%ttt COMMAND: run a command of `ttt`, and offer the files that it has built."""
        project = self._opened()
        os.chdir(project)
        os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or Colab's debugger prints warnings
        self.shell.system(f'"{sys.executable}" -m ttt_core {line}')
        if self.shell.user_ns["_exit_code"] == 0:
            for name in RESULTS.get(line.strip().partition(" ")[0], ()):
                self._offer(project / name)

    @cell_magic
    def answer(self, line: str, cell: str) -> None:
        """%%answer TITLE: make the rest of the cell the answer to the question of that title."""
        with _as_usage_error():
            words = len(save_answer(self._opened() / REPORT.notebooks, line, cell).split())
        print(f"Saved {count(words, 'word')}." if words else "Not answered yet.")

    def _opened(self) -> Path:
        if self._project is None:
            raise UsageError("Run the cell with %exercise first.")
        return self._project

    def _offer(self, path: Path) -> None:
        if "google.colab" in sys.modules:  # where a link to a file leads nowhere
            import_module("google.colab.files").download(str(path))
            return
        with chdir(self._home):  # the browser follows a link from the notebook's folder
            display(FileLink(os.path.relpath(path)))


@contextmanager
def _as_usage_error() -> Iterator[None]:
    """IPython shows that one as a single line."""
    try:
        yield
    except InputError as error:
        raise UsageError(str(error)) from None


def load_ipython_extension(shell: Any) -> None:
    shell.register_magics(OneTab)
