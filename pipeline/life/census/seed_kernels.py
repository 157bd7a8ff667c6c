"""SHA-256 (FIPS 180-4) of a root followed by a number in decimal, for kernels that make soups."""

import math

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.base.compiled import helper
from pipeline.base.instructions import signed

_PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]
_LOW = (1 << 32) - 1
# The first 32 bits of the fractions of their square roots, and of their cube roots.
_INITIAL = np.array([int(math.sqrt(prime) * 2**32) & _LOW for prime in _PRIMES[:8]])
_ROUNDS = np.array([int(math.cbrt(prime) * 2**32) & _LOW for prime in _PRIMES])

SCRATCH = 8 + 64  # The digest, and the schedule of one block.
ROOM_AFTER_ROOT = 19 + 9 + 63  # The digits, the end mark with the length, and padding.


@helper
def hash_seed(message: Ints, root_bytes: int, number: int, out: Ints) -> None:
    """`message` has a byte in each item, and starts with the root. `out` gets the eight words."""
    length, rest = root_bytes + 1, number // 10
    while rest:
        length, rest = length + 1, rest // 10
    for at in range(length - 1, root_bytes - 1, -1):
        message[at], number = ord("0") + number % 10, number // 10
    padded = (length + 9 + 63) & -64
    for at in range(length, padded):
        message[at] = 8 * length >> 8 * (padded - 1 - at) & 255 if at >= padded - 4 else 0
    message[length] = 128
    for i in range(8):
        out[i] = _INITIAL[i]
    for at in range(0, padded, 64):
        _compress(message[at:], out, out[8:])


@helper
def _turned(word: int, bits: int) -> int:
    """Right in its lower 32 bits, which is all that the sums keep."""
    return word >> bits | word << 32 - bits


@helper
def _mixed(word: int, a: int, b: int) -> int:
    return _turned(word, signed(a)) ^ _turned(word, signed(b))


@helper
def _compress(block: Ints, state: Ints, w: Ints) -> None:
    for i in range(16):
        w[i] = (
            block[4 * i] << 24 | block[4 * i + 1] << 16 | block[4 * i + 2] << 8 | block[4 * i + 3]
        )
    for i in range(16, 64):
        early, late = w[i - 15], w[i - 2]
        mixed = (_mixed(early, 7, 18) ^ early >> 3) + (_mixed(late, 17, 19) ^ late >> 10)
        w[i] = w[i - 16] + w[i - 7] + mixed & _LOW
    a, b, c, d, e, f, g, h = state[:8]
    for i in range(64):
        first = h + (_mixed(e, 6, 11) ^ _turned(e, 25)) + (e & f ^ ~e & g) + _ROUNDS[i] + w[i]
        second = (_mixed(a, 2, 13) ^ _turned(a, 22)) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = first + second & _LOW, a, b, c, d + first & _LOW, e, f, g
    for i, word in enumerate((a, b, c, d, e, f, g, h)):
        state[i] = state[i] + word & _LOW
