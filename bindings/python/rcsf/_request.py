"""From keywords to a native request."""

from __future__ import annotations

import itertools
import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

from rcsf import _native
from rcsf._errors import invalid

BYTES = (bytes, bytearray, memoryview)
# The options that name a file to write, in the order of a command's outputs.
_OUTPUTS = ("output", "save_markers", "save_map")


class Loaded:
    """What a request needs of an `Asset`."""

    _native: _native.Asset


def request(options: Mapping[str, Any], files: Mapping[str, Any] | None = None) -> _native.Request:
    """Bytes and assets among the options travel beside their JSON, each under a name made from its keyword."""
    held_files = {name: bytes(memoryview(content)) for name, content in (files or {}).items()}
    held_assets: dict[str, _native.Asset] = {}

    def plain(key: str, value: Any) -> Any:
        if isinstance(value, (Loaded, *BYTES)):
            names = (f"{key}-{number}" for number in itertools.count(1))
            name = next(name for name in names if name not in held_files and name not in held_assets)
            if isinstance(value, Loaded):
                held_assets[name] = value._native
            else:
                held_files[name] = bytes(value)
            return name
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)  # JSON has no such number, and the library has the better words against it.
        if value is None or isinstance(value, (str, int, float)):
            return value
        if hasattr(value, "tolist"):  # numpy's scalars and arrays
            return plain(key, value.tolist())
        if isinstance(value, Mapping):
            return {name: plain(key, item) for name, item in value.items()}
        if isinstance(value, Iterable) and not hasattr(value, "read"):
            return [plain(key, item) for item in value]
        raise TypeError(f"{key} cannot be of type {type(value).__name__}")

    named = {key: plain(key, value) for key, value in options.items() if key != "progress"}
    try:
        text = json.dumps(named, ensure_ascii=False).encode().decode()
    except UnicodeEncodeError as error:
        raise invalid("a path is not valid Unicode, so pass the file's bytes") from error
    return _native.Request(text, [*held_files.items()], [*held_assets.items()], options.get("progress"))


def request_of(allowed: type, options: Mapping[str, Any]) -> _native.Request:
    """The same for a call that is no command, and would pass over any keyword but those of one `TypedDict`."""
    for key in options.keys() - allowed.__annotations__:
        raise invalid(f"there is no option {key!r} here, but only {', '.join(allowed.__annotations__)}")
    return request(options)


def run(command: str, inputs: object, options: Mapping[str, Any]) -> tuple[str, _native.Asset | None]:
    """Runs a command, and saves the files that its options name. Gives its JSON and its asset."""
    named = {"input": inputs, **options}
    force = named.pop("force", False)
    report, asset, outputs = request(named).run(command)
    paths = [options[key] for key in _OUTPUTS if options.get(key) is not None]
    for output, path in zip(outputs, paths, strict=True):
        output.save(path, force)
    return report, asset
