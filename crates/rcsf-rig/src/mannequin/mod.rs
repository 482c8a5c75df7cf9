//! The built-in body. Like an artist's lay figure, it is a set of closed shells that meet at rounded
//! joints, so that linear skinning neither pinches a shoulder nor wrings a wrist.

mod body;
mod hand;
mod loft;
mod shell;
mod skeleton;

pub(crate) use skeleton::joint_places;

use std::sync::Arc;

use glam::{Vec3, vec3};
use rcsf_scene::{
    Asset, Influences, Material, MaterialId, Mesh, MeshId, Node, Primitive, SkinId, SourceSpace, Vertices,
};
use rcsf_skeleton::Joint;

use loft::Surface;

const NAME: &str = "Mannequin";

/// Name, linear colour and roughness, in the order of [`shell::Paint`].
const MATERIALS: [(&str, [f64; 4], f64); 3] = [
    ("Shell", [0.66, 0.66, 0.64, 1.0], 0.5),
    ("Flex", [0.055, 0.065, 0.085, 1.0], 0.7),
    ("Accent", [0.85, 0.24, 0.04, 1.0], 0.4),
];

/// A neutral figure 1.75 m tall, as one skinned mesh on the RCSF skeleton. It stands on y = 0 in RCSF's
/// T-pose: facing +Z, left at +X, palms down.
pub fn mannequin() -> Asset {
    let mut asset = Asset { space: SourceSpace::METRES_Y_UP, ..Asset::default() };
    let joints = skeleton::add_to(&mut asset);

    let mut builder = MeshBuilder { joints: &joints, ..MeshBuilder::default() };
    for shell in body::shells().into_iter().chain(hand::shells()) {
        let surface = Surface::of(&shell);
        builder.add(&surface, false);
        if shell.paired {
            builder.add(&surface, true);
        }
    }
    asset.meshes.push(builder.finish());
    asset.materials.extend(MATERIALS.map(|(name, base_color, roughness)| Material {
        name: name.into(),
        base_color,
        roughness,
        metallic: 0.0,
        ..Material::default()
    }));
    let holder = Node { name: NAME.into(), mesh: Some(MeshId(0)), skin: Some(SkinId(0)), ..Node::default() };
    asset.add_node(holder, None);
    asset
}

#[derive(Default)]
struct MeshBuilder<'a> {
    /// The joint in each slot of the skin.
    joints: &'a [Joint],
    vertices: Vertices,
    influences: Influences,
    /// For each material.
    indices: [Vec<u32>; MATERIALS.len()],
}

impl MeshBuilder<'_> {
    fn add(&mut self, surface: &Surface, mirrored: bool) {
        let first = self.vertices.positions.len() as u32;
        let reflection = if mirrored { vec3(-1.0, 1.0, 1.0) } else { Vec3::ONE };
        self.vertices.positions.extend(surface.positions.iter().map(|position| position * reflection));
        self.vertices.normals.extend(surface.normals.iter().map(|normal| normal * reflection));
        for weights in &surface.weights {
            let (mut slots, mut shares) = ([0; 4], [0.0; 4]);
            for (place, &(joint, share)) in weights.iter().enumerate() {
                let joint = if mirrored { joint.mirrored() } else { joint };
                let slot = self.joints.iter().position(|&other| other == joint);
                slots[place] = slot.expect("shells name only joints of the skeleton") as u16;
                shares[place] = share;
            }
            self.influences.slots.push(slots);
            self.influences.weights.push(shares);
        }
        for &(paint, [a, b, c]) in &surface.triangles {
            let corners = if mirrored { [a, c, b] } else { [a, b, c] };
            self.indices[paint as usize].extend(corners.map(|corner| first + corner));
        }
    }

    fn finish(self) -> Mesh {
        let vertices = Arc::new(Vertices { influences: vec![self.influences], ..self.vertices });
        let primitives = self.indices.into_iter().enumerate().map(|(material, indices)| Primitive {
            vertices: vertices.clone(),
            indices: Some(Arc::new(indices)),
            material: Some(MaterialId(material)),
            ..Primitive::default()
        });
        Mesh { name: NAME.into(), primitives: primitives.collect(), ..Mesh::default() }
    }
}
