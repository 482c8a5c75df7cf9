"""python overhead.py TIMED_RETARGET MOTION CHARACTER: times a retarget through Python and through Rust, in turns.

TIMED_RETARGET is the program of that example of the `rcsf` crate, built in the same profile as the wheel.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

import rcsf

LAPS = 31
PICKS: dict[str, Callable[[Sequence[float]], float]] = {"fastest": min, "median": statistics.median}


def main(program: str, motion: str, character: str) -> None:
    loaded = rcsf.load(motion), rcsf.load(character)
    jobs: dict[str, Callable[[], object]] = {
        "files": lambda: rcsf.retarget(motion, character).to_bytes(),
        "loaded": lambda: rcsf.retarget(*loaded),
    }
    pipe = subprocess.PIPE
    with subprocess.Popen([program, motion, character], stdin=pipe, stdout=pipe, text=True) as rust:
        assert rust.stdout
        for name, job in jobs.items():
            laps = []
            for _ in range(LAPS):
                print(name, file=rust.stdin, flush=True)
                in_rust, start = float(rust.stdout.readline()), time.perf_counter()
                job()
                laps.append((in_rust, time.perf_counter() - start))
            for label, pick in PICKS.items():
                in_rust, in_python = (1000 * pick(seconds) for seconds in zip(*laps, strict=True))
                more = in_python / in_rust - 1
                print(f"{name:6} {label:7}  Rust {in_rust:7.2f} ms  Python {in_python:7.2f} ms  {more:+.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
