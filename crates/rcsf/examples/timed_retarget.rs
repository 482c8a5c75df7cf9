//! `timed_retarget MOTION CHARACTER`: the Rust side of `bindings/python/benches/overhead.py`.
//!
//! For each line of its input it runs a job and prints the seconds: `files` loads, retargets and encodes, and any other
//! line only retargets.

use std::hint::black_box;
use std::time::Instant;

use rcsf::{Asset, Budget, LoadOptions, Result, RetargetOptions};

fn main() -> Result<()> {
    let budget = Budget::default();
    let load = |place| {
        rcsf::load(std::env::args_os().nth(place).unwrap_or_default(), &LoadOptions::default(), &budget)
    };
    let retarget =
        |motion: &Asset, onto: &Asset| rcsf::retarget([motion], onto, &RetargetOptions::default(), &budget);
    let (motion, character) = (load(1)?, load(2)?);
    for job in std::io::stdin().lines().map_while(std::io::Result::ok) {
        let start = Instant::now();
        match job.as_str() {
            "files" => drop(black_box(retarget(&load(1)?, &load(2)?)?.encode("out.glb", &budget)?)),
            _ => drop(black_box(retarget(&motion, &character)?)),
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
