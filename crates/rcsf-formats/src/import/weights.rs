//! Skin weights: from a format's own lists to glTF's sets of four for each vertex.

use rcsf_scene::{Influences, Result};

use crate::job::Tally;

/// A smaller weight moves nothing that can be seen, and may round to zero in single precision.
const LEAST_WEIGHT: f64 = 1e-9;

/// For each control point, its skin slots and their weights: largest first, and summing to one.
pub(crate) struct Weights(Vec<Vec<(u16, f64)>>);

impl Weights {
    /// Whether a weight moves anything.
    pub fn counts(weight: f64) -> bool {
        weight > LEAST_WEIGHT && weight.is_finite()
    }

    /// From points with a slot and its weight, in any order. Points that do not exist are passed over, and those
    /// that nothing moves go to `loose_slot`, if there is one.
    pub fn gather(
        shares: impl Iterator<Item = (usize, u16, f64)>,
        point_count: usize,
        loose_slot: Option<u16>,
    ) -> Self {
        let mut points = vec![Vec::new(); point_count];
        for (point, slot, weight) in shares.filter(|share| share.0 < point_count && Self::counts(share.2)) {
            points[point].push((slot, weight));
        }
        for shares in &mut points {
            if shares.is_empty() {
                shares.extend(loose_slot.map(|slot| (slot, 1.0)));
            }
            // glTF lets a joint appear only once at a vertex.
            shares.sort_by_key(|share| share.0);
            shares.dedup_by(|repeat, first| {
                let same = repeat.0 == first.0;
                if same {
                    first.1 += repeat.1;
                }
                same
            });
            shares.sort_by(|a, b| b.1.total_cmp(&a.1));
            let total: f64 = shares.iter().map(|share| share.1).sum();
            shares.iter_mut().for_each(|share| share.1 /= total);
        }
        Self(points)
    }

    /// As many sets as the vertices need, given the control point of each.
    pub fn sets(&self, points: &[u32], tally: &mut Tally<'_>) -> Result<Vec<Influences>> {
        let shares = || points.iter().map(|&point| &self.0[point as usize]);
        let set_count = shares().map(Vec::len).max().unwrap_or(0).div_ceil(4);
        tally.table(points.len(), set_count * size_of::<([u16; 4], [f32; 4])>())?;
        let set = |set: usize| {
            let (slots, weights) = shares()
                .map(|shares| {
                    let four: [_; 4] =
                        std::array::from_fn(|i| shares.get(4 * set + i).copied().unwrap_or_default());
                    (four.map(|share| share.0), four.map(|share| share.1 as f32))
                })
                .unzip();
            Influences { slots, weights }
        };
        Ok((0..set_count).map(set).collect())
    }
}
