"""What the processor offers. Numba's NUMBA_CPU_NAME and NUMBA_CPU_FEATURES override the answer."""

import os

import psutil
from numba.core.registry import cpu_target

_TRIPLE, _NAME, _features = cpu_target.target_context.codegen().magic_tuple()
_FEATURES = set(_features.split(","))

IS_X86 = _TRIPLE.startswith("x86_64")
HAS_AVX512 = "+avx512f" in _FEATURES
HAS_BFLOAT16 = "+avx512bf16" in _FEATURES


def usable_cores() -> int:
    """The cores that this process may run on."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def unlock_mkl_on_amd() -> None:
    """Paddle's MKL takes a path five times slower on AMD unless told the instruction set."""
    if _NAME.startswith("znver") and "+avx2" in _FEATURES:
        os.environ.setdefault("MKL_DEBUG_CPU_TYPE", "7" if HAS_AVX512 else "5")
