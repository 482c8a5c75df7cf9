//! A rigged body that lends its skeleton and its weights, to another body or to its clothing.

use std::borrow::Cow;

use glam::DQuat;
use rcsf_motion::Rig;
use rcsf_rig::autorig::{Fit, Lie, Reference, Rigging, Soup};
use rcsf_scene::{Axis, Budget, Code, Hierarchy, Placement, Report, Result, SourceSpace};

use crate::{Asset, ConvertOptions, Standard};

const DRESSED: Code = Code::assumed("taken-for-clothing");
const CLOTHING_MOVED: Code = Code::changed("clothing-turned");
const POOR_LIKENESS: Code = Code::warning("unlike-the-reference");

/// With less of its surface matched than this, a body owes its weights more to diffusion than to its reference.
const LEAST_MATCHED: f32 = 0.4;
/// What is this share of a body's height or more is another body, and no gown.
const WHOLE_BODY: f32 = 0.93;
/// Clothing that fits lies within this share of the body's size of the box around that.
const ROOM: f32 = 0.1;
/// Metres in the units that a file which states none may be in.
const UNITS: [f64; 5] = [1.0, 0.1, 0.01, 0.001, 0.0254];

pub(super) struct Like<'a> {
    rig: Rig<'a>,
    reference: Reference<'a>,
    bounds: [glam::Vec3; 2],
}

impl<'a> Like<'a> {
    pub fn of(body: &'a Asset, budget: &Budget) -> Result<Self> {
        let rig = body.rig(budget)?;
        let read = || {
            Ok(Self {
                rig,
                reference: Reference::of(rig, budget)?,
                bounds: Soup::of(rig.asset, budget)?.bounds(),
            })
        };
        read().map_err(|error: rcsf_scene::Error| error.in_file(&body.name))
    }

    /// How a mesh lies towards it. One that would be its clothing if it faced the same way, or in another unit or way
    /// up where its file has `declared` none, is turned and scaled to be so.
    pub fn settle(
        &self,
        mesh: &mut Cow<'_, rcsf_scene::Asset>,
        declared: SourceSpace,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Lie> {
        let soup = Soup::of(mesh, budget)?;
        let lie = self.reference.lie_of(&soup, budget)?;
        let (unit, up) = (mesh.space.unit.unwrap_or(1.0), mesh.space.up.unwrap_or(Axis::Y));
        let units = UNITS.into_iter().filter(|&other| declared.unit.is_none() && other != unit).chain([unit]);
        let ups =
            [Axis::Y, Axis::Z].into_iter().filter(|&other| declared.up.is_none() && other != up).chain([up]);
        let turns = ups.flat_map(|other| {
            [DQuat::IDENTITY, self.rig.body.stage().rotation]
                .map(|facing| facing * other.turn_to_y() * up.turn_to_y().conjugate())
        });
        let changes = turns.flat_map(|rotation| {
            units
                .clone()
                .map(move |other| Placement { scale: other / unit, ..Placement::from_rotation(rotation) })
        });
        let room = ROOM * (self.bounds[1] - self.bounds[0]).max_element();
        for change in changes
            .filter(|change| lie != Lie::On && !(change.scale == 1.0 && change.rotation.is_near_identity()))
        {
            let mut moved = soup.clone();
            moved.place(change);
            let [least, greatest] = moved.bounds();
            let is_within =
                least.cmpgt(self.bounds[0] - room).all() && greatest.cmplt(self.bounds[1] + room).all();
            // Anything that is small enough lies on a foot.
            if is_within && moved.size() > room / 2.0 && self.reference.lie_of(&moved, budget)? == Lie::On {
                let hierarchy = Hierarchy::new(&mesh.nodes)?;
                mesh.to_mut().convert_space(&hierarchy, change.rotation, change.scale);
                let degrees = rcsf_scene::rotation_angle(change.rotation, DQuat::IDENTITY).to_degrees();
                report.add(
                    CLOTHING_MOVED,
                    format!(
                        "it is turned by {degrees:.0} degrees and scaled by {}, to lie on the body",
                        change.scale as f32
                    ),
                );
                return Ok(Lie::On);
            }
        }
        Ok(lie)
    }

    /// Whether a mesh that hangs around it is short enough to be a gown or a cape.
    pub fn could_wear(&self, soup: &Soup) -> bool {
        let height = |[least, greatest]: [glam::Vec3; 2]| greatest.y - least.y;
        height(soup.bounds()) < WHOLE_BODY * height(self.bounds)
    }

    pub fn dress(&self, soup: &Soup, lie: Lie, budget: &Budget, report: &mut Report) -> Result<Rigging> {
        let name = self.rig.name;
        report.add(DRESSED, format!("it lies on {name}, so it is rigged as clothing, on that body's joints"));
        if lie != Lie::On {
            report.add(POOR_LIKENESS, format!("part of it is far from {name}: that suits a gown or a cape, but sleeves must be in the body's pose"));
        }
        Ok(Rigging::like(self.rig, self.reference.dress(soup, budget)?, Placement::IDENTITY))
    }

    /// `soup` and `fit` are in body space.
    pub fn transfer(
        &self,
        soup: &Soup,
        fit: &Fit,
        to_body: Placement,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Rigging> {
        let likeness = self.reference.transfer(soup, fit, budget)?;
        if likeness.matched < LEAST_MATCHED {
            let share = 100.0 * likeness.matched;
            report.add(POOR_LIKENESS, format!("only {share:.0}% of it lies near the reference once that is fitted; it may bend better without one"));
        }
        Ok(Rigging::like(self.rig, likeness, to_body))
    }
}

/// The standard that was asked for. For Bento, asked for or the wearer's own, it has that body's overrides.
pub(super) fn standard_for_clothing(
    wearer: &Asset,
    options: &ConvertOptions,
    budget: &Budget,
) -> Result<Option<Standard>> {
    let is_plain_bento = |to: &Standard| {
        to.table.worn_in.is_some() && to.table.joints.iter().all(|joint| joint.worn.is_none())
    };
    let wearer = match &options.to {
        Some(to) if is_plain_bento(to) => &crate::convert(wearer, options, budget)?,
        Some(to) => return Ok(Some(to.clone())),
        None => wearer,
    };
    Ok(rcsf_rig::standard_of_body(&wearer.scene, &wearer.name, budget)?
        .map(Standard::new)
        .or(options.to.clone()))
}
