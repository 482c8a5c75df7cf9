//! Finds the expressions that make a character's morph weights.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rcsf_scene::{Asset, Clip, Code, MeshId, NodeId, Pose, Target};

use crate::job::{Note, Notes};

const AS_CUSTOM: Note = Note(
    Code::changed("morphs-as-expressions"),
    "morph targets that no expression accounts for became custom expressions of their own names",
);

/// A weight that stays this near its resting one is not animated.
const AT_REST: f32 = 1e-4;

/// An expression's name, and the index and the full weight of each of its shapes.
type Recipe<'a> = (&'a str, Vec<(usize, f32)>);

/// Takes a clip's poses one after another.
pub(super) struct Unmixer<'a> {
    asset: &'a Asset,
    /// The morph targets that the clip moves, each on the first node that shows its mesh.
    shapes: Vec<(NodeId, MeshId, usize)>,
    /// Those with the most shapes first, so that a blink is not taken for two winks.
    recipes: Vec<Recipe<'a>>,
    /// For each recipe and then each shape, its weight in every frame.
    curves: Vec<Vec<f32>>,
}

impl<'a> Unmixer<'a> {
    pub fn new(asset: &'a Asset, clip: &Clip) -> Self {
        let (rest, mut shapes, mut index_of) = (asset.rest_pose().morph_weights, Vec::new(), HashMap::new());
        for track in &clip.tracks {
            let Target::MorphWeights(node) = track.target else { continue };
            let Some(mesh) = asset.nodes[node].mesh else { continue };
            for (morph, resting) in rest[node].iter().enumerate() {
                let mut values = track.values.iter().skip(morph).step_by(rest[node].len());
                if values.any(|value| (value - resting).abs() > AT_REST) {
                    index_of.entry((mesh, morph)).or_insert_with(|| {
                        shapes.push((node, mesh, morph));
                        shapes.len() - 1
                    });
                }
            }
        }
        let recipes = asset.expressions.iter().filter_map(|expression| {
            let bound = expression.shapes.iter().filter(|shape| shape.weight > 0.0);
            let parts = bound.map(|shape| Some((*index_of.get(&(shape.mesh, shape.morph))?, shape.weight)));
            let parts: Vec<(usize, f32)> = parts.collect::<Option<_>>()?;
            (!parts.is_empty()).then_some((expression.name.as_str(), parts))
        });
        let mut recipes: Vec<Recipe<'a>> = recipes.collect();
        recipes.sort_by_key(|(_, parts)| std::cmp::Reverse(parts.len()));
        Self { asset, curves: vec![Vec::new(); recipes.len() + shapes.len()], shapes, recipes }
    }

    /// The numbers that it keeps of each frame.
    pub fn width(&self) -> usize {
        self.curves.len()
    }

    /// Each expression in turn takes as much as all of its shapes have left.
    pub fn push(&mut self, pose: &Pose) {
        let mut left: Vec<f32> =
            self.shapes.iter().map(|&(node, _, morph)| pose.morph_weights[node][morph]).collect();
        let (of_recipes, of_shapes) = self.curves.split_at_mut(self.recipes.len());
        for ((_, parts), curve) in self.recipes.iter().zip(of_recipes) {
            let weight = parts.iter().map(|&(shape, full)| left[shape] / full).fold(1.0, f32::min).max(0.0);
            parts.iter().for_each(|&(shape, full)| left[shape] -= weight * full);
            curve.push(weight);
        }
        of_shapes.iter_mut().zip(left).for_each(|(curve, weight)| curve.push(weight.clamp(0.0, 1.0)));
    }

    /// The weights in every frame of each expression that is ever used.
    pub fn finish(self, notes: &mut Notes) -> BTreeMap<String, Vec<f32>> {
        let of_shapes = self.shapes.iter().map(|&(node, mesh, morph)| {
            let name = self.asset.meshes[mesh].morph_names.get(morph).filter(|name| !name.is_empty());
            name.cloned().unwrap_or_else(|| format!("{} {morph}", self.asset.node_label(node)))
        });
        let names = self.recipes.iter().map(|(name, _)| (*name).to_owned()).chain(of_shapes);
        let (mut expressions, mut custom) = (BTreeMap::<String, Vec<f32>>::new(), BTreeSet::new());
        for (index, (name, curve)) in names.zip(self.curves).enumerate() {
            if curve.iter().any(|&weight| weight > AT_REST) {
                custom.extend((index >= self.recipes.len()).then(|| name.clone()));
                // A head and its teeth often have shapes of one name.
                let merged = expressions.entry(name).or_insert_with(|| vec![0.0; curve.len()]);
                merged.iter_mut().zip(curve).for_each(|(merged, weight)| *merged = merged.max(weight));
            }
        }
        custom.into_iter().for_each(|name| notes.add(AS_CUSTOM, name));
        expressions
    }
}
