"""Layer-level operations. Each has a stock-Paddle definition and a fast CPU kernel that equals it."""

from paddle_sac.kernels.memory import keep_freed_memory
from paddle_sac.kernels.processor import unlock_mkl_on_amd

# Both also speed up the stock operations of models that users bring.
unlock_mkl_on_amd()
keep_freed_memory()
