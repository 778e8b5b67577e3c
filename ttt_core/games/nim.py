from collections.abc import Iterator, Sequence

from ttt_core.support.rules import SWITCH, wholes

Heaps = tuple[int, ...]


class Nim:
    """A board is the size of each heap. A move names a match, and takes all to its right too."""

    title = "Nim"
    cell_name = "match"
    looks = {"|": "match"}
    grid_lines = False
    # Against random play, a careless move is punished too seldom to show. Self-play finds it.
    settings = {
        "opponent": "self",
        "reward_loss": -1,
        "initial_q": 0,
        "epsilon": 0.6,
        "epsilon_step": 0.06,
        "epsilon_every": 8,
        "epochs": 100,
        "episodes_per_epoch": 300,
    }

    def __init__(self, heaps: Sequence[int] = (1, 3, 5, 7), misere: bool = False) -> None:
        self.start = wholes(1, 100).check("heaps", heaps)
        self.width = max(self.start)
        self.misere = SWITCH.check("misere", misere)
        self.description = (
            f"Matches lie in heaps, one heap to a row: {', '.join(map(str, self.start))}. The "
            "players take turns to remove any number of matches from one heap. A move names a "
            "match, and takes it with all those to its right. Whoever takes the last match "
            f"{'loses' if misere else 'wins'}."
        )

    def moves(self, heaps: Heaps, me: str, you: str) -> Iterator[tuple[int, Heaps]]:
        for row, size in enumerate(heaps):
            for left in range(size):
                yield row * self.width + left, (*heaps[:row], left, *heaps[row + 1 :])

    def winner(self, heaps: Heaps, me: str, you: str) -> str | None:
        if any(heaps):
            return None
        return me if self.misere else you

    def draw(self, heaps: Heaps) -> str:
        return "".join(("|" * size).ljust(self.width, ".") for size in heaps)

    def symmetry(self, heaps: Heaps) -> Heaps:
        """The order of the heaps makes no difference."""
        return tuple(sorted(heaps))
