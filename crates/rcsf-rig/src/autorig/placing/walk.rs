//! Shortest walks over a grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// For each of `count` places, the length of the shortest walk from any of `starts`, or infinity if that is over
/// `reach`. `steps` gives the places next to one, each with the length of the step.
pub(super) fn distances<I: Iterator<Item = (usize, f32)>>(
    count: usize,
    starts: impl IntoIterator<Item = usize>,
    reach: f32,
    steps: impl Fn(usize) -> I,
) -> Vec<f32> {
    let mut known = vec![f32::INFINITY; count];
    // The bits of a length that is not negative are in the order of the lengths.
    let mut queue: BinaryHeap<_> =
        starts.into_iter().inspect(|&start| known[start] = 0.0).map(|start| Reverse((0, start))).collect();
    while let Some(Reverse((distance, place))) = queue.pop() {
        let distance = f32::from_bits(distance);
        if distance > known[place] {
            continue;
        }
        for (next, distance) in steps(place).map(|(next, length)| (next, distance + length)) {
            if distance < known[next].min(reach) {
                known[next] = distance;
                queue.push(Reverse((distance.to_bits(), next)));
            }
        }
    }
    known
}
