"""The one format on disk: a tree of arrays and JSON values in a safetensors file."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from paddle_sac.errors import UserError, WriteError

FORMAT_VERSION = 1
PARTIAL_SUFFIX = ".partial"
_HEADER_KEY = "paddle_sac"
_ARRAY_KEY = "$array"

Tree = dict[str, Any]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Tell a failure to write `path` as such."""
    try:
        yield
    except OSError as error:
        raise WriteError(f"could not write {path}: {error.strerror or error}.") from error


def make_parent(path: Path) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)


def known_suffix(path: Path, known: Collection[str]) -> str:
    """In lower case. It chooses the format in which `path` is written."""
    if path.suffix.lower() not in known:
        raise UserError(f"cannot tell the format of {path}. End its name in {' or '.join(known)}.")
    return path.suffix.lower()


def write_atomically(path: Path, data: bytes) -> None:
    """Whenever the process or the machine stops, `path` is whole: the old version or the new."""
    partial = path.with_name(path.name + PARTIAL_SUFFIX)
    with writing(path):
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        if os.name == "posix":  # the rename must reach the disk before older files are deleted
            directory = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(directory)
            finally:
                os.close(directory)


def _move_arrays(node: Any, name: str, arrays: dict[str, Any]) -> Any:
    """`node` as JSON data, with a reference in place of each array that is now in `arrays`."""
    if isinstance(node, np.ndarray):
        arrays[name] = np.asarray(node, order="C")
        return {_ARRAY_KEY: name}
    if isinstance(node, dict):
        return {key: _move_arrays(value, f"{name}/{key}", arrays) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [_move_arrays(value, f"{name}/{index}", arrays) for index, value in enumerate(node)]
    return node.item() if isinstance(node, np.generic) else node


def write_tree(path: Path, tree: Tree) -> None:
    arrays: dict[str, Any] = {}
    header = json.dumps({"version": FORMAT_VERSION, "content": _move_arrays(tree, "", arrays)})
    write_atomically(path, safetensors.numpy.save(arrays, metadata={_HEADER_KEY: header}))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Tell content that is missing or misshapen as damage to `path`."""
    try:
        yield
    except UserError:
        raise
    except (SafetensorError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UserError(
            f"{path} is not a whole paddle_sac file: it is cut off, damaged or of another format "
            f"(pickles are never opened). Give a run directory or a .safetensors file from one."
        ) from error


def read_tree(path: Path) -> Tree:
    if not path.is_file():
        raise UserError(f"there is no file {path}.")
    with reading(path), safe_open(str(path), framework="numpy") as file:
        text = file.metadata()[_HEADER_KEY]
        version = json.loads(text)["version"]
        if version > FORMAT_VERSION:
            raise UserError(
                f"{path} has format version {version}, from a newer paddle_sac; this one reads "
                f"up to version {FORMAT_VERSION}. Upgrade paddle_sac."
            )

        def with_arrays(node: Tree) -> Any:
            return file.get_tensor(node[_ARRAY_KEY]) if _ARRAY_KEY in node else node

        return dict(json.loads(text, object_hook=with_arrays)["content"])
