"""From a course site's names to submissions: the last attempt of each student, and the teams."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import yaml

from ttt_core.support.errors import InputError
from ttt_core.support.files import decoded
from ttt_lab.course.site_names import GRADESCOPE, SiteName
from ttt_lab.course.submissions import Submission
from ttt_lab.course.trees import Budget, File, Item
from ttt_lab.marking.site_files import CANVAS, MOODLE
from ttt_lab.support.wording import listed
from ttt_lab.tables import parse_table

ROSTERS = ("submission_metadata.yml", "submission_metadata.csv")  # Gradescope's
Roster = dict[str, list[tuple[str, str, str]]]  # each folder's students: name, id and email


def site_submissions(names: Sequence[SiteName], beside: Sequence[Item]) -> list[Submission]:
    """`beside` is all that lies in the same folder."""
    students: dict[tuple[str, str, str], list[SiteName]] = {}
    for name in names:
        students.setdefault((name.site, name.item.parent, name.label), []).append(name)
    by_site: dict[str, list[Submission]] = {}
    for (site, _, _), own in students.items():
        by_site.setdefault(site, []).append(_last_attempt(own))
    if MOODLE in by_site:
        by_site[MOODLE] = _with_moodle_teams(by_site[MOODLE])
    if GRADESCOPE in by_site:
        by_site[GRADESCOPE] = list(_with_gradescope_names(by_site[GRADESCOPE], _roster(beside)))
    return [submission for group in by_site.values() for submission in group]


def _last_attempt(names: list[SiteName]) -> Submission:
    attempts = {name.attempt for name in names}
    newest = max(names, key=lambda name: name.upload)
    last = [name for name in names if name.attempt == newest.attempt]
    submission = Submission(
        student=newest.student,
        place="/".join(filter(None, [newest.item.parent, newest.label])),
        path=last[0].item.path,
        files=[file for name in last for file in _own_files(name)],
        site=newest.site,
        id=newest.id,
        late=None if newest.late is None else any(name.late for name in last),
        is_labelled=bool(newest.id) or newest.site == CANVAS,
        upload=newest.upload,
        earlier_attempts=len(attempts) - 1,
    )
    if len(attempts) > 1 and not all(name.upload for name in names):
        dates = listed(sorted(attempts))
        error = f"We can't tell which attempt is the last: {dates}. Remove the earlier ones."
        return replace(submission, error=error, earlier_attempts=0)
    return submission


def _own_files(name: SiteName) -> list[File]:
    """Under the names that the student gave them."""
    if not name.item.is_folder:
        return [replace(name.item.files[0], parts=(name.own or name.item.name,))]
    folder = (name.own,) if name.own else ()
    return [replace(file, parts=(*folder, *file.parts)) for file in name.item.files]


def _with_moodle_teams(submissions: list[Submission]) -> list[Submission]:
    """Before version 4.1, each member has a copy of the team's files, named GROUP-NAME.

    Names have hyphens too. So a group's members must all have the same files, and a group that
    could be a first name counts only where all the students are named so, in several groups.
    """
    with_hyphen = sum("-" in each.student for each in submissions)
    if 2 * with_hyphen <= len(submissions):
        return submissions
    digests = [each.digest() or each.place for each in submissions]

    def is_team(group: str) -> bool:
        members = [at for at, x in enumerate(submissions) if x.student.startswith(f"{group}-")]
        is_no_name = not group.isalpha() or len(members) < with_hyphen == len(submissions)
        return len(members) > 1 and is_no_name and len({digests[at] for at in members}) == 1

    found = []
    for submission in submissions:
        group = submission.student.rpartition("-")[0]
        while group and not is_team(group):
            group = group.rpartition("-")[0]
        folder = submission.place.rpartition("/")[0]
        found.append(replace(submission, team=f"{folder}/{group}" if group else ""))
    return found


def _with_gradescope_names(folders: list[Submission], roster: Roster) -> Iterator[Submission]:
    for folder in folders:
        students = roster.get(folder.student, [])
        if not students:
            yield folder
        for name, student_id, email in students:
            label = f"{name}_{student_id or email}".replace("/", "_")
            yield replace(
                folder,
                student=name or folder.student,
                id=student_id or None,
                place=f"{folder.place}/{label}",
                is_labelled=bool(student_id or email),
                team=folder.place if len(students) > 1 else "",
            )


def _roster(items: Sequence[Item]) -> Roster:
    roster: Roster = {}
    for item in (item for item in items if item.name in ROSTERS and not item.is_folder):
        text = decoded(Budget().read(item.files[0]), "replace")
        roster |= _from_yaml(text, item) if item.suffix == ".yml" else _from_csv(text, item)
    return roster


def _from_yaml(text: str, item: Item) -> Roster:
    try:
        # This loader builds only text, lists and dictionaries, whatever the file's tags ask for.
        folders = yaml.load(text, yaml.BaseLoader)
        return {
            folder: [
                (each[":name"].strip(), each.get(":sid", "").strip(), each.get(":email", ""))
                for each in record[":submitters"]
            ]
            for folder, record in folders.items()
        }
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, RecursionError):
        raise InputError(
            f"{item.path} doesn't list each submission's students as Gradescope does. Export it "
            "again, or remove that file to grade the folders without names."
        ) from None


def _from_csv(text: str, item: Item) -> Roster:
    table = parse_table(text, item.path, ["submission id"], "Export it again.")
    roster: Roster = {}
    for row in table.rows.values() if table else ():
        name = row.get("name") or f"{row.get('first name', '')} {row.get('last name', '')}"
        student_id = row.get("student id") or row.get("sid") or ""
        student = name.strip(), student_id, row.get("email", "")
        roster.setdefault(f"submission_{row.get('submission id')}", []).append(student)
    return roster
