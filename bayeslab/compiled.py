"""The tricks that keep JAX from compiling again, in one place and away from the formulas.

JAX compiles a function for each shape of its arguments, which takes far longer than any fit here. So no
shape depends on a slider. Data are padded to a fixed size, and loops stop at a count that is an argument.
"""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from bayeslab.arrays import Floats
from bayeslab.model import log_prior

CAPACITY = 2048  # Rows after padding. Larger data are padded to a power of two.
BLOCK = 128  # Rows handled at a time. Blocks that hold only padding are skipped.
CHUNK = 1024  # Query points or grid nodes in one call.


class Problem(NamedTuple):
    """The data and the prior. Only the first `n` rows of `Phi` and `y` are real; the rest are zeros."""

    columns: Array  # Φᵀ. With the points side by side in memory, the processor handles several at once.
    y: Array
    n: Array
    prior_sd: Array

    @property
    def Phi(self) -> Array:
        return self.columns.T

    @property
    def size(self) -> int:
        """D, the number of weights."""
        return len(self.columns)

    def rows(self) -> tuple[Floats, Floats]:
        """Φ and y without their padding."""
        return np.asarray(self.columns).T[: int(self.n)], np.asarray(self.y)[: int(self.n)]


def padded(rows: np.ndarray, size: int) -> np.ndarray:
    """`rows`, followed by zeros up to `size`."""
    result = np.zeros((size, *rows.shape[1:]), rows.dtype)
    result[: len(rows)] = rows
    return result


_to_device = jax.jit(lambda arrays: arrays)  # As `jax.device_put`, in a fifth of the time.


def make_problem(Phi: Floats, y: Floats, prior_sd: float) -> Problem:
    size = max(CAPACITY, 1 << (len(y) - 1).bit_length())
    arrays: tuple = padded(Phi, size).T.copy(), padded(y, size), np.int64(len(y)), np.float64(prior_sd)
    return _to_device(Problem(*arrays))


def random_key(*seeds: int) -> np.ndarray:
    """A JAX random key for these whole numbers, made without compiling anything."""
    return np.random.SeedSequence(seeds).generate_state(2)


def fast_key(key: Array) -> Array:
    """The same key for the Philox generator, which on a CPU is quicker than JAX's usual one."""
    return jax.random.wrap_key_data(key, impl="philox4x32")


def sum_over_data(term: Callable[[Array, Array], Any], problem: Problem, block: int = BLOCK) -> Any:
    """`term(Phi, y)` for the whole data set, where `term` is a sum over the rows that it is given."""
    blocks = (problem.n + block - 1) // block

    def add_block(i: Array, total: Any) -> Any:
        columns, y = (lax.dynamic_slice_in_dim(part, i * block, block, axis=-1) for part in problem[:2])
        return jax.tree.map(jnp.add, total, term(columns.T, y))

    # The last block ends in rows of zeros. Start below zero by just what they will add.
    one_blank = term(jnp.zeros((1, problem.size)), jnp.zeros(1))
    start = jax.tree.map(lambda value: (problem.n - blocks * block) * value, one_blank)
    return lax.fori_loop(0, blocks, add_block, start)


def _log_product(factors: Array) -> Array:
    """Σ log down one block. One log of a product stands in for a log per row, and is much cheaper."""
    while len(factors) > 1:  # Multiplying half by half is what the compiler does best.
        factors = factors[: len(factors) // 2] * factors[len(factors) // 2 :]
    return jnp.log(factors[0])


def _log_likelihood_and_gradient(w: Array, problem: Problem) -> tuple[Array, Array]:
    """log Bern(y | σ(f)) = yf − max(f, 0) − log(1 + exp(−|f|)), and its slope in f is y − σ(f)."""

    def term(Phi: Array, y: Array) -> tuple[Array, Array]:
        f = w @ Phi.T
        small = jnp.exp(-jnp.abs(f))
        total = jnp.sum(y * f - jnp.maximum(f, 0)) - jnp.log(jnp.prod(1 + small))
        return total, Phi.T @ (y - jnp.where(f > 0, 1, small) / (1 + small))

    return sum_over_data(term, problem)


@jax.custom_jvp
def fast_log_likelihood(w: Array, problem: Problem) -> Array:
    """`model.log_likelihood` on padded data, for the inner loops. It can be differentiated once in w."""
    return _log_likelihood_and_gradient(w, problem)[0]


@fast_log_likelihood.defjvp
def _(primals: tuple[Array, Problem], tangents: tuple[Array, Problem]) -> tuple[Array, Array]:
    value, gradient = _log_likelihood_and_gradient(*primals)
    return value, gradient @ tangents[0]


@jax.jit
def _log_joint_chunk(W: Array, problem: Problem) -> Array:
    def term(Phi: Array, y: Array) -> Array:
        size = jnp.abs(Phi @ W.T)  # max(f, 0) = (f + |f|) / 2
        return (y - 0.5) @ Phi @ W.T - jnp.full(len(y), 0.5) @ size - _log_product(1 + jnp.exp(-size))

    return sum_over_data(term, problem, block=16) + jax.vmap(log_prior, (0, None))(W, problem.prior_sd)


def log_joint_at(W: Floats, problem: Problem) -> Floats:
    """`model.log_joint` for each row of W."""
    return in_chunks(_log_joint_chunk, (W,), problem)


def in_chunks(kernel: Callable[..., Array], rows: tuple[np.ndarray, ...], *rest: Any) -> Floats:
    """`kernel(*rows, *rest)` for any number of rows. Its result has one entry per row, on the last axis."""
    count = len(rows[0])
    starts = range(0, max(count, 1), CHUNK)
    parts = [kernel(*(padded(array[i : i + CHUNK], CHUNK) for array in rows), *rest) for i in starts]
    return np.concatenate(parts, axis=-1)[..., :count]


def repeat(step: Callable[[Any, Any], tuple[Any, Any]], size: int = 1024) -> Callable[[Any, Any, int], Any]:
    """Like `lax.scan`, but compiled once for every length of run.

    `step(state, arguments)` returns the next state and a record. The result, `run(state, arguments, count)`,
    returns the last state and the `count` records stacked, as NumPy arrays.
    """
    traced_once = jax.jit(step)

    @jax.jit
    def segment(state: Any, arguments: Any, count: Array) -> Any:
        def advance(i: Array, carried: Any) -> Any:
            state, record = traced_once(carried[0], arguments)
            return state, jax.tree.map(lambda log, value: log.at[i].set(value), carried[1], record)

        record = traced_once.eval_shape(state, arguments)[1]
        blank = jax.tree.map(lambda value: jnp.zeros((size, *value.shape), value.dtype), record)
        return lax.fori_loop(0, count, advance, (state, blank))

    def run(state: Any, arguments: Any, count: int) -> Any:
        logs = []
        for done in range(0, max(count, 1), size):
            state, log = jax.tree.map(
                np.asarray, segment(state, arguments, np.int64(min(size, count - done)))
            )
            logs.append(jax.tree.map(itemgetter(slice(count - done)), log))
        return state, jax.tree.map(lambda *parts: np.concatenate(parts), *logs)

    return run
