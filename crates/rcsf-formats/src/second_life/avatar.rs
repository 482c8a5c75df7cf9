//! What a viewer draws: one avatar in some uploads, playing an animation.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use rcsf_scene::{Asset, Clip, Code, ImageId, MaterialId, NodeId, Report, SamplerId, Target, TextureId};
use rcsf_skeleton::bento::{MOST_INFLUENCES, MOST_JOINTS, Platform, Stock, Worn, WornMesh};

const SKIN_DISABLED: Code = Code::warning("worn-skin-disabled");
const UPLOAD_FAULT: Code = Code::warning("worn-upload-fault");
const SIDEWAYS: Code = Code::warning("worn-sideways");
const OFFSET_ASSUMED: Code = Code::assumed("worn-pelvis-offset");

/// The upload dialog shows an offset to the millimetre.
const LEAST_OFFSET: f64 = 0.0005;

/// Wears decoded files, one after another.
#[derive(Clone, Debug, Default)]
pub struct Wearer(Worn);

impl Wearer {
    /// Puts on a file that was decoded for `platform`, and reports what will look wrong.
    pub fn wear(&mut self, mut worn: Worn, platform: Platform, report: &mut Report) {
        worn.remarks.iter().for_each(|remark| report.add(UPLOAD_FAULT, &remark.message));
        // An asset has been through an uploader already.
        let is_by_position = platform == Platform::SecondLife && worn.pelvis_offset.is_none();
        for mesh in &mut worn.meshes {
            if let Some(reason) = refusal(mesh) {
                let message =
                    format!("the mesh {:?} {reason}, so it does not move with the avatar", mesh.name);
                report.add(SKIN_DISABLED, message);
                mesh.joints.clear();
            }
            settle_weights(mesh, is_by_position);
        }
        if is_by_position && is_sideways(&worn) {
            report.add(SIDEWAYS, "it arrives sideways; if it is for Homeworldz, give --as-worn=homeworldz");
        }
        for material in &mut worn.looks.materials {
            material.double_sided &= platform == Platform::Homeworldz;
        }
        let first = append_looks(&mut self.0.looks, worn.looks);
        let faces = worn.meshes.iter_mut().flat_map(|mesh| &mut mesh.faces);
        faces.for_each(|face| face.material = face.material.map(|own| MaterialId(first + own.0)));
        self.0.meshes.extend(worn.meshes);
        self.0.pelvis_offset = worn.pelvis_offset.or(self.0.pelvis_offset);
    }

    /// The avatar over a floor at height 0. `clip` is for the stock avatar, as [`super::play_as_uploaded`] gives it.
    pub fn to_asset(&self, mut clip: Option<Clip>, report: &mut Report) -> Asset {
        let (stock, pelvis, mut asset) = (Stock::get(), NodeId(Stock::PELVIS), self.0.to_asset());
        let positions = self.0.positions();
        let grounding = stock.pelvis_offset(&positions);
        // A file that has its pelvis at the origin, or overrides only some joints, does not say where its soles are.
        let is_sunk = stock.world(&positions)[stock.index("mAnkleLeft")].translation.z < 0.0;
        let offset = self.0.pelvis_offset.unwrap_or(if is_sunk { 0.0 } else { grounding });
        if self.0.pelvis_offset.is_none() && offset.abs() >= LEAST_OFFSET {
            let message =
                format!("it stands as if uploaded with joint positions and a Z offset of {offset:.3} m");
            report.add(OFFSET_ASSUMED, message);
        }
        let standing = &mut asset.nodes[pelvis].rest.translation;
        *standing += DVec3::Y * (offset - grounding);
        let shift = *standing - Platform::SecondLife.to_world() * stock.joints[pelvis.0].rest.translation;
        let tracks = clip.iter_mut().flat_map(|clip| &mut clip.tracks);
        for track in tracks.filter(|track| track.target == Target::Translation(pelvis)) {
            let parts = track.values.iter_mut().zip(shift.as_vec3().to_array().into_iter().cycle());
            parts.for_each(|(part, by)| *part += by);
        }
        Asset { clips: clip.into_iter().collect(), ..asset }
    }
}

/// Why a viewer does not skin a mesh.
fn refusal(mesh: &WornMesh) -> Option<String> {
    let unknown = mesh.joints.iter().find(|joint| Stock::get().find(&joint.name).is_none());
    match (unknown, mesh.joints.len()) {
        (Some(joint), _) => Some(format!("lists {:?}, which is no Bento joint", joint.name)),
        (_, 0) => Some("has no Bento joints".to_owned()),
        (_, count) => (count > MOST_JOINTS).then(|| format!("lists {count} joints, over {MOST_JOINTS}")),
    }
}

/// Keeps each vertex's four heaviest weights. An uploader stores them by position, where the last vertex wins, and a
/// viewer gives a vertex that has none to the first joint.
fn settle_weights(mesh: &mut WornMesh, is_by_position: bool) {
    // Adding zero makes -0 the same place as 0.
    let key = |at: glam::Vec3| (at + 0.0).to_array().map(f32::to_bits);
    let mut lists: Vec<_> = mesh.faces.iter().map(|face| Arc::clone(&face.vertices)).collect();
    let mut seen = std::collections::HashSet::new();
    lists.retain(|list| seen.insert(Arc::as_ptr(list)));
    let vertices = lists.iter().flat_map(|list| (0..list.positions.len()).map(move |vertex| (list, vertex)));
    let last_at: HashMap<_, _> =
        vertices.filter(|_| is_by_position).map(|(list, i)| (key(list.positions[i]), (list, i))).collect();
    let settle = |old: &Arc<rcsf_scene::Vertices>| {
        let mut new = Arc::clone(old);
        Arc::make_mut(&mut new).reweigh(|vertex, shares| {
            let &(list, vertex) = last_at.get(&key(old.positions[vertex])).unwrap_or(&(old, vertex));
            shares.clear();
            shares.extend(list.influences_of(vertex).map(|(slot, weight)| (slot as u16, weight)));
            shares.sort_by(|a, b| b.1.total_cmp(&a.1));
            shares.truncate(MOST_INFLUENCES);
            shares.extend(shares.is_empty().then_some((0, 1.0)));
        });
        (Arc::as_ptr(old), new)
    };
    let settled: HashMap<_, _> = lists.iter().map(settle).collect();
    mesh.faces.iter_mut().for_each(|face| face.vertices = Arc::clone(&settled[&Arc::as_ptr(&face.vertices)]));
}

/// Whether the left hip lies in front of the right one more than beside it.
fn is_sideways(worn: &Worn) -> bool {
    let (stock, positions) = (Stock::get(), worn.positions());
    let across = positions[stock.index("mHipLeft")] - positions[stock.index("mHipRight")];
    across.x > across.y.abs()
}

/// Moves one Asset's materials to the end of another's, and returns the index of the first.
fn append_looks(all: &mut Asset, more: Asset) -> usize {
    let (first, textures) = (all.materials.len(), all.textures.len());
    for mut material in more.materials {
        // The preview draws only these, and unread JSON would keep the old numbers.
        for used in [&mut material.base_color_texture, &mut material.emissive_texture].into_iter().flatten() {
            used.texture = TextureId(textures + used.texture.0);
        }
        (material.normal_texture, material.occlusion_texture, material.metallic_roughness_texture) =
            Default::default();
        material.extra.clear();
        all.materials.push(material);
    }
    for mut texture in more.textures {
        texture.image = texture.image.map(|own| ImageId(all.images.len() + own.0));
        texture.sampler = texture.sampler.map(|own| SamplerId(all.samplers.len() + own.0));
        texture.extra.clear();
        all.textures.push(texture);
    }
    all.images.extend(more.images);
    all.samplers.extend(more.samplers);
    first
}
