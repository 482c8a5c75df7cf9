//! The ways in which a mesh may be standing, the likeliest first.

use glam::{DQuat, DVec3, Vec3};
use rcsf_humanoid::geometry::best_by;
use rcsf_scene::{Axis, Budget, Placement, Result};

use crate::autorig::soup::bounds;
use crate::autorig::{Solid, Soup};

/// Cells along the longest side for the first look, at which a body is some ten thousand points.
const COARSE: f32 = 96.0;
/// A body that is within this many degrees of facing along an axis was meant to.
const SQUARE_WITHIN: f64 = 6.0;
/// The midline is looked for this many cells to either side of the middle of the mass.
const MIDLINE_REACH: i32 = 6;

const UPS: [Axis; 6] = [Axis::Y, Axis::Z, Axis::X, Axis::NegZ, Axis::NegY, Axis::NegX];

/// One way to stand. Which of its two broad sides is the front is not yet known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stance {
    pub up: Axis,
    /// From the mesh's space to body space.
    pub to_body: Placement,
    /// The share of its surface whose mirror image is surface too.
    pub symmetry: f64,
    /// Its width, height and depth.
    pub size: DVec3,
}

/// The surface as evenly spread points.
pub(super) struct Cloud<'a> {
    soup: &'a Soup,
    points: Vec<Vec3>,
    cell: f32,
}

impl<'a> Cloud<'a> {
    pub fn of(soup: &'a Soup, budget: &Budget) -> Result<Self> {
        let cell = soup.size() / COARSE;
        let mut shell = Solid::empty(soup.bounds(), cell);
        soup.sample(cell, budget, |point| shell.mark(point))?;
        Ok(Self { soup, points: shell.cells().map(|cell| shell.middle(cell)).collect(), cell })
    }

    /// One for each way up.
    pub fn stances(&self) -> impl Iterator<Item = Stance> + '_ {
        UPS.into_iter().map(|up| self.standing(up))
    }

    /// The most symmetric way to stand along an axis.
    pub fn standing(&self, up: Axis) -> Stance {
        let broad = -self.broadest(up.turn_to_y());
        let is_square = (broad.to_degrees() + SQUARE_WITHIN).rem_euclid(90.0) < 2.0 * SQUARE_WITHIN;
        let others = [90f64.to_radians()].into_iter().chain((!is_square).then_some(broad));
        // A body is nearly as symmetric from front to back, but is broader than it is deep.
        let fit = |stance: &Stance| stance.symmetry + 0.2 * (stance.size.x / (stance.size.x + stance.size.z));
        others
            .map(|heading| self.facing(up, heading))
            .fold(self.facing(up, 0.0), |best, next| if fit(&next) > fit(&best) { next } else { best })
    }

    /// The turn about +Y, in radians, that lays its longest level extent along X.
    fn broadest(&self, upright: DQuat) -> f64 {
        let points = || self.points.iter().map(|point| upright * point.as_dvec3());
        let middle = points().sum::<DVec3>() / self.points.len() as f64;
        let spread: DVec3 = points()
            .map(|point| point - middle)
            .map(|to| DVec3::new(to.x * to.x, to.x * to.z, to.z * to.z))
            .sum();
        (2.0 * spread.y).atan2(spread.x - spread.z) / 2.0
    }

    /// On the floor and on its midline, if it faces `heading` radians about +Y from +Z once it is upright.
    pub fn facing(&self, up: Axis, heading: f64) -> Stance {
        let rotation = DQuat::from_rotation_y(-heading) * up.turn_to_y();
        let (turn, cell) = (rotation.as_quat(), self.cell);
        let points: Vec<Vec3> = self.points.iter().map(|&point| turn * point).collect();
        let [least, greatest] = bounds(self.soup.corners().flatten().map(|point| turn * point));
        let mut shell = Solid::empty([least, greatest], 2.0 * cell);
        points.iter().for_each(|&point| shell.mark(point));
        let symmetry = |x: f32| {
            let mirrored =
                points.iter().filter(|point| shell.has(shell.cell_at(point.with_x(2.0 * x - point.x))));
            mirrored.count() as f64 / points.len() as f64
        };
        let mass = points.iter().map(|point| f64::from(point.x)).sum::<f64>() as f32 / points.len() as f32;
        let near = (-2 * MIDLINE_REACH..=2 * MIDLINE_REACH).map(|step| mass + step as f32 * cell / 2.0);
        let found = best_by(near, |&x| symmetry(x)).unwrap_or(mass);
        // The middle of its box, or the mesh's own axis, is exact where it is right at all.
        let exact = [0.0, least.x.midpoint(greatest.x)].into_iter().filter(|x| (x - found).abs() < cell);
        let x = best_by(exact, |x| -f64::from((x - least.x.midpoint(greatest.x)).abs())).unwrap_or(found);
        let position = -Vec3::new(x, least.y, least.z.midpoint(greatest.z)).as_dvec3();
        Stance {
            up,
            to_body: Placement { rotation, position, scale: 1.0 },
            symmetry: symmetry(x),
            size: (greatest - least).as_dvec3(),
        }
    }
}
