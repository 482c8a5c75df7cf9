"""maturin's build backend, with the studio wherever Node.js is there to build it.

RCSF_STUDIO=0 leaves the studio out, and RCSF_STUDIO=1 insists on it.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    return maturin.build_wheel(wheel_directory, _with_studio(config_settings), metadata_directory)


def build_editable(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    return maturin.build_editable(wheel_directory, _with_studio(config_settings), metadata_directory)


def _with_studio(settings: Mapping[str, Any] | None) -> Mapping[str, Any]:
    arguments = maturin.get_maturin_pep517_args(settings)
    if os.environ.get("RCSF_STUDIO", "1" if shutil.which("npm") else "0") != "0":
        arguments = [*arguments, "--features", "studio"]
    return {**(settings or {}), "maturin.build-args": arguments}
