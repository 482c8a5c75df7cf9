"""Retargeting for poses that are in no file."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from rcsf import _native, hands
from rcsf._arrays import Doubles, Pose, frame_bytes, from_bytes, pose_bytes, to_pose
from rcsf._asset import Asset
from rcsf._commands import load
from rcsf._request import request
from rcsf._results import Report

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from rcsf import options as keywords


class Retargeter:
    """A transfer from one rig to another with its corrections, prepared once.

    Poses are in each node's parent, as a `Clip` has them, with the source's floor at height 0. Each comes out `delay`
    poses after it went in. A pickled copy starts anew, as after `reset`.
    """

    source: Asset
    onto: Asset

    def __init__(
        self, source: keywords.Source, onto: keywords.Source, **options: Unpack[keywords.Live]
    ) -> None:
        self.source, self.onto = (
            given if isinstance(given, Asset) else load(given) for given in (source, onto)
        )
        self._native = _native.Retargeter(self.source._native, self.onto._native, request(options))
        self._source_nodes, self._nodes = len(self.source.names), len(self.onto.names)
        self._options = {key: value for key, value in options.items() if key != "progress"}

    def push(self, time: float, rotations: ArrayLike, translations: ArrayLike | None = None) -> Pose | None:
        """Takes the source's pose at `time`, in seconds on any clock. Gives the next pose once the delay has passed.

        `rotations` is nodes x 4. `translations` is nodes x 3, or 3 for the hips alone.
        """
        arrays = self._native.push(frame_bytes(self._source_nodes, rotations, translations, time), False)
        return to_pose(arrays, self._nodes) if arrays[0] else None

    def push_many(
        self,
        times: ArrayLike,
        rotations: ArrayLike,
        translations: ArrayLike | None = None,
        *,
        flush: bool = False,
    ) -> Pose:
        """As `push` for each of many frames, and then perhaps `flush`. Gives all the poses that come out."""
        frames = pose_bytes(self._source_nodes, rotations, translations, times, None)
        return to_pose(self._native.push(frames, flush), -1, self._nodes)

    def flush(self) -> Pose:
        """The poses that the delay still holds back, at the end of a capture."""
        return to_pose(self._native.push((b"", b"", b""), True), -1, self._nodes)

    def reset(self) -> None:
        """Forgets all poses, for another capture."""
        self._native.reset()

    def push_hands(
        self,
        time: float,
        left: ArrayLike | None = None,
        right: ArrayLike | None = None,
        *,
        layout: hands.Layout,
    ) -> Pose:
        """Takes tracked hands, where the source is `rcsf.hands.tracker()`. One that is lost holds its last pose."""
        both = [b"" if hand is None else hands._joints(hand, layout, ()).tobytes() for hand in (left, right)]
        return to_pose(self._native.push_hands(time, layout, (both[0], both[1])), self._nodes)

    def hand(self, side: keywords.Side, *, layout: hands.Layout) -> Doubles | None:
        """One hand of the last pose, where `onto` is `rcsf.hands.tracker()` and has that hand."""
        joints = self._native.hand(side, layout)
        return None if joints is None else from_bytes(joints, "f8", -1, 7)

    def hold(self, rotations: ArrayLike, translations: ArrayLike | None = None) -> None:
        """Where only hands are transferred, gives the rest of `onto` this pose in place of its rest."""
        self._native.hold(frame_bytes(self._nodes, rotations, translations, 0.0))

    @property
    def report(self) -> Report:
        """The `findings` on the two rigs, and on tracking that was lost."""
        return Report(json.loads(self._native.report()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _prepared, (self.source, self.onto, self._options)


def _prepared(source: Asset, onto: Asset, options: dict[str, Any]) -> Retargeter:
    return Retargeter(source, onto, **options)
