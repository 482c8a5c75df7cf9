//! Units and axes: what a source used, and the one conversion between spaces.

use std::fmt;
use std::str::FromStr;

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use crate::edit::Moved;
use crate::mesh::Rewritten;
use crate::{Asset, Error, ErrorKind, Hierarchy, Node, Placement, Target, Vertices};

/// A coordinate axis with a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
    NegX,
    NegY,
    NegZ,
}

const AXES: [(Axis, &str, DVec3); 6] = [
    (Axis::X, "+X", DVec3::X),
    (Axis::Y, "+Y", DVec3::Y),
    (Axis::Z, "+Z", DVec3::Z),
    (Axis::NegX, "-X", DVec3::NEG_X),
    (Axis::NegY, "-Y", DVec3::NEG_Y),
    (Axis::NegZ, "-Z", DVec3::NEG_Z),
];

impl Axis {
    /// The unit vector along it.
    #[doc(hidden)]
    pub fn vector(self) -> DVec3 {
        AXES[self as usize].2
    }

    /// The axis nearest to a direction.
    #[doc(hidden)]
    pub fn nearest(direction: DVec3) -> Self {
        let axes = AXES.iter().map(|row| (row.0, row.2.dot(direction)));
        axes.fold((Self::Y, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0
    }

    /// The turn that takes this axis to +Y. From +Z it is the usual one, which takes -Y to +Z.
    #[doc(hidden)]
    pub fn turn_to_y(self) -> DQuat {
        match self {
            Self::NegY => DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0),
            _ => DQuat::from_rotation_arc(self.vector(), DVec3::Y),
        }
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(AXES[*self as usize].1)
    }
}

impl FromStr for Axis {
    type Err = Error;

    /// Reads `y`, `+Y` or `-z`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let spelt =
            |name: &str| [name, name.trim_start_matches('+')].iter().any(|n| n.eq_ignore_ascii_case(text));
        AXES.iter().find(|row| spelt(row.1)).map(|row| row.0).ok_or_else(|| {
            Error::new(ErrorKind::InvalidOption, format!("{text:?} is not an axis"))
                .with_remedy("Give x, y, z, -x, -y or -z")
        })
    }
}

impl serde::Serialize for Axis {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The unit and axes of the file that an Asset came from.
///
/// What is known has been applied, so that the Asset is in metres or +Y up. What is `None` has not:
/// the numbers are still the file's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SourceSpace {
    /// Metres in one of the file's units.
    pub unit: Option<f64>,
    /// The file's axis that points up.
    pub up: Option<Axis>,
    /// The file's axis that a character faces, where its format fixes one.
    pub forward: Option<Axis>,
}

impl SourceSpace {
    /// Metres in a unit, from a micron to a kilometre. Nothing is modelled outside that.
    pub const UNITS: std::ops::RangeInclusive<f64> = 1e-6..=1e3;

    /// Metres and +Y up, with no word on the facing: glTF's space, and that of what we generate.
    pub const METRES_Y_UP: Self = Self { unit: Some(1.0), up: Some(Axis::Y), forward: None };
}

impl Asset {
    /// Takes the source's unit to be `unit` metres and its up axis to be `up`, and converts the Asset to
    /// match. An earlier setting is undone, so this also corrects a file that declares them wrongly.
    /// `None` leaves a setting as it is. Returns the turn and the scale that were applied.
    pub fn settle_space(
        &mut self,
        hierarchy: &Hierarchy,
        unit: Option<f64>,
        up: Option<Axis>,
    ) -> (DQuat, f64) {
        let applied = self.space.up.map_or(DQuat::IDENTITY, Axis::turn_to_y);
        let new_up = up.filter(|&up| self.space.up != Some(up));
        let turn = new_up.map_or(DQuat::IDENTITY, |up| up.turn_to_y() * applied.conjugate());
        let scale = unit.map_or(1.0, |unit| unit / self.space.unit.unwrap_or(1.0));
        self.convert_space(hierarchy, turn, scale);
        (self.space.unit, self.space.up) = (unit.or(self.space.unit), up.or(self.space.up));
        (turn, scale)
    }

    /// Turns the whole scene about the origin and scales it: nodes, vertices, binds and keys. Every node
    /// keeps its local axes and its scale, and no node is added.
    pub fn convert_space(&mut self, hierarchy: &Hierarchy, turn: DQuat, scale: f64) {
        if turn == DQuat::IDENTITY && scale == 1.0 {
            return;
        }
        let turn_of = |node| if hierarchy.parent(node).is_none() { turn } else { DQuat::IDENTITY };
        for node in self.node_ids() {
            let Node { rest, bone, .. } = &mut self.nodes[node];
            bone.iter_mut().flat_map(|bone| &mut bone.length).for_each(|length| *length *= scale);
            rest.translation = turn_of(node) * rest.translation * scale;
            rest.rotation = turn_of(node) * rest.rotation;
        }
        for track in self.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            match track.target {
                Target::Translation(node) => {
                    let turn = turn_of(node);
                    for key in track.values.chunks_exact_mut(3) {
                        (turn * Vec3::from_slice(key).as_dvec3() * scale).as_vec3().write_to_slice(key);
                    }
                }
                Target::Rotation(node) if turn_of(node) != DQuat::IDENTITY => {
                    for key in track.values.chunks_exact_mut(4) {
                        (turn * Quat::from_slice(key).as_dquat()).as_quat().write_to_slice(key);
                    }
                }
                _ => {}
            }
        }
        let change = DAffine3::from_scale(DVec3::splat(scale));
        let nodes = self.node_ids();
        if let Some(avatar) = &mut self.avatar {
            let moves: Vec<Moved> = nodes.map(|node| Moved { to: Some(node), change }).collect();
            avatar.follow(&moves, Placement { scale, ..Placement::from_rotation(turn) });
        }
        self.convert_meshes(turn, scale);
    }

    /// Skinned vertices are turned too, so that a viewer that ignores skins still shows them upright.
    fn convert_meshes(&mut self, turn: DQuat, scale: f64) {
        let mut only_skinned = vec![true; self.meshes.len()];
        for node in self.nodes.iter().filter(|node| node.skin.is_none()) {
            node.mesh.inspect(|&mesh| only_skinned[mesh] = false);
        }
        // A mesh that is also shown rigidly cannot turn, and binds are shared, so then no mesh does.
        let mixed =
            self.nodes.iter().any(|node| node.skin.is_some() && node.mesh.is_some_and(|m| !only_skinned[m]));
        let skin_turn = if mixed { DQuat::IDENTITY } else { turn };

        for inverse_bind in self.skins.iter_mut().flat_map(|skin| &mut skin.inverse_binds) {
            inverse_bind.translation *= scale;
            *inverse_bind *= DAffine3::from_quat(skin_turn.conjugate());
        }
        let mut converted = Rewritten::default();
        for (mesh, skinned) in self.meshes.iter_mut().zip(only_skinned) {
            let turn = if skinned { skin_turn } else { DQuat::IDENTITY };
            for list in mesh.primitives.iter_mut().map(|primitive| &mut primitive.vertices) {
                converted.replace(list, skinned, |vertices| convert_vertices(vertices, turn, scale));
            }
        }
    }
}

fn convert_vertices(vertices: &mut Vertices, turn: DQuat, scale: f64) {
    let matrix = glam::DMat3::from_quat(turn);
    let convert = |list: &mut [Vec3], scale: f64| {
        list.iter_mut().for_each(|v| *v = (matrix * v.as_dvec3() * scale).as_vec3());
    };
    convert(&mut vertices.positions, scale);
    convert(&mut vertices.normals, 1.0);
    for tangent in &mut vertices.tangents {
        *tangent = (matrix * tangent.truncate().as_dvec3()).as_vec3().extend(tangent.w);
    }
    for morph in &mut vertices.morphs {
        convert(&mut morph.positions, scale);
        convert(&mut morph.normals, 1.0);
        convert(&mut morph.tangents, 1.0);
    }
}
