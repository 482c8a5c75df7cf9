//! The scale that all evidence is scored on: roughly the logarithm of a likelihood, so scores add, and a
//! lead of 2 makes one reading about seven times as likely as another.

/// What a name that plainly says the joint's part is worth. Two or three clear signs in the geometry outweigh it.
pub const NAME: f64 = 2.0;

/// The usual ratio of two lengths, and how widely rigs spread around it, as a natural logarithm.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub usual: f64,
    pub spread: f64,
}

impl Ratio {
    /// Zero for the usual ratio, and less the farther from it. It falls slowly, since stylised bodies are common.
    pub fn score(self, ratio: f64) -> f64 {
        let deviations = (ratio.clamp(1e-3, 1e3) / self.usual).ln() / self.spread;
        -1.2 * deviations.powi(2).ln_1p()
    }
}

/// A cost that starts where a quantity passes what real rigs show.
#[derive(Clone, Copy)]
pub struct Ceiling {
    pub most: f64,
    /// For each unit over.
    pub cost: f64,
}

impl Ceiling {
    pub fn score(self, quantity: f64) -> f64 {
        -self.cost * (quantity - self.most).clamp(0.0, 3.0)
    }
}

/// `worth` if the sign is there.
pub fn sign(present: bool, worth: f64) -> f64 {
    if present { worth } else { 0.0 }
}

/// The confidence in a reading that leads the next best by `margin`: one half for a tie.
pub fn confidence(margin: f64) -> f64 {
    1.0 / (1.0 + (-margin).exp())
}
