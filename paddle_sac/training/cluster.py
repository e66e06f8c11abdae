"""Joining the user's Ray cluster. None is ever started: a new one would listen on every interface."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from paddle_sac.config import Config
from paddle_sac.errors import UserError, extra_module

_SECONDS_TO_CONNECT = 3


@contextmanager
def joined(config: Config) -> Iterator[Any]:
    """Ray, connected. A connection that the user has already made is used, and left open."""
    ray, address = extra_module("ray", "ray"), config.ray_address or ""
    if ray.is_initialized():
        yield ray
        return
    host, _, port = address.rpartition(":")
    try:
        # Ray by itself would keep trying for minutes.
        socket.create_connection((host.strip("[]"), int(port)), _SECONDS_TO_CONNECT).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, OverflowError, RuntimeError, ray.exceptions.RayError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise UserError(
            f"cannot join a Ray cluster at {address}: {reason}. "
            "Start one with `ray start --head`, and run this on one of its nodes."
        ) from error
    try:
        yield ray
    finally:
        ray.shutdown()
