//! The skin block: joints, their binds and their overrides.

use glam::{DAffine3, DMat4};
use rcsf_scene::{Error, Result};
use rcsf_skeleton::bento::{Stock, WornJoint};

use super::llsd::Llsd;

const NAMES: &str = "joint_names";
const BINDS: &str = "inverse_bind_matrix";
const OVERRIDES: &str = "alt_inverse_bind_matrix";
const BIND_SHAPE: &str = "bind_shape_matrix";
const PELVIS_OFFSET: &str = "pelvis_offset";

pub(super) struct SkinBlock {
    pub joints: Vec<WornJoint>,
    pub bind_shape: DAffine3,
    /// Metres that the avatar is raised by. A viewer reads it only with overrides.
    pub pelvis_offset: f64,
}

impl SkinBlock {
    /// Every joint must have a stock name or alias.
    pub fn to_llsd(&self) -> Llsd {
        let stock = Stock::get();
        let matrix = |matrix: DAffine3| Llsd::reals(DMat4::from(matrix).to_cols_array());
        let each = |value: &dyn Fn(&WornJoint) -> Llsd| Llsd::Array(self.joints.iter().map(value).collect());
        let own = |joint: &WornJoint| &stock.joints[stock.index(&joint.name)];
        let position = |joint: &WornJoint| joint.position.unwrap_or(own(joint).rest.translation);
        Llsd::map([
            // It is the uploader that resolves aliases, and not the viewer that draws the asset.
            (NAMES, each(&|joint| Llsd::String(own(joint).name.to_owned()))),
            (BINDS, each(&|joint| matrix(joint.inverse_bind))),
            (BIND_SHAPE, matrix(self.bind_shape)),
            (OVERRIDES, each(&|joint| matrix(DAffine3::from_translation(position(joint))))),
            (PELVIS_OFFSET, Llsd::Real(self.pelvis_offset)),
            // Else the wearer's shape sliders stretch the body out of its proportions.
            ("lock_scale_if_joint_position", Llsd::Boolean(true)),
        ])
    }

    pub fn read(stored: &Llsd) -> Result<Self> {
        let matrix = |stored: &Llsd| {
            let numbers = stored.numbers().ok_or_else(|| Error::corrupt("a matrix is not 16 numbers"))?;
            Ok(DAffine3::from_mat4(DMat4::from_cols_array(&numbers)))
        };
        let [names, binds, overrides] = [NAMES, BINDS, OVERRIDES].map(|key| stored.get(key).items());
        if binds.len() != names.len() {
            return Err(Error::corrupt(format!("it has {} joints and {} binds", names.len(), binds.len())));
        }
        // A viewer drops them all unless there is one for each joint.
        let overrides = if overrides.len() == names.len() { overrides } else { &[] };
        let joint = |slot: usize| {
            let position = overrides.get(slot).map(matrix).transpose()?.map(|matrix| matrix.translation);
            Ok(WornJoint {
                name: names[slot].text().to_owned(),
                inverse_bind: matrix(&binds[slot])?,
                position,
            })
        };
        let offset = stored.get(PELVIS_OFFSET).number().filter(|_| !overrides.is_empty());
        Ok(Self {
            joints: (0..names.len()).map(joint).collect::<Result<_>>()?,
            bind_shape: if stored.has(BIND_SHAPE) {
                matrix(stored.get(BIND_SHAPE))?
            } else {
                DAffine3::IDENTITY
            },
            pelvis_offset: offset.unwrap_or_default(),
        })
    }
}
