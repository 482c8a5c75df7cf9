//! Materials as UsdPreviewSurface.

use std::collections::{BTreeMap, HashMap};

use glam::Vec4;
use rcsf_scene::{AlphaMode, Asset, Code, ImageData, ImageId, Material, NodeId, TextureUse, Wrap};
use serde_json::Value;

use super::mesh::uv_name;
use super::text::{Text, tuple};
use super::{MATERIALS, ROOT};
use crate::export::{SideFiles, wrap_of};
use crate::job::{Note, Notes};
use crate::usd::NOT_CARRIED;

const NO_IMAGE: Note = Note(
    Code::lost("texture-not-carried"),
    "textures of these materials are missing, or are neither PNG nor JPEG",
);
const HIDDEN_COLORS: Note = Note(
    NOT_CARRIED,
    "UsdPreviewSurface cannot multiply vertex colours in, so they do not show with these materials",
);

/// Writes the materials that the `shown` nodes use. `names` has one for each of the Asset's.
pub(super) fn write_all(
    asset: &Asset,
    shown: &[NodeId],
    names: &[String],
    side_files: &mut SideFiles,
    text: &mut Text,
    notes: &mut Notes,
) {
    // Whether each is used with vertex colours that change anything.
    let mut used = BTreeMap::new();
    for primitive in shown
        .iter()
        .filter_map(|&node| asset.nodes[node].mesh)
        .flat_map(|mesh| &asset.meshes[mesh].primitives)
    {
        let is_colored = primitive
            .vertices
            .colors
            .first()
            .is_some_and(|colors| colors.iter().any(|&color| color != Vec4::ONE));
        primitive
            .material
            .into_iter()
            .for_each(|material| *used.entry(material).or_insert(false) |= is_colored);
    }
    if used.is_empty() {
        return;
    }
    text.open("Scope", MATERIALS, &[]);
    let mut writer =
        Writer { asset, side_files, files: HashMap::new(), text, notes, name: "", inputs: Vec::new() };
    for (material, is_colored) in used {
        writer.name = &names[material];
        writer.material(&asset.materials[material], is_colored);
    }
    text.close();
}

struct Writer<'a> {
    asset: &'a Asset,
    side_files: &'a mut SideFiles,
    files: HashMap<ImageId, String>,
    text: &'a mut Text,
    notes: &'a mut Notes,
    /// Of the material that is being written, with the lines of its surface's inputs.
    name: &'a str,
    inputs: Vec<String>,
}

/// How a texture's texels become values.
#[derive(Clone, Copy)]
struct Reading {
    color_space: &'static str,
    scale: [f64; 4],
    bias: [f64; 4],
}

impl Writer<'_> {
    fn material(&mut self, material: &Material, is_colored: bool) {
        let color = |scale| Reading { color_space: "sRGB", scale, bias: [0.0; 4] };
        let data = |scale, bias| Reading { color_space: "raw", scale, bias };
        let setting = |used: &Option<TextureUse>, key| {
            used.as_ref().and_then(|used| used.extra.get(key)?.as_f64()).unwrap_or(1.0)
        };
        self.text.open("Material", self.name, &[]);
        self.text.line(format_args!("token outputs:surface.connect = {}", self.output("Surface", "surface")));

        let [r, g, b, alpha] = material.base_color;
        let base = self.texture("BaseColor", &material.base_color_texture, color(material.base_color));
        if is_colored && base.is_none() && [r, g, b] == [1.0; 3] {
            self.primvar_reader("Colors", "float3", "displayColor");
            self.input("color3f", "diffuseColor", Some("Colors"), "result", "");
        } else {
            is_colored.then(|| self.notes.add(HIDDEN_COLORS, self.name));
            self.input("color3f", "diffuseColor", base, "rgb", tuple([r, g, b]));
        }
        if material.alpha_mode != AlphaMode::Opaque {
            self.input("float", "opacity", base, "a", alpha);
        }
        if material.alpha_mode == AlphaMode::Mask {
            self.input("float", "opacityThreshold", None, "", material.alpha_cutoff);
        }
        let factors = data([1.0, material.roughness, material.metallic, 1.0], [0.0; 4]);
        let finish = self.texture("MetallicRoughness", &material.metallic_roughness_texture, factors);
        self.input("float", "roughness", finish, "g", material.roughness);
        self.input("float", "metallic", finish, "b", material.metallic);
        let [r, g, b] = material.emissive;
        let emissive = self.texture("Emissive", &material.emissive_texture, color([r, g, b, 1.0]));
        self.input("color3f", "emissiveColor", emissive, "rgb", tuple([r, g, b]));
        let depth = setting(&material.normal_texture, "scale");
        let directions = data([2.0 * depth, 2.0 * depth, 2.0, 1.0], [-depth, -depth, -1.0, 0.0]);
        if let normal @ Some(_) = self.texture("Normal", &material.normal_texture, directions) {
            self.input("normal3f", "normal", normal, "rgb", "");
        }
        let strength = setting(&material.occlusion_texture, "strength");
        if let occlusion @ Some(_) =
            self.texture("Occlusion", &material.occlusion_texture, data([strength; 4], [1.0 - strength; 4]))
        {
            self.input("float", "occlusion", occlusion, "r", "");
        }

        self.shader("Surface", "UsdPreviewSurface");
        self.inputs.drain(..).for_each(|line| self.text.line(line));
        self.text.line("token outputs:surface");
        self.text.close();
        self.text.close();
    }

    fn output(&self, shader: &str, output: &str) -> String {
        format!("</{ROOT}/{MATERIALS}/{}/{shader}.outputs:{output}>", self.name)
    }

    /// Connects an input of the surface to a shader's output, or else gives it `value`.
    fn input(
        &mut self,
        type_name: &str,
        name: &str,
        shader: Option<&str>,
        output: &str,
        value: impl std::fmt::Display,
    ) {
        self.inputs.push(match shader {
            Some(shader) => format!("{type_name} inputs:{name}.connect = {}", self.output(shader, output)),
            None => format!("{type_name} inputs:{name} = {value}"),
        });
    }

    fn shader(&mut self, name: &str, id: &str) {
        self.text.open("Shader", name, &[]);
        self.text.line(format_args!("uniform token info:id = \"{id}\""));
    }

    fn primvar_reader(&mut self, name: &str, type_name: &str, primvar: &str) {
        self.shader(name, &format!("UsdPrimvarReader_{type_name}"));
        self.text.line(format_args!("string inputs:varname = \"{primvar}\""));
        self.text.line(format_args!("{type_name} outputs:result"));
        self.text.close();
    }

    /// Writes a texture's shaders, and gives back `name` if there is a picture for it.
    fn texture(
        &mut self,
        name: &'static str,
        used: &Option<TextureUse>,
        reading: Reading,
    ) -> Option<&'static str> {
        let used = used.as_ref()?;
        let texture = &self.asset.textures[used.texture];
        let Some(file) = texture.image.and_then(|image| self.file(image)) else {
            self.notes.add(NO_IMAGE, self.name);
            return None;
        };
        let coordinates = self.coordinates(name, used);
        self.shader(name, "UsdUVTexture");
        self.text.line(format_args!("asset inputs:file = @./{file}@"));
        self.text.line(format_args!("float2 inputs:st.connect = {coordinates}"));
        self.text.line(format_args!("token inputs:sourceColorSpace = \"{}\"", reading.color_space));
        self.text.line(format_args!("float4 inputs:scale = {}", tuple(reading.scale)));
        self.text.line(format_args!("float4 inputs:bias = {}", tuple(reading.bias)));
        let wraps = wrap_of(self.asset, used);
        for (axis, wrap) in ["S", "T"].into_iter().zip(wraps) {
            let word = match wrap {
                Wrap::Repeat => "repeat",
                Wrap::Mirror => "mirror",
                Wrap::Clamp => "clamp",
            };
            self.text.line(format_args!("token inputs:wrap{axis} = \"{word}\""));
        }
        self.text.line("float3 outputs:rgb");
        "rgba".chars().for_each(|channel| self.text.line(format_args!("float outputs:{channel}")));
        self.text.close();
        Some(name)
    }

    /// Writes the shaders that give a texture its coordinates, and returns their output.
    fn coordinates(&mut self, texture: &str, used: &TextureUse) -> String {
        let reader = format!("{texture}Coordinates");
        self.primvar_reader(&reader, "float2", &uv_name(used.uv_set));
        let coordinates = self.output(&reader, "result");
        let Some(transform) = used.extra.get("extensions").and_then(|all| all.get("KHR_texture_transform"))
        else {
            return coordinates;
        };
        let pair = |key: &str, usual: f64| [0, 1].map(|part| transform[key][part].as_f64().unwrap_or(usual));
        let (offset, scale) = (pair("offset", 0.0), pair("scale", 1.0));
        let angle = transform.get("rotation").and_then(Value::as_f64).unwrap_or(0.0);
        // Where USD's origin, which is glTF's (0, 1), ends up.
        let shift = [offset[0] + scale[1] * angle.sin(), 1.0 - offset[1] - scale[1] * angle.cos()];
        let name = format!("{texture}Placement");
        self.shader(&name, "UsdTransform2d");
        self.text.line(format_args!("float2 inputs:in.connect = {coordinates}"));
        self.text.line(format_args!("float inputs:rotation = {}", angle.to_degrees()));
        self.text.line(format_args!("float2 inputs:scale = {}", tuple(scale)));
        self.text.line(format_args!("float2 inputs:translation = {}", tuple(shift)));
        self.text.line("float2 outputs:result");
        self.text.close();
        self.output(&name, "result")
    }

    /// The name of an image's side file, if it is of a kind that every USD reader takes.
    fn file(&mut self, id: ImageId) -> Option<String> {
        let image = &self.asset.images[id];
        let ImageData::Encoded { mime_type, bytes } = &image.data else { return None };
        if !self.files.contains_key(&id) && matches!(mime_type.as_str(), "image/png" | "image/jpeg") {
            // An asset path is the file's name as it is, and not a URI.
            self.side_files.add_image(id.0, &image.name, mime_type, bytes);
            self.files.insert(id, self.side_files.files.last()?.name.clone());
        }
        self.files.get(&id).cloned()
    }
}
