"""numpy arrays to bytes and back. numpy is imported on first use, since the command would wait for it for nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from rcsf._errors import invalid

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = "NDArray[np.float32]"
Doubles: TypeAlias = "NDArray[np.float64]"


class Pose(NamedTuple):
    """Every node's transform in its parent. For several poses, each array has the frames as a first axis."""

    rotations: Floats
    """Nodes x 4, as x, y, z, w."""
    translations: Floats
    """Nodes x 3."""


def from_bytes(content: bytearray, dtype: str, *shape: int) -> NDArray[Any]:
    import numpy as np

    return np.frombuffer(content, dtype).reshape(shape)


def checked(name: str, values: ArrayLike, dtype: str, *shapes: tuple[int | str, ...]) -> NDArray[Any]:
    """Real numbers of any type and memory order, in one of the shapes. Text in a shape stands for any length."""
    import numpy as np

    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise invalid(f"{name} must hold real numbers, and not {array.dtype}")

    def fits(shape: tuple[int | str, ...]) -> bool:
        sizes = zip(shape, array.shape, strict=False)
        return len(shape) == array.ndim and all(isinstance(want, str) or want == has for want, has in sizes)

    if shapes and not any(map(fits, shapes)):
        wanted = " or ".join(f"({', '.join(map(str, shape))})" for shape in shapes)
        raise invalid(f"{name} must have the shape {wanted}, and not {array.shape}")
    return array.astype(dtype, copy=False)


def parent_list(parents: ArrayLike | Sequence[int | None], joints: int) -> list[int | None]:
    """A root's parent is negative, or None."""
    import numpy as np

    indices = np.asarray([-1 if parent is None else parent for parent in np.asarray(parents).ravel()])
    if indices.dtype.kind not in "iu" or indices.shape != (joints,):
        raise invalid(f"parents must be {joints} whole numbers")
    return [index if index >= 0 else None for index in indices.tolist()]


def pose_bytes(
    nodes: int,
    rotations: ArrayLike,
    translations: ArrayLike | None,
    times: ArrayLike | None,
    fps: float | None,
) -> tuple[bytes, bytes, bytes]:
    """Frames as the native module takes them."""
    import numpy as np

    turns = checked("rotations", rotations, "f4", ("frames", nodes, 4))
    if times is None and fps is not None and 0 < fps < np.inf:
        times = np.arange(len(turns)) / float(fps)
    elif times is None or fps is not None:
        raise invalid("give either times, or an fps above 0")
    moves = b""
    if translations is not None:
        moves = checked("translations", translations, "f4", (len(turns), nodes, 3), (len(turns), 3)).tobytes()
    return checked("times", times, "f8", (len(turns),)).tobytes(), turns.tobytes(), moves


def frame_bytes(
    nodes: int, rotations: ArrayLike, translations: ArrayLike | None, time: float
) -> tuple[bytes, bytes, bytes]:
    """The same for one frame."""
    moves = b""
    if translations is not None:
        moves = checked("translations", translations, "f4", (nodes, 3), (3,)).tobytes()
    return (
        checked("time", time, "f8", ()).tobytes(),
        checked("rotations", rotations, "f4", (nodes, 4)).tobytes(),
        moves,
    )


def to_pose(arrays: Sequence[bytearray], *shape: int) -> Pose:
    return Pose(from_bytes(arrays[0], "f4", *shape, 4), from_bytes(arrays[1], "f4", *shape, 3))
