"""Every setting, defined once."""

from paddle_sac.config.config import Config

__all__ = ["Config"]
