"""The exact judge: one sweep of the public tree, with a best response that remembers everything.

Down the tree go two numbers, the chance that the policy comes this way with each of its secrets.
Up come two more, what the best response wins from there with each of its own.
"""

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_studies.hidden.geister.beliefs import Machine
from ttt_studies.hidden.geister.graph import size

MOST_PLIES = 14
NODES_AT_ONCE = 5_000_000  # compiled code can't hear Ctrl-C, so it returns after these
FRAME = np.dtype([("link", "i8"), ("move", "i8"), ("reach", "f8", 2), ("best", "f8", 2)])


def best_wins(machine: Machine) -> list[float]:
    """[seat]: what a best response wins there."""
    if (plies := machine.plies) > MOST_PLIES:
        raise InputError(
            f"The exact judge reaches {MOST_PLIES} plies of Geister, and {plies} have "
            "far too many sequences of moves. hidden.exploitability_bounds gives a "
            "floor and a ceiling at any length."
        )
    won, start = [], machine.states.start // machine.states.levels**2
    with progress(2 * size(plies, start).public, "nodes") as advance:  # at most
        for seat in (0, 1):
            path, ply = np.zeros(plies + 2, FRAME), 0
            path[0]["link"], path[0]["reach"] = 4 * machine.states.start, 0.5
            while ply >= 0:
                ply, nodes = _sweep(machine, plies, seat, path, ply, NODES_AT_ONCE)
                advance(nodes)
            won.append(float(path[0]["best"].mean()))
    return won


@compiled
def _sweep(
    machine: Machine, plies: int, seat: int, path: Array, ply: int, nodes: int
) -> tuple[int, int]:
    """Go on from a path's last frame. Return the ply where it stopped, or −1, and its nodes."""
    states, entered = machine.states, 0
    while ply >= 0 and entered < nodes:
        here, responds = path[ply], ply % 2 == seat
        state, move, reach, best = here["link"] >> 2, here["move"], here["reach"], here["best"]
        result = states.result[state]
        moves = states.moves[state]
        if move == 0:
            entered += 1
            best[0] = best[1] = -np.inf if responds and moves else 0.0
            for secret in range(0 if responds else 2):
                won = -result[secret] * reach[secret]
                best[0], best[1] = best[0] + won, best[1] + won
                reach[secret] *= result[secret] == 0
        if ply == plies - 1:
            _last_ply(machine, state, responds, reach, best)
            entered += moves
        elif move < moves:
            child = path[ply + 1]
            here["move"], child["move"], child["link"] = move + 1, 0, machine.onward[state, move]
            flip = child["link"] >> responds & 1
            for secret in range(2):
                chance = 1.0 if responds else machine.chances[state, secret, move]
                child["reach"][secret ^ flip] = reach[secret] * chance
            ply += child["reach"][0] + child["reach"][1] > 0
            continue
        for secret in range(2 if responds else 0):
            if result[secret]:
                best[secret] = result[secret] * (reach[0] + reach[1])
        ply -= 1
        for secret in range(2 if ply >= 0 else 0):
            above, won = path[ply]["best"], best[secret ^ (here["link"] >> responds & 1)]
            above[secret] = above[secret] + won if responds else max(above[secret], won)
    return ply, entered


@compiled
def _last_ply(machine: Machine, state: int, responds: bool, reach: Array, best: Array) -> None:
    """Four fifths of all nodes are the leaves below this ply, which need no frames."""
    zero, one = best[0], best[1]
    for move in range(machine.states.moves[state]):
        link = machine.onward[state, move]
        flip = link >> 1 & 1
        first, second = (
            machine.states.result[link >> 2, flip],
            machine.states.result[link >> 2, 1 - flip],
        )
        if responds:
            zero = one = max(zero, -first * reach[0] - second * reach[1])
        else:
            chance = (
                reach[0] * machine.chances[state, 0, move]
                + reach[1] * machine.chances[state, 1, move]
            )
            zero, one = zero + first * chance, one + second * chance
    best[0], best[1] = zero, one
