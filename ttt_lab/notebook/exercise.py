"""What the exercise's notebooks call: the student's classes, and facts about them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ttt_core.game.names import page_of
from ttt_core.learning.learner_source import class_of
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.settings import game_of
from ttt_core.support.errors import InputError, choose
from ttt_core.support.project import SETTINGS_FILE
from ttt_core.support.user_source import read_source
from ttt_lab.check.learner import check
from ttt_lab.check.own_work import own_classes
from ttt_lab.check.simulator import check_simulator
from ttt_lab.method.words import literal
from ttt_lab.notebook.display import boxed, code, figure, measured
from ttt_lab.notebook.game_facts import example_boards
from ttt_lab.notebook.runs import load_file
from ttt_lab.plots.boards import draw_boards
from ttt_lab.support.wording import as_markdown, listed

LONGEST_ENCODING = 68  # characters; with its heading, that fills a line of a listing


def yours(role: str) -> type:
    """Your "simulator", "learner" or "network": the class as its file has it now."""
    choose(dict.fromkeys(("simulator", "learner", "network")), role, "role")
    if not (name := own_classes(load_file()).get(role)):
        raise InputError(f"{SETTINGS_FILE} names no {role} of yours, or leaves out its part.")
    return page_of(name) if role == "simulator" else class_of(name)


@contextmanager
def once_written() -> Iterator[None]:
    """In this block, code that is unfinished or refused gives a message and no traceback."""
    try:
        yield
    except (NotImplementedError, InputError) as error:
        print("Not yet:", error)


def who_wrote_what() -> str:
    """What is the author's work, and what the tool supplied."""
    own = own_classes(load_file())
    files = [f"`{path.name}`" for path in _sources()]
    simulator = "" if "simulator" in own else "**the simulator**, "
    return boxed(
        f"The author wrote the answers, and the code in {listed(files)}. The `ttt-core` tool "
        f"supplied {simulator}code skeletons, default settings, the training loop, the exact "
        "grades, the questions, these boxes, and the figures and tables unless the author says "
        "otherwise."
    )


def show_simulator() -> None:
    """The verdict on the student's simulator, and some of its boards with their encodings."""
    file = load_file()
    boards = example_boards(game_of(file.training))
    if "simulator" not in own_classes(file):
        measured("**The author has no simulator.** All results are on the tool's own.")
        return
    result = check_simulator(file.training.game, file.training.course_game)
    verdict = result.findings[0].partition("\n")[0] if result.findings else repr(result)
    measured(f"`{_file_of(file.training.game)}`: {as_markdown(verdict)}")
    figure(draw_boards([*boards.values()], [*boards], numbers=True), "boards", "Some boards.")
    first_two = list(boards.items())[:2]
    lines = [f"{_shortened(repr(board.state))}  # {heading}" for heading, board in first_two]
    code("\n".join(lines), "encodings", "Two of them, as encoded.")


def explain_check(settings: AnySettings) -> str:
    """What `ttt.check` finds in a learner or a network, as Markdown."""
    name, result = _file_of(str(settings.learner)), check(settings)
    if result.findings:
        return f"The check of `{name}` finds: **{' '.join(map(literal, result.findings))}**"
    if result.is_open:
        return f"The check of `{name}` finds no fault, but not all its probes could tell."
    return f"`{name}` passes its check."


def list_code() -> None:
    """Show the files with the student's classes, and those of theirs that they import."""
    for number, (path, text) in enumerate(_sources().items(), 1):
        code(text, f"own-code-{number}", f"`{path.name}`")


def _file_of(name: str) -> str:
    return list(read_source(name).texts)[-1].name


def _sources() -> dict[Path, str]:
    found: dict[Path, str] = {}
    for name in own_classes(load_file()).values():
        found |= dict(reversed(list(read_source(name).texts.items())))
    return found


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_ENCODING else f"{text[:LONGEST_ENCODING]} …"
