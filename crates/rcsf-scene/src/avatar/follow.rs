//! Keeps an avatar's data true through an edit.

use glam::{DAffine3, DQuat, DVec3};

use super::{Anchor, Avatar, Collider, Constraint, ConstraintKind, Spring};
use crate::edit::Moved;
use crate::{NodeId, Placement, Transform};

impl Avatar {
    /// Follows an edit. `moves` has an entry for each node, and `world` is what the whole scene was moved by.
    pub(crate) fn follow(&mut self, moves: &[Moved], world: Placement) {
        self.look_at = self.look_at.take().and_then(|mut look_at| {
            look_at.origin = look_at.origin.moved(moves)?;
            Some(look_at)
        });
        let before = self.driven_count();
        self.springs.retain_mut(|spring| spring.follow(moves, world).is_some());
        self.constraints = self.constraints.iter().filter_map(|tie| tie.moved(moves)).collect();
        self.retired += before - self.driven_count();

        let mut kept = Vec::new();
        let renumber = |collider: &Collider| {
            kept.push(collider.moved(moves)?);
            Some(kept.len() - 1)
        };
        let numbers: Vec<Option<usize>> = self.colliders.iter().map(renumber).collect();
        self.colliders = kept;
        for group in &mut self.collider_groups {
            group.colliders = group.colliders.iter().filter_map(|&old| numbers[old]).collect();
        }
    }

    fn driven_count(&self) -> usize {
        self.springs.iter().map(|spring| spring.joints.len()).sum::<usize>() + self.constraints.len()
    }
}

/// A node's new id, unless it was retired. An heir keeps its own id, which a renumbered node's new place cannot.
fn survivor(moves: &[Moved], node: NodeId) -> Option<NodeId> {
    moves[node].to.filter(|&to| to == node || moves[to].to != Some(to))
}

/// The turn that a change of space gives the axis of a rotation. A mirror reverses such an axis too.
fn turn_of(change: &DAffine3) -> DQuat {
    let proper = change.matrix3 * change.matrix3.determinant().signum();
    Transform::from_affine(&DAffine3::from_mat3(proper)).rotation
}

impl Anchor {
    fn moved(self, moves: &[Moved]) -> Option<Self> {
        let Moved { to, change } = moves[self.node];
        Some(Self { node: to?, offset: change.transform_point3(self.offset) })
    }
}

impl Collider {
    fn moved(self, moves: &[Moved]) -> Option<Self> {
        let change = moves[self.centre.node].change;
        Some(Self {
            centre: self.centre.moved(moves)?,
            end: self.end.map(|end| change.transform_point3(end)),
            // Applications take a node's largest scale for the radius.
            radius: self.radius * Transform::from_affine(&change).scale.abs().max_element(),
        })
    }
}

impl Spring {
    /// `None` if nothing of it is left.
    fn follow(&mut self, moves: &[Moved], world: Placement) -> Option<()> {
        self.joints.retain_mut(|(node, swing)| {
            swing.down = world.vector(swing.down) / world.scale.abs();
            for length in [&mut swing.stiffness, &mut swing.gravity, &mut swing.radius] {
                *length *= world.scale.abs();
            }
            survivor(moves, *node).map(|new| *node = new).is_some()
        });
        self.space = self.space.and_then(|node| moves[node].to);
        let (last, survives) = (self.nodes().next_back()?, survivor(moves, self.tail.node).is_some());
        self.tail = match self.tail.moved(moves).filter(|tail| survives || tail.node == last) {
            Some(tail) => tail,
            // Its end went to a node outside it, so it ends a joint sooner.
            None => Anchor { node: self.joints.pop()?.0, offset: DVec3::ZERO },
        };
        self.joints.first().map(drop)
    }
}

impl Constraint {
    fn moved(self, moves: &[Moved]) -> Option<Self> {
        let (node, source) = (survivor(moves, self.node)?, survivor(moves, self.source)?);
        let [own, sources] = [self.node, self.source].map(|node| moves[node].change);
        let direction = |axis: DVec3| own.transform_vector3(axis).normalize_or(axis);
        let kind = match self.kind {
            ConstraintKind::Roll(axis) => ConstraintKind::Roll(direction(axis)),
            ConstraintKind::Aim(axis) => ConstraintKind::Aim(direction(axis)),
            ConstraintKind::Rotation(turn) => {
                ConstraintKind::Rotation(turn_of(&own) * turn * turn_of(&sources).conjugate())
            }
        };
        Some(Self { node, source, kind, ..self })
    }
}
