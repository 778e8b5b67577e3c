"""`--students`: patterns that say which folders or files of a download are the students."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ttt_core.support.errors import InputError
from ttt_lab.course.site_names import canvas_doubt, site_names
from ttt_lab.course.sites import site_submissions
from ttt_lab.course.submissions import Submission
from ttt_lab.course.trees import Item
from ttt_lab.grading.text import printable
from ttt_lab.marking.site_files import CANVAS
from ttt_lab.support.wording import first_few

WILDCARDS = {"*": ".*", "?": ".", "{name}": "(?P<name>.+)"}
WHOLE = "."  # the download is one student's work


class Unclear(InputError):
    """We can't tell whose files are whose. Each option is some patterns, and when to give them."""

    def __init__(self, why: str, options: dict[tuple[str, ...], str]) -> None:
        lines = [f"We can't tell whose work is whose, so nothing was written. {why}"]
        lines.append("Say which folders or files are the students:")
        for patterns, meaning in options.items():
            flags = " ".join(f"--students {shlex.quote(pattern)}" for pattern in patterns)
            lines.append(f"  {flags}  if {meaning}.")
        super().__init__("\n".join(map(printable, lines)))


def below(download: str, path: str, *names: str) -> str:
    """A pattern for these names in the folder at `path`."""
    inner = path.removeprefix(download).strip("/")
    return "/".join(filter(None, [inner, *names])) or WHOLE


def matching(download: Item, patterns: Sequence[str]) -> list[Submission]:
    """A file or folder that fits several patterns goes by the first."""
    if WHOLE in patterns:
        return [Submission.of(download)]
    matches: dict[str, tuple[Item, str]] = {}
    beside: dict[str, list[Item]] = {}
    for pattern in patterns:
        if pattern.count("{name}") > 1:
            raise InputError(f"--students {pattern} has {{name}} more than once.")
        levels = [level for level in re.split(r"[/\\]", pattern) if level not in ("", ".")]
        for item, name, neighbours in _walk(download, levels or ["*"]):
            is_taken = any(f"{item.path}/".startswith(f"{path}/") for path in matches)
            if not is_taken and not any(path.startswith(f"{item.path}/") for path in matches):
                matches[item.path], beside[item.parent] = (item, name), neighbours
    if not matches:
        there = first_few([item.name for item in download.inside()]) or "nothing"
        raise InputError(
            printable(
                f"Nothing in {download.path} fits --students {' or '.join(patterns)}. A pattern "
                f"starts at the top of the download, which holds {there}."
            )
        )
    found = _by_name([(item, name) for item, name in matches.values() if name])
    for parent, neighbours in beside.items():
        items = [item for item, name in matches.values() if not name and item.parent == parent]
        found += _one_each(items, neighbours)
    return found


def _walk(
    folder: Item, levels: list[str], name: str = ""
) -> Iterator[tuple[Item, str, list[Item]]]:
    """Each match, the text that stands for {name}, and all that lies in the match's folder."""
    pieces = re.split(r"(\*|\?|\{name\})", levels[0])
    expression = "".join(WILDCARDS.get(piece, re.escape(piece)) for piece in pieces)
    neighbours = folder.inside()
    for item in neighbours:
        if match := re.fullmatch(expression, item.name, re.DOTALL):
            own = match.groupdict().get("name", name)
            if len(levels) == 1:
                yield item, own, neighbours
            else:
                with suppress(InputError):  # a zip that won't open is listed as passed over
                    yield from _walk(item.opened(), levels[1:], own)


def _by_name(matches: list[tuple[Item, str]]) -> list[Submission]:
    students: dict[tuple[str, str], list[Item]] = {}
    for item, name in matches:
        students.setdefault((item.parent, name), []).append(item)
    found = []
    for (parent, name), items in students.items():
        files = [
            replace(file, parts=(item.name, *file.parts)) if item.is_folder else file
            for item in items
            for file in item.files
        ]
        found.append(Submission(name, f"{parent}/{name}", items[0].path, files))
    return found


def _one_each(items: list[Item], neighbours: list[Item]) -> list[Submission]:
    """A site's names still give ids and attempts. Canvas's are too common to overrule a pattern."""
    names = site_names(items)
    if canvas_doubt(names) or len({name.label for name in names}) < len(names):
        names = [name for name in names if name.site != CANVAS]
    named = {name.item.path for name in names}
    others = [Submission.of(item) for item in items if item.path not in named]
    return site_submissions(names, neighbours) + others
