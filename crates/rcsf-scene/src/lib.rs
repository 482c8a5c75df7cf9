//! The typed scene that every rcsf operation works on, and the budget, report and error that
//! travel with it. Knows nothing of anatomy or files.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod asset;
mod avatar;
mod bone;
mod budget;
mod clip;
mod deform;
mod edit;
mod error;
mod expression;
mod hierarchy;
mod id;
mod material;
mod mesh;
mod pack;
mod placement;
mod pose;
mod report;
mod soundness;
mod space;
mod threads;
mod transform;
mod weights;

pub use asset::{Asset, Carried, CarriedAccessor, DeclaredMap, Extra, Node, NodeKind, Scene, Skin};
pub use avatar::*;
pub use bone::Bone;
pub use budget::{Budget, Cancel, Limit, Progress};
pub use clip::{Clip, Interpolation, Target, Track, node_property};
pub use deform::Surface;
pub use edit::{Bake, Edit};
pub use error::{Error, ErrorKind, Result};
pub use expression::{Expression, ExpressionShape, MaterialChange, Override};
pub use hierarchy::Hierarchy;
pub use id::{ImageId, MaterialId, MeshId, NodeId, SamplerId, SkinId, TextureId};
pub use material::{
    AlphaMode, Image, ImageData, Material, Sampler, Texture, TextureUse, Wrap, linear_to_srgb, srgb_to_linear,
};
pub use mesh::{CustomAttribute, Influences, Mesh, Morph, Primitive, Topology, Vertices};
pub use pack::{Pack, Packer, Unpacker};
pub use placement::Placement;
pub use pose::Pose;
pub use report::{Code, Finding, FindingKind, Report};
pub use space::{Axis, SourceSpace};
pub use transform::{Hemisphere, Transform, rotation_angle};
