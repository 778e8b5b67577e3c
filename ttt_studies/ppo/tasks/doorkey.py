"""MiniGrid's DoorKey as tables: fetch the key, unlock the door, and walk to the far corner."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError
from ttt_studies.ppo.tasks.maze import Maze

UNSEEN, FLOOR, WALL, KEY, GOAL, OPEN, CLOSED, LOCKED = range(8)
CODES = np.array(  # MiniGrid's object, colour and state for each of those
    [(0, 0, 0), (1, 0, 0), (2, 5, 0), (5, 4, 0), (8, 1, 0), (4, 4, 0), (4, 4, 1), (4, 4, 2)],
    np.uint8,
)
CENTRE = (1.5, 2, 0)  # about the mean of each of the three
HEADINGS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # x runs right, and y down
CARRIED = 0  # as the key's cell: a corner, where it can never lie


class Scenes(NamedTuple):
    """States spelled out, with an array for each part. A cell is y × size + x."""

    doorway: Array  # the door's cell; the wall runs down through it
    door: Array  # OPEN, CLOSED or LOCKED
    key: Array
    agent: Array
    heading: Array


class DoorKey(Maze):
    actions = ("turn left", "turn right", "forward", "pick up", "drop", "toggle", "wait")
    discount = 1.0  # the reward itself falls with time
    bounds = (0.0, 255.0)  # as MiniGrid declares

    def __init__(self, size: int, view: int, noise: float, lamps: float) -> None:
        if lamps and (view != 3 or noise):
            raise InputError(
                "Lamps need view=3 and noise=0, since the judge tries every pattern of them."
            )
        self.name = f"doorkey-{size}x{size}"
        self.options = {"view": view, "noise": noise, "lamps": lamps}
        self.size, self.noise, self.limit = size, noise, 10 * size**2
        self.pay = 1 - 0.9 * np.arange(1, self.limit + 1) / self.limit
        self.centre = np.tile(CENTRE, view * view)
        self.spread = view**2 / 25  # the more numbers, the smaller each
        self.tuning = {"steps": 300_000, "lanes": 50, "rollout": 80, "entropy": 0.03}
        if size == 5:
            self.tuning = {"rollout": 20, "discount": 0.95}
        self._bounds = (size**2, LOCKED + 1, size**2, size**2, 4)

        first, self.start_chances = self._first_scenes()
        self._codes = self._reachable(first)
        self.starts = self.number(first)
        scenes = self.scenes(np.arange(len(self._codes)))
        self.moves = np.stack([self.number(each) for each in self._after(scenes)], axis=1)
        self.is_goal = self.content(scenes, scenes.agent) == GOAL
        tiles = self._seen(scenes, view).reshape(-1, view * view)
        distinct, numbers = np.unique(tiles.view(f"V{view * view}")[:, 0], return_inverse=True)
        self.views = CODES[distinct.view(np.uint8).reshape(-1, view, view)]
        self.view_numbers = numbers.astype(np.int32)
        if lamps:
            self._add_lamps(lamps)

    def _add_lamps(self, brightness: float) -> None:
        """Each cell in view gets a fourth number, which tells nothing about the room."""
        unlit = np.zeros((*self.views.shape[:-1], 1))
        self.views = np.concatenate([self.views, unlit], axis=-1, dtype=np.float32)
        self.centre = np.tile([*CENTRE, 0], unlit[0].size)
        self.lamps, self.bounds = brightness, (-brightness, 255)

    def scenes(self, states: Array) -> Scenes:
        return Scenes(*np.unravel_index(self._codes[states], self._bounds))

    def number(self, scenes: Scenes) -> Array:
        return np.searchsorted(self._codes, self._coded(scenes)).astype(np.int32)

    def content(self, scenes: Scenes, cells: Array) -> Array:
        """What lies in a cell of each scene."""
        size, (y, x) = self.size, divmod(cells, self.size)
        is_wall = (x % (size - 1) == 0) | (y % (size - 1) == 0) | (x == scenes.doorway % size)
        tests = [cells == scenes.doorway, is_wall, cells == scenes.key, cells == size**2 - size - 2]
        return np.select(tests, [scenes.door, WALL, KEY, GOAL], FLOOR)

    def _first_scenes(self) -> tuple[Scenes, Array]:
        """Each place for the wall is equally likely, though some leave room for more scenes."""
        size, rows, chances = self.size, [], []
        for wall in range(2, size - 2):
            room = [y * size + x for y in range(1, size - 1) for x in range(1, wall)]
            doorways = [y * size + wall for y in range(1, size - 2)]
            found = [x for x in product(doorways, [LOCKED], room, room, range(4)) if x[2] != x[3]]
            rows += found
            chances += [1 / (len(found) * (size - 4))] * len(found)
        return Scenes(*np.array(rows).T), np.array(chances)

    def _after(self, now: Scenes) -> list[Scenes]:
        """The scenes that each action leads to."""
        ahead = now.agent + HEADINGS[now.heading] @ (1, self.size)
        there, has_key = self.content(now, ahead), now.key == CARRIED
        opens = (there == CLOSED) | ((there == LOCKED) & has_key)
        changes = [
            ("heading", True, (now.heading - 1) % 4),
            ("heading", True, (now.heading + 1) % 4),
            ("agent", np.isin(there, (FLOOR, OPEN, GOAL)), ahead),
            ("key", there == KEY, CARRIED),
            ("key", has_key & (there == FLOOR), ahead),
            ("door", opens | (there == OPEN), np.where(opens, OPEN, CLOSED)),
        ]
        goes_on = self.content(now, now.agent) != GOAL
        return [
            now._replace(**{part: np.where(goes_on & works, new, getattr(now, part))})
            for part, works, new in changes
        ] + [now]

    def _reachable(self, first: Scenes) -> Array:
        known, newest = np.zeros(np.prod(self._bounds), bool), self._coded(first)
        while len(newest):
            known[newest] = True
            after = self._after(Scenes(*np.unravel_index(newest, self._bounds)))
            found = np.concatenate([self._coded(each) for each in after])
            newest = np.unique(found[~known[found]])
        return np.flatnonzero(known)

    def _coded(self, scenes: Scenes) -> Array:
        return np.asarray(np.ravel_multi_index(scenes, self._bounds))

    def _seen(self, scenes: Scenes, view: int) -> Array:
        """[state, column, row], turned so that the agent looks up from the middle of the bottom."""
        size, tiles = self.size, np.empty((view, view, len(scenes.agent)), np.uint8)
        (y, x), (dx, dy) = divmod(scenes.agent, size), HEADINGS[scenes.heading].T
        for column, row in product(range(view), repeat=2):
            ahead, right = view - 1 - row, column - view // 2
            at = np.clip([x + ahead * dx - right * dy, y + ahead * dy + right * dx], 0, size - 1)
            tiles[column, row] = self.content(scenes, at[1] * size + at[0])  # beyond is wall too
        tiles[~_lit(~np.isin(tiles, (WALL, CLOSED, LOCKED)))] = UNSEEN
        tiles[view // 2, -1] = np.where(scenes.key == CARRIED, KEY, FLOOR)
        return np.ascontiguousarray(tiles.transpose(2, 0, 1))


def _lit(is_clear: Array) -> Array:
    """Sight spreads along each row from clear cells that are lit, and from those into the next."""
    view, lit = len(is_clear), np.zeros_like(is_clear)
    lit[view // 2, -1] = True
    sweeps = [(n, n + 1) for n in range(view - 1)] + [(n, n - 1) for n in range(view - 1, 0, -1)]
    for row, (column, beside) in product(reversed(range(view)), sweeps):
        shines = lit[column, row] & is_clear[column, row]
        lit[beside, row] |= shines
        if row:
            lit[[column, beside], row - 1] |= shines
    return lit
