//! A VRM's humanoid table, which gives its joints in place of their names, and its meta.

use std::collections::HashMap;

use rcsf_scene::{Code, DeclaredMap, NodeId};
use rcsf_skeleton::{Joint, Part, Standard};
use serde_json::Value;

use super::violation::quoted;
use super::{Cast, Rule, Subject, Violations};

const TABLE_MISSING: Rule =
    Rule(Code::error("vrm-table-missing"), "Run `rcsf convert` with --to this version of VRM");
const BONE_UNKNOWN: Rule =
    Rule(Code::error("vrm-bone-unknown"), "Correct its name in `humanBones`, or take it out");
const BONE_REPEATED: Rule =
    Rule(Code::error("vrm-bone-repeated"), "List each bone once in `humanBones`, with a node of its own");
const META: Rule = Rule(Code::error("vrm-meta"), "Set it in the extension `VRMC_vrm`");

const LICENCE: &str = "https://vrm.dev/licenses/1.0/";

/// What VRM 1.0 requires: a JSON pointer, what it must hold, and the test of that. 0.x requires nothing.
type Required = (&'static str, &'static str, fn(&Value) -> bool);
const REQUIRED: [Required; 4] = [
    ("/specVersion", "\"1.0\"", |value| value.as_str().is_some_and(|version| version.starts_with("1."))),
    ("/meta/name", "a name", is_filled),
    ("/meta/authors", "a list of one name or more", |value| {
        value.as_array().is_some_and(|names| !names.is_empty() && names.iter().all(is_filled))
    }),
    ("/meta/licenseUrl", LICENCE, |value| value == LICENCE),
];

fn is_filled(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

/// The joints by the file's table. If it has none of this version, those that a conversion would list.
pub(super) fn cast<'a>(
    subject: &'a Subject<'a>,
    standard: &'a Standard,
    version: &str,
    found: &mut Violations<'_>,
) -> Cast<'a> {
    if version == "vrm" {
        check_meta(subject, found);
    }
    // A standard that is taken from an avatar has its nodes' names, and joints that its table leaves out.
    let own = Standard::named(version).unwrap_or(standard);
    let roles: HashMap<&str, Joint> =
        own.joints.iter().filter_map(|row| Some((row.name.as_str(), row.role?))).collect();
    let listed = match subject.asset.declared_map.as_ref().filter(|table| table.standard == version) {
        Some(table) => read_table(table, &roles, &own.title, found),
        None => {
            found.add_for_file(&TABLE_MISSING, format!("it has no humanoid table of {}", own.title));
            roles.values().filter_map(|&role| Some((role, subject.body?.node(role)?))).collect()
        }
    };
    let rows = standard.joints.iter().zip(Cast::by_name(subject, standard).nodes);
    let nodes = rows.map(|(row, named)| {
        let bone = row.role.and_then(|role| own.row(role)).map(|bone| &own.joints[bone]);
        let must_be_listed = bone.is_some_and(|bone| bone.required || bone.name == row.name);
        row.role.and_then(|role| listed.get(&role).copied()).or(named.filter(|_| !must_be_listed))
    });
    Cast::new(subject, standard, nodes.collect())
}

fn read_table(
    table: &DeclaredMap,
    roles: &HashMap<&str, Joint>,
    title: &str,
    found: &mut Violations<'_>,
) -> HashMap<Joint, NodeId> {
    let (mut listed, mut taken) = (HashMap::new(), HashMap::<NodeId, &str>::new());
    for (name, node) in &table.joints {
        let (rule, message) = match (roles.get(name.as_str()), taken.get(node)) {
            (None, _) => (&BONE_UNKNOWN, format!("{title} has no such bone")),
            (Some(role), _) if listed.contains_key(role) => (&BONE_REPEATED, "it is listed twice".to_owned()),
            (_, Some(other)) => (&BONE_REPEATED, format!("its node is {} too", quoted(other))),
            (Some(&role), None) => {
                listed.insert(role, *node);
                taken.insert(*node, name);
                continue;
            }
        };
        found.add_for(rule, name, Some(*node), message);
    }
    listed
}

/// Whether a joint may not be present without its parent. VRM 1.0's `upperChest` needs `chest`,
/// and a finger's joint the one before.
pub(super) fn needs_parent(standard: &Standard, joint: Joint, parent: Joint) -> bool {
    let in_one_run = joint.part() == parent.part() || matches!(parent.part(), Part::Digit(..));
    standard.declares.as_deref() == Some("vrm") && in_one_run
}

/// An avatar that is being edited has typed meta, which its writer completes, and no JSON to judge.
fn check_meta(subject: &Subject<'_>, found: &mut Violations<'_>) {
    let json = subject.asset.extra.get("extensions").and_then(|extensions| extensions.get("VRMC_vrm"));
    let Some(json) = json.filter(|_| subject.asset.avatar.is_none()) else { return };
    for (pointer, wanted, holds) in REQUIRED {
        if !json.pointer(pointer).is_some_and(holds) {
            found.add_for_file(&META, format!("its {} must be {wanted}", pointer[1..].replace('/', ".")));
        }
    }
}
