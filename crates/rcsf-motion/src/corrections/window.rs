//! What a stage remembers of the poses around the one that it corrects.

/// Earlier poses that are remembered even with no delay: a quarter of a second at 120 Hz.
const LEAST_HISTORY: usize = 32;

/// One item for each recent pose. Poses are numbered from 0 in the order that they came in.
#[derive(Clone, Debug, Default)]
pub struct Window<T> {
    /// A ring whose size is a power of two.
    items: Vec<(f64, T)>,
    count: usize,
    corrected: usize,
}

impl<T: Copy + Default> Window<T> {
    /// Holds as many poses behind the one being corrected as the delay puts ahead of it.
    pub fn new(delay: usize) -> Self {
        let size = (delay + 1 + delay.max(LEAST_HISTORY)).next_power_of_two();
        Self { items: vec![Default::default(); size], count: 0, corrected: 0 }
    }

    pub fn push(&mut self, time: f64, item: T) {
        let place = self.place(self.count);
        self.items[place] = (time, item);
        self.count += 1;
    }

    /// How many poses have come in.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of the next pose to correct, which is then counted as corrected.
    pub fn next_to_correct(&mut self) -> usize {
        self.corrected += 1;
        self.corrected - 1
    }

    pub fn time(&self, pose: usize) -> f64 {
        self.items[self.place(pose)].0
    }

    /// Seconds since the pose before, and 0 for the first.
    pub fn step(&self, pose: usize) -> f64 {
        self.time(pose) - self.time(pose.saturating_sub(1))
    }

    /// Shows `each` the items within `reach` seconds of `pose` either way, each with its seconds from it and a weight
    /// that falls smoothly from 1 to 0.
    #[inline]
    pub fn around(&self, pose: usize, reach: f64, each: impl FnMut(f64, f64, &T)) {
        self.around_up_to(self.count, pose, reach, each);
    }

    /// The same among the first `known` poses. Corrections spend most of their time here.
    #[inline]
    pub fn around_up_to(&self, known: usize, pose: usize, reach: f64, mut each: impl FnMut(f64, f64, &T)) {
        let (now, per_second) = (self.time(pose), reach.recip());
        let mut is_shown = |other: usize| {
            let (time, item) = &self.items[self.place(other)];
            let share = 1.0 - (time - now).abs() * per_second;
            (share > 0.0).then(|| each(time - now, share * share * (3.0 - 2.0 * share), item)).is_some()
        };
        _ = (self.count.saturating_sub(self.items.len())..pose).rev().all(&mut is_shown);
        _ = (pose..known).all(&mut is_shown);
    }

    fn place(&self, pose: usize) -> usize {
        pose & (self.items.len() - 1)
    }
}

impl<T: Copy + Default> std::ops::Index<usize> for Window<T> {
    type Output = T;

    fn index(&self, pose: usize) -> &T {
        &self.items[self.place(pose)].1
    }
}

impl<T: Copy + Default> std::ops::IndexMut<usize> for Window<T> {
    fn index_mut(&mut self, pose: usize) -> &mut T {
        let place = self.place(pose);
        &mut self.items[place].1
    }
}
