"""Each call does what its command does."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import rcsf
from rcsf import _native, options


def content(name):
    return Path(name).read_bytes()


def obj_of(asset):
    """The bare surface of an asset of one mesh."""
    files = asset.to_files("body.gltf")
    document = json.loads(files["body.gltf"])

    def numbers(index):
        accessor = document["accessors"][index]
        start = document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get(
            "byteOffset", 0
        )
        dtype, width = {5126: ("f4", 3), 5125: ("u4", 1), 5123: ("u2", 1)}[accessor["componentType"]]
        return (
            np.frombuffer(files["body.bin"], dtype, accessor["count"] * width, start).reshape(-1, 3).tolist()
        )

    points, faces = [], []
    for primitive in document["meshes"][0]["primitives"]:
        faces += [[len(points) + corner + 1 for corner in face] for face in numbers(primitive["indices"])]
        points += numbers(primitive["attributes"]["POSITION"])
    lines = [f"{word} {a} {b} {c}" for word, rows in [("v", points), ("f", faces)] for a, b, c in rows]
    return "\n".join(lines).encode()


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({}, ""),
        (
            {"range": (0.5, None), "fps": np.float32(15), "mirror": np.True_},
            "--range 0.5.. --fps 15 --mirror",
        ),
        (
            {"to": "ue5", "root_motion": "extract", "tolerance": "1mm"},
            "--to ue5 --root-motion extract --tolerance 1mm",
        ),
    ],
)
def test_retarget_gives_the_commands_bytes_from_paths_bytes_and_assets(command, hero, keywords, flags):
    hero.save("hero.glb")
    printed = command(f"retarget walk.bvh --onto hero.glb -o out.glb {flags}")
    ways = [
        ("walk.bvh", Path("hero.glb")),
        ([rcsf.load(content("walk.bvh"), name="walk.bvh")], bytearray(content("hero.glb"))),
        (Path().glob("*.bvh"), rcsf.load("hero.glb")),
    ]
    for motion, onto in ways:
        result = rcsf.retarget(motion, onto=onto, **keywords)
        assert result.to_bytes() == content("out.glb")
        assert result.report.retargeted == printed["retargeted"]


def test_a_format_that_implies_a_standard_is_converted_to(command, walk):
    command("retarget walk.bvh --onto mannequin -o command.npz")
    assert rcsf.retarget(walk, "mannequin", format="npz").to_bytes("npz") == content("command.npz")
    rcsf.retarget(walk, "mannequin", output="python.npz")
    assert content("python.npz") == content("command.npz")

    command("convert walk.bvh --loop --priority 5 -o command.anim")
    assert walk.to_bytes("anim", loop=True, priority=5) == content("command.anim")


def test_rig_gives_the_commands_bytes_and_writes_markers(command, hero):
    Path("body.obj").write_bytes(obj_of(hero))
    command("rig body.obj --to mixamo -o command.glb")
    assert rcsf.rig("body.obj", to="mixamo", save_markers="guess.toml").to_bytes() == content("command.glb")
    assert b"chin" in content("guess.toml") and content("guess.png").startswith(b"\x89PNG")


def test_reports_are_the_commands_json(command):
    assert rcsf.inspect("walk.bvh", unit="cm") == command("inspect walk.bvh --unit cm")
    assert rcsf.compare("walk.bvh", "walk.bvh", mirror=True) == command("compare walk.bvh walk.bvh --mirror")
    assert rcsf.standards("vrm", "ue5") == command("standards vrm ue5")
    invalid = rcsf.validate("mannequin", as_="ue5")
    assert invalid == command("validate mannequin --as ue5", status=1)
    assert not invalid and invalid.findings and rcsf.validate("mannequin")
    assert command("retarget --no-such-flag", status=2) is None


@pytest.mark.parametrize(
    "extension",
    ["glb", "vrm", "vrma", "fbx", "bvh", "usda", "usdz", "dae", "x3d", "npz", "npy", "asf", "anim"],
)
def test_bytes_with_no_name_show_their_format(walk, hero, extension):
    written = rcsf.retarget(walk, hero, range=(0, 0.2)).to_files(f"out.{extension}")[f"out.{extension}"]
    assert rcsf.inspect(written).format == extension


def test_side_files_and_maps_travel_as_bytes(walk, hero):
    files = hero.to_files("hero.gltf")
    assert rcsf.load(files["hero.gltf"], name="hero.gltf", side_files=files).names == hero.names
    with pytest.raises(rcsf.InvalidOptionError, match="2 files"):
        hero.to_bytes("gltf")
    assert "Neck" in walk.joints
    assert "Neck" not in rcsf.load(walk, map=b"[joints]\nNeck = ''").joints


def test_only_force_replaces_a_file_and_nothing_replaces_an_input():
    walk = rcsf.load("walk.bvh")
    assert walk.save("out.glb").outputs == ["out.glb"]
    with pytest.raises(FileExistsError):
        walk.save("out.glb")
    Path("out.glb").write_text("old")
    walk.save("out.glb", force=True)
    assert content("out.glb").startswith(b"glTF")
    with pytest.raises(rcsf.WouldOverwriteError):
        walk.save("walk.bvh", force=True)


@pytest.mark.parametrize(
    ("call", "exception", "words"),
    [
        (lambda: rcsf.load("none.bvh"), OSError, "none.bvh"),
        (lambda: rcsf.load(content("walk.bvh")[:300]), rcsf.CorruptError, "line"),
        (lambda: rcsf.load(b"\xff" * 99), rcsf.UnsupportedError, "extension"),
        (lambda: rcsf.load("walk.bvh", limit={"nodes": 3}), rcsf.OverBudgetError, "3 nodes"),
        (lambda: rcsf.load("walk.bvh", unit=float("nan")), ValueError, "NaN"),
        (lambda: rcsf.load(object()), TypeError, "object"),
        (lambda: rcsf.retarget("mannequin", "mannequin"), rcsf.NoMotionError, "no motion"),
        (lambda: rcsf.retarget("walk.bvh", "mannequin", mirorr=True), ValueError, "mirorr"),
        (lambda: rcsf.convert("walk.bvh", no_mesh=True), rcsf.InvalidOptionError, "saving"),
        (lambda: rcsf.convert(rcsf.load("walk.bvh"), in_fps=60), rcsf.InvalidOptionError, "loaded already"),
    ],
)
def test_a_refusal_is_a_typed_exception(call, exception, words):
    with pytest.raises(exception, match=words):
        call()


def test_an_exception_has_the_fields_of_the_commands_json(command):
    Path("cut.bvh").write_bytes(content("walk.bvh")[:300])
    with pytest.raises(rcsf.Error) as raised:
        rcsf.load("cut.bvh")
    assert vars(raised.value) == command("inspect cut.bvh", status=1)["error"]


def test_a_notebook_is_given_pictures(walk):
    assert walk._repr_png_().startswith(b"\x89PNG")
    assert list(rcsf.preview(walk, size=32, format="gif", times=[0, 0.2])._repr_mimebundle_()) == [
        "image/gif"
    ]
    assert rcsf.preview(walk, "mannequin", size=32, output="look.png") == content("look.png")


@pytest.mark.parametrize("name", ["retarget", "convert", "rig", "inspect", "validate", "compare", "preview"])
def test_the_typed_keywords_are_the_commands_flags(name):
    flags = {option["name"] for option in json.loads(_native.Request.options_of(name))}
    keywords = {key.rstrip("_") for key in getattr(options, name.title()).__annotations__}
    assert keywords - {"progress", "force", "format"} == flags - {"onto"}


def test_the_manuals_examples_run(repository):
    Path("samples").mkdir()
    Path("walk.bvh").rename("samples/walk.bvh")
    examples = re.findall(
        r"```python\n(.*?)```", (repository / "docs/python.md").read_text("utf-8"), re.DOTALL
    )
    exec("\n".join(examples), {})  # noqa: S102
    assert rcsf.load("both.glb").clip_names == ["motion", "motion 2"]
