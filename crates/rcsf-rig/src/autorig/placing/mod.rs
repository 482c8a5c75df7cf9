//! Places a skeleton's joints in a bare mesh, with no help or from a user's markers.
//!
//! The body is seen from the front, one side at a time, with the depth of its flesh at each point. Where its shape
//! does not show a joint, the usual proportions decide.

mod arm;
mod guess;
mod leg;
mod limb_end;
mod marked;
mod markers;
mod silhouette;
mod stance;
mod strays;
mod trunk;
mod walk;

use glam::{DQuat, DVec3, Vec3};
use rcsf_humanoid::geometry::best_by;
use rcsf_scene::{Axis, Budget, Error, ErrorKind, Placement, Result};
use rcsf_skeleton::Side;

use super::{Fit, Solid, Soup};
use arm::Arm;
use leg::{Column, Leg};
pub use markers::{Marker, Markers};
use silhouette::Half;
pub use stance::Bearing;
use stance::{Cloud, Stance};

/// Cells along the body's longest side: under a centimetre each on an adult.
const CELLS: f32 = 220.0;
/// A body with less of its surface mirrored than this is in no A- or T-pose.
const LEAST_SYMMETRY: f64 = 0.55;
/// With more than this, its midline is beyond doubt.
const PLAIN_SYMMETRY: f64 = 0.8;
/// The two sides' joints are made mirror images if they are within this share of the height of being so.
const NEARLY_MIRRORED: f64 = 0.025;
/// Arms whose lengths differ by more than this share are not both arms alone.
const UNEQUAL_ARMS: f64 = 0.12;
/// Feet that lead by less than this share of the height do not show the front.
const LEAST_LEAD: f64 = 0.012;
/// A standing body is no deeper than this many times its height, with a tail or a sword.
const DEEPEST: f64 = 1.15;

/// Why a body could not be made out, as a clause.
type Doubt = &'static str;

/// Where a joint usually is, as a share of something, and how far from that it is on most bodies.
#[derive(Clone, Copy)]
struct Prior {
    usual: f64,
    spread: f64,
}

impl Prior {
    /// The share with the least cost, when lying one spread from the usual one costs a half.
    fn best(self, cost: impl Fn(f64) -> f64) -> f64 {
        let offs = (-24..=24).map(|step| f64::from(step) / 8.0);
        let off = best_by(offs, |off| -off * off / 2.0 - cost(self.usual + off * self.spread));
        self.usual + off.unwrap_or_default() * self.spread
    }
}

/// How a mesh stands, and its joints.
#[derive(Clone, Debug)]
pub struct Placed {
    /// From the mesh's space to body space.
    pub to_body: Placement,
    /// The turn in that.
    pub bearing: Bearing,
    /// Whether the feet or the user showed which side is the front. If not, it is the usual one.
    pub front_is_sure: bool,
    /// The joints, without fingers. `Err` holds why they could not be found with confidence.
    pub fit: std::result::Result<Fit, &'static str>,
    /// The markers of that fit, or else a guess for the user to correct.
    pub markers: Markers,
}

impl Placed {
    /// Takes a fit that has been refined since, and its markers.
    pub fn refit(&mut self, fit: Fit) {
        (self.markers, self.fit) = (Markers::of(&fit).moved(-self.to_body.position), Ok(fit));
    }
}

/// The joints of a mesh that stands in an A- or T-pose. Refuses one that is plainly no humanoid.
///
/// With a `heading`, it is taken to stand along +Y, and to face that many degrees about +Y from +Z.
pub fn place(soup: &Soup, heading: Option<f64>, budget: &Budget) -> Result<Placed> {
    let soup = &strays::without_strays(soup, budget)?;
    let (cloud, mut first) = (Cloud::of(soup, budget)?, None);
    for up in stance::UPS.into_iter().take(if heading.is_some() { 1 } else { usize::MAX }) {
        // A body that is upright as it is does not get turned over for a better fit.
        let is_upright =
            |(view, _): &(View, Doubt)| view.stance.symmetry > PLAIN_SYMMETRY && view.could_be_a_body();
        if first.as_ref().is_some_and(is_upright) {
            break;
        }
        budget.checkpoint("standing it up", 0, 1)?;
        let stance = cloud.standing(up, heading);
        if first.is_some() && !could_stand(&stance) {
            continue;
        }
        let view = View::of(soup, stance, heading.is_some(), budget)?;
        match view.fit() {
            Ok(fit) => return Ok(view.placed(Ok(fit))),
            Err(doubt) => first = first.or(Some((view, doubt))),
        }
    }
    match first {
        Some((view, doubt)) if view.could_be_a_body() => Ok(view.placed(Err(doubt))),
        other => {
            let cause = format!(
                "no humanoid can be made out in it: {}",
                other.map_or("it has no surface", |first| first.1)
            );
            Err(Error::new(ErrorKind::NoHumanoid, cause)
                .with_remedy("If it is one, mark its joints with --save-markers and --markers"))
        }
    }
}

/// Markers for a mesh, whatever it is. They are a guess unless the fit is `Ok`.
pub fn propose(soup: &Soup, up: Axis, told: Option<Bearing>, budget: &Budget) -> Result<Placed> {
    let view = View::along(soup, up, told, budget)?;
    Ok(view.placed(view.fit()))
}

/// The joints of a mesh in any pose. It stands as `told`, or else along `up` and facing as it seems to.
pub fn place_by_markers(
    soup: &Soup,
    up: Axis,
    told: Option<Bearing>,
    markers: &Markers,
    budget: &Budget,
) -> Result<Placed> {
    let view = View::along(soup, up, told, budget)?;
    Ok(view.placed(Ok(marked::fit(&view, &markers.moved(view.stance.to_body.position), budget)?)))
}

fn could_stand(stance: &Stance) -> bool {
    stance.size.z < DEEPEST * stance.size.y && stance.symmetry > LEAST_SYMMETRY
}

/// A mesh in one stance, facing +Z.
struct View {
    stance: Stance,
    front_is_sure: bool,
    solid: Solid,
    /// By side.
    halves: [Half; 2],
}

impl View {
    fn along(soup: &Soup, up: Axis, told: Option<Bearing>, budget: &Budget) -> Result<Self> {
        let soup = &strays::without_strays(soup, budget)?;
        let cloud = Cloud::of(soup, budget)?;
        Self::of(
            soup,
            told.map_or_else(|| cloud.standing(up, None), |told| cloud.facing(told)),
            told.is_some(),
            budget,
        )
    }

    /// Turns it about if its feet point backwards, unless the user `has_told` which way it faces.
    fn of(soup: &Soup, stance: Stance, has_told: bool, budget: &Budget) -> Result<Self> {
        let view = Self::as_it_stands(soup, stance, budget)?;
        let leads = view.halves.each_ref().map(|half| Column::of(half, view.height()).lead(view.height()));
        // Feet that differ are in the middle of a step, and may point any way.
        let lead = match leads {
            [Some(left), Some(right)]
                if Column::of(&view.halves[0], view.height()).check_foot(view.height()).is_ok()
                    && (left - right).abs() < (left + right).abs() / 2.0 =>
            {
                left.midpoint(right) / view.height()
            }
            _ => 0.0,
        };
        let front_is_sure = has_told || lead.abs() > LEAST_LEAD;
        if has_told || lead > -LEAST_LEAD {
            return Ok(Self { front_is_sure, ..view });
        }
        let to_body = Placement::from_rotation(DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0)) * stance.to_body;
        let Bearing { up, heading, lean } = stance.bearing;
        let bearing = Bearing { up, heading: heading + 180.0, lean: -lean };
        Ok(Self { front_is_sure, ..Self::as_it_stands(soup, Stance { bearing, to_body, ..stance }, budget)? })
    }

    fn as_it_stands(soup: &Soup, stance: Stance, budget: &Budget) -> Result<Self> {
        let mut standing = soup.clone();
        standing.place(stance.to_body);
        let [least, greatest] = standing.bounds();
        let reach = Vec3::X * greatest.x.max(-least.x);
        let solid =
            Solid::of(&standing, [least.min(-reach), greatest.max(reach)], standing.size() / CELLS, budget)?;
        Ok(Self {
            stance,
            front_is_sure: false,
            halves: Side::BOTH.map(|side| Half::of(&solid, side)),
            solid,
        })
    }

    fn height(&self) -> f64 {
        self.stance.size.y
    }

    fn placed(&self, fit: std::result::Result<Fit, Doubt>) -> Placed {
        let markers = fit
            .as_ref()
            .map_or_else(|_| guess::guess(self), Markers::of)
            .moved(-self.stance.to_body.position);
        Placed {
            to_body: self.stance.to_body,
            bearing: self.stance.bearing,
            front_is_sure: self.front_is_sure,
            fit,
            markers,
        }
    }

    /// Whether it is upright and has something of a limb, so that markers are worth asking for.
    fn could_be_a_body(&self) -> bool {
        let has_legs = |half: &Half| {
            [0.8, 0.45]
                .iter()
                .any(|share| Column::of(half, self.height()).crotch(share * self.height()).is_ok())
        };
        let has_limb = |half: &Half| Arm::find(half, self.height()).is_ok() || has_legs(half);
        // What is wider than tall and has unlike sides is an animal from the side.
        let Stance { size, symmetry, .. } = self.stance;
        (size.x < size.y || symmetry > LEAST_SYMMETRY)
            && size.z < DEEPEST * size.y
            && self.halves.iter().any(has_limb)
    }

    fn fit(&self) -> std::result::Result<Fit, Doubt> {
        if self.stance.size.z >= DEEPEST * self.height() {
            return Err("it is longer than it is tall");
        } else if self.stance.symmetry <= LEAST_SYMMETRY {
            return Err("its two sides are unlike");
        }
        let arms = self.arms()?;
        let shoulders = arms[0].shoulder.midpoint(arms[1].shoulder);
        let head = trunk::find_head(&self.halves[0], shoulders, self.height())?;
        Ok(trunk::assemble(&self.halves[0], arms, self.legs(shoulders.y)?, head, self.height()))
    }

    fn arms(&self) -> std::result::Result<[Arm; 2], Doubt> {
        let found = self.halves.each_ref().map(|half| Arm::find(half, self.height()));
        let [left, right] = match found {
            [Ok(left), Ok(right)] if (left.length() / right.length()).ln().abs() < UNEQUAL_ARMS => {
                [left, right]
            }
            [Err(doubt), Err(_)] => return Err(doubt),
            // One side has more than an arm. What both have serves, if it ends where one of them does.
            _ => {
                let shared = Arm::find(&self.halves[0].shared_with(&self.halves[1], 1), self.height())?;
                let ends_there = |arm: &Arm| {
                    arm.tip.truncate().distance(shared.tip.truncate()) < NEARLY_MIRRORED * self.height()
                };
                [found.iter().flatten().any(ends_there).then_some(shared).ok_or("its arms are unlike")?; 2]
            }
        };
        let points = |arm: Arm| [arm.shoulder, arm.elbow, arm.wrist, arm.tip];
        Ok(self.on_their_sides([left, right].map(points)).map(|[shoulder, elbow, wrist, tip]| Arm {
            shoulder,
            elbow,
            wrist,
            tip,
        }))
    }

    fn legs(&self, shoulder: f64) -> std::result::Result<[Leg; 2], Doubt> {
        let [left, right] = self.halves.each_ref().map(|half| Column::of(half, self.height()));
        let crotch = left.crotch(shoulder)?.midpoint(right.crotch(shoulder)?);
        left.check_foot(self.height())?;
        let hip = leg::hip_height(crotch, shoulder, trunk::stature(&self.halves[0], shoulder, self.height()));
        let points = |column: Column<'_>| {
            column.leg(hip, crotch, shoulder).map(|leg| [leg.hip, leg.knee, leg.ankle, leg.ball, leg.tip])
        };
        let [left, right] = [points(left)?, points(right)?];
        if left
            .iter()
            .zip(&right)
            .any(|(left, right)| left.distance(*right) > 4.0 * NEARLY_MIRRORED * self.height())
        {
            return Err("its legs do not stand side by side");
        }
        Ok(self.on_their_sides([left, right]).map(|[hip, knee, ankle, ball, tip]| Leg {
            hip,
            knee,
            ankle,
            ball,
            tip,
        }))
    }

    /// Points of the two halves in body space, as exact mirror images if they nearly are.
    fn on_their_sides<const N: usize>(&self, [mut left, mut right]: [[DVec3; N]; 2]) -> [[DVec3; N]; 2] {
        if left
            .iter()
            .zip(&right)
            .all(|(left, right)| left.distance(*right) < NEARLY_MIRRORED * self.height())
        {
            left = std::array::from_fn(|index| left[index].midpoint(right[index]));
            right = left;
        }
        [left, right.map(|point| point.with_x(-point.x))]
    }
}
