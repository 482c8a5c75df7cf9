//! Look-at and first-person settings, which 0.x keeps in one object.

use glam::DVec3;
use rcsf_scene::{Anchor, Asset, Avatar, Hierarchy, LookAt, MeshId, Result, SeenBy};
use serde_json::{Value, json};

use super::lower::Unsaid;
use super::values::{self, NOT_NEGATIVE, Reader, holders};
use super::{V0, Version, bone};

/// In the order of [`LookAt::ranges`]. 1.0 puts `rangeMap` before each, and 0.x `lookAt`.
const RANGES: [&str; 4] = ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"];
/// In the order of the variants: 1.0's word and 0.x's, which differ only in case.
const SEEN_BY: [(SeenBy, &str, &str); 4] = [
    (SeenBy::Auto, "auto", "Auto"),
    (SeenBy::Everyone, "both", "Both"),
    (SeenBy::Others, "thirdPersonOnly", "ThirdPersonOnly"),
    (SeenBy::Wearer, "firstPersonOnly", "FirstPersonOnly"),
];
/// Unity's keys for a straight line: time, value and two slopes, twice.
const STRAIGHT: [f64; 8] = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0];
/// Where loaders put the eyes of a 0.x avatar that does not say.
const USUAL_ORIGIN0: DVec3 = DVec3::new(0.0, 0.06, 0.0);

pub(super) fn read_look_at(version: Version, json: &Value, reader: &mut Reader<'_>) -> Option<LookAt> {
    let head = bone(reader.asset, "head");
    let json = &json[if version == V0 { "firstPerson" } else { "lookAt" }];
    reader.checked(json, json.as_object())?;
    let (origin, kind, prefix, keys) = if version == V0 {
        let offset = reader.unity_vector(&json["firstPersonBoneOffset"], USUAL_ORIGIN0);
        let node = reader.node(&json["firstPersonBone"]).or(head)?;
        (Anchor { node, offset }, "lookAtTypeName", "lookAt", ["xRange", "yRange"])
    } else {
        let offset = reader.vector(&json["offsetFromHeadBone"], DVec3::ZERO);
        (Anchor { node: head?, offset }, "type", "rangeMap", ["inputMaxValue", "outputScale"])
    };
    let kinds = [(false, "bone"), (true, "expression"), (true, "blendShape")];
    let mut look_at = LookAt::new(origin, reader.choice(&json[kind], kinds).unwrap_or(false));
    for (range, name) in look_at.ranges.iter_mut().zip(RANGES) {
        for (number, key) in range.iter_mut().zip(keys) {
            *number = reader.number(&json[format!("{prefix}{name}")][key], *number, NOT_NEGATIVE);
        }
    }
    Some(look_at)
}

/// The first word on each mesh.
pub(super) fn read_first_person(
    version: Version,
    json: &Value,
    reader: &mut Reader<'_>,
) -> Vec<(MeshId, SeenBy)> {
    let asset = reader.asset;
    let mut is_listed = vec![false; asset.meshes.len()];
    let notes = reader.list(&json["firstPerson"]["meshAnnotations"]).iter().filter_map(|note| {
        let (mesh, word) = if version == V0 {
            (MeshId(reader.index(&note["mesh"], asset.meshes.len())?), &note["firstPersonFlag"])
        } else {
            (asset.nodes[reader.node(&note["node"])?].mesh?, &note["type"])
        };
        Some((mesh, reader.choice(word, SEEN_BY.map(|row| (row.0, row.1))).unwrap_or(SeenBy::Auto)))
    });
    notes.filter(|&(mesh, _)| !std::mem::replace(&mut is_listed[mesh], true)).collect()
}

/// The origin as seen from the head, which is the only place for it in 1.0 and the only one that 0.x's loaders read.
fn from_head(asset: &Asset, origin: Anchor) -> Result<Anchor> {
    let Some(head) = bone(asset, "head").filter(|&head| head != origin.node) else { return Ok(origin) };
    let world = Hierarchy::new(&asset.nodes)?.world(&asset.rest_pose().locals);
    let offset = (world[head].inverse() * world[origin.node]).transform_point3(origin.offset);
    Ok(Anchor { node: head, offset: if offset.is_finite() { offset } else { DVec3::ZERO } })
}

pub(super) fn write_look_at1(asset: &Asset, avatar: &Avatar, unsaid: &mut Unsaid) -> Result<Value> {
    let Some(look_at) = &avatar.look_at else { return Ok(Value::Null) };
    let mut json = json!({
        "offsetFromHeadBone": values::vector(from_head(asset, look_at.origin)?.offset),
        "type": if look_at.by_expressions { "expression" } else { "bone" },
    });
    for ([input, output], name) in look_at.ranges.into_iter().zip(RANGES) {
        json[format!("rangeMap{name}")] = json!({ "inputMaxValue": input, "outputScale": output });
        let old =
            avatar.legacy.get("firstPerson").and_then(|old| old[format!("lookAt{name}")]["curve"].as_array());
        let is_bent =
            |keys: &&Vec<Value>| !keys.is_empty() && !keys.iter().map(Value::as_f64).eq(STRAIGHT.map(Some));
        unsaid.extend(old.filter(is_bent).map(|_| "look-at curves, which are now straight"));
    }
    Ok(json)
}

pub(super) fn write_first_person1(asset: &Asset, avatar: &Avatar) -> Value {
    let holders = holders(asset);
    let notes = avatar.first_person.iter().flat_map(|&(mesh, seen_by)| {
        holders[mesh].iter().map(move |node| json!({ "node": node, "type": SEEN_BY[seen_by as usize].1 }))
    });
    values::lean(json!({ "meshAnnotations": Value::from_iter(notes) }))
}

/// `old` is the input's own 0.x object, for its curves.
pub(super) fn write0(asset: &Asset, avatar: &Avatar, old: &Value) -> Result<Value> {
    let notes = (avatar.first_person.iter())
        .map(|&(mesh, seen_by)| json!({ "mesh": mesh.0, "firstPersonFlag": SEEN_BY[seen_by as usize].2 }));
    let mut json = json!({ "meshAnnotations": Value::from_iter(notes) });
    let Some(look_at) = &avatar.look_at else { return Ok(json) };
    let origin = from_head(asset, look_at.origin)?;
    json["firstPersonBone"] = origin.node.0.into();
    json["firstPersonBoneOffset"] = values::unity_vector(origin.offset);
    json["lookAtTypeName"] = if look_at.by_expressions { "BlendShape" } else { "Bone" }.into();
    for ([input, output], name) in look_at.ranges.into_iter().zip(RANGES) {
        let key = format!("lookAt{name}");
        let curve =
            Some(old[&key]["curve"].clone()).filter(Value::is_array).unwrap_or_else(|| json!(STRAIGHT));
        json[key] = json!({ "curve": curve, "xRange": input, "yRange": output });
    }
    Ok(json)
}
