"""Mending a row that a spreadsheet has split at both commas and semicolons.

LibreOffice may offer that on opening a file that it has saved itself. The checksums show which
pieces belong together, so nothing is guessed.
"""

from collections.abc import Mapping, Sequence

from ttt_core.support.errors import InputError
from ttt_lab.course.checksums import BLANK, checksum_of, checksums_in, column_key

JOINTS = (";", ",", "; ", ", ")


def realigned(row: list[str], heading: Sequence[str], place: int) -> list[str]:
    """`place` is the column in which the row's checksums belong."""
    found = {at: x for at, cell in enumerate(row) if (x := checksums_in(cell.strip())) is not None}
    if not found or place in found:
        return row
    end = min(found)
    joined = _joined(row[:end], heading[:place], found[end])
    if joined is None or any(cell.strip() for cell in row[end + 1 :]):
        raise InputError(
            f"The cells of the row {row[0][:50]!r} have moved sideways, so its marks may be under "
            "the wrong headings. Move them back until its checksums stand under that heading. "
            "When you open the file, have the spreadsheet split it at one separator only."
        )
    return [*joined, row[end]]


def _joined(
    pieces: list[str], heading: Sequence[str], checksums: Mapping[str, str]
) -> list[str] | None:
    """Up to the first split, a cell may be a person's. From there on, each has to be ours."""
    cells, left = list[str](), pieces
    for name in heading:
        surplus = len(left) - (len(heading) - len(cells))
        ours = checksums.get(column_key(name), BLANK)
        ways = ((n, joint.join(left[:n])) for n in range(1, surplus + 2) for joint in JOINTS)
        way = next((way for way in ways if checksum_of(way[1]) == ours), None)
        is_in_place = len(cells) + len(left) == len(pieces)
        if way is None and not (is_in_place and left):
            return None
        length, cell = way or (1, left[0])
        cells, left = [*cells, cell], left[length:]
    return None if left else cells
