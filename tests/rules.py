"""Pages of rules for tests, and what plain recursion in fractions says of any page."""

from fractions import Fraction
from functools import cache

from hypothesis import strategies as st

from ttt_core import Again

OTHER = {"X": "O", "O": "X"}


class Table:
    """A game whose boards are numbers. Each has a list of (next board, again), or else a winner."""

    start = 0

    def __init__(self, boards):
        self.boards = boards

    def moves(self, board, me, you):
        for name, (after, again) in enumerate(self.boards[board]):
            yield f"way {name}", Again(after) if again else after

    def winner(self, board, me, you):
        ending = self.boards[board]
        return {"me": me, "you": you}.get(ending, ending) if isinstance(ending, str) else None

    def __repr__(self):
        return f"Table({self.boards})"


@st.composite
def tables(draw):
    """Moves skip any number of boards, so the ways to a board differ in length."""
    size, endings = draw(st.integers(2, 9)), st.sampled_from(["X", "O", "draw", "me", "you"])
    boards = []
    for board in range(size - 1):
        ways = st.tuples(st.integers(board + 1, size - 1), st.booleans())
        goes_on = st.lists(ways, min_size=1, max_size=3)
        boards.append(draw(st.one_of(goes_on, goes_on, endings) if board else goes_on))
    return Table([*boards, draw(endings)])


class Recursion:
    """It knows nothing of the arrays. A position is a board and the player to move."""

    def __init__(self, rules):
        self.rules, self.start = rules, (rules.start, "X")
        for name in ("value", "expected", "best_sound", "worst"):
            setattr(self, name, cache(getattr(self, name)))

    def children(self, position):
        board, me = position
        return {
            move: (after.board, me) if isinstance(after, Again) else (after, OTHER[me])
            for move, after in self.rules.moves(board, me, OTHER[me])
        }

    def final_score(self, position, seat):
        winner = self.rules.winner(position[0], position[1], OTHER[position[1]])
        return {None: None, "draw": Fraction(1, 2), seat: 1, OTHER[seat]: 0}[winner]

    def value(self, position, seat):
        if (score := self.final_score(position, seat)) is not None:
            return score
        pick = max if position[1] == seat else min
        return pick(self.value(child, seat) for child in self.children(position).values())

    def expected(self, position, seat, plays):
        """Against random play, if the seat picks evenly among `plays(position, moves)`."""
        if (score := self.final_score(position, seat)) is not None:
            return score
        children = self._followed(position, seat, plays)
        return Fraction(sum(self.expected(child, seat, plays) for child in children), len(children))

    def worst(self, position, seat, plays):
        """The lowest score that it can end with, and the fewest moves to end below its value."""
        if (score := self.final_score(position, seat)) is not None:
            return score, 0 if score < self.value(self.start, seat) else float("inf")
        found = [self.worst(child, seat, plays) for child in self._followed(position, seat, plays)]
        return min(score for score, _ in found), 1 + min(moves for _, moves in found)

    def best_sound(self, position, seat):
        if (score := self.final_score(position, seat)) is not None:
            return score
        children = list(self.children(position).values())
        if position[1] != seat:
            return Fraction(sum(self.best_sound(x, seat) for x in children), len(children))
        needed = min(self.value(self.start, seat), self.value(position, seat))
        return max(self.best_sound(x, seat) for x in children if self.value(x, seat) >= needed)

    def _followed(self, position, seat, plays):
        children = self.children(position)
        moves = plays(position, tuple(children)) if position[1] == seat else children
        return [children[move] for move in moves]


class Kalah:
    """Two pits a side. Its cells hold numbers, a move may keep the turn, and it has no symmetry."""

    width = 3

    def __init__(self, seeds=2):
        self.start = (seeds, seeds, 0, seeds, seeds, 0)  # X's pits and store, then O's

    def moves(self, pits, me, you):
        own = (0, 1) if me == "X" else (3, 4)
        for pit in (each for each in own if pits[each]):
            after, at = list(pits), pit
            after[pit] = 0
            for _ in range(pits[pit]):
                at = (at + 1) % 6
                at = (at + 1) % 6 if at == (own[0] + 5) % 6 else at
                after[at] += 1
            yield pit, Again(tuple(after)) if at == own[1] + 1 else tuple(after)

    def winner(self, pits, me, you):
        if any(pits[:2]) and any(pits[3:5]):
            return None
        lead = sum(pits[:3]) - sum(pits[3:])
        return "draw" if lead == 0 else "XO"[lead < 0]
