//! What the benchmarks work on.

use rcsf::{Asset, Budget, ConvertOptions, Format, LoadOptions, NoSideFiles, Report, RetargetOptions};
use rcsf_humanoid::Humanoid;
use rcsf_humanoid::JointMap;
use rcsf_motion::Rig;
use rcsf_scene::Transform;

pub const WALK: &str = include_str!("../../../../samples/walk.bvh");
/// As many as a typical capture has: 23 seconds at 120 a second.
pub const FRAMES: usize = 2750;

/// The sample walk, played forwards and backwards in turn so that it never jumps.
pub fn long_bvh() -> Vec<u8> {
    let (skeleton, motion) = WALK.split_once("MOTION").unwrap();
    let mut lines = motion.lines().skip_while(|line| !line.starts_with("Frame Time"));
    let frame_time = lines.next().unwrap();
    let rows: Vec<&str> = lines.collect();
    let back = rows[1..rows.len() - 1].iter().rev();
    let rows: Vec<&str> = rows.iter().chain(back).cycle().take(FRAMES).copied().collect();
    format!("{skeleton}MOTION\nFrames: {FRAMES}\n{frame_time}\n{}\n", rows.join("\n")).into_bytes()
}

/// The capture and the mannequin, each with its humanoid found already.
pub fn identified_pair() -> [Asset; 2] {
    let budget = Budget::default();
    let capture = load("long.bvh", &long_bvh());
    let pair = [capture, Asset::mannequin()];
    assert!(pair.iter().all(|asset| rcsf::inspect(asset, &budget).unwrap().humanoid));
    pair
}

pub fn retargeted() -> Asset {
    let [capture, mannequin] = identified_pair();
    rcsf::retarget([&capture], &mannequin, &RetargetOptions::default(), &Budget::default()).unwrap()
}

pub fn converted(asset: &Asset, standard: &str) -> Asset {
    let mut options = ConvertOptions::default();
    options.to = Some(rcsf::Standard::named(standard).unwrap());
    rcsf::convert(asset, &options, &Budget::default()).unwrap()
}

pub fn glb(asset: &Asset) -> Vec<u8> {
    asset.encode("out.glb", &Budget::default()).unwrap().files.remove(0).bytes
}

pub fn load(name: &str, bytes: &[u8]) -> Asset {
    rcsf::load_bytes(name, bytes, &NoSideFiles, &LoadOptions::default(), &Budget::default()).unwrap()
}

pub fn read(format: Format, bytes: &[u8]) -> rcsf_scene::Asset {
    format.read(bytes, &NoSideFiles, &Budget::default(), &mut Report::default()).unwrap()
}

/// A scene in metres, with its humanoid.
pub struct Body {
    pub scene: rcsf_scene::Asset,
    pub humanoid: Humanoid,
    map: JointMap,
}

impl Body {
    pub fn new(mut scene: rcsf_scene::Asset) -> Self {
        let (map, budget) = (JointMap::default(), Budget::default());
        let found = rcsf_humanoid::identify_and_settle(&mut scene, &map, &budget, &mut Report::default());
        Self { humanoid: found.unwrap(), scene, map }
    }

    pub fn rig(&self) -> Rig<'_> {
        Rig { name: "", asset: &self.scene, body: &self.humanoid, map: &self.map }
    }

    /// Every node's local transform, at each frame of the clip.
    pub fn poses(&self) -> Vec<Vec<Transform>> {
        let clip = &self.scene.clips[0];
        let time = |frame: usize| clip.duration() * frame as f32 / (FRAMES - 1) as f32;
        (0..FRAMES).map(|frame| self.scene.pose_at(clip, time(frame)).locals).collect()
    }
}
