"""Assets from arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rcsf import options as keywords
from rcsf._arrays import checked, parent_list, pose_bytes
from rcsf._asset import Asset
from rcsf._errors import invalid
from rcsf._request import request_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

# The joints of HumanML3D and of SMPL, whose parents are known.
_KNOWN_JOINTS = (22, 24)


def from_rotations(
    rotations: ArrayLike,
    translations: ArrayLike | None = None,
    *,
    parents: ArrayLike | Sequence[int | None],
    offsets: ArrayLike,
    rest_rotations: ArrayLike | None = None,
    names: Sequence[str] = (),
    times: ArrayLike | None = None,
    fps: float | None = None,
    name: str = "motion",
    **options: Unpack[keywords.Corrections],
) -> Asset:
    """A skeleton with one clip, in any right-handed space. Its unit and up axis are found unless they are given.

    `rotations` is frames x joints x 4, as x, y, z, w in each joint's parent. `translations` is frames x 3 for the root,
    or frames x joints x 3. At rest each joint is at its row of `offsets` in its parent, and turned by its row of
    `rest_rotations` if there are any. A root's parent is -1. The frames are at `times` or at `fps`.
    """
    places = checked("offsets", offsets, "f4", ("joints", 3))
    joints = len(places)
    turns = (
        b""
        if rest_rotations is None
        else checked("rest_rotations", rest_rotations, "f4", (joints, 4)).tobytes()
    )
    skeleton = list(names), parent_list(parents, joints)
    frames = pose_bytes(joints, rotations, translations, times, fps)
    return Asset(
        request_of(keywords.Corrections, options).build_skeleton(
            name, skeleton, (turns, places.tobytes()), frames
        )
    )


def from_positions(
    positions: ArrayLike,
    *,
    fps: float,
    parents: ArrayLike | Sequence[int | None] | None = None,
    names: Sequence[str] = (),
    name: str = "motion",
    **options: Unpack[keywords.Corrections],
) -> Asset:
    """A skeleton with rigid bones and one clip, solved from frames x joints x 3 positions. NaN is a missing point.

    Without `parents`, 22 joints are HumanML3D's, in metres with +Y up, and 24 are SMPL's. Otherwise any right-handed
    space will do.
    """
    points = checked("positions", positions, "f4", ("frames", "joints", 3))
    joints = points.shape[1]
    if parents is None and (joints not in _KNOWN_JOINTS or len(names)):
        raise invalid(
            "parents must be given, unless the joints are HumanML3D's 22 or SMPL's 24, under their own names"
        )
    skeleton = list(names), None if parents is None else parent_list(parents, joints), joints
    return Asset(
        request_of(keywords.Corrections, options).solve_positions(name, skeleton, points.tobytes(), fps)
    )
