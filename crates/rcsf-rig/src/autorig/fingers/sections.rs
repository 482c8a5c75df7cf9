//! Parts each slice of a hand wherever air or a groove runs through it.

use glam::Vec3;

use super::flesh::{CELL, Cells};

/// A groove leaves at most this share of the depth of the thinner of the two parts beside it.
const GROOVE_SHARE: f32 = 0.75;
/// A shallower groove could be made by the grid alone.
const LEAST_GROOVE: f32 = 0.6 * CELL;

/// A cross-section of a digit, or of several that are one at that place.
pub(super) struct Section {
    pub middle: Vec3,
    /// Its deepest cell.
    pub core: usize,
    /// Half of its thickness.
    pub radius: f32,
    /// The standard deviation of its cells from their mean, which grows with its width.
    pub spread: f32,
}

/// The sections, nearest to the wrist first, and the one that each cell is in.
pub(super) fn of(cells: &Cells) -> (Vec<Section>, Vec<usize>) {
    let all = &cells.all;
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&cell| (all[cell].slice, !all[cell].depth.to_bits()));

    // A watershed, from the deepest cells outwards. The root of each set is its deepest cell.
    let (mut sets, mut is_done) = (Sets::new(all.len()), vec![false; all.len()]);
    for &cell in &order {
        let (depth, mut own) = (all[cell].depth, cell);
        let beside = || {
            cells
                .around(cell)
                .map(|way| way.0)
                .filter(|&next| is_done[next] && all[next].slice == all[cell].slice)
        };
        if let Some(deepest) = beside().max_by_key(|&next| all[next].depth.to_bits()) {
            own = sets.join(deepest, cell);
        }
        for next in beside() {
            let other = sets.root(next);
            let [lesser, greater] =
                if all[other].depth < all[own].depth { [other, own] } else { [own, other] };
            if other != own
                && depth > (GROOVE_SHARE * all[lesser].depth).min(all[lesser].depth - LEAST_GROOVE)
            {
                own = sets.join(greater, lesser);
            }
        }
        is_done[cell] = true;
    }

    let (mut members, mut owners) = (Vec::<Vec<usize>>::new(), vec![usize::MAX; all.len()]);
    for &cell in &order {
        let root = sets.root(cell);
        if owners[root] == usize::MAX {
            owners[root] = members.len();
            members.push(Vec::new());
        }
        owners[cell] = owners[root];
        members[owners[cell]].push(cell);
    }
    let section = |members: &Vec<usize>| {
        // Deep cells count for more, so that a ring or a nail does not pull the middle aside.
        let weighted = || members.iter().map(|&cell| (all[cell].middle, all[cell].depth + CELL / 4.0));
        let total: f32 = weighted().map(|cell| cell.1).sum();
        let middle = weighted().map(|(point, weight)| point * weight).sum::<Vec3>() / total;
        let variance =
            weighted().map(|(point, weight)| point.distance_squared(middle) * weight).sum::<f32>() / total;
        Section { middle, core: members[0], radius: all[members[0]].depth, spread: variance.sqrt() }
    };
    (members.iter().map(section).collect(), owners)
}

/// Disjoint sets of cells, each under a root of the caller's choice.
struct Sets(Vec<usize>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Makes two sets one, under the root of the first, which it returns.
    fn join(&mut self, first: usize, second: usize) -> usize {
        let [first, second] = [first, second].map(|member| self.root(member));
        self.0[second] = first;
        first
    }
}
