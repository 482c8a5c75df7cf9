"""python ray_folder.py CLIPS CHARACTER OUT: retargets each BVH below a folder on a Ray cluster.

Only this process opens files, so the workers need no shared disk. RAY_ADDRESS names the cluster.
"""

import sys
from pathlib import Path

import ray

import rcsf

# Clips that are under way at one time, which bounds the memory in use.
MOST_PENDING = 64


@ray.remote
def retarget(name: str, content: bytes, character: rcsf.Asset) -> bytes:
    return rcsf.retarget(rcsf.load(content, name=name), onto=character).to_bytes("glb")


def main(clips: Path, character_file: Path, out: Path) -> int:
    character = ray.put(rcsf.load(character_file))  # Pickled once.
    waiting, pending, failures = sorted(clips.rglob("*.bvh")), {}, 0
    while waiting or pending:
        while waiting and len(pending) < MOST_PENDING:
            clip = waiting.pop()
            pending[retarget.remote(clip.name, clip.read_bytes(), character)] = clip
        (task,), _ = ray.wait(list(pending))
        result = out / pending.pop(task).relative_to(clips).with_suffix(".glb")
        try:
            content = ray.get(task)
        except ray.exceptions.RayTaskError as error:
            print(error.cause, file=sys.stderr)
            failures += 1
            continue
        result.parent.mkdir(parents=True, exist_ok=True)
        result.write_bytes(content)
    return min(failures, 1)


if __name__ == "__main__":
    ray.init()
    sys.exit(main(*map(Path, sys.argv[1:])))
