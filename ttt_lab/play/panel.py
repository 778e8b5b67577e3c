"""What every widget here shares: the look, the script, and errors that show and don't vanish."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import ipywidgets as widgets
from IPython.display import display

from ttt_core.support.errors import InputError
from ttt_lab.support.templates import templates_in
from ttt_lab.typeset.widgets import VIEW
from ttt_lab.views import markup

TEMPLATES = templates_in(Path(__file__).parent)
CSS = markup.CSS + Path(__file__).with_name("widget.css").read_text(encoding="utf-8")
_SCRIPT = Path(__file__).with_name("widget.js").read_text(encoding="utf-8")
_ADVICE = (
    '<p class="ttt-advice">If the widget above is missing or ignores you, it has lost its kernel. '
    "<b>Run its cell again.</b></p>"
)


class _View(widgets.VBox):  # type: ignore[misc]
    """Is shown with an ordinary output after it, since a widget's own text goes with its kernel."""

    def _ipython_display_(self) -> None:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({VIEW: view, "text/plain": "<widget>"}, raw=True)  # and not all its CSS
        beside = {"text/html": f"{_ADVICE}<script>{_SCRIPT}</script>"}
        display(beside, metadata={"ttt": {"screen_only": True}}, raw=True)


class Panel:
    """Subclasses fill `view` and write `redraw`, which shows their whole state."""

    def __init__(self, more_css: str = "") -> None:
        self.errors = widgets.HTML()
        self._style = widgets.HTML(f"<style>{CSS}{more_css}</style>", layout={"display": "none"})
        self.view = styled(_View(), "ttt-panel")
        self._busy, self.lock = False, threading.RLock()

    def redraw(self) -> Iterable[str]:
        """Update the view, and return any lasting problems."""
        raise NotImplementedError

    def lay_out(self, *columns: widgets.Widget) -> None:
        self.view.children = [self._style, styled(widgets.Box(columns), "ttt")]
        self.act(lambda: None)

    def act(self, action: Callable[[], object]) -> None:
        """Do something and redraw. Jupyter swallows a handler's errors, so they are shown here."""
        with self.lock:  # a click waits for a redraw from another thread
            if not self._busy:  # or else a redraw has set a control, and not the person
                self._act(action)

    def _act(self, action: Callable[[], object]) -> None:
        self._busy = True
        problems: list[str] = []
        try:
            for step in (action, lambda: problems.extend(self.redraw())):
                try:
                    step()
                except Exception as error:
                    problems.append(problem_text(error))
        finally:
            self._busy = False
        self.errors.value = "".join(map(alert, problems))

    def button(self, text: str, action: Callable[[], object], tooltip: str = "") -> widgets.Button:
        button = widgets.Button(description=text, tooltip=tooltip)
        button.on_click(lambda _: self.act(action))
        return button

    def watched(self, control: widgets.Widget, action: Callable[..., object]) -> widgets.Widget:
        control.observe(lambda change: self.act(lambda: action(change.new)), "value")
        return control


def html(macro: str, *arguments: object) -> str:
    """Render a macro of widgets.html."""
    macros = TEMPLATES.get_template("widgets.html").module
    return str(getattr(macros, macro)(*arguments))


def alert(problem: str) -> str:
    return html("alert", problem)


def problem_text(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def styled(widget: widgets.Widget, name: str) -> widgets.Widget:
    widget.add_class(name)
    return widget


def row(*children: widgets.Widget) -> widgets.Widget:
    return styled(widgets.HBox(children), "ttt-row")


def show_if(widget: widgets.Widget, shown: bool) -> None:
    widget.layout.display = None if shown else "none"
