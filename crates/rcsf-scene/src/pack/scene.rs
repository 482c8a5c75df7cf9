//! Packing of an Asset and its parts. Types with private fields have theirs beside them.

use std::ops::Range;

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3, Vec4};

use crate::*;

pack_through! {
    Vec2 as [f32; 2]: Vec2::to_array, |parts| Some(parts.into());
    Vec3 as [f32; 3]: Vec3::to_array, |parts| Some(parts.into());
    Vec4 as [f32; 4]: Vec4::to_array, |parts| Some(parts.into());
    DVec3 as [f64; 3]: DVec3::to_array, |parts| Some(parts.into());
    DQuat as [f64; 4]: |turn| turn.to_array(), |parts| Some(DQuat::from_array(parts));
    DAffine3 as [f64; 12]: DAffine3::to_cols_array, |parts| Some(DAffine3::from_cols_array(&parts));
    Range<usize> as (usize, usize): |run| (run.start, run.end), |(start, end)| Some(start..end);
    Extra as Vec<u8>: |json| serde_json::to_vec(json).unwrap_or_default(), |text| serde_json::from_slice(&text).ok();
    NodeId as usize: |id| id.0, |index| Some(NodeId(index));
    MeshId as usize: |id| id.0, |index| Some(MeshId(index));
    SkinId as usize: |id| id.0, |index| Some(SkinId(index));
    MaterialId as usize: |id| id.0, |index| Some(MaterialId(index));
    TextureId as usize: |id| id.0, |index| Some(TextureId(index));
    SamplerId as usize: |id| id.0, |index| Some(SamplerId(index));
    ImageId as usize: |id| id.0, |index| Some(ImageId(index));
    Permission as String: Permission::to_string, |name| name.parse().ok();
}

pack_structs! {
    Asset {
        nodes, scenes, default_scene, meshes, skins, materials, textures, samplers, images, clips, space, declared_map,
        expressions, avatar, carried, extra,
    }
    Node { name, kind, children, rest, mesh, skin, morph_weights, bone, extra }
    Bone { length, connected, states_connection, extra }
    Transform { translation, rotation, scale }
    Placement { rotation, position, scale }
    Scene { name, roots, extra }
    Skin { name, joints, inverse_binds, skeleton, extra }
    SourceSpace { unit, up, forward }
    DeclaredMap { standard, joints }
    Carried { accessors, views }
    CarriedAccessor { json, bytes }
    Clip { name, tracks, extra }
    Track { target, times, values, interpolation, extra }
    Mesh { name, primitives, morph_names, morph_weights, extra }
    Primitive { vertices, indices, topology, material, extra }
    Vertices { positions, normals, tangents, uvs, colors, influences, custom, morphs }
    Influences { slots, weights }
    Morph { positions, normals, tangents, custom }
    CustomAttribute { name, width, values }
    Material {
        name, base_color, base_color_texture, metallic, roughness, metallic_roughness_texture, normal_texture,
        occlusion_texture, emissive, emissive_texture, alpha_mode, alpha_cutoff, double_sided, extra,
    }
    TextureUse { texture, uv_set, extra }
    Texture { name, image, sampler, extra }
    Sampler { wrap, extra }
    Image { name, data, extra }
    Expression { name, shapes, materials, is_binary, overrides }
    ExpressionShape { mesh, morph, weight }
    Avatar { meta, look_at, first_person, springs, colliders, collider_groups, constraints, retired, legacy }
    Meta { name, authors, version, copyright, contact, references, third_party, thumbnail, licence }
    Anchor { node, offset }
    LookAt { origin, by_expressions, ranges }
    Constraint { node, source, weight, kind }
    Spring { name, joints, tail, space, collider_groups }
    Swing { stiffness, drag, gravity, down, radius }
    Collider { centre, end, radius }
    ColliderGroup { name, colliders }
    Finding { code, kind, file, message }
}

pack_enums! {
    NodeKind { Plain, Bone, EndSite, Retired }
    Axis { X, Y, Z, NegX, NegY, NegZ }
    Target {
        Translation(node), Rotation(node), Scale(node), MorphWeights(node), Expression(name), Gaze,
        Other { json, element },
    }
    Interpolation { Step, Linear, CubicSpline }
    Topology { Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan }
    AlphaMode { Opaque, Mask, Blend }
    Wrap { Repeat, Mirror, Clamp }
    ImageData { Encoded { mime_type, bytes }, Missing { uri } }
    MaterialChange { Color(name, value), Textures { scale, offset } }
    Override { None, Block, Blend }
    SeenBy { Auto, Everyone, Others, Wearer }
    ConstraintKind { Roll(axis), Aim(axis), Rotation(rest) }
    FindingKind { Assumed, Changed, Lost, Warning, Error }
}
