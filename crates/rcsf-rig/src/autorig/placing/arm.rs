//! Finds an arm that stands clear of the trunk, from its hand inwards.

use glam::{DVec2, DVec3, IVec2};
use rcsf_humanoid::geometry::{best_by, distance_to_segment, median};

use super::silhouette::{Half, Section};
use super::{Doubt, Prior};

/// Hands of a body in an A- or T-pose lie between these shares of its height.
const HAND_HEIGHTS: std::ops::Range<f64> = 0.18..0.95;
/// How many of the outermost points are tried for the hand. The others may be ears, a hat or a skirt.
const MOST_CANDIDATES: usize = 6;
/// A hand's tip is within this share of the height of its outermost point.
const HAND_REACH: f64 = 0.07;
/// The arm has met the trunk where the flesh under it is this many times as deep as it was, and a little more.
const ARMPIT_JUMP: f64 = 1.9;
/// The share of an arm, from the shoulder to the fingertips, at which the wrist is. Artists' rigs have 0.62 to 0.81.
const WRIST: Prior = Prior { usual: 0.725, spread: 0.045 };
/// The share of the way from the shoulder to the wrist at which the elbow is.
const ELBOW: Prior = Prior { usual: 0.52, spread: 0.04 };
/// The flesh above a shoulder joint, in radii of the arm: the least, and the usual.
const COVER: [f64; 2] = [1.05, 1.1];
/// Degrees below level of an arm that is roughly in an A- or T-pose.
const DROOP: std::ops::Range<f64> = -25.0..80.0;
/// Degrees that its elbow may be bent as seen from the front.
const MOST_BEND: f64 = 45.0;
/// An arm is at least this many times as long from the front as its girth, and between these shares of the shoulder's height.
const LEAST_SLENDERNESS: f64 = 1.3;
const LENGTH: std::ops::Range<f64> = 0.3..1.05;

#[derive(Clone, Copy, Debug)]
pub(super) struct Arm {
    pub shoulder: DVec3,
    pub elbow: DVec3,
    pub wrist: DVec3,
    pub tip: DVec3,
}

impl Arm {
    pub fn length(&self) -> f64 {
        self.shoulder.distance(self.elbow) + self.elbow.distance(self.wrist) + self.wrist.distance(self.tip)
    }

    pub fn find(half: &Half, height: f64) -> Result<Self, Doubt> {
        let midline = (0..half.size.y).map(|y| IVec2::new(0, y)).filter(|&pixel| half.has(pixel));
        let from_midline = half.distances(midline);
        let mut doubt = None;
        for outermost in outermost_points(half, height) {
            let is_near = |pixel: &IVec2| {
                half.has(*pixel) && half.point(*pixel).distance(half.point(outermost)) < HAND_REACH * height
            };
            let reach = |pixel: &IVec2| half.index(*pixel).map_or(0.0, |index| from_midline[index]);
            let tip = best_by(half.pixels().filter(is_near), reach).unwrap_or(outermost);
            match Self::traced(half, tip, reach(&tip)) {
                Ok(arm) => return Ok(arm),
                Err(reason) => doubt = doubt.or(Some(reason)),
            }
        }
        Err(doubt.unwrap_or(NO_ARM))
    }

    /// `reach` is the walk from the tip to the midline.
    fn traced(half: &Half, tip: IVec2, reach: f64) -> Result<Self, Doubt> {
        let sections = sections(half, tip, reach);
        let part = |sections: &[Section], from: f64, to: f64| {
            sections[(from * sections.len() as f64) as usize..(to * sections.len() as f64) as usize].to_vec()
        };
        let width = |sections: &[Section]| median(sections.iter().map(Section::width)).ok_or(NO_ARM);
        // Roughly where the sections fan out into the trunk.
        let usual = width(&part(&sections, 0.25, 0.55))? + half.cell;
        let free =
            &sections[..sections.iter().rposition(|section| section.width() < 1.6 * usual).ok_or(NO_ARM)?];
        let upper = part(free, 0.62, 0.92);
        let (start, along) = axis(&upper).ok_or(NO_ARM)?;
        let radius = width(&upper)? / 2.0 + half.cell / 2.0;
        let (shoulder, armpit) = shoulder(half, start, along, radius)?;

        let is_outside = |section: &&Section| (section.middle.truncate() - armpit).dot(along) < -radius / 2.0;
        let outer: Vec<Section> = free.iter().take_while(is_outside).copied().collect();
        let line = CentreLine::of(shoulder, &outer).ok_or(NO_ARM)?;
        let girth = median(outer.iter().map(Section::girth)).ok_or(NO_ARM)?;
        let wrist = WRIST.best(|share| NARROWING * (line.girth(share) / girth).ln());
        let off_line =
            |share: f64| distance_to_segment(line.at(share * wrist), shoulder, line.at(wrist)) / line.length;
        let elbow = ELBOW.best(|share| -BENDING * off_line(share));
        let arm = Self { shoulder, elbow: line.at(elbow * wrist), wrist: line.at(wrist), tip: line.at(1.0) };

        let reach = arm.wrist - arm.shoulder;
        let bend =
            (arm.elbow - shoulder).truncate().angle_to((arm.wrist - arm.elbow).truncate()).to_degrees();
        match (-reach.y).atan2(reach.x).to_degrees() {
            _ if (arm.tip - shoulder).truncate().length() < LEAST_SLENDERNESS * girth => Err(NO_ARM),
            _ if !LENGTH.contains(&(arm.length() / shoulder.y)) => {
                Err("an arm would be out of all proportion to the body")
            }
            droop
                if !DROOP.contains(&droop)
                    || bend.abs() > MOST_BEND
                    || reach.z.abs() > reach.truncate().length() =>
            {
                Err("an arm is not in an A- or T-pose")
            }
            _ => Ok(arm),
        }
    }
}

const NO_ARM: Doubt = "no arm stands clear of the trunk";
/// How much a narrowing and a bend count beside the usual proportions: a wrist a fifth thinner is worth one spread.
const NARROWING: f64 = 4.0;
const BENDING: f64 = 150.0;

/// The points at which the outline is farther out than all around them, the outermost first.
fn outermost_points(half: &Half, height: f64) -> Vec<IVec2> {
    let outline = |y: i32| (0..half.size.x).rev().map(|x| IVec2::new(x, y)).find(|&pixel| half.has(pixel));
    let mut outline: Vec<IVec2> = (half.row(HAND_HEIGHTS.start * height)
        ..half.row(HAND_HEIGHTS.end * height))
        .filter_map(outline)
        .collect();
    outline.sort_by_key(|pixel| (-pixel.x, pixel.y));
    let is_near = |a: IVec2, b: IVec2| f64::from((a.y - b.y).abs()) * half.cell < HAND_REACH * height;
    let peaks = outline
        .iter()
        .enumerate()
        .filter(|&(place, &pixel)| !outline[..place].iter().any(|&other| is_near(pixel, other)));
    peaks.map(|peak| *peak.1).take(MOST_CANDIDATES).collect()
}

/// The flesh at each distance from the tip.
fn sections(half: &Half, tip: IVec2, reach: f64) -> Vec<Section> {
    // Two cells thick, so that none has gaps.
    let step = 2.0 * half.cell;
    let mut levels = vec![Vec::new(); ((reach / step) as usize).min(half.size.element_sum() as usize)];
    for (pixel, distance) in half.pixels().zip(half.distances([tip].into_iter())) {
        levels.get_mut((distance / step) as usize).into_iter().for_each(|level| level.push(pixel));
    }
    levels.into_iter().filter_map(|level| half.section(level.into_iter())).collect()
}

/// The middle of some sections, and the way that they run as seen from the front.
fn axis(sections: &[Section]) -> Option<(DVec2, DVec2)> {
    let mean = |sections: &[Section]| {
        sections.iter().map(|section| section.middle.truncate()).sum::<DVec2>() / sections.len() as f64
    };
    let (outer, inner) = sections.split_at(sections.len() / 2);
    Some((mean(sections), (mean(inner) - mean(outer)).try_normalize()?))
}

/// Follows the upper arm into the trunk. Returns the shoulder, and the point of the arm's axis that is level with the armpit.
fn shoulder(half: &Half, start: DVec2, along: DVec2, radius: f64) -> Result<(DVec3, DVec2), Doubt> {
    let under = along.perp();
    let inwards = |from: DVec2| {
        (0..2 * half.size.max_element())
            .map(move |step| from + along * half.cell * f64::from(step) / 2.0)
            .take_while(|point| point.x > 0.0)
    };
    let is_clear = |point: &DVec2| half.reach(*point, under) < ARMPIT_JUMP * radius + 2.0 * half.cell;
    let level = inwards(start).take_while(is_clear).last().ok_or(NO_ARM)?;
    let armpit = level + under * radius;
    // It is above the armpit, unless the arm hangs so steeply that its top comes first.
    let cover = |point: DVec2| half.reach(point, DVec2::Y) / radius;
    let is_reached = |point: &DVec2| point.x < armpit.x || (along.y > 0.5 && cover(*point) < COVER[0]);
    let joint = inwards(level).find(is_reached).ok_or(NO_ARM)?;
    // A hanging arm touches the trunk, or its sleeve does, well below the armpit.
    let joint =
        joint + DVec2::Y * radius * (cover(joint) - COVER[1]).clamp(0.0, 2.5 * along.y.max(0.0).powi(2));
    let depth =
        inwards(level - along * radius).find_map(|point| half.depth(half.pixel(point))).ok_or(NO_ARM)?;
    Ok((joint.extend(depth.middle()), level))
}

/// The middles of an arm's sections, from the shoulder to the tip.
struct CentreLine {
    /// Each point's distance along it, its place and its girth.
    points: Vec<(f64, DVec3, f64)>,
    length: f64,
}

impl CentreLine {
    fn of(shoulder: DVec3, sections: &[Section]) -> Option<Self> {
        let mut points = vec![(0.0, shoulder, sections.last()?.girth())];
        for place in (0..sections.len()).rev() {
            // Evened out with as many sections on either side, so that the ends stay where they are.
            let reach = place.min(sections.len() - 1 - place).min(2);
            let around = &sections[place - reach..=place + reach];
            let middle = around.iter().map(|section| section.middle).sum::<DVec3>() / around.len() as f64;
            let (distance, last, _) = points[points.len() - 1];
            points.push((distance + last.distance(middle), middle, sections[place].girth()));
        }
        Some(Self { length: points[points.len() - 1].0, points }).filter(|line| line.length > 0.0)
    }

    fn sample(&self, share: f64) -> (DVec3, f64) {
        let distance = share * self.length;
        let after = self.points.partition_point(|point| point.0 < distance).clamp(1, self.points.len() - 1);
        let (from, to) = (self.points[after - 1], self.points[after]);
        let share = (distance - from.0) / (to.0 - from.0).max(f64::MIN_POSITIVE);
        (from.1.lerp(to.1, share), from.2 + (to.2 - from.2) * share)
    }

    fn at(&self, share: f64) -> DVec3 {
        self.sample(share).0
    }

    fn girth(&self, share: f64) -> f64 {
        self.sample(share).1
    }
}
