//! Benchmarks on a capture of 2,750 frames and the mannequin. docs/speed.md has their figures.

mod commands;
mod fixtures;
mod frames;
mod stages;

fn main() {
    divan::main();
}
