"""The files that builds write: their names, putting them in place, and removing them again."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.files import read_bytes
from ttt_core.support.interrupts import uninterrupted
from ttt_core.support.written import (
    is_ours,
    remove_output,
    tidy_record,
    write_outputs,
    written_in,
)
from ttt_lab.report.starter import PACKAGES
from ttt_lab.support.project import CACHE


@dataclass(frozen=True)
class Volume:
    """A folder of notebooks, and where its results go. Paths start from the project's folder."""

    notebooks: Path
    pdf: Path
    figures: Path
    only: tuple[str, ...] = ()  # the notebooks of an excerpt, by the names of their files

    @property
    def html(self) -> Path:
        return self.pdf.with_suffix(".html")


REPORT = Volume(Path("notebooks"), Path("report/report.pdf"), Path("figures"))
STUDIES = Volume(Path("notebooks/studies"), Path("report/studies.pdf"), Path("figures/studies"))
ZIP = Path("report", "handin.zip")
# The zip's own files. Grading runs no code, so the record has the result of the learner's check.
AGENT, NETWORK, RECORD = "agent.npz", "network.npz", "handin.json"
SOURCE = "ttt-source"  # the zip's folder with our code
LOCK = ".build.lock"


def excerpt(studies: Iterable[Path]) -> Volume:
    """Some studies by themselves. Several go by their numbers, to keep the file's name short."""
    paths = sorted(set(studies))
    numbers = "+".join(re.split(r"[\W_]", path.stem)[0] for path in paths)
    return _excerpt(numbers if len(paths) > 1 else paths[0].stem, tuple(x.name for x in paths))


@contextmanager
def locked(project: Path) -> Iterator[None]:
    """Keep two builds from mixing their files. The system frees the lock if its holder dies."""
    from filelock import FileLock, Timeout  # `make clean` works before anything is installed

    try:
        with FileLock(project / LOCK, timeout=60):
            yield
    except Timeout:
        raise InputError("Another build has been writing its files for a minute.") from None


def contents(
    volume: Volume, pdf: bytes, html: str, figures: Mapping[str, bytes]
) -> dict[Path, bytes]:
    # The PDF goes first: on Windows a viewer may have locked it, and then nothing else changes.
    files = {volume.pdf: pdf, volume.html: html.encode()}
    return files | {volume.figures / name: content for name, content in figures.items()}


def publish(
    project: Path, volume: Volume, files: Mapping[Path, bytes], shown: Iterable[Path] = ()
) -> None:
    """Put all in their places, and remove the figures that the volume no longer has.

    `shown` are the images in the text. A copy wouldn't save those: the next build would show ours.
    """
    placed = {project / path: content for path, content in files.items()}
    for path in shown:
        if path in placed and not is_ours(path) and read_bytes(path) != placed[path]:
            raise InputError(
                f"Your text shows {path}, but the build has a figure of that name too. "
                "Nothing was written. Rename your picture, in the folder and in the text."
            )
    with locked(project), uninterrupted():
        write_outputs(placed)
        earlier = _figures(project, volume)
        _remove([path for path in earlier if not _is_among(path, placed)])
        for folder in {path.parent for path in placed}:
            tidy_record(folder)


def clean(project: Path) -> list[Path]:
    """Remove what builds wrote, and our caches. Return the files that stay, as they aren't ours."""
    left = []
    for volume in _volumes(project):
        results = _results(project, volume)
        is_built = any(map(is_ours, results))
        _remove(results)
        left += [path for path in results if path.exists()]
        if is_built and volume != REPORT:
            with suppress(OSError):  # unless it is empty
                (project / volume.figures).rmdir()
    shutil.rmtree(project / CACHE, ignore_errors=True)
    for package in PACKAGES:
        for compiled in list(project.glob(f"{package}/**/__pycache__")):
            shutil.rmtree(compiled, ignore_errors=True)
    return left


def _remove(paths: list[Path]) -> None:
    """One that was changed stays, and is the user's from now on."""
    for path in paths:
        remove_output(path)
    for folder in {path.parent for path in paths}:
        tidy_record(folder, without=[path.name for path in paths if path.parent == folder])


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    """Where file names ignore case, an outdated name can be a new figure's too."""
    return path.exists() and any(map(path.samefile, others))


def _excerpt(name: str, only: tuple[str, ...] = ()) -> Volume:
    pdf = STUDIES.pdf.with_name(f"{STUDIES.pdf.stem}-{name}.pdf")
    return Volume(STUDIES.notebooks, pdf, STUDIES.figures / name, only)


def _volumes(project: Path) -> list[Volume]:
    """An excerpt is known by its HTML, which no command but a build writes."""
    pattern = re.compile(rf"{STUDIES.pdf.stem}-(\d.*)\.html")
    found = map(pattern.fullmatch, written_in(project / STUDIES.pdf.parent))
    excerpts = [_excerpt(match[1]) for match in found if match]
    return [*excerpts, STUDIES, REPORT]  # inner folders first


def _results(project: Path, volume: Volume) -> list[Path]:
    return [project / volume.pdf, project / volume.html, *_figures(project, volume)]


def _figures(project: Path, volume: Volume) -> list[Path]:
    folder = project / volume.figures
    return [folder / name for name in written_in(folder) if _is_figure(name)]


def _is_figure(name: str) -> bool:
    return name.endswith((".png", ".svg"))
