//! Euler angles to quaternions, for a block of frames at once and without branches, so that it is
//! vectorised. It calls no maths library, and so gives the same bits on every platform.

/// Frames in a block: enough to fill vector registers, and few enough to keep the rows in cache.
pub(super) const BLOCK: usize = 32;

/// Adding this and taking it away again rounds an `f64` to a whole number.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// Taylor series in x², highest power first. Up to a right angle they are good to 6e-8.
const SINE_OVER_X: [f32; 6] =
    [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
const COSINE: [f32; 7] =
    [1.0 / 479_001_600.0, -1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];

/// One rotation for each frame of a block, as the lists of x, y, z and w.
pub(super) struct Rotations([[f32; BLOCK]; 4]);

impl Rotations {
    pub const IDENTITY: Self = Self([[0.0; BLOCK], [0.0; BLOCK], [0.0; BLOCK], [1.0; BLOCK]]);

    /// Turns each about its own `axis`, so that the channels Z, X, Y make Rz · Rx · Ry.
    pub fn turn(&mut self, axis: usize, degrees: &[f64; BLOCK]) {
        let [x, y, z, w] = &mut self.0;
        let (about, next, last) = match axis {
            0 => (x, y, z),
            1 => (y, z, x),
            _ => (z, x, y),
        };
        for (i, &degrees) in degrees.iter().enumerate() {
            let (sin, cos) = half_sin_cos(degrees);
            (about[i], w[i]) = (about[i] * cos + w[i] * sin, w[i] * cos - about[i] * sin);
            (next[i], last[i]) = (next[i] * cos + last[i] * sin, last[i] * cos - next[i] * sin);
        }
    }

    /// Appends the first `count` to a track's values, each in the hemisphere of the one before it.
    pub fn append_to(&self, values: &mut Vec<f32>, count: usize) {
        let [x, y, z, w] = &self.0;
        let before = values.last_chunk().copied().unwrap_or([0.0, 0.0, 0.0, 1.0]);
        let mut dots = [before[0] * x[0] + before[1] * y[0] + before[2] * z[0] + before[3] * w[0]; BLOCK];
        for i in 1..BLOCK {
            dots[i] = x[i - 1] * x[i] + y[i - 1] * y[i] + z[i - 1] * z[i] + w[i - 1] * w[i];
        }
        let mut keys = [[0.0; 4]; BLOCK];
        let mut sign_bit = 0;
        for (i, key) in keys.iter_mut().enumerate() {
            sign_bit ^= dots[i].to_bits() & 1 << 31;
            *key = [x[i], y[i], z[i], w[i]].map(|part| f32::from_bits(part.to_bits() ^ sign_bit));
        }
        values.extend_from_slice(keys[..count].as_flattened());
    }
}

/// The sine and cosine of half the angle, or both negated, which makes the same rotation.
#[inline(always)]
fn half_sin_cos(degrees: f64) -> (f32, f32) {
    // Whole turns go in double precision, because some exporters let angles grow without bound.
    let turns = degrees * (1.0 / 360.0);
    let half = ((turns - ((turns + ROUNDER) - ROUNDER)) * std::f64::consts::PI) as f32;
    let sum = |series: &[f32]| series[1..].iter().fold(series[0], |sum, term| sum * (half * half) + term);
    (half * sum(&SINE_OVER_X), sum(&COSINE))
}
