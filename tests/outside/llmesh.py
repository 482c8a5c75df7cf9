"""Compares mesh assets, skinned as a Second Life viewer skins them, with the same character as glTF.

usage: llmesh.py REFERENCE.glb FILE.llmesh...

Linden Lab's `llsd` package reads the assets, and Assimp the reference. The viewer's skeleton is the reference's
tree, with its animated rotations and with the assets' own joint positions. Exits with 1 if any vertex is off, or
if an asset breaks a rule of the format.
"""

import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llsd
import numpy as np
from numpy.typing import NDArray

from positions import FRAMES, Z_UP_TO_Y_UP, Assimp, farthest

Array = NDArray[np.float64]
Block = dict[str, Any]

LEVELS = ["high_lod", "medium_lod", "low_lod", "lowest_lod"]
TOLERANCE = 2e-4  # metres: 16-bit positions, and the weights under 0.0005 that are left out
MOST_HEADER_BYTES = 4096
MOST_HULL_CORNERS = 256
END_OF_WEIGHTS = 0xFF


def require(holds: object, rule: str) -> None:
    if not holds:
        raise ValueError(rule)


def unpack(data: bytes, domain: Block) -> Array:
    low, high = np.array(domain["Min"]), np.array(domain["Max"])
    return low + np.frombuffer(data, "<u2").reshape(-1, len(low)) / 65535 * (high - low)


def matrices(numbers: list[Any]) -> Array:
    """For column vectors."""
    return np.reshape(numbers, (-1, 4, 4)).transpose(0, 2, 1)


def influences(data: bytes) -> Iterator[dict[int, float]]:
    stream = iter(data)
    shares: dict[int, float] = {}
    for joint in stream:
        if joint != END_OF_WEIGHTS:
            shares[joint] = (next(stream) | next(stream) << 8) / 65535
        if joint == END_OF_WEIGHTS or len(shares) == 4:
            yield shares
            shares = {}


class MeshAsset:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        header = llsd.parse_binary(data[:MOST_HEADER_BYTES])
        body = data[len(llsd.format_binary(header).split(b"\n", 1)[1]) :]
        places = {name: place for name, place in header.items() if isinstance(place, dict)}
        require(sum(place["size"] for place in places.values()) == len(body), "the blocks fill the file")
        self.blocks = {
            name: llsd.parse_binary(zlib.decompress(body[place["offset"] :][: place["size"]]))
            for name, place in places.items()
        }
        self.skin = self.blocks["skin"]
        hull = self.blocks["physics_convex"]
        corners = unpack(hull["BoundingVerts"], hull)
        require(len(corners) <= MOST_HULL_CORNERS, "the hull has at most 256 corners")
        require(np.linalg.matrix_rank(corners - corners[0]) == 3, "the hull is not flat")
        require(len({len(self.blocks[level]) for level in LEVELS}) == 1, "each level has every face")

    def overrides(self) -> dict[str, Array]:
        positions = matrices(self.skin["alt_inverse_bind_matrix"])[:, :3, 3]
        return dict(zip(self.skin["joint_names"], positions, strict=True))

    def triangles(self, level: str) -> int:
        return sum(len(face["TriangleList"]) // 6 for face in self.blocks[level])

    def vertices(self, level: str, world: dict[str, Array]) -> Iterator[Array]:
        joints = np.array([world[name] for name in self.skin["joint_names"]])
        palette = (
            joints @ matrices(self.skin["inverse_bind_matrix"]) @ matrices(self.skin["bind_shape_matrix"])
        )
        for face in self.blocks[level]:
            points = unpack(face["Position"], face["PositionDomain"])
            require(np.abs(points).max() <= 0.5, "positions are within the unit box")
            require(np.frombuffer(face["TriangleList"], "<u2").max() < len(points), "indices are in range")
            require(len(face["Normal"]) / 6 == len(face["TexCoord0"]) / 4 == len(points), "lists are as long")
            for point, shares in zip(points, influences(face["Weights"]), strict=True):
                blend = np.tensordot(list(shares.values()), palette[list(shares)], 1)
                yield (blend @ [*point, 1])[:3] / sum(shares.values())


def posed(reference: Assimp, overrides: dict[str, Array], frame: int) -> dict[str, Array]:
    """The world matrix of each joint. The pelvis's travel is added to its override."""
    played, rest = reference.world(frame), reference.world(None)
    world = {"mPelvis": played["mPelvis"].copy()}
    world["mPelvis"][:3, 3] += Z_UP_TO_Y_UP @ overrides["mPelvis"] - rest["mPelvis"][:3, 3]
    for name, parent in reference.parents.items():
        if parent in world:
            local = np.linalg.inv(played[parent]) @ played[name]
            local[:3, 3] = overrides.get(name, local[:3, 3])
            world[name] = world[parent] @ local
    return world


def main(first: Path, *others: Path) -> int:
    reference, assets = Assimp(first), [MeshAsset(path) for path in others]
    overrides = {name: at for asset in assets for name, at in asset.overrides().items()}
    travel = farthest(reference.vertices(FRAMES[0]), reference.vertices(FRAMES[-1]))
    require(travel > 500 * TOLERANCE, "the reference moves, or it proves nothing")
    counts = [sum(asset.triangles(level) for asset in assets) for level in LEVELS]
    require(counts == sorted(set(counts), reverse=True), "each level has fewer triangles")
    gap = 0.0
    for frame in FRAMES:
        world, theirs = posed(reference, overrides, frame), reference.vertices(frame)
        for level in LEVELS:
            ours = np.array([vertex for asset in assets for vertex in asset.vertices(level, world)])
            gap = max(gap, farthest(ours, theirs), farthest(theirs, ours) if level == LEVELS[0] else 0)
    print(f"{others[0].name}: {counts} triangles, vertices within {1000 * gap:.4f} mm")
    return int(not gap < TOLERANCE)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) > 2 else __doc__)
