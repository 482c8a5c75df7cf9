//! The rules that a skeleton is checked against. Each is a constant beside the code that checks it.
//!
//! A rig is judged by its own names, or by its own humanoid table. The identified body only says which node a
//! missing joint would be, so a rig that is too broken to identify is still judged.

mod cast;
mod grammar;
mod hand;
mod pose;
mod proportions;
mod skeleton_bone;
mod skin;
mod subject;
mod table;
mod violation;
mod vrm;

use rcsf_scene::{Budget, Result};
use rcsf_skeleton::Standard;

use cast::Cast;
use pose::Frame;
pub use skeleton_bone::check_skeleton_bone;
pub use subject::Subject;
pub use violation::{Rule, Violation, Violations};

/// Adds every way in which a rig is not of a standard, or not of human proportions.
pub fn check_standard(
    subject: &Subject<'_>,
    standard: &Standard,
    budget: &Budget,
    found: &mut Violations<'_>,
) -> Result<()> {
    if let Some(layout) = standard.hand {
        return hand::check(subject, standard, layout, budget, found);
    }
    let cast = match &standard.declares {
        Some(version) => vrm::cast(subject, standard, version, found),
        None if standard.grammar => Cast::by_grammar(subject, standard),
        None => Cast::by_name(subject, standard),
    };
    found.judge_as(&cast);
    if !cast.check_any(found) {
        return Ok(());
    }
    if standard.grammar {
        grammar::check_structure(&cast, budget, found)?;
    } else {
        table::check_structure(&cast, found);
    }
    let frame = Frame::check(&cast, found);
    if standard.rebind {
        pose::check(&cast, frame, found);
    }
    if standard.grammar {
        grammar::check_geometry(&cast, frame, found);
    } else {
        table::check_axes(&cast, frame, found);
    }
    skin::check(&cast, found);
    proportions::check(&cast, found);
    Ok(())
}
