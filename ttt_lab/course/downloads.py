"""Whose files are whose. docs/gradebook.md has the rules.

The layout is decided once for each folder of a download, before any agent is graded. Nothing
inside a submission is ever taken for a student's name.
"""

import glob
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.course import looks
from ttt_lab.course.contents import PROJECTS_OWN, SEAT, without_seat
from ttt_lab.course.feedback import is_feedback, is_page
from ttt_lab.course.gradebook import Known, is_gradebook
from ttt_lab.course.patterns import WHOLE, Unclear, below, matching
from ttt_lab.course.site_names import SiteName, canvas_doubt, site_names
from ttt_lab.course.sites import ROSTERS, site_submissions
from ttt_lab.course.submissions import Submission, with_distinct_names
from ttt_lab.course.trees import Budget, Item, item_at
from ttt_lab.marking.site_files import CANVAS
from ttt_lab.support.wording import first_few

AS_CANVAS = "canvas"  # in place of a pattern
MOST_SECTIONS = 20  # more zips than this in one folder are students', and are not looked into


@dataclass
class Layout:
    submissions: list[Submission] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # what is nobody's work


def layout_of(
    typed: Sequence[str], patterns: Sequence[str] = (), known: Known | None = None
) -> Layout:
    """Each thing that was typed is a download, or one student's work.

    `known` has the submissions of earlier runs, so that one can be graded again on its own.
    """
    layout, paths = Layout(), dict.fromkeys(path for each in typed for path in _expanded(each))
    items = list({Path(path).resolve(): item_at(path) for path in paths}.values())
    items = [item for item in items if not _is_earlier_result(item)]

    is_canvas = list(patterns) == [AS_CANVAS]
    has_site = any(map(_is_site_download, items[:MOST_SECTIONS] if len(items) > 1 else []))
    names = site_names(items) if has_site else _site_names_of_class(items, is_trusted=True)
    if not is_canvas and (patterns or canvas_doubt(names)):  # each file is then a student
        names = [name for name in names if name.site != CANVAS]
    found = site_submissions(names, items)
    if len(found) == 1 and names[0].site == CANVAS:  # a whole download may have such a name too
        found = [replace(found[0], assumed_in=found[0].path)]
    layout.submissions += found

    named = {name.item.path for name in names}
    others = [item for item in items if item.path not in named]
    others = [item for item in others if not (names and item.name in ROSTERS)]
    is_trusted = len(others) == 1 or has_site
    for item in others:
        earlier = (known or {}).get(Path(item.path).resolve())
        if earlier and not patterns and not _may_be_class(item):
            layout.submissions.append(_as_earlier(item, *earlier))
            continue
        if not item.is_folder and item.suffix != ".zip":
            layout.submissions.append(replace(Submission.of(item), is_typed=True))
            continue
        try:
            folder = item.opened()
        except InputError as error:
            layout.submissions.append(replace(Submission.of(item), error=str(error)))
            continue
        if patterns and not is_canvas:
            _add_matches(layout, folder, patterns)
        else:
            download = _Download(layout, folder.path, len(others) == 1, is_trusted, is_canvas)
            download.add(folder, _owner(folder))
    layout.submissions = with_distinct_names(layout.submissions)
    return layout


@dataclass(frozen=True)
class _Download:
    layout: Layout
    path: str
    is_alone: bool  # nothing else was typed
    is_trusted: bool  # a single student's files may be taken for Canvas's
    is_canvas: bool  # the user says so
    is_in_site: bool = False  # a course site named the files beside these

    def add(self, folder: Item, owner: str) -> None:
        """`owner` is the name to show if it is all one student's work."""
        items = [item for item in folder.inside() if not _is_earlier_result(item)]
        folders = [item for item in items if item.is_folder]
        names = _site_names_of_class(items, self.is_trusted and not looks.has_code(items))
        if names:
            self._add_site(folder, items, names)
            return
        if not items or looks.is_project(items):
            self._add_one(folder, owner)
            return

        loose = [item for item in items if not item.is_folder]
        is_wrapper = len(folders) == 1 and not any(map(looks.holds_agent, loose))
        may_be_own_work = looks.has_code(items) or not is_wrapper
        if may_be_own_work and self._is_one_students(folder, items):
            self._add_one(folder, owner)
        elif is_wrapper:
            self.layout.passed_over += [item.path for item in loose]
            is_part = looks.USUAL_NAME.fullmatch(folders[0].name) or not self.is_alone
            self.add(folders[0], owner if is_part else folders[0].name)
        else:
            self._add_each(items, are_files_students=not looks.student_folders(items))

    def _add_one(self, folder: Item, owner: str) -> None:
        path = folder.path if owner == folder.name else self.path
        submission = Submission(owner, path, path, folder.files, assumed_in=self.path)
        self.layout.submissions.append(submission)

    def _add_site(self, folder: Item, items: list[Item], names: list[SiteName]) -> None:
        if (doubt := canvas_doubt(names)) and not self.is_canvas:
            some = first_few([name.item.name for name in names])
            pattern = below(self.path, folder.path, "*")
            raise Unclear(
                f"{folder.path} holds {some}. Canvas names files so, but then {doubt}.",
                {(pattern,): "each file is a student's", (AS_CANVAS,): "Canvas did name them"},
            )
        self.layout.submissions += site_submissions(names, items)
        named = {name.item.path for name in names}
        others = [item for item in items if item.path not in named and item.name not in ROSTERS]
        replace(self, is_in_site=True)._add_each(others, are_files_students=False)

    def _is_one_students(self, folder: Item, items: list[Item]) -> bool:
        if looks.holds_several_agents(folder) or any(map(_is_site_download, items)):
            return False
        students = looks.student_folders(items)
        if len(students) > 1 and looks.has_code(items) and self.is_alone:
            raise Unclear(
                f"{folder.path} has code at its top, and the folders "
                f"{first_few([item.name for item in students])}.",
                {
                    (below(self.path, folder.path, "*"),): "each folder is a student's",
                    (WHOLE,): "it is all one student's work",
                },
            )
        if looks.has_code(items):
            return True
        papers = [item for item in items if item.suffix in looks.DOCUMENTS | {".zip"}]
        papers = [item for item in papers if not looks.USUAL_NAME.fullmatch(item.stem)]
        is_class = len(students) > 1 or (self.is_alone and papers)
        return not is_class and not (self.is_alone and len(items) == 1)

    def _add_each(self, items: list[Item], *, are_files_students: bool) -> None:
        """Each file or folder is a student's, or a section's download from a course site."""
        is_few = sum(item.suffix == ".zip" for item in items) <= MOST_SECTIONS
        openable = [item for item in items if item.is_folder or (is_few and item.suffix == ".zip")]
        sections = set()
        if self.is_in_site or any(map(_is_site_download, openable)):
            sections = {item.path for item in openable if _is_site_download(item, is_trusted=True)}
        self._check_no_pairs(items)
        nested = self._nested([item for item in items if item.path not in sections])

        is_in_project = any(item.name == SETTINGS_FILE for item in items)
        stems = Counter(item.stem for item in items)
        for item in items:
            may_be_work = are_files_students and item.suffix in looks.WORK and stems[item.stem] == 1
            if is_in_project and item.name in PROJECTS_OWN:
                self.layout.passed_over.append(item.path)
            elif item.path in sections:
                replace(self, is_trusted=True).add(item.opened(), item.stem)
            elif item.path in nested:
                self._add_each(item.inside(), are_files_students=False)
            elif item.is_folder or may_be_work or looks.holds_agent(item):
                self.layout.submissions.append(Submission.of(item, assumed_in=self.path))
            else:
                self.layout.passed_over.append(item.path)

    def _nested(self, items: list[Item]) -> set[str]:
        """A few folders of further students, such as late/. If many look so, we ask."""
        folders = [item for item in items if item.is_folder]
        nested = [item for item in folders if looks.is_section(item)]
        if nested and 2 * len(nested) >= len(folders) and not self.is_in_site:
            inner = first_few([item.name for item in looks.student_folders(nested[0].inside())])
            each = below(self.path, nested[0].parent, "*")
            deeper = [below(self.path, item.path, "*") for item in nested]
            if len(nested) == len(folders):
                deeper = [below(self.path, nested[0].parent, "*", "*")]
            else:
                deeper.append(each)
            raise Unclear(
                f"{nested[0].path} holds the folders {inner}.",
                {tuple(deeper): "those are different students'", (each,): "they are one student's"},
            )
        return {item.path for item in nested}

    def _check_no_pairs(self, items: list[Item]) -> None:
        """Files such as ann_x.csv and ann_o.csv may be one student's, but only a name says so."""
        groups: dict[str, list[Item]] = {}
        for item in items:
            if not item.is_folder and item.suffix != ".zip" and SEAT.search(item.name):
                groups.setdefault(without_seat(item.path), []).append(item)
        for group in groups.values():
            if len(group) == 2 and all(map(looks.holds_agent, group)):
                each = below(self.path, group[0].parent, "*")
                pairs = [below(self.path, item.parent, _from_seat_on(item.name)) for item in group]
                raise Unclear(
                    f"{group[0].parent} holds {group[0].name} and {group[1].name}, which may be "
                    "one student's tables for X and O.",
                    {
                        (*pairs, each): "such files are one student's",
                        (each,): "each file is a student's",
                    },
                )


def _may_be_class(item: Item) -> bool:
    return _is_site_download(item) or looks.holds_several_agents(item) or looks.is_section(item)


def _as_earlier(item: Item, student: str, place: str) -> Submission:
    is_typed = not item.is_folder and item.suffix != ".zip"
    return Submission(
        student, place, item.path, item.files, is_typed=is_typed, assumed_in=item.path
    )


def _from_seat_on(name: str) -> str:
    """A pattern such as {name}_x.csv."""
    start = [match.start() for match in SEAT.finditer(name)][-1]
    return "{name}" + name[start:]


def _site_names_of_class(items: Sequence[Item], is_trusted: bool) -> list[SiteName]:
    """Canvas's form counts only if it gives several students, or if most files have it."""
    names = site_names(items)
    canvas = [name for name in names if name.site == CANVAS]
    named = {name.item.path for name in names}
    others = [
        item
        for item in items
        if item.path not in named and (item.is_folder or item.suffix in looks.WORK)
    ]
    is_several = len({name.student for name in canvas}) > 1
    is_most = len(canvas) > len(others)
    if (is_several and not canvas_doubt(canvas)) or (is_most and (is_trusted or is_several)):
        return names
    return [name for name in names if name.site != CANVAS]


def _is_site_download(item: Item, is_trusted: bool = False) -> bool:
    try:
        items = item.opened().inside()
    except InputError:
        return False
    names = _site_names_of_class(items, is_trusted)
    folders = [each for each in items if each.is_folder]
    if not names and len(items) == len(folders) == 1:
        return _is_site_download(folders[0], is_trusted)
    return bool(names) and not canvas_doubt(names)


def _add_matches(layout: Layout, download: Item, patterns: Sequence[str]) -> None:
    files = [file for file in download.files if not is_page(file.name)]
    items = [item for item in download.inside() if _is_earlier_result(item)]
    results = tuple(f"{item.path}/" for item in items)
    files = [file for file in files if not f"{file.path}/".startswith(results)]
    found = matching(replace(download, files=files), patterns)
    layout.submissions += found
    places = tuple(f"{each.path}/" for each in found)
    used = {file.path for each in found for file in each.files}
    for file in files:
        is_opened = any(place.startswith(f"{file.path}/") for place in places)
        if file.name and file.path not in used and not is_opened:
            layout.passed_over.append(file.path)


def _owner(download: Item) -> str:
    """Every hand-in has the same name, so one that lies in a folder is shown by the folder's."""
    folder = Path(download.path).parent.name
    is_named = download.name != "handin" or not folder or looks.USUAL_NAME.fullmatch(folder)
    return download.name if is_named else folder


def _expanded(given: str) -> list[str]:
    """Windows leaves a pattern such as *.csv to the program."""
    return [given] if Path(given).exists() else sorted(glob.glob(given)) or [given]  # noqa: PTH207


def _is_earlier_result(item: Item) -> bool:
    """A gradebook or feedback that was written among the submissions."""
    if item.suffix == ".csv" and not item.files[0].depth:
        with suppress(InputError):
            return is_gradebook(Budget().read(item.files[0]))
    return is_feedback([file.name for file in item.files if file.name])
