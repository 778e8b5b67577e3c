"""Saving from a widget, which never costs anybody a file."""

from collections.abc import Callable
from html import escape
from pathlib import Path

import ipywidgets as widgets

from ttt_core.support.errors import InputError
from ttt_core.support.files import read_bytes
from ttt_lab.play.controls import FileBox
from ttt_lab.play.panel import alert, problem_text


class Saver:
    """A box for the file's name, and a note to put beside the button that calls `save`."""

    def __init__(self, name: str) -> None:
        self.file, self.note = FileBox(name), widgets.HTML()
        self._written: dict[Path, bytes] = {}

    def save(self, write: Callable[[Path], str]) -> None:
        """`write` fills the file, and says with what. Only an untouched earlier save gives way."""
        try:
            path = self.file.path.resolve()
            if path.exists():
                self._check_own(path)
            what = write(path)
            self._written[path] = read_bytes(path)
        except (InputError, OSError) as error:
            self.note.value = alert(f"Not saved. {problem_text(error)}")
        else:
            place = f"Saved {what} as <b>{escape(path.name)}</b>, in {escape(str(path.parent))}."
            self.note.value = f'<div style="overflow-wrap: anywhere">{place}</div>'

    def forget(self) -> None:
        """What is saved next is something else, so it may replace none of the earlier saves."""
        self._written.clear()

    def _check_own(self, path: Path) -> None:
        if path not in self._written:
            raise InputError(f"{path.name} is there already. Choose another name.")
        if read_bytes(path) != self._written[path]:
            raise InputError(f"{path.name} has changed since it was saved. Choose another name.")
