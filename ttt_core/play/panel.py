"""What every widget here shares: the look, and errors that show instead of vanishing."""

from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path

import ipywidgets as widgets

from ttt_core.errors import InputError

CSS = Path(__file__).with_name("widget.css").read_text(encoding="utf-8")


class Panel:
    """Subclasses fill `view` and write `redraw`, which shows their whole state."""

    def __init__(self) -> None:
        self.errors = widgets.HTML()
        self._style = widgets.HTML(f"<style>{CSS}</style>", layout={"display": "none"})
        self.view = widgets.VBox()
        self._busy = False

    def redraw(self) -> Iterable[str]:
        """Update the view, and return any lasting problems."""
        raise NotImplementedError

    def lay_out(self, *columns: widgets.Widget) -> None:
        self.view.children = [self._style, styled(widgets.Box(columns), "ttt")]
        self.act(lambda: None)

    def act(self, action: Callable[[], object]) -> None:
        """Do something and redraw. Jupyter swallows a handler's errors, so they are shown here."""
        if self._busy:  # a redraw has set a control, and that is not the person's doing
            return
        self._busy = True
        problems: list[str] = []
        try:
            for step in (action, lambda: problems.extend(self.redraw())):
                try:
                    step()
                except InputError as error:
                    problems.append(str(error))
                except Exception as error:
                    problems.append(f"{type(error).__name__}: {error}")
        finally:
            self._busy = False
        self.errors.value = "".join(
            f'<div class="ttt-error" role="alert"><b>Problem:</b> {escape(problem)}</div>'
            for problem in problems
        )

    def button(self, text: str, action: Callable[[], object], tooltip: str = "") -> widgets.Button:
        button = widgets.Button(description=text, tooltip=tooltip)
        button.on_click(lambda _: self.act(action))
        return button

    def watched(self, control: widgets.Widget, action: Callable[..., object]) -> widgets.Widget:
        control.observe(lambda change: self.act(lambda: action(change.new)), "value")
        return control


def styled(widget: widgets.Widget, name: str) -> widgets.Widget:
    widget.add_class(name)
    return widget


def row(*children: widgets.Widget) -> widgets.Widget:
    return styled(widgets.HBox(children), "ttt-row")


def show_if(widget: widgets.Widget, shown: bool) -> None:
    widget.layout.display = None if shown else "none"
