"""DEIR: a bonus for a view that is new in this episode, though the way to it was much the same."""

import numpy as np

from ttt_core.neural.mlp import MLP
from ttt_core.support.arrays import Array
from ttt_core.support.compiled import compiled
from ttt_studies.ppo.bonuses import gru
from ttt_studies.ppo.bonuses.bonus import Bonus
from ttt_studies.ppo.descent import Descent, Loss, minibatches
from ttt_studies.ppo.playing import Rollout

SIZE, HIDDEN = 16, 32  # of an embedding and a memory; of the layers before and after
QUEUE = 30_000  # past observations, from which the fakes are drawn
RATE, BATCH = 0.003, 500


class Deir(Bonus):
    """Each agent of each lane is a walker, with an episode's embeddings and memories of its own."""

    def __init__(
        self, sizes: tuple[int, ...], rng: np.random.Generator, *, divides: bool, learns: bool
    ) -> None:
        super().__init__()
        inputs, self._kinds, walkers, limit = sizes
        self._rng, self._divides, self._learns = rng, divides, learns
        self.networks = [
            MLP.random([inputs, HIDDEN, SIZE], rng, zero_output=False),  # the encoder
            MLP.random([SIZE, 3 * SIZE], rng, zero_output=False),  # the GRU, from the embedding
            MLP.random([SIZE, 3 * SIZE], rng, zero_output=False),  # and from the memory
            MLP.random([2 * SIZE + self._kinds, HIDDEN, 1], rng),  # real or fake?
        ]
        for gates in self.networks[1:3]:
            gates.parameters /= 2  # or many would start fully open or shut
        self._descent = Descent(self.networks, RATE)
        self._memories = np.zeros((1, walkers, SIZE), np.float32)  # [t]: hₜ₋₁
        self._past = np.zeros((walkers, 2, SIZE, limit), np.float32)  # [..., i]: eᵢ and hᵢ₋₁
        self._lengths, self._gaps = np.zeros(walkers, int), np.zeros((2, limit), np.float32)
        self._queue = np.zeros((0, inputs), np.float32)

    def novelty(self, rollout: Rollout) -> Array:
        (encoder, from_input, from_memory, _), (steps, _, agents) = (
            self.networks,
            rollout.kinds.shape,
        )
        ended = rollout.ended.repeat(agents, axis=1)
        embeddings = encoder(rollout.inputs.reshape(-1, encoder.sizes[0]))
        sums = from_input(embeddings).reshape(steps + 1, ended.shape[1], -1)
        memories = [self._memories[-1]]
        for t in range(steps):
            memory = gru.step(sums[t], from_memory(memories[t]), memories[t]).memory
            memories.append(memory * ~ended[t, :, None])
        self._memories = np.array(memories)

        pairs = np.stack([embeddings.reshape(self._memories.shape), self._memories], axis=2)
        bonuses = np.zeros(ended.shape, np.float32)
        _walk(pairs, ended, self._past, self._lengths, self._divides, self._gaps, bonuses)
        return np.asarray(bonuses.reshape(rollout.kinds.shape).sum(axis=2))

    def learn(self, rollout: Rollout, is_novel: Array) -> None:
        if not self._learns:
            return
        rng, goes_on, width = self._rng, ~rollout.ended, rollout.inputs.shape[-1]
        self._queue = np.vstack([self._queue, rollout.inputs[1:][is_novel].reshape(-1, width)])
        self._queue = self._queue[-QUEUE:]
        if not len(self._queue):
            return
        before, real = (
            x[goes_on].reshape(-1, width) for x in (rollout.inputs[:-1], rollout.inputs[1:])
        )
        memories = (
            self._memories[:-1].reshape(*rollout.kinds.shape, SIZE)[goes_on].reshape(-1, SIZE)
        )
        taken = np.eye(self._kinds, dtype=np.float32)[rollout.kinds[goes_on].ravel()]
        is_real = rng.random(len(real)) < 0.5
        after = np.where(is_real[:, None], real, rng.choice(self._queue, len(real)))
        fair = np.flatnonzero(is_real | (after != real).any(axis=1))
        for some in minibatches(len(fair), BATCH, 1, rng):
            parts = (x.take(fair[some], axis=0) for x in (memories, before, taken, after, is_real))
            self._descent.step(loss(self.networks, *parts))


def loss(
    networks: list[MLP], memory: Array, before: Array, taken: Array, after: Array, is_real: Array
) -> Loss:
    """How badly it tells real observations `after` from fakes. `memory` is a stored hₜ₋₁."""
    (encoder, from_input, from_memory, head), count = networks, len(is_real)
    encoded = encoder.forward(np.vstack([before, after]))
    sums = from_input(encoded[-1])
    first = gru.step(sums[:count], from_memory(memory), memory)
    second = gru.step(sums[count:], from_memory(first.memory), first.memory)
    judged = head.forward(np.hstack([first.memory, second.memory, taken]))
    logits = judged[-1][:, 0]
    total = np.mean(np.logaddexp(0, logits) - is_real * logits)

    slope = (0.5 + 0.5 * np.tanh(logits / 2) - is_real)[:, None] / count
    of_head, by_given = head.backward_to_inputs(judged, slope)
    by_after, by_sums, by_first = gru.back(second, by_given[:, SIZE : 2 * SIZE].copy())
    of_memory, through = from_memory.backward_to_inputs([first.memory], by_sums)
    by_before, by_sums, _ = gru.back(first, by_given[:, :SIZE] + by_first + through)
    of_memory += from_memory.backward([memory], by_sums)
    of_input, slope = from_input.backward_to_inputs(encoded[-1:], np.vstack([by_before, by_after]))
    return float(total), [encoder.backward(encoded, slope), of_input, of_memory, of_head]


@compiled
def _walk(
    pairs: Array,
    ended: Array,
    past: Array,
    lengths: Array,
    divides: bool,
    gaps: Array,
    bonuses: Array,
) -> None:
    """`pairs[t, walker]` is eₜ and hₜ₋₁. Each joins its episode's past, and the next is judged."""
    for walker in range(len(lengths)):
        for t in range(len(ended)):
            for part in range(2):
                for n in range(pairs.shape[3]):
                    past[walker, part, n, lengths[walker]] = pairs[t, walker, part, n]
            lengths[walker] = length = 0 if ended[t, walker] else lengths[walker] + 1
            if length:
                for part in range(2):
                    _squared_distances(
                        past[walker, part], pairs[t + 1, walker, part], gaps[part, :length]
                    )
                bonuses[t, walker] = least(gaps[0, :length], gaps[1, :length], divides)


@compiled
def least(of_views: Array, of_memories: Array, divides: bool) -> float:
    """The bonus, from the squared distances to each earlier embedding and memory of the episode."""
    bonus = np.inf
    for i in range(len(of_views)):
        if divides:
            bonus = min(bonus, of_views[i] / (np.sqrt(of_memories[i]) + np.float32(1e-6)))
        else:
            bonus = min(bonus, np.sqrt(of_views[i]))
    return bonus


@compiled
def _squared_distances(columns: Array, point: Array, distances: Array) -> None:
    for i in range(len(distances)):
        distances[i] = 0
    for n in range(len(point)):
        row, value = columns[n], point[n]
        for i in range(len(distances)):
            distances[i] += (row[i] - value) ** 2
