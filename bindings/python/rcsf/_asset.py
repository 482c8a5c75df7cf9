"""A character, a motion or both."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rcsf import _arrays, _native
from rcsf import options as keywords
from rcsf._arrays import Pose
from rcsf._clip import Clip
from rcsf._errors import invalid
from rcsf._request import Loaded, request, request_of, run
from rcsf._results import Report

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack


class Asset(Loaded):
    """Nodes, meshes, materials and clips, in metres with +Y up. It never changes, so threads may share it.

    `rcsf.load` and the other calls make one.
    """

    def __init__(self, native: _native.Asset) -> None:
        if not isinstance(native, _native.Asset):
            raise TypeError("an Asset comes from rcsf.load")
        self._native = native

    @property
    def name(self) -> str:
        """The path or name that it was loaded under."""
        return self._native.name()

    @property
    def names(self) -> list[str]:
        """Its nodes' names, in the order that every array has them."""
        return self._native.node_names()

    @property
    def parents(self) -> NDArray[np.int64]:
        """The index of each node's parent, or -1. In a glTF file a child may come before its parent."""
        return _arrays.checked(
            "parents", [-1 if up is None else up for up in self._native.node_parents()], "i8"
        )

    @property
    def joints(self) -> dict[str, int]:
        """The index of the node for each RCSF joint that it has, such as `LeftHand`. Empty with no humanoid."""
        return dict(self._joints)

    @cached_property
    def _joints(self) -> dict[str, int]:
        found = json.loads(run("inspect", self, {})[0])["joints"]
        return {joint: match["index"] for joint, match in found.items()}

    @property
    def rest_pose(self) -> Pose:
        """Its nodes when no clip plays."""
        return _arrays.to_pose(self._native.rest_pose(), -1)

    @property
    def clip_names(self) -> list[str]:
        """The names of its clips, in order."""
        return self._native.clip_names()

    @property
    def report(self) -> Report:
        """The `findings` on the way to it, its `conversion`, and the figures of each `retargeted` clip."""
        return Report(json.loads(self._native.report()))

    def clip(
        self, clip: str | int | None = None, *, fps: float | None = None, **options: Unpack[keywords.Budget]
    ) -> Clip:
        """One clip as arrays, by its name or its index. By default it is the last, with a frame at each key."""
        if clip is not None and not isinstance(clip, str):
            clip = f"#{clip + len(self.clip_names) if clip < 0 else clip}"
        return Clip(self, clip, fps, options)

    def with_clip(
        self,
        name: str,
        rotations: ArrayLike,
        translations: ArrayLike | None = None,
        *,
        times: ArrayLike | None = None,
        fps: float | None = None,
        **options: Unpack[keywords.Budget],
    ) -> Asset:
        """The same with one more clip, whose frames are at `times` or at `fps`.

        `rotations` is frames x nodes x 4. `translations` is frames x nodes x 3, or frames x 3 for the hips alone. Both
        are in each node's parent, as a `Clip` has them.
        """
        frames = _arrays.pose_bytes(len(self.names), rotations, translations, times, fps)
        return Asset(self._native.with_clip(name, frames, request_of(keywords.Budget, options)))

    def with_root(self) -> Asset:
        """The same with a root joint if it has none, which a `Retargeter` needs for `root_motion="extract"`."""
        return Asset(self._native.with_root())

    def save(self, path: keywords.Path, *, force: bool = False, **options: Unpack[keywords.Encode]) -> Report:
        """Writes it in the format of the path's extension, and reports the `outputs` and all `findings`.

        A format that holds only one standard, such as `.vrm`, converts it. Only `force` replaces a file, and nothing
        replaces an input.
        """
        return Report(json.loads(self._encoded(path, options).save(path, force)))

    def to_files(self, name: str, **options: Unpack[keywords.Encode]) -> dict[str, bytes]:
        """What `save` would write, by file name. The main file is first."""
        return dict(self._encoded(name, options).files())

    def to_bytes(self, format: str = "glb", **options: Unpack[keywords.Encode]) -> bytes:
        """The content of a file with this extension. It refuses a result of several files."""
        files = self.to_files(f"result.{format.lstrip('.')}", **options)
        if len(files) > 1:
            raise invalid(f"the result is {len(files)} files, so use to_files or save")
        return next(iter(files.values()))

    def _encoded(self, name: keywords.Path, options: Mapping[str, Any]) -> _native.Output:
        return request({**options, "output": name}).encode(self._native)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_snapshot, (self._native.snapshot(),)

    def __repr__(self) -> str:
        return f"<rcsf.Asset {self.name!r}: {len(self.names)} nodes, clips {self.clip_names}>"

    def _repr_png_(self) -> bytes:
        return request({"input": self, "output": "asset.png"}).run("preview")[2][0].files()[0][1]


def _from_snapshot(snapshot: bytes) -> Asset:
    return Asset(_native.Asset(snapshot))
