//! From joint positions alone to an [`Asset`].

use rcsf_formats::{Format, JointPoints};
use rcsf_motion::JointPositions;
use rcsf_scene::{Axis, Budget, Report, Result};
use rcsf_skeleton::KnownRig;

use crate::{Asset, JointMap, LoadOptions};

/// The parents of SMPL's joints after its pelvis.
const SMPL_PARENTS: [usize; 23] =
    [0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21];
/// SMPL's last two joints, which HumanML3D leaves out. They lie at the knuckles.
const SMPL_HANDS: [&str; 2] = ["left_hand", "right_hand"];
/// Its unit and up axis.
const HUMANML3D_SPACE: (f64, Axis) = (1.0, Axis::Y);

/// Where each joint of a body is in each frame, as text-to-motion models and pose estimators give it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Positions {
    /// One for each joint, or none at all. They need not mean anything.
    pub names: Vec<String>,
    /// The index of each joint's parent. The root has none.
    pub parents: Vec<Option<usize>>,
    /// Every joint of the first frame, then of the second, and so on, in any right-handed space.
    /// A point with a number that is not finite is missing.
    pub points: Vec<[f32; 3]>,
    /// Frames a second.
    pub fps: f64,
    /// The unit and up axis, where the layout fixes them.
    space: Option<(f64, Axis)>,
}

impl Positions {
    /// Joints of any skeleton. [`from_positions`] checks that the parts agree.
    pub fn new(names: Vec<String>, parents: Vec<Option<usize>>, points: Vec<[f32; 3]>, fps: f64) -> Self {
        Self { names, parents, points, fps, space: None }
    }

    /// SMPL's 24 joints in its order, in any unit and with any axis up.
    pub fn smpl(points: Vec<[f32; 3]>, fps: f64) -> Self {
        let names = KnownRig::named("smpl").into_iter().flat_map(KnownRig::names).chain(SMPL_HANDS);
        let parents = std::iter::once(None).chain(SMPL_PARENTS.map(Some));
        Self::new(names.map(String::from).collect(), parents.collect(), points, fps)
    }

    /// HumanML3D's 22 joints, which are SMPL's without the hands: in metres, +Y up, at 20 frames a second.
    pub fn humanml3d(points: Vec<[f32; 3]>) -> Self {
        let mut positions = Self { space: Some(HUMANML3D_SPACE), ..Self::smpl(points, 20.0) };
        let joints = positions.parents.len() - SMPL_HANDS.len();
        positions.names.truncate(joints);
        positions.parents.truncate(joints);
        positions
    }
}

/// A skeleton with rigid bones that rests in a T-pose, and one clip whose rotations follow the positions.
///
/// The clip is called `name`, less any folder and extension. Roll is taken from the bends of elbows and knees,
/// the feet, the knuckles and the eyes, and is neutral where none of them shows it.
///
/// ```no_run
/// use rcsf::{Asset, Budget, LoadOptions, Positions, RetargetOptions};
///
/// # fn main() -> rcsf::Result<()> {
/// # let generated: Vec<[[f32; 3]; 22]> = Vec::new();
/// let budget = Budget::default();
/// let positions = Positions::humanml3d(generated.into_flattened());
/// let motion = rcsf::from_positions("wave", &positions, &LoadOptions::default(), &budget)?;
/// let waving = rcsf::retarget([&motion], &Asset::mannequin(), &RetargetOptions::default(), &budget)?;
/// # Ok(())
/// # }
/// ```
pub fn from_positions(
    name: &str,
    positions: &Positions,
    options: &LoadOptions,
    budget: &Budget,
) -> Result<Asset> {
    let budget = &budget.timed();
    let solve = || {
        let Positions { names, parents, points, fps, space } = positions;
        let (unit, up) =
            (options.unit.or(space.map(|space| space.0)), options.up.or(space.map(|space| space.1)));
        let (joints, mut report) = (JointPositions { names, parents, points, fps: *fps }, Report::default());
        let (scene, map) =
            rcsf_motion::solve_positions(joints, &options.map.for_search(), up, budget, &mut report)?;
        let mut asset = Asset::new(name, None, scene);
        asset.scene.clips[0].name = asset.stem();
        asset.report.absorb(report, name);
        asset.corrected(
            &LoadOptions { unit, up, map: JointMap::of_search(map), ..LoadOptions::default() },
            budget,
        )
    };
    solve().map_err(|error| error.in_file(name))
}

/// The motion in an `.npy`.
pub(crate) fn load_array(name: &str, bytes: &[u8], options: &LoadOptions, budget: &Budget) -> Result<Asset> {
    let mut report = Report::default();
    let JointPoints { names, parents, points, fps, is_humanml3d } =
        JointPoints::read(bytes, options.fps, budget, &mut report)?;
    let positions = Positions { names, parents, points, fps, space: is_humanml3d.then_some(HUMANML3D_SPACE) };
    let mut asset = from_positions(name, &positions, options, budget)?;
    asset.format = Some(Format::Npy);
    asset.report.absorb(report, name);
    Ok(asset)
}
