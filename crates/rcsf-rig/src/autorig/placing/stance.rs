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

/// With less of its surface mirrored than this, a body may be leaning, as scans do. So many steps of so many degrees
/// are tried to either side.
const UPRIGHT_SYMMETRY: f64 = 0.88;
const LEANS: i32 = 7;
const LEAN_STEP: f64 = 1.5;

pub(super) const UPS: [Axis; 6] = [Axis::Y, Axis::Z, Axis::X, Axis::NegZ, Axis::NegY, Axis::NegX];

/// How a mesh is turned from standing along +Y and facing +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bearing {
    /// Its axis that points up.
    pub up: Axis,
    /// Degrees about that from facing +Z.
    pub heading: f64,
    /// Degrees that it leans to its right.
    pub lean: f64,
}

impl Bearing {
    /// Along an axis, and otherwise unturned.
    pub fn along(up: Axis) -> Self {
        Self { up, heading: 0.0, lean: 0.0 }
    }

    /// The turn that stands it upright, and leaves its heading.
    pub fn upright(self) -> DQuat {
        DQuat::from_rotation_y(self.heading.to_radians()) * self.to_body()
    }

    fn to_body(self) -> DQuat {
        DQuat::from_rotation_z(-self.lean.to_radians())
            * DQuat::from_rotation_y(-self.heading.to_radians())
            * self.up.turn_to_y()
    }
}

/// One way to stand. Which of its two broad sides is the front is not yet known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stance {
    pub bearing: Bearing,
    /// From the mesh's space to body space.
    pub to_body: Placement,
    /// The share of its surface whose mirror image is surface too.
    pub symmetry: f64,
    /// Its width, height and depth.
    pub size: DVec3,
}

/// The surface as evenly spread points.
pub(super) struct Cloud {
    /// Those of its triangles.
    vertices: Vec<Vec3>,
    points: Vec<Vec3>,
    cell: f32,
}

impl Cloud {
    pub fn of(soup: &Soup, budget: &Budget) -> Result<Self> {
        let cell = soup.size() / COARSE;
        let mut shell = Solid::empty(soup.bounds(), cell);
        soup.sample(cell, budget, |point| shell.mark(point))?;
        let mut is_used = vec![false; soup.positions.len()];
        soup.triangles.as_flattened().iter().for_each(|&corner| is_used[corner as usize] = true);
        let vertices =
            soup.positions.iter().zip(is_used).filter(|vertex| vertex.1).map(|vertex| *vertex.0).collect();
        Ok(Self { vertices, points: shell.cells().map(|cell| shell.middle(cell)).collect(), cell })
    }

    /// The most symmetric way to stand along an axis, with the heading if that is known.
    pub fn standing(&self, up: Axis, heading: Option<f64>) -> Stance {
        let broad = -self.broadest(up.turn_to_y()).to_degrees();
        let is_square = (broad + SQUARE_WITHIN).rem_euclid(90.0) < 2.0 * SQUARE_WITHIN;
        let others =
            [Some(90.0), (!is_square).then_some(broad)].into_iter().flatten().filter(|_| heading.is_none());
        // A body is nearly as symmetric from front to back, but is broader than it is deep.
        let fit = |stance: &Stance| stance.symmetry + stance.size.x / (stance.size.x + stance.size.z);
        let turned = |heading: f64| self.facing(Bearing { heading, ..Bearing::along(up) });
        let square = others.map(turned).fold(turned(heading.unwrap_or(0.0)), |best, next| {
            if fit(&next) > fit(&best) { next } else { best }
        });

        let leans = (-LEANS..=LEANS).filter(|&step| step != 0 && square.symmetry < UPRIGHT_SYMMETRY);
        let leaning =
            leans.map(|step| self.facing(Bearing { lean: LEAN_STEP * f64::from(step), ..square.bearing }));
        best_by(leaning, |stance| stance.symmetry)
            .filter(|stance| stance.symmetry > UPRIGHT_SYMMETRY.max(square.symmetry + 0.05))
            .unwrap_or(square)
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

    /// On the floor and on its midline.
    pub fn facing(&self, bearing: Bearing) -> Stance {
        let rotation = bearing.to_body();
        let (turn, cell) = (rotation.as_quat(), self.cell);
        let points: Vec<Vec3> = self.points.iter().map(|&point| turn * point).collect();
        let [least, greatest] = bounds(self.vertices.iter().map(|&point| turn * point));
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
            bearing,
            to_body: Placement { rotation, position, scale: 1.0 },
            symmetry: symmetry(x),
            size: (greatest - least).as_dvec3(),
        }
    }
}
