//! The requirements of `KHR_skeleton_bone`. A bone is a node that carries the extension or is a joint of a skin.

mod lengths;
mod skeletons;

use rcsf_scene::{Asset, Code, NodeId};

use super::{Rule, Subject, Violations};

const EXTENSION: &str = "KHR_skeleton_bone";
const REPAIR: &str = "Run `rcsf convert --khr-skeleton-bone`, which repairs it without moving a vertex";

const UNLISTED: Rule = Rule(Code::warning("bone-extension-unlisted"), REPAIR);
const REQUIRED: Rule = Rule(Code::warning("bone-extension-required"), "Take it out of `extensionsRequired`");
const HOLDS_OBJECT: Rule = Rule(Code::error("bone-holds-object"), REPAIR);
const HOLDS_COMPONENT: Rule = Rule(Code::warning("bone-holds-component"), "Move that to a child node");

const LIGHT: &str = "KHR_lights_punctual";
/// Words in the names of the node extensions that make a node a thing, as a mesh or a light does.
const COMPONENTS: [&str; 7] = ["audio", "light", "physics", "collider", "instancing", "camera", "emitter"];

/// Whether the file lists the extension or has a node that carries it, either of which binds all its bones.
pub fn uses_skeleton_bone(asset: &Asset) -> bool {
    lists(asset, "extensionsUsed") || asset.nodes.iter().any(|node| node.bone.is_some())
}

fn lists(asset: &Asset, list: &str) -> bool {
    let names = asset.extra.get(list).and_then(|names| names.as_array());
    names.is_some_and(|names| names.iter().any(|name| name == EXTENSION))
}

/// Adds every requirement of the extension that the file does not meet.
pub fn check_skeleton_bone(subject: &Subject<'_>, found: &mut Violations<'_>) {
    let asset = subject.asset;
    if !uses_skeleton_bone(asset) {
        found.add_for_file(&UNLISTED, format!("it does not use {EXTENSION}, and is judged as if it did"));
    }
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
