//! Smoothing without delay, of values that are trusted more in some frames than in others.

use glam::DVec3;

/// The points x that minimise Σ weight·|x − target|² + stiffness·|x − next x|², given each weight·target and
/// weight. The equations are tridiagonal, so one sweep each way solves them.
pub fn smoothed(pulls: &[(DVec3, f64)], stiffness: f64) -> Vec<DVec3> {
    let mut gathered = pulls.to_vec();
    for frame in 1..gathered.len() {
        let (sum, weight) = gathered[frame - 1];
        let passed = stiffness / (stiffness + weight);
        gathered[frame].0 += sum * passed;
        gathered[frame].1 += weight * passed;
    }
    let mut points = vec![DVec3::ZERO; pulls.len()];
    let mut next = (DVec3::ZERO, 0.0);
    for (point, (sum, weight)) in points.iter_mut().zip(gathered).rev() {
        *point = (sum + next.0) / (weight + next.1);
        next = (*point * stiffness, stiffness);
    }
    points
}
