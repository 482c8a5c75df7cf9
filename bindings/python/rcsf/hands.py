"""Tracked hands: SteamVR's, OpenXR's and WebXR's joints, and MediaPipe's points.

A hand is joints x 7: a position in metres and a quaternion as x, y, z, w, with +Y up and right-handed axes. MediaPipe's
is 21 x 3, its world landmarks as they come. Any axes before those are frames. A hand whose tracking is lost gives NaN.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

from rcsf import _native
from rcsf._arrays import Doubles, checked, from_bytes
from rcsf._asset import Asset
from rcsf._errors import invalid

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from rcsf.options import Side

__all__ = ["Layout", "blend", "convert", "curls", "from_curls", "tracker"]

Layout: TypeAlias = Literal["steamvr", "steamvr-model", "openxr", "webxr", "mediapipe"]
"""`steamvr` has each bone in its parent's space, and the others have all in one. `mediapipe` can only be read."""

_DIGITS = 5


def convert(joints: ArrayLike, *, side: Side, layout: Layout, to: Layout) -> Doubles:
    """The same hands in another layout."""
    hands = _joints(joints, layout)
    return _shaped(_native.convert_hands(hands.tobytes(), side, layout, to), hands.shape[:-2], to)


def curls(joints: ArrayLike, *, side: Side, layout: Layout) -> tuple[Doubles, Doubles]:
    """From the thumb on and from 0 to 1: how far each of 5 digits is curled, and each of 4 pairs is splayed."""
    hands = _joints(joints, layout)
    both = from_bytes(
        _native.curls_of_hands(hands.tobytes(), side, layout), "f8", *hands.shape[:-2], 2 * _DIGITS - 1
    )
    return both[..., :_DIGITS], both[..., _DIGITS:]


def from_curls(curls: ArrayLike, splays: ArrayLike, *, side: Side, to: Layout) -> Doubles:
    """The hands that have these curls and splays."""
    import numpy as np

    frames = np.shape(curls)[:-1]
    parts = (
        checked("curls", curls, "f8", (*frames, _DIGITS)),
        checked("splays", splays, "f8", (*frames, _DIGITS - 1)),
    )
    return _shaped(_native.hands_from_curls(np.concatenate(parts, -1).tobytes(), side, to), frames, to)


def blend(a: ArrayLike, b: ArrayLike, share: float, *, side: Side, layout: Layout) -> Doubles:
    """The hands `share` of the way from `a` to `b`, from 0 to 1. Each last knuckle goes in a straight line."""
    if not 0 <= share <= 1:
        raise invalid(f"a share is from 0 to 1, and cannot be {share}")
    start = _joints(a, layout)
    ends = start.tobytes(), _joints(b, layout, start.shape[:-2]).tobytes()
    return _shaped(_native.blend_hands(ends, share, side, layout), start.shape[:-2], layout)


def tracker(side: Side | None = None) -> Asset:
    """SteamVR's skeleton for one hand or both, which stands for a tracker at either end of a `Retargeter`."""
    return Asset(_native.Asset.hands(["left", "right"] if side is None else [side]))


def _joints(joints: ArrayLike, layout: Layout, frames: tuple[int, ...] | None = None) -> Doubles:
    """With seven numbers for each joint in any layout."""
    import numpy as np

    shape = (*(np.shape(joints)[:-2] if frames is None else frames), _native.joint_count(layout))
    if layout != "mediapipe":
        return checked("a hand", joints, "f8", (*shape, 7))
    return np.concatenate([checked("a hand", joints, "f8", (*shape, 3)), np.zeros((*shape, 4))], -1)


def _shaped(joints: bytearray, frames: tuple[int, ...], layout: Layout) -> Doubles:
    return from_bytes(joints, "f8", *frames, _native.joint_count(layout), 7)
