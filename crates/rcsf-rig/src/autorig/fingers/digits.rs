//! Follows each digit from its tip to where it meets the others.

use glam::Vec3;
use rcsf_skeleton::Finger;

use super::flesh::{CELL, Cells, Flesh};
use super::sections::{self, Section};

/// The fewest sections that a digit has to itself. A knuckle or a fold of a glove has fewer.
const LEAST_SECTIONS: usize = 3;
/// A digit stands out by this many times its spread, at least.
const LEAST_SLENDERNESS: f32 = 2.6;
/// What is thinner is a string, a card or a flaw in the grid.
const LEAST_RADIUS: f32 = 0.75 * CELL;
/// What ends before this X belongs to the cuff.
const FIRST_TIP: f32 = 0.25;
/// A section that spreads this many times as far as its digit's has run into the palm.
const MOST_SWELLING: f32 = 1.55;
/// A digit has this share of another's size, at least: among five or fewer, and among more.
const LEAST_SHARE: [f32; 2] = [0.06, 0.5];
/// And a thumb has this share of its mitten's.
const LEAST_BESIDE_MITTEN: f32 = 0.008;
/// What has more things standing out of it is no hand.
const MOST_CANDIDATES: usize = 16;

/// The free part of a digit, or a mitten.
pub(super) struct Digit {
    /// Its middle line, from the skin of its tip to its web. It has two points or more.
    pub line: Vec<Vec3>,
    /// Half of its thickness.
    pub radius: f32,
    /// See [`Section::spread`].
    pub spread: f32,
}

impl Digit {
    pub fn tip(&self) -> Vec3 {
        self.line[0]
    }

    pub fn web(&self) -> Vec3 {
        self.line[self.line.len() - 1]
    }

    pub fn length(&self) -> f32 {
        length(&self.line)
    }

    /// How far its tip is from a wrist, by way of its web.
    pub fn reach(&self, wrist: Vec3) -> f32 {
        self.web().distance(wrist) + self.length()
    }

    /// The digit that some sections make, given from the tip inwards, if they have the shape of one.
    fn of(flesh: &Flesh, sections: &[&Section]) -> Option<Self> {
        let median = |sections: &[&Section], measure: fn(&Section) -> f32| {
            let mut values: Vec<f32> = sections.iter().map(|section| measure(section)).collect();
            values.sort_by(f32::total_cmp);
            values.get(values.len() / 2).copied()
        };
        let spread = median(sections, |section| section.spread)?;
        let sections =
            &sections[..=sections.iter().rposition(|section| section.spread <= MOST_SWELLING * spread)?];
        let radius = median(sections, |section| section.radius)?;
        if sections.len() < LEAST_SECTIONS || radius < LEAST_RADIUS {
            return None;
        }
        // The last slices catch only a corner of a blunt tip.
        let blunt =
            sections.iter().position(|section| section.spread > 0.7 * spread)?.min(sections.len() - 3);
        let mut line = smoothed(sections[blunt..].iter().map(|section| section.middle).collect());
        let outward = (line[0] - line[3.min(line.len() - 1)]).try_normalize()?;
        let beyond = flesh.run(line[0], outward);
        line.insert(0, line[0] + outward * beyond);
        let ends_in_air = beyond < 2.0 * radius + (2 * blunt + 3) as f32 * CELL;
        let digit = Self { line, radius, spread };
        (ends_in_air && digit.tip().x > FIRST_TIP && digit.length() > LEAST_SLENDERNESS * spread)
            .then_some(digit)
    }
}

pub(super) fn length(line: &[Vec3]) -> f32 {
    line.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// The point at a distance along a line that is not empty, or its end.
pub(super) fn along(line: &[Vec3], mut distance: f32) -> Vec3 {
    for pair in line.windows(2) {
        let step = pair[0].distance(pair[1]);
        if distance < step {
            return pair[0].lerp(pair[1], distance.max(0.0) / step);
        }
        distance -= step;
    }
    line[line.len() - 1]
}

fn smoothed(mut line: Vec<Vec3>) -> Vec<Vec3> {
    for _ in 0..2 {
        let rough = line.clone();
        for (point, three) in line.iter_mut().skip(1).zip(rough.windows(3)) {
            *point = (three[0] + three[1] + three[2]) / 3.0;
        }
    }
    line
}

/// Everything that stands out of a hand as a digit does, the farthest-reaching first.
pub(super) fn trace(flesh: &Flesh, cells: &Cells) -> Vec<Digit> {
    let (sections, owners) = sections::of(cells);
    // How many ways in pass through each section. Fingers may meet at a knuckle and part again below it.
    let (mut users, mut ways) = (vec![0; sections.len()], Vec::new());
    let digit = |way: &[usize], users: &[u32], own: u32| {
        let own = way.iter().filter(|&&section| users[section] == own).map(|&section| &sections[section]);
        Digit::of(flesh, &own.collect::<Vec<_>>())
    };
    for (index, section) in sections.iter().enumerate().rev() {
        if users[index] > 0 {
            continue;
        }
        let mut way: Vec<usize> = std::iter::successors(Some(section.core), |&cell| cells.all[cell].inward)
            .map(|cell| owners[cell])
            .collect();
        way.dedup_by_key(|section| cells.all[sections[*section].core].slice);
        if digit(&way, &users, 0).is_some() {
            way.iter().for_each(|&section| users[section] += 1);
            ways.push(way);
        }
        if ways.len() > MOST_CANDIDATES {
            return Vec::new();
        }
    }
    // Dropping a scrap gives its sections back to the digit that it grew on.
    loop {
        let digits: Vec<Option<Digit>> = ways.iter().map(|way| digit(way, &users, 1)).collect();
        let Some(scrap) = scrap(&digits) else { return digits.into_iter().flatten().collect() };
        ways.remove(scrap).into_iter().for_each(|section| users[section] -= 1);
    }
}

/// Which of some would-be digits is least of one, if it is no match for the others.
fn scrap(digits: &[Option<Digit>]) -> Option<usize> {
    // Length counts twice, since a fold of the palm can be as bulky as a little finger.
    let mut sizes: Vec<(usize, f32)> = (0..)
        .zip(digits)
        .filter_map(|(index, digit)| {
            digit.as_ref().map(|digit| (index, digit.length().powi(2) * digit.spread))
        })
        .collect();
    sizes.sort_by(|a, b| b.1.total_cmp(&a.1));
    // The second largest is the measure, since the largest may be a mitten.
    let (&(least, size), &(_, usual)) = (sizes.last()?, sizes.get(1).or(sizes.first())?);
    let share = LEAST_SHARE[usize::from(sizes.len() > Finger::ALL.len())];
    let is_scrap = size < share * usual || size < LEAST_BESIDE_MITTEN * sizes[0].1;
    is_scrap.then_some(least).or_else(|| digits.iter().rposition(Option::is_none))
}
