//! Changes to how a file says something, and not to what it shows.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3, Quat, Vec3};
use rcsf_scene::{Node, NodeId, Target, Transform};

use super::Model;

/// The turn from +Y up to +Z up.
pub fn z_up() -> DQuat {
    DQuat::from_rotation_x(FRAC_PI_2)
}

/// The 24 turns that take axes to axes, starting with none.
pub fn axis_orientations() -> Vec<DQuat> {
    let axes = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let pairs = axes().flat_map(|x| axes().filter(move |y| x.dot(*y) == 0.0).map(move |y| (x, y)));
    pairs.map(|(x, y)| DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)))).collect()
}

/// A number from -1 to 1 that its arguments fix.
pub fn noise(seed: u64, index: usize) -> f64 {
    ((seed % 1_000_003) as f64 * 12.9898 + index as f64 * 78.233).sin().mul_add(43_758.545, 0.5).fract()
}

/// A known rig's own name for the RCSF joint `label`.
pub fn name_in(rig: &str, label: &str) -> Option<&'static str> {
    let mut table = rcsf_skeleton::KnownRig::named(rig).unwrap().joints();
    table.find(|(_, role)| role.to_string() == label).map(|(name, _)| name)
}

/// New axes and a new unit, as seen in the old ones.
#[derive(Clone, Copy)]
struct Basis(DQuat, f64);

impl Basis {
    const SAME: Self = Self(DQuat::IDENTITY, 1.0);

    /// That of a space in which the body appears turned by `turn`, and one unit is `unit` metres.
    fn of_space(turn: DQuat, unit: f64) -> Self {
        Self(turn.conjugate(), unit)
    }

    fn old_to_new(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(DVec3::splat(1.0 / self.1), self.0.conjugate(), DVec3::ZERO)
    }
}

impl Model {
    /// Names each node from its label and its index.
    pub fn renamed(mut self, name: impl Fn(&str, usize) -> String) -> Self {
        for (index, node) in self.scene.nodes.iter_mut().enumerate() {
            node.name = name(&self.truths[index].label, index);
        }
        self
    }

    /// Gives some nodes other names. A `*` stands for `Left` or `Right`, in both label and name.
    pub fn with_names(mut self, names: &[(&str, &str)]) -> Self {
        for ((label, name), side) in names.iter().flat_map(|pair| [(pair, "Left"), (pair, "Right")]) {
            let node = self.node(&label.replace('*', side));
            self.scene.nodes[node].name = name.replace('*', side);
        }
        self
    }

    /// Gives the joints a known rig's names, behind a prefix. The other nodes are named by their labels.
    pub fn named_as(self, rig: &str, prefix: &str) -> Self {
        self.renamed(|label, _| {
            name_in(rig, label).map_or(label.to_owned(), |name| format!("{prefix}{name}"))
        })
    }

    /// Names every node `bone_N`, by its index.
    pub fn anonymous(self) -> Self {
        self.renamed(|_, index| format!("bone_{index}"))
    }

    /// Lists the nodes, and each node's children, in another order.
    pub fn shuffled(mut self, seed: u64) -> Self {
        let mut order: Vec<usize> = (0..self.truths.len()).collect();
        order.sort_by(|&a, &b| noise(seed, a).total_cmp(&noise(seed, b)));
        let renumber = |node: &mut NodeId| node.0 = order.iter().position(|&old| old == node.0).unwrap();
        self.truths = order.iter().map(|&old| self.truths[old].clone()).collect();
        self.scene.nodes = order.iter().map(|&old| self.scene.nodes[old].clone()).collect();
        for node in &mut self.scene.nodes {
            node.children.iter_mut().for_each(renumber);
            node.children.sort();
        }
        self.scene.skins.iter_mut().flat_map(|skin| &mut skin.joints).for_each(renumber);
        for track in self.scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            if let Target::Rotation(node) | Target::Translation(node) = &mut track.target {
                renumber(node);
            }
        }
        self
    }

    /// Turns each node's axes at random.
    pub fn with_random_axes(self, seed: u64) -> Self {
        self.with_axes(|node| {
            DQuat::from_array([0, 1, 2, 3].map(|i| noise(seed, 4 * node.0 + i))).normalize()
        })
    }

    /// Turns each node's +X along its bone, so that with no rotations the body is a line.
    pub fn with_bones_along_x(self) -> Self {
        let bone = |truth: &super::model::Truth| truth.bone_to_node.transform_vector3(truth.tip);
        let bones: Vec<DVec3> = self.truths.iter().map(|truth| bone(truth).normalize_or(DVec3::X)).collect();
        self.with_axes(|node| DQuat::from_rotation_arc(DVec3::X, bones[node]))
    }

    /// Writes all numbers in a space where the body appears turned by `turn`, and a unit is `unit` metres.
    pub fn in_space(mut self, turn: DQuat, unit: f64) -> Self {
        let basis = Basis::of_space(turn, unit);
        self.rebase(basis, |_| basis);
        self.with_mesh_space(basis.old_to_new())
    }

    /// As [`Model::in_space`], under a node labelled `Wrapper` that undoes it.
    pub fn wrapped(self, turn: DQuat, unit: f64) -> Self {
        let basis = Basis::of_space(turn, unit);
        let mut model = self.under("Wrapper", Transform::IDENTITY);
        model.rebase(Basis::SAME, |_| basis);
        model.with_mesh_space(basis.old_to_new())
    }

    /// Moves the vertices by a matrix, and folds its inverse into the inverse binds.
    pub fn with_mesh_space(mut self, matrix: DAffine3) -> Self {
        for primitive in self.scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            for position in &mut Arc::make_mut(&mut primitive.vertices).positions {
                *position = matrix.transform_point3(position.as_dvec3()).as_vec3();
            }
        }
        for inverse_bind in self.scene.skins.iter_mut().flat_map(|skin| &mut skin.inverse_binds) {
            *inverse_bind *= matrix.inverse();
        }
        self
    }

    /// Puts everything under a new node. This is no disguise: the body moves with it.
    pub fn under(mut self, label: &str, rest: Transform) -> Self {
        let children = self.hierarchy().roots().collect();
        self.add_node(label, Node { rest, children, ..Node::default() }, None);
        self
    }

    pub(super) fn hierarchy(&self) -> rcsf_scene::Hierarchy {
        rcsf_scene::Hierarchy::new(&self.scene.nodes).unwrap()
    }

    pub(super) fn with_axes(mut self, turn: impl Fn(NodeId) -> DQuat) -> Self {
        self.rebase(Basis::SAME, |node| Basis(turn(node), 1.0));
        self
    }

    /// Gives the world and each node a new basis, and rewrites rests, keys and binds to show the same.
    fn rebase(&mut self, world: Basis, own: impl Fn(NodeId) -> Basis) {
        let hierarchy = self.hierarchy();
        let above = |node| hierarchy.parent(node).map_or(world, &own);
        let translation = |node, old: DVec3| above(node).old_to_new().transform_vector3(old);
        let rotation = |node, old: DQuat| above(node).0.conjugate() * old * own(node).0;
        for node in self.scene.node_ids() {
            let (rest, truth) = (&mut self.scene.nodes[node].rest, &mut self.truths[node]);
            (rest.translation, rest.rotation) =
                (translation(node, rest.translation), rotation(node, rest.rotation));
            rest.scale *= own(node).1 / above(node).1;
            truth.bone_to_node = own(node).old_to_new() * truth.bone_to_node;
        }
        for track in self.scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            let width = track.width();
            for key in track.values.chunks_exact_mut(width) {
                match track.target {
                    Target::Translation(node) => {
                        translation(node, Vec3::from_slice(key).as_dvec3()).as_vec3().write_to_slice(key)
                    }
                    Target::Rotation(node) => {
                        rotation(node, Quat::from_slice(key).as_dquat()).as_quat().write_to_slice(key)
                    }
                    _ => unreachable!("a toy's clips only move and turn"),
                }
            }
        }
        for skin in &mut self.scene.skins {
            for (&joint, inverse_bind) in skin.joints.iter().zip(&mut skin.inverse_binds) {
                *inverse_bind = own(joint).old_to_new() * *inverse_bind;
            }
        }
        self.view *= world.old_to_new().inverse();
    }
}
