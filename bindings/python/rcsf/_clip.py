"""A clip as numpy arrays."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from rcsf import options as keywords
from rcsf._arrays import Doubles, Floats, from_bytes
from rcsf._request import request, request_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from rcsf._asset import Asset


class Clip:
    """A clip frame by frame, from `Asset.clip`. It is right-handed, in metres, with +Y up.

    Rotations are quaternions as x, y, z, w, and keep their sign from frame to frame. The arrays are copies: pass
    changed ones to `Asset.with_clip`.
    """

    asset: Asset
    name: str
    names: list[str]
    """As `Asset.names`."""
    parents: NDArray[np.int64]
    """As `Asset.parents`."""
    times: Doubles
    """Each frame's seconds from the start."""
    rotations: Floats
    """Frames x nodes x 4, in each node's parent."""
    translations: Floats
    """Frames x nodes x 3, in each node's parent."""
    scales: Floats
    """Frames x nodes x 3, along each node's own axes."""
    world_rotations: Floats
    """Frames x nodes x 4."""
    positions: Floats
    """Frames x nodes x 3, in the world."""

    def __init__(self, asset: Asset, clip: str | None, fps: float | None, budget: keywords.Budget) -> None:
        index, (times, *arrays) = asset._native.frames((clip, fps), request_of(keywords.Budget, budget))
        self._pick, self._limits = (clip, fps), {"limit": budget.get("limit")}
        self.asset, self.name, self.names, self.parents = (
            asset,
            asset.clip_names[index],
            asset.names,
            asset.parents,
        )
        self.times = from_bytes(times, "f8", -1)
        shape = (len(self.times), len(self.names))
        self.rotations, self.world_rotations = (from_bytes(array, "f4", *shape, 4) for array in arrays[:2])
        self.translations, self.scales, self.positions = (
            from_bytes(array, "f4", *shape, 3) for array in arrays[2:]
        )

    @cached_property
    def foot_contacts(self) -> NDArray[np.bool_]:
        """Frames x 4: whether the left heel, the left ball, the right heel and the right ball are planted."""
        return from_bytes(self.asset._native.foot_contacts(self._pick, request(self._limits)), "?", -1, 4)

    @property
    def root_positions(self) -> Floats:
        """Frames x 3: the point at height 0 under the middle of the hip joints."""
        return from_bytes(self._travel[0], "f4", -1, 3)

    @property
    def root_headings(self) -> Floats:
        """Each frame's radians about +Y from facing +Z. They count whole turns, and so never jump."""
        return from_bytes(self._travel[1], "f4", -1)

    @cached_property
    def _travel(self) -> list[bytearray]:
        return self.asset._native.root_travel(self._pick, request(self._limits))

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return f"<rcsf.Clip {self.name!r}: {len(self)} frames of {len(self.names)} nodes, {self.times[-1]:.2f} s>"
