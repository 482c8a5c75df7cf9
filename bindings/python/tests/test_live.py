"""The Retargeter, and tracked hands."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rcsf
from rcsf import hands

CURLS, SPLAYS = np.linspace([0, 0.1, 0.2, 0.3, 0.4], [0.9, 0.8, 0.7, 0.6, 0.5], 6), np.full((6, 4), 0.5)


def test_a_batch_equals_its_frames_one_by_one(walk, hero):
    clip, live = walk.clip(), rcsf.Retargeter(walk, onto=hero, delay=3)
    frames = zip(clip.times, clip.rotations, clip.translations[:, 0], strict=True)
    singly = [live.push(*frame) for frame in frames]
    assert singly[:3] == [None] * 3
    singly = np.concatenate([[pose.rotations for pose in singly[3:]], live.flush().rotations])
    assert len(live.flush().rotations) == 0
    live.reset()
    assert_array_equal(
        live.push_many(clip.times, clip.rotations, clip.translations[:, 0], flush=True).rotations, singly
    )


def test_a_plain_live_transfer_equals_that_of_the_file(walk, hero):
    clip, options = walk.clip(), {"exact": True, "mirror": True}
    poses = rcsf.Retargeter(walk, hero, **options).push_many(clip.times, clip.rotations, clip.translations)
    live, filed = hero.with_clip("live", *poses, times=clip.times), rcsf.retarget(walk, hero, **options)
    apart = (live.clip().positions - filed.clip().positions)[:, list(hero.joints.values())]
    # A file's floor is found from its whole clip, and a live one is at 0, so they differ by one height.
    assert_allclose(apart - [0, apart[0, 0, 1], 0], 0, atol=1e-4)


def test_a_refused_batch_changes_nothing(walk, hero):
    clip, live = walk.clip(), rcsf.Retargeter(walk, hero, delay=2)
    clip.rotations[-1, 0] = 0
    with pytest.raises(rcsf.InvalidOptionError, match="frame 102"):
        live.push_many(clip.times, clip.rotations)
    assert len(live.flush().rotations) == 0


@pytest.mark.parametrize("layout", ["steamvr", "steamvr-model", "openxr"])
def test_hands_pass_through_each_layout_and_a_lost_one_is_nan(layout):
    webxr = hands.from_curls(CURLS, SPLAYS, side="right", to="webxr").reshape(2, 3, 25, 7)
    webxr[1, 2] = np.nan
    there = hands.convert(np.asfortranarray(webxr), side="right", layout="webxr", to=layout)
    assert_allclose(hands.convert(there, side="right", layout=layout, to="webxr"), webxr, atol=1e-9)
    curls, splays = hands.curls(there, side="right", layout=layout)
    assert_allclose(curls.reshape(6, 5)[:5], CURLS[:5], atol=0.05)
    assert splays.shape == (2, 3, 4) and np.isnan(splays[1, 2]).all()


def test_mediapipes_points_give_the_fingers_curls():
    joints = hands.from_curls(CURLS, SPLAYS, side="left", to="webxr")
    points = np.delete(joints[..., :3], [5, 10, 15, 20], axis=1) * [1, -1, -1]
    assert_allclose(hands.curls(points, side="left", layout="mediapipe")[0][:, 1:], CURLS[:, 1:], atol=0.05)


def test_a_blend_moves_a_last_knuckle_in_a_straight_line():
    a, b = hands.from_curls(CURLS[:2], SPLAYS[:2], side="left", to="webxr")
    half = hands.blend(a, b, 0.5, side="left", layout="webxr")
    assert_allclose(half[8, :3], (a + b)[8, :3] / 2, atol=1e-4)


def test_a_fist_reaches_a_body_and_comes_back(hero):
    fist = hands.from_curls([0.8] * 5, [0.5] * 4, side="left", to="openxr")
    onto_body, onto_tracker = (
        rcsf.Retargeter(hands.tracker("left"), hero),
        rcsf.Retargeter(hero, hands.tracker("left")),
    )
    onto_body.hold(hero.rest_pose.rotations, [2, 1, 0])
    pose = onto_body.push_hands(0, fist, layout="openxr")
    assert_array_equal(pose.translations[hero.joints["Hips"]], [2, 1, 0])
    onto_tracker.push(0, *pose)
    curls, _ = hands.curls(onto_tracker.hand("left", layout="webxr"), side="left", layout="webxr")
    assert_allclose(curls[1:], 0.8, atol=0.1)
    assert onto_tracker.hand("right", layout="webxr") is None

    assert_array_equal(onto_body.push_hands(1, layout="openxr").rotations, pose.rotations)
    assert "tracking-lost" in [finding["code"] for finding in onto_body.report.findings]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"side": "up"}, "side"),
        ({"layout": "openxr"}, "26"),
        ({"to": "leap"}, "leap"),
        ({"to": "mediapipe"}, "MediaPipe"),
    ],
)
def test_a_hand_that_does_not_fit_is_refused(change, words):
    hand = hands.from_curls(CURLS[0], SPLAYS[0], side="left", to="webxr")
    with pytest.raises(rcsf.InvalidOptionError, match=words):
        hands.convert(hand, **{"side": "left", "layout": "webxr", "to": "steamvr", **change})
