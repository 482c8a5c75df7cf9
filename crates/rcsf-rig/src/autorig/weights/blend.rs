//! The weights of one place.

/// Slots and their weights, each slot once.
#[derive(Clone, Debug, Default)]
pub struct Blend(pub Vec<(u16, f32)>);

impl Blend {
    /// Wholly one slot's.
    pub fn only(slot: u16) -> Self {
        Self(vec![(slot, 1.0)])
    }

    /// The mean of some blends, each with its share. The shares need not sum to one.
    pub fn mean<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let mut sum = Self::default();
        for (blend, share) in parts {
            blend.0.iter().for_each(|&(slot, weight)| sum.add(slot, weight * share));
        }
        sum.normalised()
    }

    /// Adds to one slot's weight.
    pub fn add(&mut self, slot: u16, weight: f32) {
        match self.0.iter_mut().find(|pair| pair.0 == slot) {
            Some(pair) => pair.1 += weight,
            None => self.0.push((slot, weight)),
        }
    }

    /// The same, heaviest first and summing to one. Empty if nothing has weight.
    pub fn normalised(mut self) -> Self {
        self.0.retain(|pair| pair.1 > 0.0 && pair.1.is_finite());
        self.0.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = self.0.iter().map(|pair| pair.1).sum();
        self.0.iter_mut().for_each(|pair| pair.1 /= total);
        self
    }

    /// The first slot and its weight, which after [`Blend::normalised`] is the heaviest.
    pub fn heaviest(&self) -> (u16, f32) {
        self.0.first().copied().unwrap_or((0, 0.0))
    }

    /// The weight of the slots that pass a test.
    pub fn share(&self, counts: impl Fn(usize) -> bool) -> f32 {
        self.0.iter().filter(|pair| counts(usize::from(pair.0))).map(|pair| pair.1).sum()
    }

    /// The four heaviest of a normalised blend. The fifth's weight is taken off each, so that a slot fades out
    /// before another takes its place, and the skin shows no step there.
    pub fn four(&self) -> ([u16; 4], [f32; 4]) {
        /// Leaves something of five equal weights.
        const NEARLY_ALL: f32 = 0.999;
        let fifth = self.0.get(4).map_or(0.0, |pair| NEARLY_ALL * pair.1);
        let (mut slots, mut weights) = ([0; 4], [1.0, 0.0, 0.0, 0.0]);
        for (place, &(slot, weight)) in self.0.iter().take(4).enumerate() {
            (slots[place], weights[place]) = (slot, weight - fifth);
        }
        let total: f32 = weights.iter().sum();
        (slots, weights.map(|weight| weight / total))
    }
}
