"""The standings as a page that needs no script and no other file."""

from collections.abc import Collection, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ttt_studies.arena.records import Result
from ttt_studies.arena.standings import Standing, spelled

TEMPLATE = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,  # the players choose their own names
    undefined=StrictUndefined,
    trim_blocks=True,
).get_template("standings.html.j2", globals={"spelled": spelled, "thousands": "{:,}".format})


def page(
    title: str,
    state: str,
    rows: Sequence[Standing],
    online: Collection[str],
    latest: Sequence[tuple[int, Result]],
) -> str:
    return TEMPLATE.render(title=title, state=state, rows=rows, online=online, latest=latest)
