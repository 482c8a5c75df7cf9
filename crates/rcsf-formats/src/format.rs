//! The table of formats, and the way into every reader and writer.

use std::borrow::Cow;
use std::fmt;

use rcsf_scene::{Asset, Axis, Budget, Error, ErrorKind, Report, Result};

use crate::files::{ReadOptions, Reading, WriteSpace, Writing, check_input};
use crate::{
    OutputFile, Resolver, acclaim, bvh, collada, fbx, gltf, hand_stream, meshes, second_life, smpl, usd,
    vrma, x3d,
};

/// A kind of file, chosen by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Binary glTF 2.0.
    Glb,
    /// glTF 2.0 as JSON, with side files.
    Gltf,
    /// A VRM 0.x or 1.0 avatar.
    Vrm,
    /// Autodesk FBX, binary or ASCII.
    Fbx,
    /// Biovision motion capture.
    Bvh,
    /// A VRM animation.
    Vrma,
    /// An OpenUSD layer, as text or binary.
    Usd,
    /// An OpenUSD layer as text.
    Usda,
    /// A binary OpenUSD layer.
    Usdc,
    /// An OpenUSD package.
    Usdz,
    /// COLLADA.
    Dae,
    /// An Acclaim skeleton.
    Asf,
    /// An Acclaim motion.
    Amc,
    /// H-Anim in X3D's XML encoding.
    X3d,
    /// SMPL, SMPL-H or SMPL-X poses, as AMASS stores them.
    Npz,
    /// The positions of SMPL's joints, as one array.
    Npy,
    /// A Wavefront mesh.
    Obj,
    /// A stereolithography mesh.
    Stl,
    /// A Stanford mesh.
    Ply,
    /// A Second Life animation.
    Anim,
    /// A Second Life mesh asset, as a server holds it.
    Llmesh,
    /// Tracked hands as JSON Lines.
    Jsonl,
}

type Reader = fn(Reading<'_>) -> Result<Asset>;
type Writer = fn(&Asset, Writing<'_>) -> Result<Vec<OutputFile>>;

/// What a format that is written can hold.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Capacity {
    /// Whether it holds meshes and materials.
    pub meshes: bool,
    /// The most clips in one file.
    pub clips: usize,
    /// Whether a clip is written with a key in every frame.
    pub even_frames: bool,
    /// Metres in its unit and its up axis, where it fixes them.
    pub fixed: Option<(f64, Axis)>,
    /// The unit that its readers expect, where it could state any.
    pub usual_unit: Option<f64>,
    /// The only standards whose skeletons it holds, the usual one first. Empty means any skeleton.
    pub standards: &'static [&'static str],
}

const ANY: Capacity = Capacity {
    meshes: true,
    clips: usize::MAX,
    even_frames: false,
    fixed: None,
    usual_unit: None,
    standards: &[],
};
const GLTF: Capacity = Capacity { fixed: Some((1.0, Axis::Y)), ..ANY };
const VRM: Capacity = Capacity { standards: &["vrm", "vrm0"], ..GLTF };
/// Unreal's unit, which Unity converts without leaving a scale.
const FBX: Capacity = Capacity { even_frames: true, usual_unit: Some(0.01), ..ANY };
const USD: Capacity = Capacity { clips: 1, even_frames: true, ..ANY };
const TAKE: Capacity = Capacity { meshes: false, clips: 1, even_frames: true, ..ANY };
const SKELETON: Capacity = Capacity { clips: 0, even_frames: false, ..TAKE };
const VRMA: Capacity = Capacity { meshes: false, even_frames: true, standards: &["vrm"], ..GLTF };
const HANIM: Capacity = Capacity { standards: &["hanim2", "hanim1", "hanim3", "hanim4"], ..GLTF };
const MESH_ASSET: Capacity = Capacity { clips: 0, standards: &["bento"], ..GLTF };
const AMASS: Capacity = Capacity { fixed: GLTF.fixed, standards: &["smplh", "smpl", "smplx"], ..TAKE };
const POSITIONS: Capacity = Capacity { standards: &["smpl", "smplh", "smplx"], ..AMASS };
const ANIM: Capacity = Capacity { even_frames: false, standards: &["bento"], ..AMASS };
const HANDS: Capacity = Capacity { even_frames: false, standards: &["webxr", "openxr", "steamvr"], ..AMASS };

/// A format, its extension, its reader, and its writer with what that can hold. In the order of [`Format`]'s variants.
type Row = (Format, &'static str, Reader, Option<(Writer, Capacity)>);

const FORMATS: [Row; 22] = [
    (Format::Glb, "glb", gltf::read, Some((gltf::write_glb, GLTF))),
    (Format::Gltf, "gltf", gltf::read, Some((gltf::write_gltf, GLTF))),
    (Format::Vrm, "vrm", gltf::read, Some((gltf::write_vrm, VRM))),
    (Format::Fbx, "fbx", fbx::read, Some((fbx::write, FBX))),
    (Format::Bvh, "bvh", bvh::read, Some((bvh::write, TAKE))),
    (Format::Vrma, "vrma", vrma::read, Some((vrma::write, VRMA))),
    (Format::Usd, "usd", usd::read, Some((usd::write_text, USD))),
    (Format::Usda, "usda", usd::read, Some((usd::write_text, USD))),
    (Format::Usdc, "usdc", usd::read, None),
    (Format::Usdz, "usdz", usd::read, Some((usd::write_package, USD))),
    (Format::Dae, "dae", collada::read, Some((collada::write, ANY))),
    (Format::Asf, "asf", acclaim::read_skeleton, Some((acclaim::write_skeleton, SKELETON))),
    (Format::Amc, "amc", acclaim::read_motion, Some((acclaim::write_motion, TAKE))),
    (Format::X3d, "x3d", x3d::read, Some((x3d::write, HANIM))),
    (Format::Npz, "npz", smpl::read_poses, Some((smpl::write_poses, AMASS))),
    (Format::Npy, "npy", smpl::read_positions, Some((smpl::write_positions, POSITIONS))),
    (Format::Obj, "obj", meshes::read_obj, None),
    (Format::Stl, "stl", meshes::read_stl, None),
    (Format::Ply, "ply", meshes::read_ply, None),
    (Format::Anim, "anim", second_life::anim::read, Some((second_life::anim::write, ANIM))),
    (Format::Llmesh, "llmesh", second_life::llmesh::read, Some((second_life::llmesh::write, MESH_ASSET))),
    (Format::Jsonl, "jsonl", hand_stream::read, Some((hand_stream::write, HANDS))),
];

fn extensions(wanted: fn(&Row) -> bool) -> String {
    let listed: Vec<String> =
        FORMATS.iter().filter(|row| wanted(row)).map(|row| format!(".{}", row.1)).collect();
    listed.join(", ")
}

impl Format {
    /// The format of a file name, in any letter case.
    pub fn of(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        FORMATS.iter().find(|row| row.1.eq_ignore_ascii_case(extension)).map(|row| row.0)
    }

    /// Its extension, without the dot.
    pub fn extension(self) -> &'static str {
        FORMATS[self as usize].1
    }

    /// The format to read a file as, or the refusal.
    #[doc(hidden)]
    pub fn to_read(name: &str) -> Result<Self> {
        Self::of(name).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, "its extension is not that of a format that rcsf reads")
                .with_remedy(format!("Export it as one of {}", extensions(|_| true)))
        })
    }

    /// What a file of this name can hold. Refuses a name that no writer takes.
    #[doc(hidden)]
    pub fn capacity(name: &str) -> Result<Capacity> {
        Self::writer(name).map(|(_, capacity)| capacity)
    }

    fn writer(name: &str) -> Result<(Writer, Capacity)> {
        Self::of(name).and_then(|format| FORMATS[format as usize].3).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, "its extension is not that of a format that rcsf writes")
                .with_remedy(format!(
                    "End the output's name with one of {}",
                    extensions(|row| row.3.is_some())
                ))
        })
    }

    /// Reads a file's bytes into a sound Asset.
    #[doc(hidden)]
    pub fn read(
        self,
        bytes: &[u8],
        side_files: &dyn Resolver,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Asset> {
        self.read_with(bytes, side_files, ReadOptions::default(), budget, report)
    }

    /// The same, with what some formats need to be told.
    #[doc(hidden)]
    pub fn read_with(
        self,
        bytes: &[u8],
        side_files: &dyn Resolver,
        options: ReadOptions<'_>,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Asset> {
        check_input(bytes, budget)?;
        let asset = (FORMATS[self as usize].2)(Reading { bytes, side_files, options, budget, report })?;
        asset.check(budget)?;
        Ok(asset)
    }

    /// Writes an Asset in the format of the file name `name`. That file comes first, then its side files.
    #[doc(hidden)]
    pub fn write(asset: &Asset, name: &str, budget: &Budget, report: &mut Report) -> Result<Vec<OutputFile>> {
        Self::write_with(asset, name, WriteSpace::default(), budget, report)
    }

    /// The same in a unit and with an up axis, which the format must allow. It must have room for the clips.
    #[doc(hidden)]
    pub fn write_with(
        asset: &Asset,
        name: &str,
        space: WriteSpace,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Vec<OutputFile>> {
        let (write, writing) = (Self::writer(name)?.0, Writing { name, space, budget, report });
        let is_gltf = matches!(Self::of(name), Some(Self::Glb | Self::Gltf | Self::Vrm));
        // A VRM animation may be of the face alone.
        if asset.nodes.is_empty() && !is_gltf && Self::of(name) != Some(Self::Vrma) {
            let error =
                Error::new(ErrorKind::Unsupported, "the input has no node, and only glTF can be empty");
            return Err(error.with_remedy("Look at it with `rcsf inspect`"));
        }
        let write = |asset: &Asset, writing| {
            if !is_gltf {
                crate::export::check_sizes(asset, budget)?;
            }
            write(asset, writing)
        };
        let materials =
            if is_gltf { Cow::Borrowed(&asset.materials[..]) } else { asset.materials_with_diffuse() };
        if (space.unit, space.up) == (1.0, Axis::Y) && matches!(materials, Cow::Borrowed(_)) {
            return write(asset, writing);
        }
        let mut converted = Asset { materials: materials.into_owned(), ..asset.clone() };
        converted.convert_space(&asset.check(budget)?, space.up.turn_to_y().conjugate(), space.unit.recip());
        write(&converted, writing)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.extension())
    }
}
