"""The standings as a page that needs no script and no other file."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ttt_lab.support.templates import templates_in
from ttt_studies.arena.records import Result
from ttt_studies.arena.standings import Standing, spelled

REFRESH = 5  # seconds
TEMPLATE = templates_in(Path(__file__).parent).get_template(
    "standings.html.j2",
    globals={"spelled": spelled, "thousands": "{:,}".format, "refresh": REFRESH},
)


def page(
    title: str,
    state: str,
    rows: Sequence[Standing],
    online: Collection[str],
    latest: Sequence[tuple[int, Result]],
    is_live: bool,
) -> str:
    """A live page loads itself again every few seconds. The last one doesn't, and so it stays."""
    return TEMPLATE.render(
        title=title, state=state, rows=rows, online=online, latest=latest, is_live=is_live
    )
