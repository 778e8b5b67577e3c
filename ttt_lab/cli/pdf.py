"""The command that prints notebooks, which needs no project."""

import argparse
import glob
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ttt_core.support.errors import InputError
from ttt_core.support.written import check_replaceable, write_outputs

if TYPE_CHECKING:
    from ttt_lab.typeset.typeset import Typeset

SWITCHES = {
    "--no-input": "leave out the code",
    "--no-prompt": "leave out the numbers beside the code",
    "--execute": "run the notebook first; the file stays as it is",
    "--allow-errors": "with --execute, go on after an error in a cell",
}
SETTING = re.compile(r"--[A-Z]\w+\.\w+(=.*)?")  # nbconvert's --Class.name=value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="by default, beside the notebook; with several notebooks, a folder",
    )
    parser.add_argument("--paper", type=str.lower, choices=("a4", "letter"), default="a4")
    parser.add_argument("--single-spaced", action="store_true", help="no gap between lines")
    parser.add_argument(
        "--pictures-from",
        action="append",
        default=[],
        metavar="FOLDER",
        help="allow pictures from this folder too",
    )
    for switch, text in SWITCHES.items():
        parser.add_argument(switch, action="append_const", const=switch, dest="switches", help=text)
    parser.set_defaults(switches=[])
    parser.epilog = "nbconvert's settings work too: --TagRemovePreprocessor.remove_cell_tags=TAG"


def without_settings(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words for our own parser, and nbconvert's settings, each joined to its value."""
    ours, settings, rest = [], [], iter(words)
    for word in rest:
        if SETTING.fullmatch(word):
            settings.append(word if "=" in word else f"{word}={next(rest, '')}")
        else:
            ours.append(word)
    return ours, settings


def pdf(options: argparse.Namespace) -> int:
    """Print any notebooks, with their code and saved outputs, each as a PDF. It needs no LaTeX."""
    targets = _targets(_expanded(options.notebooks), options.output)
    if len(targets) == 1:
        _print_one(*targets.popitem(), options)
        return 0
    failed = 0
    for source, target in targets.items():
        try:
            _print_one(source, target, options, prefix=f"{source}, ")
        except InputError as error:  # the others are still worth printing
            print(f"Error in {source}: {error}", file=sys.stderr)
            failed += 1
    print(f"Printed {len(targets) - failed} of {len(targets)} notebooks.")
    return 1 if failed else 0


def _expanded(names: list[Path]) -> list[Path]:
    """Each notebook once. The shells of Windows leave it to us to fill in a *."""
    found: dict[Path, Path] = {}
    for name in names:
        matches = [] if name.exists() else sorted(glob.glob(str(name)))  # noqa: PTH207
        for path in [Path(match) for match in matches] or [name]:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def _targets(sources: list[Path], output: str | None) -> dict[Path, Path]:
    """From each notebook to its PDF."""
    if output and len(sources) > 1 and (Path(output).is_file() or output.lower().endswith(".pdf")):
        raise InputError(f"Each notebook gets a PDF of its own, so give -o a folder, not {output}.")
    targets, taken = {}, dict[str, Path]()
    for source in sources:
        if source.is_dir():
            raise InputError(f"{source} is a folder. Name the notebooks in it.")
        if source.suffix.lower() == ".pdf":
            raise InputError(f"{source} is no notebook.")
        if not output:
            target = source.with_suffix(".pdf")
        elif len(sources) > 1 or Path(output).is_dir() or output.endswith(("/", "\\")):
            target = Path(output, f"{source.stem}.pdf")
        else:
            target = Path(output)
        # Windows and macOS take names that differ only in case for the same file.
        first = taken.setdefault(str(target.resolve()).lower(), source)
        if first != source:
            raise InputError(f"Both {first} and {source} would be printed to {target}.")
        targets[source] = target
    return targets


def _print_one(source: Path, target: Path, options: argparse.Namespace, prefix: str = "") -> None:
    try:
        check_replaceable(target)
    except InputError as error:
        raise InputError(f"{error} To choose the name, give -o FILE.") from None
    if options.switches or options.settings:
        made = _with_preprocessors(source, options)
    else:
        made = _as_saved(source, options)
    write_outputs({target: made.pdf})
    for note in made.document.notes:
        print(f"Note: {prefix}{note}")
    print(f"Wrote {target}.")


def _as_saved(source: Path, options: argparse.Namespace) -> "Typeset":
    """What the exporter does, less the import of nbconvert, which takes longer than the rest."""
    from ttt_lab.printing.alone import options_for
    from ttt_lab.typeset import notebooks, typeset

    notebook = notebooks.load(source)
    how = options_for(notebook, source.stem, source.parent, **_looks(options))
    return typeset.typeset(notebook.cells, how)


def _looks(options: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("paper", "single_spaced", "pictures_from")}


def _with_preprocessors(source: Path, options: argparse.Namespace) -> "Typeset":
    from logging import getLogger

    from nbconvert import preprocessors
    from nbconvert.nbconvertapp import nbconvert_flags
    from traitlets import TraitError
    from traitlets.config.loader import KVArgParseConfigLoader

    from ttt_lab.printing.exporter import ReportExporter

    words = [*options.switches, *options.settings]
    config = KVArgParseConfigLoader(words, flags=nbconvert_flags).load_config()
    classes: list[Any] = [
        ReportExporter,
        *(getattr(preprocessors, name) for name in preprocessors.__all__),
    ]
    known = {
        f"{kind.__name__}.{trait}"
        for each in classes
        if hasattr(each, "class_trait_names")
        for kind in each.mro()
        for trait in each.class_trait_names(config=True)
    }
    for setting in options.settings:  # nbconvert would pass over a misspelled one
        if (name := setting[2:].partition("=")[0]) not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            raise InputError(f"There is no setting --{name}. The nearest is --{nearest}.")
    (quiet := getLogger(__name__)).disabled = True  # the notes are printed below
    try:
        exporter = ReportExporter(config, log=quiet, **_looks(options))
    except TraitError as error:
        raise InputError(str(error)) from None
    _, resources = exporter.from_filename(str(source))
    made: Typeset = resources["typeset"]
    return made
