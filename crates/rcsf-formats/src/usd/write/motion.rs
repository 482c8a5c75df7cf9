//! The clip as a SkelAnimation, with the weights of blend shapes and the transforms of meshes that move freely.

use std::collections::HashMap;

use glam::{DAffine3, Quat, Vec3};
use rcsf_scene::{Asset, Budget, Hemisphere, Hierarchy, NodeId, Result};

use super::rig::{Binding, Rig};
use super::text::{Text, identifier, list, tokens, tuple};
use super::{ROOT, SKELETON};
use crate::export::{Frames, legal_names};
use crate::job::Notes;

/// What one mesh needs of the clip.
#[derive(Clone, Default)]
pub(super) struct MeshMotion {
    /// The name of each morph target, as a prim and in the animation.
    pub shapes: Vec<String>,
    /// Its world matrix at each frame, if it moves freely.
    pub places: Vec<DAffine3>,
}

#[derive(Default)]
pub(super) struct Motion {
    pub frames: Option<Frames>,
    /// For each mesh that is shown.
    pub meshes: Vec<MeshMotion>,
    name: String,
    /// For each frame, and each joint.
    translations: Vec<Vec<Vec3>>,
    rotations: Vec<Vec<Quat>>,
    scales: Vec<Vec<Vec3>>,
    /// Each shape's name, and its weight at rest and then at each frame.
    shapes: Vec<(String, Vec<f32>)>,
}

impl Motion {
    pub fn new(
        asset: &Asset,
        hierarchy: &Hierarchy,
        rig: &Rig,
        shown: &[NodeId],
        budget: &Budget,
        notes: &mut Notes,
    ) -> Result<Self> {
        let mut motion = Self { meshes: vec![MeshMotion::default(); shown.len()], ..Self::default() };
        let rest = asset.rest_pose();
        let mut curves: Vec<Vec<f32>> =
            shown.iter().flat_map(|&node| &rest.morph_weights[node]).map(|&weight| vec![weight]).collect();
        let clip = asset.clips.first();
        motion.name =
            legal_names([clip.map_or("", |clip| &clip.name)], "Animation", identifier, notes).concat();
        if let Some(clip) = clip {
            let frames =
                Frames::of(clip, 10 * rig.animated_count() + curves.len() + 16 * shown.len(), budget)?;
            motion.frames = Some(frames);
            frames.play(asset, clip, budget, |_, pose| {
                let world = hierarchy.world(&pose.locals);
                let (locals, _) = rig.pose(&pose.locals, &world);
                let rotations = locals.iter().enumerate().map(|(joint, local)| {
                    let rotation = local.rotation.as_quat();
                    motion.rotations.last().map_or(rotation, |last| rotation.beside(last[joint]))
                });
                motion.rotations.push(rotations.collect());
                motion.translations.push(locals.iter().map(|local| local.translation.as_vec3()).collect());
                motion.scales.push(locals.iter().map(|local| local.scale.as_vec3()).collect());
                let weights = shown.iter().flat_map(|&node| &pose.morph_weights[node]);
                curves.iter_mut().zip(weights).for_each(|(curve, &weight)| curve.push(weight));
                for ((mesh, binding), &node) in motion.meshes.iter_mut().zip(&rig.bindings).zip(shown) {
                    mesh.places.extend(
                        matches!(binding, Binding::Free { is_animated: true, .. }).then_some(world[node]),
                    );
                }
                Ok(())
            })?;
        }
        motion.name_shapes(asset, shown, curves, notes);
        Ok(motion)
    }

    /// An animation drives shapes by name, so two meshes share a name only where they share its weights.
    fn name_shapes(&mut self, asset: &Asset, shown: &[NodeId], curves: Vec<Vec<f32>>, notes: &mut Notes) {
        let (mut curves, mut known, mut places) = (curves.into_iter(), HashMap::new(), Vec::new());
        for mesh in shown.iter().filter_map(|&node| asset.nodes[node].mesh).map(|mesh| &asset.meshes[mesh]) {
            let names =
                (0..mesh.morph_count()).map(|morph| mesh.morph_names.get(morph).map_or("", String::as_str));
            let own = legal_names(names, "Shape", identifier, notes).into_iter().zip(&mut curves).map(
                |(name, curve)| {
                    let bits: Vec<u32> = curve.iter().map(|weight| weight.to_bits()).collect();
                    *known.entry((name.clone(), bits)).or_insert_with(|| {
                        self.shapes.push((name, curve));
                        self.shapes.len() - 1
                    })
                },
            );
            places.push(own.collect::<Vec<usize>>());
        }
        let names = legal_names(self.shapes.iter().map(|shape| shape.0.as_str()), "Shape", identifier, notes);
        for (mesh, places) in self.meshes.iter_mut().zip(places) {
            mesh.shapes = places.into_iter().map(|place| names[place].clone()).collect();
        }
        self.shapes.iter_mut().zip(names).for_each(|(shape, name)| shape.0 = name);
    }

    pub fn has_shapes(&self) -> bool {
        !self.shapes.is_empty()
    }

    /// Within the Skeleton.
    pub fn write(&self, rig: &Rig, text: &mut Text) {
        if self.frames.is_none() && !self.has_shapes() {
            return;
        }
        text.line(format_args!("rel skel:animationSource = </{ROOT}/{SKELETON}/{}>", self.name));
        text.open("SkelAnimation", &self.name, &[]);
        if self.frames.is_some() && rig.animated_count() > 0 {
            text.line(format_args!(
                "uniform token[] joints = {}",
                tokens(&rig.paths[..rig.animated_count()])
            ));
            let vectors =
                |frame: &Vec<Vec3>| list(frame.iter().map(|vector| tuple(vector.to_array()))).to_string();
            text.samples("float3[] translations", self.translations.iter().map(vectors));
            let rotations =
                self.rotations.iter().map(|frame| list(frame.iter().map(|q| tuple([q.w, q.x, q.y, q.z]))));
            text.samples("quatf[] rotations", rotations);
            let scales = if self.scales.iter().all(|frame| *frame == self.scales[0]) {
                &self.scales[..1]
            } else {
                &self.scales
            };
            text.samples("half3[] scales", scales.iter().map(vectors));
        }
        if self.has_shapes() {
            let names: Vec<&String> = self.shapes.iter().map(|shape| &shape.0).collect();
            text.line(format_args!("uniform token[] blendShapes = {}", tokens(&names)));
            let weights = |place: usize| list(self.shapes.iter().map(move |shape| shape.1[place]));
            text.line(format_args!("float[] blendShapeWeights = {}", weights(0)));
            if self.shapes.iter().any(|(_, curve)| curve.iter().any(|&weight| weight != curve[0])) {
                text.samples("float[] blendShapeWeights", (1..self.shapes[0].1.len()).map(weights));
            }
        }
        text.close();
    }
}
