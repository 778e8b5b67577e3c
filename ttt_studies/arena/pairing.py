"""Who plays whom. Both schemes go by the records alone, so a new server carries on from them."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from typing import ClassVar

from ttt_core.support.errors import InputError
from ttt_core.support.rules import whole
from ttt_lab.support.wording import count, first_few
from ttt_studies.arena.protocol import NAME
from ttt_studies.arena.records import Records, Result

MOST_GAMES = 1_000_000  # in a folder, which then takes about 300 MB
MOST_ENTRANTS = 100
MEMORY, REMATCH = 10, 200  # a meeting in a player's last ten games weighs like 200 rating points
LINGER = 1.0  # seconds that a pair waits for other opponents before it meets twice in a row
PLENTY = 1000  # games on the same sides; after them it always waits, or it could fill the folder
Pair = tuple[str, str]


class Scheme(ABC):
    kind: ClassVar[str]
    entrants: Sequence[str] = ()
    total: int | None = None  # games
    ratings: Mapping[str, float] = {}
    records: Records

    @abstractmethod
    def next_pair(self, waiting: Mapping[str, float], others_play: bool) -> Pair | None:
        """The first and second player of a game, from the seconds that each has waited."""

    @abstractmethod
    def state(self, online: Collection[str]) -> str:
        """A sentence on how far it has got."""

    @property
    def is_over(self) -> bool:
        return len(self.records) >= MOST_GAMES

    @property
    def results(self) -> Counter[Result]:
        """A copy of those that count."""
        return self.records.results.copy()

    def refusal(self, name: str) -> str:
        """Why this player has no game to come, or nothing."""
        return ""

    def terms(self, name: str) -> dict[str, str]:
        return {}


class League(Scheme):
    """Whoever has waited longest gets the nearest rating, with a penalty for rematches."""

    kind = "league"

    def __init__(self) -> None:
        self._recent = defaultdict[str, deque[str]](lambda: deque(maxlen=MEMORY))

    def next_pair(self, waiting: Mapping[str, float], others_play: bool) -> Pair | None:
        if len(waiting) < 2:
            return None
        one, *rest = sorted(waiting, key=lambda name: -waiting[name])
        recent, met, rating = self._recent[one], self.records.met, self.ratings.get

        def cost(name: str) -> tuple[bool, float]:
            gap = abs(rating(one, 0) - rating(name, 0))
            return bool(recent) and recent[-1] == name, gap + REMATCH * recent.count(name)

        other = min(rest, key=cost)
        is_stale = cost(other)[0] and others_play  # two who finish together would never part
        if (is_stale or met[one, other] >= PLENTY) and waiting[one] < LINGER:
            return None
        recent.append(other)
        self._recent[other].append(one)
        return (one, other) if met[one, other] <= met[other, one] else (other, one)

    def state(self, online: Collection[str]) -> str:
        full = " That is the limit for one folder." if self.is_over else ""
        return f"{count(len(self.records), 'game')} recorded.{full}"


class Championship(Scheme):
    """In each round, every entrant meets every other from both sides."""

    kind = "championship"

    def __init__(self, entrants: Sequence[str], rounds: int) -> None:
        self.entrants = [NAME.check("An entrant's name", name) for name in entrants]
        if twice := [name for name, times in Counter(entrants).items() if times > 1]:
            raise InputError(f"{twice[0]} is entered twice.")
        if any(name.endswith(",") for name in entrants):
            raise InputError("Put only spaces between the entrants' names, and no commas.")
        if not 2 <= len(entrants) <= MOST_ENTRANTS:
            raise InputError(
                f"A championship takes 2 to {MOST_ENTRANTS} names with spaces between them, "
                f"not {len(entrants):,}."
            )
        pairs = len(entrants) * (len(entrants) - 1)
        self.rounds: int = whole(1, MOST_GAMES // pairs).check("rounds", rounds)
        self.total = pairs * self.rounds

    def next_pair(self, waiting: Mapping[str, float], others_play: bool) -> Pair | None:
        met = self.records.met
        due = (pair for pair in permutations(waiting, 2) if met[pair] < self.rounds)
        return min(due, key=met.__getitem__, default=None)

    def games_left(self, name: str) -> int:
        pairs = (p for x in self.entrants if x != name for p in ((name, x), (x, name)))
        return sum(max(0, self.rounds - self.records.met[pair]) for pair in pairs)

    @property
    def is_over(self) -> bool:
        return not any(map(self.games_left, self.entrants))

    @property
    def results(self) -> Counter[Result]:
        """Without the games of anyone who has been taken off the list."""
        names, found = set(self.entrants), self.records.results
        return Counter({result: n for result, n in found.items() if names.issuperset(result[:2])})

    def refusal(self, name: str) -> str:
        if name not in self.entrants:
            return "That name is not entered in this championship."
        return "" if self.games_left(name) else "That name has played all its games."

    def terms(self, name: str) -> dict[str, str]:
        return {"Games_Left": str(self.games_left(name))}

    def state(self, online: Collection[str]) -> str:
        left = {name: self.games_left(name) for name in self.entrants}
        absent = [name for name in left if left[name] and name not in online]
        done = (self.total or 0) - sum(left.values()) // 2
        waits = f" Waiting for {first_few(absent)}." if absent else ""
        return f"{done:,} of {self.total:,} games recorded.{waits}"
