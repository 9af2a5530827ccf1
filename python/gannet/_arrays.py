"""The slow path for inputs that the engine cannot read in place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gannet._native import Error


def to_array(value: Any, dtype: np.dtype[Any], name: str) -> NDArray[Any]:
    """A dense copy of `value`. An array must hold `dtype`; lists and numbers must fit it."""
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        value = np.from_dlpack(value)
    array = np.asarray(value)
    if hasattr(value, "dtype"):
        fits = array.dtype.newbyteorder("=") == dtype
    elif dtype.kind == "f":
        fits = array.dtype.kind in "fiub"
    else:
        fits = array.size == 0 or (array.dtype.kind in "iub" and np.array_equal(array.astype(dtype), array))
    if not fits:
        raise Error(f"input '{name}' got {array.dtype.name} values, but takes {dtype.name}")
    return np.array(array, dtype=dtype, order="C")
