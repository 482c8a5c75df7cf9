"""Compares world positions at several frames between a glTF file and the same clip in other formats.

usage: positions.py REFERENCE.glb FILE...

Assimp reads glTF, FBX, COLLADA and BVH, Pixar's library reads USD, and numpy reads the arrays. Exits with 1 if
any joint or skinned vertex is off.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom, UsdSkel

FPS = 30
FRAMES = [0, 7, 19, 30]
TOLERANCE = 1e-4  # metres
Z_UP_TO_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
# Assimp leaves an FBX in its own unit, which is the centimetre by default.
ASSIMP_UNITS = {".fbx": 0.01}


def rotation_of(vector):
    """The matrix of a rotation vector in radians."""
    angle = np.linalg.norm(vector)
    cross = np.cross(np.eye(3), vector / max(angle, 1e-30))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def sample(keys, tick):
    times, values = np.array([key[0] for key in keys]), np.array([key[1] for key in keys], float)
    for k in range(1, len(values) if values.shape[1] == 4 else 0):
        values[k] *= np.copysign(1, values[k] @ values[k - 1])
    return np.array([np.interp(tick, times, column) for column in values.T])


class Assimp:
    """A file as Assimp's importer gives it, with no post-processing."""

    def __init__(self, path):
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder) / "scene.json"
            subprocess.run(["assimp", "export", path, dump, "-fassjson"], check=True, capture_output=True)
            self.scene = json.loads(dump.read_text(errors="replace"), strict=False)
        self.unit = ASSIMP_UNITS.get(path.suffix, 1.0)
        self.nodes, self.parents = [self.scene["rootnode"]], {}
        for node in self.nodes:
            self.nodes += node.get("children", [])
            self.parents |= {child["name"]: node["name"] for child in node.get("children", [])}

    def world(self, frame):
        """Each node's matrix by its name. With no frame, at rest."""
        clip = self.scene["animations"][0]
        channels = {channel["name"]: channel for channel in clip["channels"] if frame is not None}
        world = {None: np.diag([self.unit] * 3 + [1])}
        for node in self.nodes:
            local = np.reshape(node["transformation"], (4, 4)).astype(float)
            if channel := channels.get(node["name"]):
                tick = frame / FPS * clip["tickspersecond"]
                w, *axis = sample(channel["rotationkeys"], tick)
                length = max(np.linalg.norm(axis), 1e-30)
                turn = rotation_of(np.array(axis) / length * 2 * np.arctan2(length, w))
                local[:3, :3] = turn * sample(channel["scalingkeys"], tick)
                local[:3, 3] = sample(channel["positionkeys"], tick)
            world[node["name"]] = world[self.parents.get(node["name"])] @ local
        return world

    def joints(self, frame):
        return {name.split("/")[-1]: matrix[:3, 3] for name, matrix in self.world(frame).items() if name}

    def skin_joints(self):
        return {bone["name"] for mesh in self.scene["meshes"] for bone in mesh.get("bones", [])}

    def vertices(self, frame):
        world, surfaces = self.world(frame), []
        for mesh in self.scene["meshes"]:
            points = np.insert(np.reshape(mesh["vertices"], (-1, 3)), 3, 1, axis=1)
            skinned = np.zeros_like(points, float)
            for bone in mesh["bones"]:
                matrix = world[bone["name"]] @ np.reshape(bone["offsetmatrix"], (4, 4))
                for vertex, weight in bone["weights"]:
                    skinned[vertex] += weight * matrix @ points[vertex]
            surfaces.append(skinned[:, :3])
        return np.concatenate(surfaces)


class Pixar:
    """A stage, skinned by UsdSkel itself."""

    def __init__(self, path):
        self.stage = Usd.Stage.Open(str(path))
        turn = Z_UP_TO_Y_UP if UsdGeom.GetStageUpAxis(self.stage) == "Z" else np.eye(3)
        self.to_metres = turn.T * UsdGeom.GetStageMetersPerUnit(self.stage)
        root = UsdSkel.Root(next(prim for prim in self.stage.Traverse() if prim.IsA(UsdSkel.Root)))
        self.cache = UsdSkel.Cache()
        self.cache.Populate(root, Usd.PrimDefaultPredicate)
        (self.binding,) = self.cache.ComputeSkelBindings(root, Usd.PrimDefaultPredicate)
        self.query = self.cache.GetSkelQuery(self.binding.GetSkeleton())

    def time(self, frame):
        return self.stage.GetStartTimeCode() + frame / FPS * self.stage.GetTimeCodesPerSecond()

    def joints(self, frame):
        matrices = self.query.ComputeJointWorldTransforms(UsdGeom.XformCache(self.time(frame)))
        names = [path.split("/")[-1] for path in self.query.GetJointOrder()]
        return dict(zip(names, np.array(matrices)[:, 3, :3] @ self.to_metres, strict=True))

    def vertices(self, frame):
        time, surfaces = self.time(frame), []
        world = np.array(self.binding.GetSkeleton().ComputeLocalToWorldTransform(time))
        for skinning in self.binding.GetSkinningTargets():
            points = UsdGeom.Mesh(skinning.GetPrim()).GetPointsAttr().Get(time)
            if not skinning.ComputeSkinnedPoints(self.query.ComputeSkinningTransforms(time), points, time):
                raise ValueError(f"UsdSkel cannot skin {skinning.GetPrim().GetPath()}")
            surfaces.append((np.array(points) @ world[:3, :3] + world[3, :3]) @ self.to_metres)
        return np.concatenate(surfaces)


class Arrays:
    """SMPL's poses or joint positions. Poses hold no bones, so they are played on the reference's."""

    def __init__(self, path, reference):
        self.data, self.reference = np.load(path, allow_pickle=False), reference
        self.names = smpl_names(24 if path.suffix == ".npy" else self.data["poses"].shape[1] // 3)

    def joints(self, frame):
        if isinstance(self.data, np.ndarray):
            return dict(zip(self.names, self.data[frame], strict=True))
        rest, at = self.reference.joints(None), round(frame / FPS * float(self.data["mocap_framerate"]))
        # Travel is scaled to suit the model's mean body, so only its shape is compared.
        trans, pelvis = self.data["trans"], [self.reference.joints(end)["pelvis"] for end in (0, FRAMES[-1])]
        scale = np.linalg.norm(pelvis[1] - pelvis[0]) / np.linalg.norm(trans[FRAMES[-1]] - trans[0])
        if not 0.9 < scale < 1.1:
            raise ValueError(f"the travel is {scale} times too short")
        travel = Z_UP_TO_Y_UP @ (trans[at] - trans[0]) * scale
        turns, places = {}, {"pelvis": self.reference.joints(0)["pelvis"] + travel}
        for name, vector in zip(self.names, self.data["poses"][at].reshape(-1, 3), strict=True):
            parent = self.reference.parents[name]
            turns[name] = turns.get(parent, Z_UP_TO_Y_UP) @ rotation_of(vector)
            if name != "pelvis":
                places[name] = places[parent] + turns[parent] @ (rest[name] - rest[parent])
        return places


def smpl_names(count):
    """The order of the model's arrays."""
    body = "pelvis *_hip spine1 *_knee spine2 *_ankle spine3 *_foot neck *_collar head *_shoulder *_elbow *_wrist"
    sides = ("left", "right")
    names = [name.replace("*", side) for name in body.split() for side in sides[: 1 + ("*" in name)]]
    if count == 24:
        return [*names, "left_hand", "right_hand"]
    fingers = ("index", "middle", "pinky", "ring", "thumb")
    return names + [f"{side}_{finger}{k}" for side in sides for finger in fingers for k in (1, 2, 3)]


def farthest(points, others):
    """The greatest distance from a sample of the points to the nearest of the others."""
    return max(np.linalg.norm(others - point, axis=1).min() for point in points[:: len(points) // 300 + 1])


def worst_gaps(reference, path):
    if path.suffix in (".npz", ".npy"):
        other = Arrays(path, reference)
    else:
        other = Pixar(path) if path.suffix.startswith(".usd") else Assimp(path)
    gaps = {"joints": 0.0} | ({} if path.suffix in (".bvh", ".npz", ".npy") else {"vertices": 0.0})
    for frame in FRAMES:
        ours, theirs = reference.joints(frame), other.joints(frame)
        for name in reference.skin_joints():
            gaps["joints"] = max(gaps["joints"], np.linalg.norm(ours[name] - theirs[name]))
        if "vertices" in gaps:
            a, b = reference.vertices(frame), other.vertices(frame)
            gaps["vertices"] = max(gaps["vertices"], farthest(a, b), farthest(b, a))
    return gaps


def main(first, *others):
    reference, failed = Assimp(first), False
    travel = farthest(reference.vertices(FRAMES[0]), reference.vertices(FRAMES[-1]))
    if travel < 1000 * TOLERANCE:
        return f"{first.name} hardly moves, so it proves nothing"
    for path in others:
        gaps = worst_gaps(reference, path)
        failed |= not all(gap < TOLERANCE for gap in gaps.values())
        print(
            f"{path.name}: " + ", ".join(f"{what} within {1000 * gap:.4f} mm" for what, gap in gaps.items())
        )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) > 2 else __doc__)
