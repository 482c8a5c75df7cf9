//! From VRM's JSON to an Avatar.

use std::collections::BTreeSet;

use rcsf_scene::{Asset, Avatar, Budget, Code, Extra, Hierarchy, Report, Result};
use serde_json::Value;

use super::values::{Reader, Repeats};
use super::{CONSTRAINT, KEPT_META, MTOON, SPRINGS, V0, V1};
use super::{constraints, expressions, find, gaze, meta, mtoon, springs, springs0};
use crate::gltf::extensions::scan;
use crate::gltf::json::Fields;

const NESTED_DROPPED: Code = Code::lost("vrm-extension-dropped");

/// Takes the VRM extensions out of the unread JSON and into `asset.avatar`, which any Asset has afterwards.
pub fn lift_avatar(asset: &mut Asset, budget: &Budget, report: &mut Report) -> Result<()> {
    if asset.avatar.is_some() {
        return Ok(());
    }
    let hierarchy = Hierarchy::new(&asset.nodes)?;
    let found = find(&asset.extra).map(|(version, json)| (version, json.clone()));
    let [.., swinging] = [V0.extension, V1.extension, SPRINGS].map(|name| take(&mut asset.extra, name));
    let kept = asset.extra.within("asset", |about| about.within("extras", |own| own.take(KEPT_META)));
    let ties: Vec<Value> = asset.nodes.iter_mut().map(|node| take(&mut node.extra, CONSTRAINT)).collect();
    // The writer lists again those that still occur.
    for key in ["extensionsUsed", "extensionsRequired"] {
        if let Some(Value::Array(names)) = asset.extra.get_mut(key) {
            names.retain(|name| {
                [V0.extension, V1.extension, SPRINGS, CONSTRAINT, MTOON].iter().all(|own| name != own)
            });
        }
    }
    report_nested(found.iter().map(|found| &found.1).chain([&swinging]).chain(&ties), report);

    let reader = &mut Reader::new(asset);
    let mut avatar = Avatar { constraints: constraints::read(&ties, reader)?, ..Avatar::default() };
    let (mut materials, mut faces) = (None, None);
    if let Some((version, json)) = &found {
        faces = Some(expressions::read(*version, json, reader));
        avatar.look_at = gaze::read_look_at(*version, json, reader);
        avatar.first_person = gaze::read_first_person(*version, json, reader);
    }
    match found {
        Some((V0, json)) => {
            avatar.meta = meta::read0(&json["meta"], reader);
            let repeats = &mut Repeats(budget, 0);
            springs0::read(&json["secondaryAnimation"], &hierarchy, &mut avatar, reader, repeats)?;
            materials = Some(mtoon::read0(&json["materialProperties"], reader));
            avatar.legacy = legacy(json);
        }
        found => {
            let about = found.map(|(_, mut json)| json["meta"].take()).or(kept).unwrap_or_default();
            avatar.meta = meta::read1(&about, reader);
            springs::read(&swinging, &hierarchy, &mut avatar, reader);
        }
    }
    std::mem::take(&mut reader.repairs).report(report);
    materials.into_iter().for_each(|materials| asset.materials = materials);
    faces.into_iter().for_each(|faces| asset.expressions = faces);
    asset.avatar = Some(avatar);
    Ok(())
}

fn take(item: &mut Extra, extension: &str) -> Value {
    item.within("extensions", |extensions| extensions.take(extension)).unwrap_or_default()
}

/// An extension inside VRM's own may hold nodes or directions, which no edit could keep true.
fn report_nested<'a>(lifted: impl Iterator<Item = &'a Value>, report: &mut Report) {
    let mut names = BTreeSet::new();
    lifted.filter_map(Value::as_object).for_each(|json| scan(json, &mut names));
    if !names.is_empty() {
        let names = Vec::from_iter(names).join(", ");
        report.add(NESTED_DROPPED, format!("extensions inside its VRM data were left out: {names}"));
    }
}

/// The parts of a 0.x extension that 1.0 cannot wholly say, without their nodes.
fn legacy(json: Value) -> Extra {
    let Value::Object(mut json) = json else { return Extra::new() };
    json.retain(|key, _| ["meta", "humanoid", "firstPerson", "materialProperties"].contains(&key.as_str()));
    json.within("firstPerson", |gaze| gaze.retain(|key, _| key.starts_with("lookAt")));
    let bones = json.get_mut("humanoid").and_then(|humanoid| humanoid.get_mut("humanBones")?.as_array_mut());
    bones.into_iter().flatten().filter_map(Value::as_object_mut).for_each(|bone| drop(bone.take("node")));
    json
}
