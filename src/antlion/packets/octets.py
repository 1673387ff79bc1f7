"""Numbers from bytes. Nothing here checks a bound: the caller must."""

import numpy as np
from numba import int64, uint64

from antlion.compiled import kernel


@kernel
def big(data: np.ndarray, at: int, size: int) -> int:
    """Eight bytes may come out negative."""
    value = 0
    for place in range(size):
        value = (value << 8) | int64(data[uint64(at + place)])
    return value


@kernel
def little(data: np.ndarray, at: int, size: int) -> int:
    value = 0
    for place in range(size):
        value |= int64(data[uint64(at + place)]) << (8 * place)
    return value


@kernel
def ordered(data: np.ndarray, at: int, size: int, big_endian: bool) -> int:
    return big(data, at, size) if big_endian else little(data, at, size)
