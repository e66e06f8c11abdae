"""How kernels are compiled and cached, and the pointer types that they work on."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args, get_type_hints

import numba
from numba import types

Function = TypeVar("Function", bound=Callable[..., Any])

# An address in Python; a pointer that can be indexed inside a kernel.
Floats = Annotated[Any, types.CPointer(types.float32)]
Ints = Annotated[Any, types.CPointer(types.int64)]

# Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:8]


def pointer_to(record: type) -> types.Type:
    """Numba's type for the address of a NamedTuple whose fields take 8 bytes each."""
    numbers = {int: types.int64, bool: types.int64, float: types.float64}
    hints = get_type_hints(record, include_extras=True).values()
    fields = [numbers.get(hint) or get_args(hint)[1] for hint in hints]
    return types.CPointer(types.NamedTuple(fields, record))


def helper(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    compiler = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
    return cast(Function, compiler(function))


def entry_point(function: Callable[..., Any], *arguments: types.Type) -> Any:
    """Compile `function` as a C function, or load it from the cache."""
    # Numba's cache watches only the function's own file, and would miss a changed helper.
    function.__qualname__ = f"{function.__name__}_{_DIGEST}"
    return numba.cfunc(types.void(*arguments), cache=True, **_OPTIONS)(function)
