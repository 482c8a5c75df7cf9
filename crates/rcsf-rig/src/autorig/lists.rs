//! Bookkeeping for large meshes: lists by number, and connected groups.

use std::ops::Index;

/// A list of numbers for each key, all in one allocation.
pub struct Lists {
    starts: Vec<usize>,
    items: Vec<u32>,
}

impl Lists {
    /// From pairs of a key below `count` and an item.
    pub fn of(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut items = vec![0; starts[count + 1]];
        for (key, item) in pairs {
            items[starts[key as usize + 1]] = item;
            starts[key as usize + 1] += 1;
        }
        Self { starts, items }
    }
}

impl Index<usize> for Lists {
    type Output = [u32];

    fn index(&self, key: usize) -> &[u32] {
        &self.items[self.starts[key]..self.starts[key + 1]]
    }
}

/// How many groups some pairs join `count` items into, and the group of each item.
pub fn groups(count: usize, pairs: impl IntoIterator<Item = [u32; 2]>) -> (usize, Vec<u32>) {
    // Each item points to an earlier one of its group, or to itself.
    let mut earlier: Vec<u32> = (0..count as u32).collect();
    for pair in pairs {
        let [a, b] = pair.map(|mut item| {
            while earlier[item as usize] != item {
                earlier[item as usize] = earlier[earlier[item as usize] as usize];
                item = earlier[item as usize];
            }
            item
        });
        earlier[a.max(b) as usize] = a.min(b);
    }
    let mut found = 0;
    for item in 0..count {
        let is_first = earlier[item] as usize == item;
        earlier[item] = if is_first { found } else { earlier[earlier[item] as usize] };
        found += u32::from(is_first);
    }
    (found as usize, earlier)
}
