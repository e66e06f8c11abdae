"""Layer-level operations. Each has a stock-Paddle definition and a fast CPU kernel that equals it."""

from paddle_sac.kernels.processor import unlock_mkl_on_amd

unlock_mkl_on_amd()
