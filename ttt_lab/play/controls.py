"""Controls that the studies' widgets share."""

import os
from pathlib import Path

import ipywidgets as widgets

from ttt_core.support.errors import InputError


class FileBox(widgets.Text):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(name, description="File", style={"description_width": "48px"})
        self._example = name

    @property
    def path(self) -> Path:
        """From the notebook's folder. Windows puts quotes around a path that is copied."""
        if not (name := self.value.strip().strip('"')):
            raise InputError(f"Type a file's name, such as {self._example}.")
        path = Path(os.path.expanduser(name))  # noqa: PTH111  # Path's raises on an unknown user
        return path if path.suffix.lower() == ".npz" or path.is_file() else Path(f"{path}.npz")


def let_repeat(*buttons: widgets.Button) -> None:
    """Let two quick clicks count as two. Other buttons take a double click as one."""
    for button in buttons:
        button.add_class("ttt-repeats")


def dim(button: widgets.Button, idle: bool) -> None:
    """Show that a click would do nothing."""
    (button.add_class if idle else button.remove_class)("ttt-idle")
