"""Applying the settings that concern the machine."""

import paddle

from paddle_sac.config import Config
from paddle_sac.errors import UserError
from paddle_sac.kernels.options import DEFAULT_THREADS, KernelOptions
from paddle_sac.kernels.processor import HAS_BFLOAT16


def select_device(config: Config) -> None:
    """With auto, Paddle's current device stays: a GPU, if it found one."""
    gpu_build = paddle.is_compiled_with_cuda()
    if config.device == "gpu" and not gpu_build:
        raise UserError(
            "this Paddle has no GPU support. Run `pip uninstall paddlepaddle`, then install "
            "paddlepaddle-gpu as the README says; or use --device cpu."
        )
    if config.device == "gpu" and paddle.device.cuda.device_count() == 0:
        raise UserError(
            "Paddle finds no GPU. Check the driver and CUDA_VISIBLE_DEVICES, or use --device cpu."
        )
    if config.device != "auto":
        paddle.set_device(config.device)
    if gpu_build:  # other builds refuse these flags
        paddle.set_flags(
            {
                "FLAGS_cudnn_deterministic": config.cudnn_deterministic,
                "FLAGS_cudnn_exhaustive_search": config.cudnn_autotune,
            }
        )


def kernel_options(config: Config) -> KernelOptions:
    """For updates."""
    if config.precision == "bfloat16" and not HAS_BFLOAT16:
        raise UserError("this processor has no bfloat16 products (AVX512-BF16). Use --precision auto.")
    bfloat16 = HAS_BFLOAT16 and config.precision != "float32"
    return KernelOptions(config.kernels, config.threads or DEFAULT_THREADS, bfloat16)
