"""Streams of random numbers for compiled code."""

import numpy as np
from numpy.typing import NDArray

from ttt_core.support.compiled import compiled

Stream = NDArray[np.uint64]  # one number: the state of a random generator


def streams(seed: int) -> tuple[Stream, Stream]:
    """One stream for training and one for testing, so that testing can't change what is learned."""
    training, testing = np.random.SeedSequence(seed).generate_state(2, np.uint64)[:, None]
    return training, testing


@compiled
def random(rng: Stream) -> float:
    """A number in [0, 1), by SplitMix64. NumPy's generators would take longer than the learning."""
    return float(np.int64(_next_bits(rng) >> np.uint64(11))) / 2.0**53


@compiled
def random_below(limit: int, rng: Stream) -> np.uint32:
    """`int(random(rng) * limit)` for a limit up to 2¹⁵, without the slow detour through floats."""
    fraction = _next_bits(rng) >> np.uint64(15)  # in units of 2⁻⁴⁹
    return np.uint32(fraction * np.uint64(limit) >> np.uint64(49))


@compiled
def _next_bits(rng: Stream) -> np.uint64:
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(rng[0])


@compiled
def scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's mixing function. Each bit of the result depends on all the bits given."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
