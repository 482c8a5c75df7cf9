//! From an Avatar to the JSON of the version that the Asset's humanoid table is in, or else to the extensions
//! that stand alone.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use rcsf_scene::{Asset, Avatar, Budget, Code, Extra, Report, Result};
use serde_json::{Value, json};

use super::values::{Repeats, extend, inside, lean};
use super::{KEPT_META, V0, V1, constraints, declared, expressions, gaze, meta, mtoon, springs, springs0};
use crate::files::GENERATOR;
use crate::gltf::json::Fields;

const UNSAID: Code = Code::lost("vrm-settings-dropped");

/// The settings of Unity's humanoid that 0.x states, with Unity's defaults.
const UNITY_HUMANOID: [(&str, f64); 7] = [
    ("armStretch", 0.05),
    ("legStretch", 0.05),
    ("upperArmTwist", 0.5),
    ("lowerArmTwist", 0.5),
    ("upperLegTwist", 0.5),
    ("lowerLegTwist", 0.5),
    ("feetSpacing", 0.0),
];

/// What a result has no way to say, each in a few words.
pub(super) type Unsaid = BTreeSet<&'static str>;

/// The Asset with its Avatar, if it has one, as unread JSON again.
pub(in crate::gltf) fn lowered<'a>(
    asset: &'a Asset,
    budget: &Budget,
    report: &mut Report,
) -> Result<Cow<'a, Asset>> {
    if asset.avatar.is_none() {
        return Ok(Cow::Borrowed(asset));
    }
    asset.check(budget)?;
    let (mut asset, version) = (asset.clone(), declared(asset));
    if version == Some(V0) {
        springs0::drop_implied_tails(&mut asset);
    }
    let avatar = asset.avatar.take().unwrap_or_default();
    let (unsaid, repeats) = (&mut Unsaid::new(), &mut Repeats(budget, 0));
    let result = if version == Some(V0) {
        let json = version0(&mut asset, &avatar, unsaid, repeats)?;
        extend(&mut asset.extra, V0.extension, json);
        "VRM 0.x"
    } else {
        springs::write(&mut asset, &avatar);
        constraints::write(&mut asset, &avatar, unsaid);
        mtoon::note_legacy(&avatar.legacy, unsaid);
        if version == Some(V1) {
            let json = version1(&asset, &avatar, unsaid, repeats)?;
            extend(&mut asset.extra, V1.extension, json);
            "VRM 1.0"
        } else {
            plain_gltf(&mut asset, &avatar, unsaid);
            "a file that is not a VRM"
        }
    };
    if !unsaid.is_empty() {
        report.add(UNSAID, format!("{result} cannot hold {}", Vec::from_iter(unsaid.clone()).join("; ")));
    }
    Ok(Cow::Owned(asset))
}

fn bones(asset: &Asset) -> impl Iterator<Item = (&str, usize)> {
    asset.declared_map.iter().flat_map(|map| &map.joints).map(|(bone, node)| (bone.as_str(), node.0))
}

fn version1(asset: &Asset, avatar: &Avatar, unsaid: &mut Unsaid, repeats: &mut Repeats<'_>) -> Result<Value> {
    let table = Value::from_iter(bones(asset).map(|(bone, node)| (bone, json!({ "node": node }))));
    let mut old_bones =
        avatar.legacy.get("humanoid").into_iter().filter_map(|old| old["humanBones"].as_array()).flatten();
    unsaid.extend(old_bones.any(|bone| bone["useDefaultValues"] == false).then_some("Unity's muscle limits"));
    Ok(lean(json!({
        "specVersion": "1.0",
        "meta": meta::write1(&avatar.meta.clone().unwrap_or_default()),
        "humanoid": { "humanBones": table },
        "firstPerson": gaze::write_first_person1(asset, avatar),
        "lookAt": gaze::write_look_at1(asset, avatar, unsaid)?,
        "expressions": expressions::write1(asset, repeats)?,
    })))
}

fn version0(
    asset: &mut Asset,
    avatar: &Avatar,
    unsaid: &mut Unsaid,
    repeats: &mut Repeats<'_>,
) -> Result<Value> {
    let old = Value::from(avatar.legacy.clone());
    unsaid.extend(avatar.constraints.first().map(|_| "constraints, such as those that move extra digits"));
    // Expressions find a material by its name, which this makes distinct.
    let materials = mtoon::write0(asset, &old["materialProperties"], unsaid);
    Ok(json!({
        "exporterVersion": GENERATOR,
        "specVersion": "0.0",
        "meta": meta::write0(&avatar.meta.clone().unwrap_or_default(), &old["meta"], asset, unsaid),
        "humanoid": humanoid0(asset, &old["humanoid"]),
        "firstPerson": gaze::write0(asset, avatar, &old["firstPerson"])?,
        "blendShapeMaster": expressions::write0(asset, unsaid),
        "secondaryAnimation": springs0::write(asset, avatar, unsaid, repeats)?,
        "materialProperties": materials,
    }))
}

fn humanoid0(asset: &Asset, old: &Value) -> Value {
    let mut humanoid = Extra::from_iter(UNITY_HUMANOID.map(|(key, usual)| (key.to_owned(), usual.into())));
    humanoid.insert("hasTranslationDoF".to_owned(), false.into());
    humanoid.extend(old.as_object().cloned().unwrap_or_default());
    let old_bones = old["humanBones"].as_array().into_iter().flatten();
    let mut old_bones: HashMap<&str, &Value> =
        old_bones.filter_map(|old| Some((old["bone"].as_str()?, old))).collect();
    let table = bones(asset).map(|(bone, node)| {
        let mut entry = old_bones
            .remove(bone)
            .cloned()
            .unwrap_or_else(|| json!({ "bone": bone, "useDefaultValues": true }));
        entry["node"] = node.into();
        entry
    });
    humanoid.insert("humanBones".to_owned(), table.collect());
    humanoid.into()
}

fn plain_gltf(asset: &mut Asset, avatar: &Avatar, unsaid: &mut Unsaid) {
    let parts = [
        (
            asset.expressions.iter().any(|face| face.is_bound()),
            "expressions, though their morph targets stay",
        ),
        (avatar.look_at.is_some(), "look-at"),
        (!avatar.first_person.is_empty(), "first-person settings"),
    ];
    unsaid.extend(parts.into_iter().filter_map(|(is_there, part)| is_there.then_some(part)));
    let Some(meta) = &avatar.meta else { return };
    let own = asset.extra.object("asset").and_then(|about| about.get("extras"));
    // The terms matter more than a bare value of another program's.
    unsaid.extend(
        own.filter(|own| !own.is_object()).map(|_| "both the VRM's terms and its old `asset.extras`"),
    );
    inside(&mut asset.extra, "asset", |about| {
        inside(about, "extras", |own| drop(own.insert(KEPT_META.to_owned(), meta::write1(meta))));
    });
}
