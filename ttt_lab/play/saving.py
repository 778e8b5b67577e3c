"""Saving from a widget, which never costs anybody a file."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets as widgets

from ttt_core.support.errors import InputError
from ttt_core.support.written import check_replaceable
from ttt_lab.play.controls import FileBox
from ttt_lab.play.panel import alert, html, problem_text


class Saver:
    """A box for the file's name, and a note to put beside the button that calls `save`."""

    def __init__(self, name: str) -> None:
        self.file, self.note = FileBox(name), widgets.HTML()
        self._saved: set[Path] = set()

    def save(self, write: Callable[[Path], str]) -> None:
        """`write` fills the file, and says with what. Only an untouched earlier save gives way."""
        try:
            path = self.file.path.resolve()
            if path.exists() and path not in self._saved:
                raise InputError(f"{path.name} is there already. Choose another name.")
            check_replaceable(path)
            what = write(path)
            self._saved.add(path)
        except (InputError, OSError) as error:
            self.note.value = alert(f"Not saved. {problem_text(error)}")
        else:
            self.note.value = html("saved", what, path)

    def forget(self) -> None:
        """What is saved next is something else, so it may replace none of the earlier saves."""
        self._saved.clear()
