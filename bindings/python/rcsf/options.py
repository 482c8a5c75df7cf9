"""The keywords of each call, for type checkers and editors. `rcsf COMMAND --help` describes them.

Only names and types are here. The command's own parser gives each its meaning and its default, which `None` stands for.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

if TYPE_CHECKING:
    from rcsf._asset import Asset

Path: TypeAlias = "str | os.PathLike[str]"
File: TypeAlias = "Path | bytes | bytearray | memoryview"
"""A path, or a file's content."""
Source: TypeAlias = "File | Asset"
"""A file, a loaded asset, or `mannequin`. Where a standard will do, also its name."""
Names: TypeAlias = "str | Sequence[str] | None"
Unit: TypeAlias = "str | float | None"
"""`m`, `dm`, `cm`, `mm`, `in`, `ft`, or a length in metres."""
Range: TypeAlias = "tuple[float | None, float | None] | str | None"
"""Seconds from and to."""
Side: TypeAlias = Literal["left", "right"]


class Budget(TypedDict, total=False):
    limit: Mapping[str, int] | None
    """Such as `{"seconds": 10, "vertices": 500_000}`."""
    progress: Callable[[str, int, int], object] | None
    """Is given a stage, its steps done and its steps in all, ten times a second. Raise in it to stop the work."""


class Corrections(Budget, total=False):
    map: File | None
    unit: Unit
    up: str | None


class Load(Corrections, total=False):
    in_fps: float | None
    body_model: File | None
    textures: Path | None
    skeleton: File | None


class Encode(Budget, total=False):
    no_mesh: bool
    split_clips: bool
    out_unit: Unit
    out_up: str | None
    humanml3d: bool
    rotation_order: Literal["zxy", "zyx", "yxz", "xyz", "yzx", "xzy"] | None
    collada_morphs: bool
    keep_unproven: bool
    priority: int | None
    loop: bool | Range
    no_loop: bool
    ease_in: float | None
    ease_out: float | None
    hand_pose: str | None
    keep_place: bool


class _Making(Load, Encode, total=False):
    output: Path | None
    """Writes the result as the command does. The keywords of `Encode` need it."""
    force: bool
    format: str | None
    """Without `output`, the extension that the result will be saved with."""
    to: Source | None
    side: Side | None
    lod: Literal["mobile", "console", "desktop"] | None
    max_joints: int | None
    max_influences: int | None
    fallback_core: bool
    add_root: bool
    khr_skeleton_bone: bool | None
    no_khr_skeleton_bone: bool
    end_bones: bool
    title: str | None
    author: Names
    license: str | None
    allow: Names
    springs: Literal["keep", "auto", "none"] | None


class Convert(_Making, total=False):
    clip: Names
    range: Range
    fps: float | None


class _Transfer(Budget, total=False):
    root_motion: Literal["keep", "extract", "in-place"] | None
    mirror: bool
    arm_spacing: float | None
    keep_pinch: bool
    reach_wrists: bool
    exact: bool
    no_foot_contact: bool
    no_body_contact: bool
    no_twist: bool
    no_ik_joints: bool


class Retarget(Convert, _Transfer, total=False):
    tolerance: float | str | None
    onto_map: File | None
    onto_unit: Unit
    onto_up: str | None


class Live(_Transfer, total=False):
    delay: int | None
    """Poses that the corrections may look ahead."""


class Rig(_Making, total=False):
    like: Source | None
    markers: File | None
    save_markers: Path | None
    facing: str | None
    only: Names


class Inspect(Load, total=False):
    save_map: Path | None
    force: bool


class Validate(Load, total=False):
    as_: Source | None
    with_: Source | Sequence[Source] | None


class Compare(Load, total=False):
    clip: Names
    result_clip: Names
    start: float | None
    mirror: bool
    in_place: bool
    result_map: File | None
    result_unit: Unit
    result_up: str | None


class Preview(Load, total=False):
    output: Path | None
    force: bool
    format: Literal["png", "gif"] | None
    clip: str | None
    rest: bool
    size: int | None
    frames: int | None
    times: Sequence[float] | None
    fps: float | None
    yaw: float | None
    pitch: float | None
    joints: bool
    focus: str | None
    as_worn: bool | Literal["bento", "homeworldz"] | None
    animation: Source | None
    together: bool
