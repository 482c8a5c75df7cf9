"""Recognises any humanoid rig, retargets motion onto it and converts it between standards, with no set-up.

    walking = rcsf.retarget("walk.bvh", onto="hero.fbx", root_motion="in-place")
    walking.save("hero.glb")
    positions = walking.clip().positions  # frames x nodes x 3, in metres with +Y up

Keywords are the command's flags with `_` for `-`, so `rcsf retarget --help` describes them.
"""

from rcsf import hands, options
from rcsf._arrays import Pose
from rcsf._asset import Asset
from rcsf._building import from_positions, from_rotations
from rcsf._clip import Clip
from rcsf._commands import compare, convert, inspect, load, preview, retarget, rig, standards, validate
from rcsf._errors import (
    CorruptError,
    Error,
    FileError,
    GateDisagreesError,
    GateUnprovenError,
    InternalError,
    InvalidOptionError,
    MissingJointsError,
    NeedsMarkersError,
    NoHumanoidError,
    NoMotionError,
    OverBudgetError,
    UnsupportedError,
    WouldOverwriteError,
)
from rcsf._live import Retargeter
from rcsf._native import VERSION as __version__
from rcsf._results import Picture, Report, Validation

__all__ = [
    "Asset",
    "Clip",
    "CorruptError",
    "Error",
    "FileError",
    "GateDisagreesError",
    "GateUnprovenError",
    "InternalError",
    "InvalidOptionError",
    "MissingJointsError",
    "NeedsMarkersError",
    "NoHumanoidError",
    "NoMotionError",
    "OverBudgetError",
    "Picture",
    "Pose",
    "Report",
    "Retargeter",
    "UnsupportedError",
    "Validation",
    "WouldOverwriteError",
    "__version__",
    "compare",
    "convert",
    "from_positions",
    "from_rotations",
    "hands",
    "inspect",
    "load",
    "options",
    "preview",
    "retarget",
    "rig",
    "standards",
    "validate",
]
