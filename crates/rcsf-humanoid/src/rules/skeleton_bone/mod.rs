//! The requirements of `KHR_skeleton_bone`. A bone is a node that carries the extension or is a joint of a skin.

mod lengths;
mod skeletons;

use rcsf_scene::{Asset, Bone, Code, NodeId};

use super::{Rule, Subject, Violations};

const EXTENSION: &str = Bone::EXTENSION;
const REPAIR: &str = "Run `rcsf convert --khr-skeleton-bone`, which repairs it without moving a vertex";

const UNUSED: Rule = Rule(Code::warning("bone-extension-unused"), REPAIR);
const UNLISTED: Rule = Rule(Code::error("bone-extension-unlisted"), "Add it to `extensionsUsed`");
const MALFORMED: Rule = Rule(Code::error("bone-malformed"), "Correct it, or take it out");
const REQUIRED: Rule = Rule(Code::warning("bone-extension-required"), "Take it out of `extensionsRequired`");
const HOLDS_OBJECT: Rule = Rule(Code::error("bone-holds-object"), REPAIR);
const HOLDS_COMPONENT: Rule = Rule(Code::warning("bone-holds-component"), "Move that to a child node");

const LIGHT: &str = "KHR_lights_punctual";
/// Words in the names of the node extensions that make a node a thing, as a mesh or a light does.
const COMPONENTS: [&str; 7] = ["audio", "light", "physics", "collider", "instancing", "camera", "emitter"];

fn lists(asset: &Asset, list: &str) -> bool {
    let names = asset.extra.get(list).and_then(|names| names.as_array());
    names.is_some_and(|names| names.iter().any(|name| name == EXTENSION))
}

/// Adds every requirement of the extension that the file does not meet.
pub fn check_skeleton_bone(subject: &Subject<'_>, found: &mut Violations<'_>) {
    let asset = subject.asset;
    if !asset.uses_skeleton_bone() {
        found.add_for_file(&UNUSED, format!("it does not use {EXTENSION}, and is judged as if it did"));
    } else if !lists(asset, "extensionsUsed") {
        found.add_for_file(&UNLISTED, format!("it uses {EXTENSION} without listing it"));
    }
    asset.node_ids().for_each(|node| check_types(asset, node, found));
    if lists(asset, "extensionsRequired") {
        found.add_for_file(&REQUIRED, format!("it requires {EXTENSION}, which a viewer can do without"));
    }
    let mut is_bone: Vec<bool> = asset.nodes.iter().map(|node| node.bone.is_some()).collect();
    asset.skins.iter().flat_map(|skin| &skin.joints).for_each(|&joint| is_bone[joint] = true);
    let mut is_root = vec![false; is_bone.len()];
    asset.skins.iter().filter_map(|skin| skin.skeleton).for_each(|root| is_root[root] = true);
    let bones = Bones { subject, is_bone, is_root };

    skeletons::check(&bones, found);
    bones.all().for_each(|bone| check_contents(asset, bone, found));
    lengths::check(&bones, found);
}

struct Bones<'a> {
    subject: &'a Subject<'a>,
    is_bone: Vec<bool>,
    /// Whether each node is a skin's `skeleton`.
    is_root: Vec<bool>,
}

impl Bones<'_> {
    /// Each after its parent.
    fn all(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.subject.hierarchy.order().iter().copied().filter(|&node| self.is_bone[node])
    }
}

/// A reader leaves a value of the wrong type among the unread JSON.
fn check_types(asset: &Asset, id: NodeId, found: &mut Violations<'_>) {
    let node = &asset.nodes[id];
    if node.extra.get("extensions").is_some_and(|extensions| extensions.get(EXTENSION).is_some()) {
        found.add(&MALFORMED, id, format!("its {EXTENSION} is not an object"));
    }
    for (key, wanted) in [("length", "a number"), ("connected", "true or false")] {
        if node.bone.as_ref().is_some_and(|bone| bone.extra.contains_key(key)) {
            found.add(&MALFORMED, id, format!("its `{key}` is not {wanted}"));
        }
    }
}

fn check_contents(asset: &Asset, bone: NodeId, found: &mut Violations<'_>) {
    let node = &asset.nodes[bone];
    let extensions = node.extra.get("extensions").and_then(|json| json.as_object());
    let objects = [
        ("mesh", node.mesh.is_some()),
        ("camera", node.extra.contains_key("camera")),
        ("light", extensions.is_some_and(|extensions| extensions.contains_key(LIGHT))),
    ];
    for (object, _) in objects.iter().filter(|object| object.1) {
        found.add(
            &HOLDS_OBJECT,
            bone,
            format!("it is a bone and has a {object}, which belongs on a child node"),
        );
    }
    let mut others =
        extensions.into_iter().flat_map(|extensions| extensions.keys()).filter(|&name| name != LIGHT);
    if let Some(name) = others.find(|name| COMPONENTS.iter().any(|word| name.contains(word))) {
        found.add(&HOLDS_COMPONENT, bone, format!("it is a bone and has {}", super::violation::quoted(name)));
    }
}
