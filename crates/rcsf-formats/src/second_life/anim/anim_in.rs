//! The bytes of an `.anim` as a clip on the stock skeleton.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3, EulerRot};
use rcsf_scene::{Budget, Clip, Code, Error, ErrorKind, Limit, Report, Result};
use rcsf_skeleton::bento::Stock;

use super::anim_out::{FILE_PRIORITY, VERSION, rotation_of, time_of, vector_of};
use super::motion::{Curves, Motion};
use super::settings::{HIGHEST_PRIORITY, Settings};
use super::{FARTHEST, MOST_BYTES, MOST_SECONDS};
use crate::job::{Note, Notes};

pub(super) const REFUSED: Code = Code::warning("anim-upload-refused");
pub(super) const UNKNOWN_JOINTS: Note =
    Note(REFUSED, "the uploader refuses keys for joints that Second Life lacks, and these are not played");
const CONSTRAINTS: Code = Code::lost("anim-constraints");
const LIFTED: Code = Code::warning("anim-pelvis-lifted");

/// The first version, whose keys are floats and whose rotations are angles in degrees.
const OLD_VERSION: [u16; 2] = [0, 1];
const MOST_JOINTS: u32 = 216;
/// A viewer ignores the constraints of a file that counts more.
const MOST_CONSTRAINTS: i32 = 10;
const CONSTRAINT_BYTES: usize = 86;
/// A pelvis whose keys stay within this many metres of its stock position was keyed as the other joints are.
const NEAR_STOCK: f64 = 0.1;

pub(super) fn clip(bytes: &[u8], budget: &Budget, report: &mut Report) -> Result<Clip> {
    let mut file = File { bytes, at: 0, is_old: false, duration: 0.0, keys: 0, budget };
    let mut settings = file.header()?;
    let count = u32::from_le_bytes(file.take("the number of joints")?);
    if !(1..=MOST_JOINTS).contains(&count) {
        return Err(file.fault(format!("it counts {count} joints, and an animation has 1 to {MOST_JOINTS}")));
    }
    let (stock, mut motion, mut notes) = (Stock::get(), Motion::new(file.duration), Notes::default());
    for index in 0..count {
        budget.checkpoint("reading", index as usize, count as usize)?;
        let (name, priority) = (file.text("a joint's name")?, file.integer("a joint's priority")?);
        let curves = file.curves()?;
        let Some(joint) = stock.find(&name) else {
            notes.add(UNKNOWN_JOINTS, format_args!("{name:.40}"));
            continue;
        };
        let name = stock.joints[joint].name;
        if priority > FILE_PRIORITY && priority != settings.priority {
            settings.priorities.insert(name.to_owned(), priority);
        }
        if joint != Stock::PELVIS && !curves.positions.is_empty() {
            settings.moved.insert(name.to_owned());
        }
        motion.joints.insert(joint, curves);
    }
    if let constraints @ 1..=MOST_CONSTRAINTS = file.integer("the number of constraints")? {
        (0..constraints).try_for_each(|_| file.take::<CONSTRAINT_BYTES>("a constraint").map(drop))?;
        let message = format!(
            "its {constraints} constraints, which hold a limb to the ground or the body, are left out"
        );
        report.add(CONSTRAINTS, message);
    }
    notes.add_to(report);
    note_size(bytes.len(), report);
    note_lifted_pelvis(&motion, report);
    let mut clip = motion.on_stock_skeleton();
    settings.attach_to(&mut clip);
    Ok(clip)
}

pub(super) fn note_size(bytes: usize, report: &mut Report) {
    if bytes > MOST_BYTES {
        report
            .add(REFUSED, format!("its keys take {bytes} bytes, and Second Life takes at most {MOST_BYTES}"));
    }
}

fn note_lifted_pelvis(motion: &Motion, report: &mut Report) {
    let standing = motion.rest[Stock::PELVIS];
    let path = motion.joints.get(&Stock::PELVIS).map_or(&[][..], |curves| &curves.positions);
    if !path.is_empty() && path.iter().all(|key| key.1.distance(standing) < NEAR_STOCK) {
        let message = format!(
            "its pelvis keys hold the height of {} m at which the pelvis stands; a viewer adds them to that, so it is read as floating",
            standing.z
        );
        report.add(LIFTED, message);
    }
}

/// A place in the file, and what is known from before it.
struct File<'a> {
    bytes: &'a [u8],
    at: usize,
    is_old: bool,
    duration: f32,
    keys: u64,
    budget: &'a Budget,
}

impl File<'_> {
    fn header(&mut self) -> Result<Settings> {
        let version = [self.short("the version")?, self.short("the version")?];
        if ![VERSION, OLD_VERSION].contains(&version) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "it does not start as a Second Life animation does",
            )
            .with_remedy("If it is Unity's or Maya's .anim, export the clip from there as FBX"));
        }
        self.is_old = version == OLD_VERSION;
        let priority = self.integer("the priority")?.clamp(0, HIGHEST_PRIORITY);
        self.duration = self.float("the duration")?;
        if !(0.0..=MOST_SECONDS).contains(&self.duration) {
            let cause = format!("it lasts {} s, and an animation lasts 0 to {MOST_SECONDS}", self.duration);
            return Err(self.fault(cause));
        }
        Ok(Settings {
            priority,
            emote: self.text("the emote's name")?,
            loop_points: [self.float("the loop's start")?, self.float("the loop's end")?],
            looped: self.integer("whether it loops")? != 0,
            ease: [self.float("the ease in")?, self.float("the ease out")?],
            hand_pose: u32::from_le_bytes(self.take("the hand pose")?),
            ..Settings::default()
        })
    }

    fn curves(&mut self) -> Result<Curves> {
        let from_degrees = |angles: DVec3| {
            let [x, y, z] = angles.to_array().map(f64::to_radians);
            DQuat::from_euler(EulerRot::XYZ, x, y, z)
        };
        let within_reach = |at: DVec3| at.clamp(DVec3::splat(-FARTHEST), DVec3::splat(FARTHEST));
        Ok(Curves {
            rotations: self.keys(rotation_of, from_degrees)?,
            positions: self.keys(|steps| vector_of(steps, FARTHEST), within_reach)?,
        })
    }

    /// A list of keys in the order of their times. Of two at one time the later counts, as in a viewer.
    fn keys<T>(&mut self, new: impl Fn([u16; 3]) -> T, old: impl Fn(DVec3) -> T) -> Result<Vec<(f32, T)>> {
        let count = self.integer("a number of keys")?;
        let room = (self.bytes.len() - self.at) / if self.is_old { 16 } else { 8 };
        if usize::try_from(count).map_or(true, |count| count > room) {
            return Err(self.fault(format!(
                "a joint counts {count} keys, and the rest of the file has room for {room}"
            )));
        }
        self.keys += count as u64;
        self.budget.check(Limit::Keys, self.keys)?;
        let mut keys = BTreeMap::new();
        for _ in 0..count {
            let (time, value) = if self.is_old {
                let mut next = || self.float("a key");
                (next()?, old(DVec3::new(next()?.into(), next()?.into(), next()?.into())))
            } else {
                let duration = self.duration;
                let mut next = || self.short("a key");
                (time_of(next()?, duration), new([next()?, next()?, next()?]))
            };
            // Floats that have no sign are in the order of their bits.
            keys.insert(time.clamp(0.0, self.duration).abs().to_bits(), value);
        }
        Ok(keys.into_iter().map(|(bits, value)| (f32::from_bits(bits), value)).collect())
    }

    fn fault(&self, cause: String) -> Error {
        Error::corrupt(cause).at(format_args!("byte {}", self.at))
    }

    /// The next bytes. `what` names them in the error.
    fn take<const N: usize>(&mut self, what: &str) -> Result<[u8; N]> {
        let bytes = self.bytes[self.at..].first_chunk();
        let bytes = bytes.ok_or_else(|| self.fault(format!("the file ends where {what} should be")))?;
        self.at += N;
        Ok(*bytes)
    }

    fn short(&mut self, what: &str) -> Result<u16> {
        self.take(what).map(u16::from_le_bytes)
    }

    fn integer(&mut self, what: &str) -> Result<i32> {
        self.take(what).map(i32::from_le_bytes)
    }

    fn float(&mut self, what: &str) -> Result<f32> {
        let value = f32::from_le_bytes(self.take(what)?);
        if value.is_finite() { Ok(value) } else { Err(self.fault(format!("{what} is not a number"))) }
    }

    fn text(&mut self, what: &str) -> Result<String> {
        let rest = &self.bytes[self.at..];
        let length = rest.iter().position(|&byte| byte == 0);
        let length = length.ok_or_else(|| self.fault(format!("the file ends within {what}")))?;
        self.at += length + 1;
        Ok(String::from_utf8_lossy(&rest[..length]).into_owned())
    }
}
