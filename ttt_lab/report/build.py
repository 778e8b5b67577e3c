"""A build: check the settings, run the notebooks, and export them. The caller writes the files."""

from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from ttt_core.learning.settings import game_of
from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab import result_cache
from ttt_lab.report import outputs, passages, preflight
from ttt_lab.report.board import AUTHORS_GAMES, board_for
from ttt_lab.report.errands import Errands, probe_the_learners, train_the_agents
from ttt_lab.report.execute import execute, read_notebook, to_run
from ttt_lab.report.outputs import REPORT, Volume
from ttt_lab.report.passages import Method
from ttt_lab.report.questions import as_printed, questions_in
from ttt_lab.report.reuse import Reuse
from ttt_lab.report.settings import USUAL_TITLE, title_for
from ttt_lab.report.starter import TUTORIALS, is_draft
from ttt_lab.settings_file import SettingsFile, load_file
from ttt_lab.support.errors import MANGLED_TEX, error_context
from ttt_lab.support.wording import listed
from ttt_lab.typeset.book import Book, excerpt_of
from ttt_lab.typeset.citations import check_citations
from ttt_lab.typeset.document import TitlePage
from ttt_lab.typeset.fonts import is_file_name, named_font
from ttt_lab.typeset.links import NOWHERE
from ttt_lab.typeset.references import BIBLIOGRAPHY
from ttt_lab.typeset.remarks import Faults
from ttt_lab.typeset.spelling import WORD_LIST, dictionary, misspellings
from ttt_lab.typeset.tags import is_empty_discussion, tags
from ttt_lab.typeset.typeset import NO_FONT, Options, Typeset

STUDIES_TITLE = "Studies in Learning Small Games"


@dataclass(frozen=True)
class Built:
    settings: SettingsFile
    notebooks: dict[Path, NotebookNode]  # executed
    extras: list[Path]  # the images that their Markdown shows, and a font that is named by its file
    files: dict[Path, bytes]  # the PDF, HTML and figures, for `outputs.publish`
    figures: int
    games: int | None  # of the author's ten; None if no notebook reports them
    bad_rows: int  # in the log of games
    empty_discussions: list[str]
    open_questions: list[str]  # their titles
    misspellings: list[str]
    notes: list[str]

    @property
    def board_command(self) -> str:
        """What opens the board. An exercise has no Makefile."""
        return "ttt lab 05_play" if self.settings.report.exercise else "make play"


def build(
    project: Path, volume: Volume = REPORT, tell: Callable[[str], None] = print, fresh: bool = False
) -> Built:
    reuse = Reuse(project)  # before anything is read
    settings, folder = load_file(project / SETTINGS_FILE), project / volume.notebooks
    about, paths = settings.report, _paths_in(folder)
    game_words = ""
    if volume == REPORT:
        preflight.check_exercise(settings)
        game = game_of(settings.training)  # a mistake in the rules stops the build here
        game_words = f"{game.title} {game.appearance.cell} {game.moves}"
        if about.title == USUAL_TITLE:
            about = replace(about, title=title_for(game.title))
    else:
        about = replace(about, title=STUDIES_TITLE, parts=(1, 2, 3))
    found = {path: read_notebook(path) for path in paths if not is_draft(path)}
    notebooks = {path: nb for path, nb in found.items() if part_of(nb) in about.parts}
    book = None if volume == REPORT else Book()
    if volume.only:
        book = excerpt_of({path.name: nb.cells for path, nb in notebooks.items()}, volume.only)
        paths = [path for path in paths if path.name in volume.only]
        notebooks = {path: found[path] for path in paths}
    if not notebooks:
        raise InputError(f"There are no notebooks in {folder} whose names start with a digit.")
    preflight.check_sizes(settings, volume)
    for key in ("title", "author", "course", "font"):
        if MANGLED_TEX.search(getattr(about, key)):
            raise InputError(f"{SETTINGS_FILE}: {key} has a backslash. Put it in single quotes.")
    with error_context(f"{SETTINGS_FILE}: [report] font"):
        fonts = named_font(about.font, project)
    every = [cell for notebook in notebooks.values() for cell in notebook.cells]
    sources = [path for path in [project / BIBLIOGRAPHY] if path.is_file()]
    printed = {key: getattr(about, key) for key in ("title", "author", "course", "date", "paper")}
    page = TitlePage(**printed, place=SETTINGS_FILE)
    options = Options(
        folder=folder,
        picture_folders=[project, folder],
        about=page,
        book=book,
        fonts=fonts,
        bibliography=sources,
        worksheet=bool(questions_in(every)),
    )
    try:
        check_citations(every, sources)
    except Faults as error:
        _stop(error.faults, every, options)
    if fresh:
        reuse.forget(notebooks)
    if volume == REPORT:
        preflight.check_learner(settings, tell)
    reused = reuse.fill_in(notebooks, settings)
    if reused:
        tell(f"Reused the last outputs of {listed([path.name for path in reused])}.")
    if volume == REPORT and not reused:  # a forecast is of the whole
        preflight.forecast(settings, tell)

    @cache
    def choose_cells() -> tuple[Method, list[str]]:
        with chdir(project):  # so that we and the notebooks find the same results of the probes
            method = passages.method_of(settings) if volume == REPORT else Method()
        return method, passages.leave_out(every, method)

    errands = None
    if volume == REPORT:
        errands = Errands(probe_the_learners, choose_cells, train_the_agents, _prepare_to_typeset)
    due = {path: each for path, each in notebooks.items() if path not in reused and to_run(each)}
    faults = execute(due, tell, errands) if due else {}
    method, left_out = choose_cells()
    if due:
        reuse.keep({path: each for path, each in due.items() if path not in faults}, settings)
    result_cache.forget_oldest(project)
    if faults:
        _stop([faults[path] for path in due if path in faults], every, options)

    tell("Typesetting")
    cells = [cell for cell in every if passages.LEFT_OUT not in cell.metadata]
    told = [ours for ours, _ in _marked_outputs(cells)]
    if volume.only:
        cells += _lead_in_to_conclusions(cells, told)
    games = next((ours["games"] for ours in told if "games" in ours), None)
    if volume == REPORT and games is not None:
        with chdir(project):  # where the notebooks have left their run
            options = replace(options, inserts={AUTHORS_GAMES: board_for(settings.training)})
    made, figures = _typeset(as_printed(cells), options), _figures(cells)
    own, network = settings.training, settings.network  # the names in these are no typos
    typos = misspellings(
        made.document,
        page,
        project / WORD_LIST,
        f"{own.learner} {own.options} {own.opponent} {network.learner} {network.options} "
        + game_words,
    )

    bad_rows = [row for ours in told for row in ours.get("bad_rows", ())]
    notes = [*made.document.notes, *bad_rows]
    if left_out:
        notes.append(
            f"This text doesn't hold for your learner, and is left out: {'; '.join(left_out)}."
        )
    if "q-learning" in about.title.lower() and not method.is_q_learning:
        notes.append(
            f"The title speaks of Q-learning, but that isn't what ran. See {SETTINGS_FILE}."
        )
    for path in filter(is_draft, paths):
        notes.append(f"{path.name} is left out. To have it in, name it like 07_mine.ipynb.")
    return Built(
        settings=settings,
        notebooks=notebooks,
        extras=[*made.images, *(fonts if is_file_name(about.font) else ())],
        files=outputs.contents(volume, made.pdf, made.html, figures),
        figures=len(figures) // 2,
        games=games,
        bad_rows=len(bad_rows),
        empty_discussions=[cell.metadata.ttt_place for cell in cells if is_empty_discussion(cell)],
        open_questions=[each.title for each in questions_in(cells) if not each.answer],
        misspellings=typos,
        notes=notes,
    )


def _lead_in_to_conclusions(
    cells: list[NotebookNode], told: list[dict[str, Any]]
) -> list[NotebookNode]:
    """Where no chapter gathers them, they come last, and would seem a part of what is above."""
    is_gathered = any(tag.startswith("gather-") for cell in cells for tag in tags(cell))
    if is_gathered or not any(str(ours.get("into")).startswith("conclusions") for ours in told):
        return []
    place = {"ttt_place": cells[-1].metadata.ttt_place}
    return [new_markdown_cell("**For the volume's conclusions:**", metadata=place)]


def _prepare_to_typeset() -> None:
    """Load now what would otherwise be loaded at the end, with the other cores idle."""
    import_module("ttt_lab.printing.exporter")
    dictionary()


def _typeset(cells: list[NotebookNode], options: Options) -> Typeset:
    """Have nbconvert export the cells of all the notebooks as one."""
    from ttt_lab.printing.exporter import ReportExporter  # late, so that kernels start sooner

    whole = new_notebook()
    whole.cells = cells
    try:
        _, resources = ReportExporter().from_notebook_node(whole, {"report": options})
    except Faults as error:
        advice = (
            f" Or put a font file in the project, and name it under [report] in {SETTINGS_FILE}: "
            'font = "MyFont.ttf".'
        )
        faults = [fault + advice if NO_FONT in fault else fault for fault in error.faults]
        raise Faults(faults) from None
    made: Typeset = resources["typeset"]
    return made


def _stop(faults: list[str], cells: list[NotebookNode], options: Options) -> NoReturn:
    """Add what is wrong with the text and the outputs so far, so that one build tells of it all."""
    cells = [x for x in cells if passages.LEFT_OUT not in x.metadata]
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        cell.outputs = [output for output in cell.outputs if output.output_type != "error"]
    try:
        _typeset(as_printed(cells), replace(options, with_html=False))
    except Faults as error:  # but a link may be meant for an output that is still to come
        faults = faults + [fault for fault in error.faults if NOWHERE not in fault]
    except InputError as error:
        faults = [*faults, str(error)]
    order = {cell.metadata.ttt_place: n for n, cell in enumerate(cells)}
    faults = sorted(dict.fromkeys(faults), key=lambda x: order.get(x.partition(": ")[0], -1))
    raise Faults(faults) from None


def notebooks_of_report(project: Path, settings: SettingsFile) -> dict[Path, NotebookNode]:
    """Those of the parts that it has, as they were saved."""
    paths = [path for path in _paths_in(project / REPORT.notebooks) if not is_draft(path)]
    found = {path: read_notebook(path) for path in paths}
    return {path: nb for path, nb in found.items() if part_of(nb) in settings.report.parts}


def _paths_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*.ipynb") if path.stem not in TUTORIALS)


def part_of(notebook: NotebookNode) -> int:
    return int(notebook.metadata.get("ttt", {}).get("part", 1))


def _marked_outputs(cells: list[NotebookNode]) -> Iterator[tuple[dict[str, Any], NotebookNode]]:
    """What the helpers in `ttt_core.notebook` have told the build, and the output that it is on."""
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        if ours := output.get("metadata", {}).get("ttt"):
            yield ours, output


def _figures(cells: list[NotebookNode]) -> dict[str, bytes]:
    files = {}
    for ours, output in _marked_outputs(cells):
        if name := ours.get("figure"):
            files[f"{name}.png"] = b64decode(output.data["image/png"])
            files[f"{name}.svg"] = output.data["image/svg+xml"].encode()
    return files
