"""Threads, signals and other processes."""

import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

import rcsf


def copied(original):
    return pickle.loads(pickle.dumps(original))


def long_retarget(walk, hero, **options):
    """Would take minutes."""
    return rcsf.retarget([walk] * 300, hero, fps=1000, **options)


def test_other_threads_run_during_work_and_ctrl_c_stops_it(walk, hero):
    def interrupt():
        time.sleep(0.3)
        signal.raise_signal(signal.SIGINT)  # Only reached in time if the GIL is free.

    before, thread = (
        signal.signal(signal.SIGINT, signal.default_int_handler),
        threading.Thread(target=interrupt),
    )
    start = time.monotonic()
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        long_retarget(walk, hero)
    assert time.monotonic() - start < 5
    thread.join()
    signal.signal(signal.SIGINT, before)


def test_progress_is_heard_and_its_exception_stops_the_work(walk, hero):
    def listen(stage, done, total):
        assert done <= total
        if stage == "retargeting":
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        long_retarget(walk, hero, progress=listen)


def test_threads_that_share_assets_get_the_same_bytes(walk):
    hero = rcsf.load("mannequin")
    with ThreadPoolExecutor(4) as pool:
        results = set(pool.map(lambda _: rcsf.retarget(walk, hero).to_bytes(), range(8)))
    assert results == {rcsf.retarget(walk, hero).to_bytes()}


def test_assets_and_errors_pass_to_another_process_and_back(walk, hero):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there, failed = pool.submit(rcsf.retarget, walk, hero, to="vrm"), pool.submit(rcsf.load, "none.bvh")
        here = rcsf.retarget(walk, hero, to="vrm")
    assert there.result().to_bytes("vrm") == here.to_bytes("vrm")
    assert there.result().report == here.report
    assert isinstance(failed.exception(), rcsf.FileError) and failed.exception().file == "none.bvh"


def test_clips_reports_and_retargeters_pickle(walk, hero):
    clip, live = walk.clip(fps=10), rcsf.Retargeter(walk, hero, mirror=True, progress=lambda *_: None)
    assert_array_equal(copied(clip).foot_contacts, clip.foot_contacts)
    assert copied(rcsf.validate(hero)).valid
    poses = live.push_many(clip.times, clip.rotations, clip.translations)
    assert_array_equal(
        copied(live).push_many(clip.times, clip.rotations, clip.translations).rotations, poses.rotations
    )


def test_the_command_does_not_wait_for_numpy():
    script = "import sys, rcsf.__main__; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
