//! X3D's transforms as glTF's.
//!
//! X3D turns a node about its `center`, and scales it along its `scaleOrientation`. So our node stands at that centre
//! with those axes, where a translation, a rotation and a scale say the same exactly.

use glam::{DQuat, DVec3};
use rcsf_scene::{Clip, Hemisphere, NodeId, Result, Target, Track, Transform};

use super::element::Element;

/// Our node's origin and axes, in the coordinates that the X3D node's children use.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Pivot {
    center: DVec3,
    axes: DQuat,
}

impl Pivot {
    pub fn of(element: Element<'_>) -> Result<Self> {
        Ok(Self {
            center: element.vector("center", DVec3::ZERO)?,
            axes: element.rotation("scaleOrientation")?,
        })
    }

    /// From the children's coordinates to our node's.
    pub fn inward(self) -> Transform {
        let rotation = self.axes.conjugate();
        Transform { translation: rotation * -self.center, rotation, scale: DVec3::ONE }
    }
}

/// A node that was made of an X3D transform, and the means to convert that one's fields.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub node: NodeId,
    pub pivot: Pivot,
    pub parent_pivot: Pivot,
}

/// The values of one of a transform's fields.
pub(super) enum Keys {
    Translation(Vec<DVec3>),
    Rotation(Vec<DQuat>),
    Scale(Vec<DVec3>),
}

impl Placed {
    pub fn rest(self, element: Element<'_>) -> Result<Transform> {
        Ok(Transform {
            translation: self.translation(element.vector("translation", DVec3::ZERO)?),
            rotation: self.rotation(element.rotation("rotation")?),
            scale: element.vector("scale", DVec3::ONE)?,
        })
    }

    /// From the parent's centre to its own.
    pub fn offset(self) -> DVec3 {
        self.pivot.center - self.parent_pivot.center
    }

    fn translation(self, translation: DVec3) -> DVec3 {
        self.parent_pivot.axes.conjugate() * (translation + self.offset())
    }

    fn rotation(self, rotation: DQuat) -> DQuat {
        (self.parent_pivot.axes.conjugate() * rotation * self.pivot.axes).normalize()
    }

    /// Adds a track to `clip`, with a key for each of `times`.
    pub fn animate(self, times: &std::sync::Arc<[f32]>, keys: &Keys, clip: &mut Clip) {
        let floats = |vector: DVec3| vector.as_vec3().to_array();
        let (target, mut values): (_, Vec<f32>) = match keys {
            Keys::Translation(keys) => (
                Target::Translation(self.node),
                keys.iter().flat_map(|&key| floats(self.translation(key))).collect(),
            ),
            Keys::Scale(keys) => (Target::Scale(self.node), keys.iter().copied().flat_map(floats).collect()),
            Keys::Rotation(keys) => {
                let near_the_last = keys.iter().scan(DQuat::IDENTITY, |last, &key| {
                    let next = self.rotation(key);
                    *last = next.beside(*last);
                    Some(last.as_quat().to_array())
                });
                (Target::Rotation(self.node), near_the_last.flatten().collect())
            }
        };
        values.truncate(times.len() * if matches!(keys, Keys::Rotation(_)) { 4 } else { 3 });
        clip.tracks.push(Track::linear(target, times.clone(), values));
    }
}
