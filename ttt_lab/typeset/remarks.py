"""What has to be said of a document: notes, and the faults that a report may not have."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ttt_core.support.errors import InputError
from ttt_lab.support.wording import grouped

MOST_LISTED = 50


class Faults(InputError):
    """All that is wrong, one fault after the other."""

    def __init__(self, faults: list[str]) -> None:
        self.faults = faults
        lines = faults[:MOST_LISTED]
        if len(faults) > MOST_LISTED:
            lines.append(f"And {len(faults) - MOST_LISTED:,} more.")
        super().__init__("\n".join(lines))


@dataclass(frozen=True)
class Remark:
    place: str
    text: str
    is_fault: bool = False
    is_loss: bool = True  # the page lacks something that JupyterLab shows


@dataclass
class Remarks:
    """Whoever makes one carries on with a stand-in, so that a single pass finds them all."""

    place: str = ""
    made: list[Remark] = field(default_factory=list)
    order: dict[str, int] = field(default_factory=dict)  # of the places; any other comes first

    def note(self, text: str) -> None:
        self.made.append(Remark(self.place, text))

    def fault(self, text: str, *, is_loss: bool = True) -> None:
        self.made.append(Remark(self.place, text, True, is_loss))

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        outer, self.place = self.place, place
        try:
            yield
        finally:
            self.place = outer

    def faults(self) -> list[str]:
        return [f"{x.place}: {x.text}" for x in self._sorted() if x.is_fault]

    def notes(self) -> list[str]:
        """A line for each loss, with all the places that have it."""
        places = grouped((x.text, x.place) for x in self._sorted() if x.is_loss)
        return [f"{'; '.join(where)}: {text}" for text, where in places.items()]

    def _sorted(self) -> list[Remark]:
        return sorted(dict.fromkeys(self.made), key=lambda x: self.order.get(x.place, 0))


def excerpt(text: str, longest: int = 200) -> str:
    """Someone's text on one line, for a message."""
    line = " ".join(text[: 10 * longest].split())
    return line if len(line) <= longest else f"{line[:longest]}…"
