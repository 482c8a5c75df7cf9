//! The one check that every reader ends with. After it, no index can be out of range and no number NaN.

use std::collections::HashSet;
use std::sync::Arc;

use crate::{Asset, Budget, Error, Hierarchy, Limit, Mesh, Node, Result, Target, Track, Vertices};

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::corrupt(otherwise)) }
}

/// Checks each item of a list, naming the first that fails.
fn each<T>(noun: &str, items: &[T], mut check: impl FnMut(&T) -> Result<()>) -> Result<()> {
    let mut numbered = items.iter().enumerate();
    numbered.try_for_each(|(index, item)| check(item).map_err(|error| error.at(format!("{noun} {index}"))))
}

/// Has no early exit, so that it is vectorised.
fn all_finite(numbers: impl IntoIterator<Item = f32>) -> bool {
    numbers.into_iter().fold(true, |finite, number| finite & number.is_finite())
}

impl Asset {
    /// Checks that the Asset is sound and within the budget, and returns its hierarchy.
    pub fn check(&self, budget: &Budget) -> Result<Hierarchy> {
        budget.check(Limit::Nodes, self.nodes.len() as u64)?;
        let hierarchy = Hierarchy::new(&self.nodes)?;
        budget.check(
            Limit::Depth,
            self.node_ids().map(|node| hierarchy.depth(node) as u64).max().unwrap_or(0),
        )?;
        let tracks = self.clips.iter().flat_map(|clip| &clip.tracks);
        budget.check(Limit::Keys, tracks.map(|track| track.times.len() as u64).sum())?;

        let mut checked = HashSet::new();
        let mut vertex_count = 0;
        each("mesh", &self.meshes, |mesh| {
            for list in mesh.distinct_vertices().filter(|list| checked.insert(std::ptr::from_ref(*list))) {
                vertex_count += list.positions.len() as u64;
                budget.check(Limit::Vertices, vertex_count)?;
                check_vertices(list)?;
            }
            self.check_mesh(mesh)
        })?;
        let slots_used: Vec<usize> = self.meshes.iter().map(slots_used).collect();
        each("node", &self.nodes, |node| self.check_node(node, &slots_used))?;
        let mut checked = HashSet::new();
        each("clip", &self.clips, |clip| {
            clip.tracks.iter().try_for_each(|track| {
                if checked.insert(Arc::as_ptr(&track.times)) {
                    check_times(&track.times)?;
                }
                self.check_track(track)
            })
        })?;
        self.check_references()?;
        Ok(hierarchy)
    }

    fn check_references(&self) -> Result<()> {
        let is_node = |node: &crate::NodeId| node.0 < self.nodes.len();
        each("skin", &self.skins, |skin| {
            require(skin.joints.iter().chain(&skin.skeleton).all(is_node), "a joint does not exist")?;
            require(skin.inverse_binds.len() == skin.joints.len(), "it lacks inverse bind matrices")?;
            let finite = skin.inverse_binds.iter().all(|matrix| matrix.as_affine3a().is_finite());
            require(finite, "an inverse bind matrix is not finite")
        })?;
        each("scene", &self.scenes, |scene| {
            require(scene.roots.iter().all(is_node), "a node does not exist")
        })?;
        each("material", &self.materials, |material| {
            require(
                material.textures().all(|used| used.texture.0 < self.textures.len()),
                "a texture does not exist",
            )
        })?;
        each("texture", &self.textures, |texture| {
            require(
                texture.image.is_none_or(|image| image.0 < self.images.len()),
                "its image does not exist",
            )?;
            require(texture.sampler.is_none_or(|id| id.0 < self.samplers.len()), "its sampler does not exist")
        })?;
        each("expression", &self.expressions, |expression| {
            let is_sound = |shape: &crate::ExpressionShape| {
                let mesh = self.meshes.get(shape.mesh.0);
                mesh.is_some_and(|mesh| shape.morph < mesh.morph_count()) && shape.weight.is_finite()
            };
            require(
                expression.shapes.iter().all(is_sound),
                "a morph target does not exist, or its weight is not finite",
            )?;
            let mut materials = expression.materials.iter();
            require(materials.all(|bind| bind.0.0 < self.materials.len()), "a material does not exist")
        })?;
        require(
            self.avatar.as_ref().is_none_or(|avatar| avatar.is_sound(self)),
            "its VRM data refers to something that does not exist",
        )?;
        let mut declared = self.declared_map.iter().flat_map(|map| &map.joints);
        require(
            declared.all(|(_, node)| is_node(node)),
            "the humanoid table names a node that does not exist",
        )?;
        require(
            self.default_scene.is_none_or(|scene| scene < self.scenes.len()),
            "the default scene does not exist",
        )
    }

    fn check_mesh(&self, mesh: &Mesh) -> Result<()> {
        require(all_finite(mesh.morph_weights.iter().copied()), "a morph weight is not finite")?;
        mesh.primitives.iter().try_for_each(|primitive| {
            let highest = primitive.indices.as_ref().and_then(|indices| indices.iter().copied().max());
            let in_range = highest.is_none_or(|index| (index as usize) < primitive.vertices.positions.len());
            require(in_range, "an index is past the last vertex")?;
            let material = primitive.material.is_none_or(|material| material.0 < self.materials.len());
            require(material, "a material does not exist")?;
            let alike = primitive.vertices.morphs.len() == mesh.morph_count();
            require(alike, "its primitives have different numbers of morph targets")
        })
    }

    fn check_node(&self, node: &Node, slots_used: &[usize]) -> Result<()> {
        require(node.rest.is_finite(), "its transform is not finite")?;
        require(node.rest.rotation.is_normalized(), "its rotation is not a unit quaternion")?;
        require(all_finite(node.morph_weights.iter().copied()), "a morph weight is not finite")?;
        require(node.mesh.is_none_or(|mesh| mesh.0 < self.meshes.len()), "its mesh does not exist")?;
        require(node.skin.is_none_or(|skin| skin.0 < self.skins.len()), "its skin does not exist")?;
        let fits = node
            .mesh
            .zip(node.skin)
            .is_none_or(|(mesh, skin)| slots_used[mesh] <= self.skins[skin].joints.len());
        require(fits, "its mesh is weighted to a joint that its skin does not list")
    }

    fn check_track(&self, track: &Track) -> Result<()> {
        require(
            track.target.node().is_none_or(|node| node.0 < self.nodes.len()),
            "an animated node does not exist",
        )?;
        let width = match track.target {
            Target::Translation(_) | Target::Scale(_) => 3,
            Target::Rotation(_) | Target::Gaze => 4,
            Target::Expression(_) => 1,
            Target::MorphWeights(node) => {
                self.nodes[node].mesh.map_or(0, |mesh| self.meshes[mesh].morph_count())
            }
            Target::Other { .. } => track.width(),
        };
        let expected = track.times.len() * track.values_per_key() * width;
        require(width > 0 && track.values.len() == expected, "a track's values do not match its key times")?;
        require(all_finite(track.values.iter().copied()), "a key is not a finite number")
    }
}

fn check_times(times: &[f32]) -> Result<()> {
    require(!times.is_empty(), "a track has no keys")?;
    require(all_finite(times.iter().copied()), "a key's time is not a finite number")?;
    require(times.windows(2).all(|pair| pair[0] < pair[1]), "a track's key times do not rise")
}

/// One more than the highest skin slot that carries weight.
fn slots_used(mesh: &Mesh) -> usize {
    let sets = mesh.distinct_vertices().flat_map(|list| &list.influences);
    // With no branch and in 32 bits, so that it is vectorised.
    let used =
        |most: i32, (&slot, &weight): (&u16, &f32)| most.max((i32::from(slot) + 1) * i32::from(weight > 0.0));
    let of_set =
        sets.map(|set| set.slots.as_flattened().iter().zip(set.weights.as_flattened()).fold(0, used));
    of_set.max().unwrap_or(0) as usize
}

fn check_vertices(list: &Vertices) -> Result<()> {
    let count = list.positions.len();
    let morphs = || list.morphs.iter().flat_map(|morph| [&morph.positions, &morph.normals, &morph.tangents]);
    let custom = || list.custom.iter().chain(list.morphs.iter().flat_map(|morph| &morph.custom));

    let mut optional = [list.normals.len(), list.tangents.len()].into_iter().chain(morphs().map(Vec::len));
    let mut required = (list.uvs.iter().map(Vec::len))
        .chain(list.colors.iter().map(Vec::len))
        .chain(list.influences.iter().flat_map(|set| [set.slots.len(), set.weights.len()]));
    let same_length = optional.all(|length| length == 0 || length == count)
        && required.all(|length| length == count)
        && custom().all(|attribute| attribute.values.len() == count * attribute.width);
    require(same_length, "its vertex attributes differ in length")?;

    let finite = morphs()
        .chain([&list.positions, &list.normals])
        .all(|v| all_finite(v.iter().flat_map(|v| v.to_array())))
        && list
            .colors
            .iter()
            .chain([&list.tangents])
            .all(|v| all_finite(v.iter().flat_map(|v| v.to_array())))
        && list.uvs.iter().all(|set| all_finite(set.iter().flat_map(|uv| uv.to_array())))
        && list.influences.iter().all(|set| all_finite(set.weights.as_flattened().iter().copied()))
        && custom().all(|attribute| all_finite(attribute.values.iter().copied()));
    require(finite, "a vertex has a value that is not a finite number")
}
