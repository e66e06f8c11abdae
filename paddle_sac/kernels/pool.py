"""The one thread pool, which shares a compiled task between cores within a microsecond.

The caller offers a part to each worker, does its own, then takes back any part that no worker has
begun. So it never waits for a thread that is asleep or has lost its core, and two trainings can
share cores. OpenMP's barriers allow neither.
"""

import atexit
import ctypes
import struct
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, get_args, get_type_hints

import numpy as np
from numba import types

from paddle_sac.kernels.compiler import Ints, entry_point, helper, pointer_to
from paddle_sac.kernels.intrinsics import (
    as_number,
    at,
    atomic_load,
    atomic_store,
    call_address,
    compare_and_swap,
    pause,
    yield_core,
)
from paddle_sac.kernels.memory import Buffer
from paddle_sac.kernels.options import MAX_THREADS, current_options

# Each worker has a mailbox, far enough from the next to share no cache line.
_MAILBOX = 16
_STATE, _TASK, _JOB, _PARTS, _SCRATCH, _RETIRED = range(6)
_IDLE, _OFFERED, _TAKEN = range(3)
_POLLS_PER_YIELD = 128
_POLLS_BEFORE_SLEEP = 250_000  # some milliseconds: longer than the gaps within an update
_WORK_PER_PART = 400_000  # multiply-adds; less is done sooner than it is handed over

_INTS = types.CPointer(types.int64)


@helper
def _try_part(mailbox: Ints, part: int) -> bool:
    state = at(mailbox, _STATE)
    if atomic_load(state) != _OFFERED or not compare_and_swap(state, _OFFERED, _TAKEN):
        return False
    call_address(mailbox[_TASK], mailbox[_JOB], part, mailbox[_PARTS], mailbox[_SCRATCH])
    atomic_store(state, _IDLE)
    return True


@helper
def _wait(polls: int) -> int:
    pause()
    if (polls + 1) % _POLLS_PER_YIELD == 0:
        yield_core()
    return polls + 1


class _Order(NamedTuple):
    """The task's job follows this in memory."""

    mailboxes: Ints
    task: int
    parts: int
    scratch: int
    scratch_stride: int


def _share(orders: Sequence[_Order]) -> None:
    mailboxes, task, parts, scratch, stride = orders[0]
    job = as_number(at(orders, 1))
    for part in range(parts):
        mailbox = at(mailboxes, part * _MAILBOX)
        mailbox[_TASK], mailbox[_JOB], mailbox[_PARTS] = task, job, parts
        mailbox[_SCRATCH] = scratch + part * stride
        atomic_store(at(mailbox, _STATE), _OFFERED)
    for part in range(parts):
        _try_part(at(mailboxes, part * _MAILBOX), part)
    polls = 0
    for part in range(parts):
        while atomic_load(at(mailboxes, part * _MAILBOX + _STATE)) != _IDLE:
            polls = _wait(polls)


def _serve(mailboxes: Ints, part: int) -> None:
    mailbox = at(mailboxes, part * _MAILBOX)
    polls = 0
    while polls < _POLLS_BEFORE_SLEEP and not atomic_load(at(mailbox, _RETIRED)):
        polls = 0 if _try_part(mailbox, part) else _wait(polls)


class _Pool:
    def __init__(self) -> None:
        self._mailboxes = np.zeros((MAX_THREADS, _MAILBOX), np.int64)
        self._address = self._mailboxes.ctypes.data
        self._scratch = Buffer(0)
        self._workers: list[tuple[threading.Thread, threading.Event]] = []
        atexit.register(self._retire)

    @cached_property
    def _entry_points(self) -> tuple[Any, Any]:
        return entry_point(_share, pointer_to(_Order)), entry_point(_serve, _INTS, types.int64)

    @cached_property
    def _share(self) -> Callable[..., None]:
        # PYFUNCTYPE keeps the GIL, so Python threads cannot enter the pool together.
        return ctypes.PYFUNCTYPE(None, ctypes.c_char_p)(self._entry_points[0].address)

    def run(self, task: "Task", job: tuple[Any, ...], parts: int, scratch_floats: int) -> None:
        scratch = self._scratch
        if scratch.size < parts * scratch_floats:
            scratch = self._scratch = Buffer(parts * scratch_floats)
        if parts > 1:
            self._wake(parts - 1)
        self._share(task.pack(self._address, task.address, parts, scratch.address, 4 * scratch_floats, *job))

    def _wake(self, count: int) -> None:
        while len(self._workers) < count:
            awake = threading.Event()
            arguments = (self._entry_points[1].address, len(self._workers) + 1, awake)
            thread = threading.Thread(target=self._work, args=arguments, daemon=True)
            self._workers.append((thread, awake))
            thread.start()
        for _, awake in self._workers[:count]:
            if not awake.is_set():
                awake.set()

    def _work(self, address: int, part: int, awake: threading.Event) -> None:
        serve = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(address)
        while not self._mailboxes[part, _RETIRED]:
            awake.wait()
            serve(self._address, part)
            awake.clear()

    def _retire(self) -> None:
        """Workers must leave compiled code before the interpreter unloads it."""
        self._mailboxes[:, _RETIRED] = 1
        for thread, awake in self._workers:
            awake.set()
            thread.join()


_POOL = _Pool()


class Task:
    """A kernel `function(jobs, part, parts, scratch)`, compiled on first use.

    Its arguments are the NamedTuple `jobs[0]`, whose class is the annotation of `jobs`.
    """

    def __init__(self, function: Callable[..., None]) -> None:
        self._function = function
        self._job_class = get_args(get_type_hints(function)["jobs"])[0]
        fields = [*get_type_hints(_Order).values(), *get_type_hints(self._job_class).values()]
        layout = "".join("d" if field is float else "q" for field in fields)
        self.pack = struct.Struct(layout).pack

    @cached_property
    def address(self) -> int:
        job = pointer_to(self._job_class)
        scratch = types.CPointer(types.float32)
        self._compiled = entry_point(self._function, job, types.int64, types.int64, scratch)
        return self._compiled.address

    def __call__(self, job: tuple[Any, ...], work: int = 0, scratch_floats: int = 0) -> None:
        """Run on as many threads as `work`, in multiply-adds or their cost, is worth."""
        parts = 1
        if work >= 2 * _WORK_PER_PART:
            parts = min(work // _WORK_PER_PART, current_options().threads)
        _POOL.run(self, job, parts, scratch_floats)


@helper
def share_of(total: int, part: int, parts: int) -> tuple[int, int]:
    """The range of `total` items that is this part's."""
    return total * part // parts, total * (part + 1) // parts
