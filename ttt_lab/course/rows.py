"""Whose a row of the gradebook is."""

import hashlib
import os
import re
from pathlib import Path

from ttt_lab.course.identities import Identity, label_of
from ttt_lab.course.sheet import Row, Sheet
from ttt_lab.course.site_names import site_in
from ttt_lab.marking.owners import Owner

SUBMISSION = re.compile(r"(?P<place>.*) @(?P<upload>\d{1,18})")


def row_key(sheet: Sheet, row: Row) -> str:
    """By this a feedback page finds its row. A later upload has another key."""
    text = f"{sheet.get(row, 'submission')}\n{sheet.get(row, 'file')}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def is_retired(sheet: Sheet, row: Row) -> bool:
    """We write a verdict for every submission, and take it out when we retire the row."""
    return sheet.has_written(row, "submission") and not sheet.has_written(row, "verdict")


def identity_in(sheet: Sheet, row: Row, folder: Path) -> Identity:
    """A row with no `submission`, as in an older gradebook, is known by its file alone."""
    file = sheet.get(row, "file")
    match = SUBMISSION.fullmatch(sheet.get(row, "submission"))
    if not match:
        return Identity("", file, is_lost=True)
    within = folder / match["place"]
    is_there = os.path.exists(within) or any(map(os.path.isfile, within.parents))  # noqa: PTH110
    return Identity(
        place=match["place"],
        file=file,
        label=label_of(_site(sheet, row), match["place"]),
        upload=int(match["upload"]),
        author=sheet.untouched(row, "author"),
        is_lost=not is_there,
        work=sheet.get(row, "work"),
        earlier_work=tuple(sheet.get(row, "earlier_work").split()),
    )


def owner_of(sheet: Sheet, row: Row) -> Owner:
    """An id that a person typed has no site, and is taken at their word."""
    site_id = re.sub(r"^(\d+)[.,]0+$", r"\1", sheet.get(row, "id"))  # as a spreadsheet may save it
    if sheet.typed(row, "id") and sheet.is_tracked(row):
        return Owner("", site_id, sheet.get(row, "student"))
    site = _site(sheet, row)
    if site_id and not site and sheet.is_tracked(row):
        site = "another site"
    name = _name_and_id(sheet, row).removesuffix(f"_{site_id}")
    return Owner(site, site_id, name if site else sheet.get(row, "student"))


def _site(sheet: Sheet, row: Row) -> str:
    """An older gradebook has no column for it, but the name of the file tells."""
    return sheet.get(row, "site") or site_in(sheet.get(row, "file"), _name_and_id(sheet, row))


def _name_and_id(sheet: Sheet, row: Row) -> str:
    """As the download has them."""
    match = SUBMISSION.fullmatch(sheet.get(row, "submission"))
    return match["place"].rpartition("/")[2] if match else ""
