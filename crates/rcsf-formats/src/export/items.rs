//! What several writers ask of an Asset's items.

use rcsf_scene::{Asset, Extra, NodeId, Primitive, TextureUse, Topology, Wrap};

/// A node's name. One that has none takes its mesh's.
pub(crate) fn own_name(asset: &Asset, node: NodeId) -> &str {
    let node = &asset.nodes[node];
    node.mesh.filter(|_| node.name.is_empty()).map_or(&node.name, |mesh| &asset.meshes[mesh].name)
}

/// Whether it is triangles of any kind, and not points or lines.
pub(crate) fn is_surface(primitive: &Primitive) -> bool {
    matches!(primitive.topology, Topology::Triangles | Topology::TriangleStrip | Topology::TriangleFan)
}

/// How a texture goes on past its edges, across and down.
pub(crate) fn wrap_of(asset: &Asset, used: &TextureUse) -> [Wrap; 2] {
    asset.textures[used.texture].sampler.map(|sampler| asset.samplers[sampler].wrap).unwrap_or_default()
}

/// The names of the glTF extensions in an item's unread JSON.
pub(crate) fn extension_names(extra: &Extra) -> impl Iterator<Item = &String> {
    extra.get("extensions").and_then(|json| json.as_object()).into_iter().flat_map(|json| json.keys())
}
