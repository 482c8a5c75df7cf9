"""Clips as numpy arrays, in and out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rcsf

# Metres, in single precision.
ROUNDING = 2e-5


def turned(rotations, vectors):
    axis, w = rotations[..., :3], rotations[..., 3:]
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors)


def test_positions_follow_from_the_rotations_and_the_parents(walk):
    clip = walk.clip()
    assert (clip.name, len(clip), clip.names[0], clip.parents[0]) == ("walk", 103, "Hips", -1)
    assert clip.rotations.shape == clip.world_rotations.shape == (103, len(clip.names), 4)
    above = clip.parents[1:]
    expected = clip.positions[:, above] + turned(clip.world_rotations[:, above], clip.translations[:, 1:])
    assert_allclose(clip.positions[:, 1:], expected, atol=ROUNDING)
    assert_array_equal(clip.scales, 1)
    assert 1.4 < clip.positions[0, walk.joints["Head"], 1] < 1.6


def test_contacts_and_travel_describe_a_walk(walk):
    clip = walk.clip()
    ankles = clip.positions[:, [walk.joints["LeftFoot"], walk.joints["RightFoot"]]]
    speeds = np.linalg.norm(np.diff(ankles, axis=0), axis=-1) * 30
    is_flat, is_swinging = clip.foot_contacts[1:].reshape(-1, 2, 2).all(-1), speeds > 1.5
    assert is_flat.sum() > 30 and speeds[is_flat].max() < 0.3
    assert is_swinging.sum() > 30 and not clip.foot_contacts[1:].reshape(-1, 2, 2)[is_swinging].any()
    assert_array_equal(clip.root_positions[:, 1], 0)
    assert clip.root_positions[-1, 2] - clip.root_positions[0, 2] > 3
    assert np.abs(clip.root_headings).max() < 0.2


def test_a_clip_is_picked_by_name_or_index_and_is_a_copy(walk):
    clip = walk.clip(fps=10)
    assert_allclose(clip.times, np.arange(35) / 10, atol=1e-6)
    both = walk.with_clip("short", clip.rotations[:3], clip.translations[:3, 0], fps=10)
    assert [both.clip(pick).name for pick in (None, 0, -2, "short", np.int64(1))] == [
        "short",
        "walk",
        "walk",
        "short",
        "short",
    ]
    assert_allclose(both.clip().positions, clip.positions[:3], atol=ROUNDING)
    clip.rotations[:] = 0
    assert walk.clip().rotations.any()
    for missing in ("run", 2, -3):
        with pytest.raises(rcsf.NoMotionError):
            both.clip(missing)


LAYOUTS = [
    lambda array: array.astype(np.float16),
    lambda array: np.asfortranarray(array, np.float64),
    lambda array: array.astype(">f4"),
    lambda array: array.astype(np.longdouble),
    lambda array: np.repeat(array[::-1], 2, axis=-1)[::-1, ..., ::2],
    lambda array: array.tolist(),
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_float_type_or_memory_order_gives_the_same_bytes(walk, hero, layout):
    clip = walk.clip(fps=5)
    arrays = clip.rotations, clip.translations, clip.positions, walk.rest_pose.translations
    exact_in_all = [array.astype(np.float16).astype(np.float32) for array in arrays]

    def results(rotations, translations, positions, offsets):
        return [
            walk.with_clip("new", rotations, translations, fps=5).to_bytes(),
            rcsf.from_rotations(
                rotations, translations, parents=clip.parents, offsets=offsets, fps=5
            ).to_bytes(),
            rcsf.from_positions(positions, parents=clip.parents, fps=5).to_bytes(),
            rcsf.Retargeter(walk, hero).push_many(clip.times, rotations, translations).rotations.tobytes(),
        ]

    assert results(*map(layout, exact_in_all)) == results(*exact_in_all)


def test_a_nameless_skeleton_in_centimetres_with_z_up_is_understood(walk):
    clip, swap = walk.clip(), [0, 2, 1]
    offsets, travel = (
        100 * points[..., swap] * [1, -1, 1]
        for points in (walk.rest_pose.translations, clip.translations[:, 0])
    )
    rotations = clip.rotations[..., [*swap, 3]] * [1, -1, 1, 1]
    built = rcsf.from_rotations(
        rotations, travel, parents=clip.parents, offsets=offsets, times=clip.times + 1e9
    )
    assert built.joints == walk.joints
    assert_allclose(built.clip().positions, clip.positions, atol=ROUNDING)


def test_resting_rotations_are_kept(hero):
    rest = hero.rest_pose
    built = rcsf.from_rotations(
        [rest.rotations],
        parents=hero.parents,
        offsets=rest.translations,
        rest_rotations=rest.rotations,
        names=hero.names,
        fps=30,
    )
    assert built.joints == hero.joints
    assert_allclose(built.rest_pose.rotations, rest.rotations, atol=1e-6)


@pytest.mark.parametrize("joints", [22, 24])
def test_smpl_positions_alone_give_the_motion_back(walk, joints):
    rcsf.retarget(walk, "smpl").save("points.npy")
    points = np.load("points.npy")[:, :joints]
    solved = rcsf.from_positions(points, fps=30, name="wave")
    assert solved.clip_names == ["wave"]
    assert_allclose(solved.clip().times[-1], (len(points) - 1) / 30, atol=1e-5)
    for joint, index in [("LeftHand", 20), ("RightFoot", 8)]:
        assert_allclose(solved.clip().positions[:, solved.joints[joint]], points[:, index], atol=0.01)


def test_arrays_that_do_not_fit_are_refused_with_the_reason(walk):
    clip = walk.clip(fps=2)
    turns, lost = clip.rotations, clip.rotations.copy()
    lost[3, 5] = np.nan
    cases = [
        ("shape", lambda: walk.with_clip("a", turns.transpose(1, 0, 2), fps=2)),
        ("shape", lambda: walk.with_clip("a", turns, clip.translations[1:], fps=2)),
        ("frame 3, node 5", lambda: walk.with_clip("a", lost, fps=2)),
        ("real numbers", lambda: walk.with_clip("a", turns * 1j, fps=2)),
        ("times", lambda: walk.with_clip("a", turns)),
        ("times", lambda: walk.with_clip("a", turns, fps=0)),
        ("rise", lambda: walk.with_clip("a", turns, times=clip.times[::-1])),
        ("one frame", lambda: walk.with_clip("a", turns[:0], fps=2)),
        ("parents", lambda: rcsf.from_positions(clip.positions[:, :9], fps=2)),
        ("parents", lambda: rcsf.from_positions(clip.positions, parents=clip.parents / 2, fps=2)),
        ("no option 'unit'", lambda: walk.clip(unit="cm")),
        ("keys a second", lambda: walk.clip(fps=-1)),
    ]
    for words, call in cases:
        with pytest.raises(rcsf.InvalidOptionError, match=words):
            call()
