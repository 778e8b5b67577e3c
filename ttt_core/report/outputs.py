"""The files that a build owns. It touches no others in report/ or figures/."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from ttt_core.files import read_text, write_files

PDF, HTML = Path("report", "report.pdf"), Path("report", "report.html")
FIGURES = Path("figures")
MANIFEST = FIGURES / ".built"  # tells the build's figures from pictures that an author keeps there


def publish(project: Path, pdf: bytes, html: str, figures: Mapping[str, bytes]) -> None:
    outdated = [path for path in _built_figures(project) if path.name not in figures]
    # The PDF goes first: on Windows a viewer may have locked it, and then nothing else changes.
    contents = {PDF: pdf, HTML: html.encode()}
    contents |= {FIGURES / name: content for name, content in figures.items()}
    contents[MANIFEST] = "".join(f"{name}\n" for name in sorted(figures)).encode()
    write_files({project / path: content for path, content in contents.items()})
    for path in outdated:
        # Where file names ignore case, an outdated name can be a new figure's too.
        if not any(path.exists() and path.samefile(new) for new in _built_figures(project)):
            path.unlink(missing_ok=True)


def clean(project: Path) -> None:
    """Remove what a build wrote, and the caches."""
    for path in (*_built_figures(project), project / MANIFEST, project / PDF, project / HTML):
        path.unlink(missing_ok=True)
    for pattern in (".*_cache", ".hypothesis", "ttt_core/**/__pycache__", "tests/**/__pycache__"):
        for folder in list(project.glob(pattern)):
            shutil.rmtree(folder, ignore_errors=True)


def _built_figures(project: Path) -> list[Path]:
    names = read_text(project / MANIFEST).split() if (project / MANIFEST).is_file() else []
    return [project / FIGURES / Path(name).name for name in names]
