//! The common profile's shaders in glTF's metallic-roughness terms.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, DVec4};
use rcsf_scene::{AlphaMode, Material, Result};

use super::LEFT_OUT;
use super::document::{Document, Element, child, count, descend, label, numbers, short, text, visit, within};
use super::geometry::Part;
use super::texture::Textures;
use crate::Resolver;
use crate::import::materials::{
    FAINT, Look, MADE_OPAQUE, MAP_NOT_CARRIED, PLAIN_GREY, add_material, plain_material,
    roughness_of_exponent,
};
use crate::job::Job;

/// The share of red, green and blue in brightness, as the specification has them.
const LUMINANCE: DVec3 = DVec3::new(0.212_671, 0.715_160, 0.072_169);

/// By a geometry's symbol: an instance's material, and the number of the set behind each name of coordinates.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Bindings<'a>(BTreeMap<&'a str, (&'a str, BTreeMap<&'a str, usize>)>);

impl<'a> Bindings<'a> {
    pub fn of(instance: Element<'a>, job: &mut Job<'_>) -> Result<Self> {
        visit(instance, job)?;
        let named = |element: Element<'a>, name: &'static str| {
            element.descendants().filter(move |inner| inner.tag_name().name() == name)
        };
        let binding = |bound: Element<'a>| {
            let sets = bound.children().filter(|inner| inner.tag_name().name() == "bind_vertex_input");
            let sets =
                sets.filter_map(|set| Some((set.attribute("semantic")?, count(set, "input_set").ok()??)));
            Some((bound.attribute("symbol")?, (bound.attribute("target")?, sets.collect())))
        };
        Ok(Self(named(instance, "instance_material").filter_map(binding).collect()))
    }
}

/// For each name of texture coordinates, the index among a primitive's sets, where that is not zero.
pub(crate) type UvSets<'a> = BTreeMap<&'a str, usize>;

/// The materials of one file, each added when it is first used.
pub(crate) struct Materials<'t, 'a> {
    document: &'t Document<'a>,
    textures: Textures<'t, 'a>,
    added: HashMap<Option<(Element<'a>, UvSets<'a>)>, Look>,
}

impl<'t, 'a> Materials<'t, 'a> {
    pub fn new(document: &'t Document<'a>, side_files: &'t dyn Resolver) -> Self {
        Self { document, textures: Textures::new(document, side_files), added: HashMap::new() }
    }

    pub fn look(&mut self, part: &Part<'a>, bindings: &Bindings<'a>, job: &mut Job<'_>) -> Result<Look> {
        let symbol = part.element.attribute("material");
        // Some exporters bind nothing and name the material itself, or bind one and name none.
        let only = || bindings.0.values().next().filter(|_| bindings.0.len() == 1);
        let bound = symbol.and_then(|symbol| bindings.0.get(symbol));
        let named =
            symbol.filter(|_| bound.is_none()).and_then(|symbol| self.document.find(symbol, "material"));
        let bound = bound.or_else(only).filter(|_| named.is_none());
        let source = named.or_else(|| self.document.find(bound?.0, "material"));
        if let (Some((url, _)), None) = (bound, source) {
            job.notes.add(LEFT_OUT, format!("the missing material {}", short(url)));
        }
        let sets = bound.into_iter().flat_map(|bound| &bound.1);
        job.tally.table(sets.clone().count(), part.uv_sets.len())?;
        let index = |(&name, number)| Some((name, part.uv_sets.iter().position(|set| set == number)?));
        let key = source.map(|source| (source, sets.filter_map(index).filter(|set| set.1 > 0).collect()));
        if let Some(&look) = self.added.get(&key) {
            return Ok(look);
        }
        let mut material = plain_material();
        let is_painted = match &key {
            Some((source, sets)) => self.fill(*source, sets, &mut material, job)?,
            None => false,
        };
        let look = Look { material: add_material(material, &mut job.asset), is_painted };
        self.added.insert(key, look);
        Ok(look)
    }

    /// Several exporters write transparency where the specification has opacity.
    pub fn finish(self, job: &mut Job<'_>) {
        let stated = || self.added.iter().filter(|added| added.0.is_some()).map(|added| added.1.material);
        if stated().all(|material| job.asset.materials[material].base_color[3] < FAINT) {
            for material in job.asset.materials.iter_mut().filter(|material| material.base_color[3] < FAINT) {
                (material.base_color[3], material.alpha_mode) = (1.0, AlphaMode::Opaque);
                job.notes.add(MADE_OPAQUE, short(&material.name));
            }
        }
    }

    /// Returns whether the colour is a texture.
    fn fill(
        &mut self,
        source: Element<'a>,
        sets: &UvSets<'a>,
        material: &mut Material,
        job: &mut Job<'_>,
    ) -> Result<bool> {
        visit(source, job)?;
        material.name = label(source).to_owned();
        let url = child(source, "instance_effect").and_then(|instance| instance.attribute("url"));
        let effect = url.and_then(|url| self.document.find(url, "effect"));
        effect.map_or(Ok(()), |effect| visit(effect, job))?;
        let technique = effect.and_then(|effect| descend(effect, &["profile_COMMON", "technique"]));
        let kinds = ["phong", "blinn", "lambert", "constant"];
        let Some((effect, shader)) = effect.zip(kinds.iter().find_map(|kind| child(technique?, kind))) else {
            job.notes.add(LEFT_OUT, format!("the shader of {}", short(&material.name)));
            return Ok(false);
        };
        let shader = Shader { effect, shader };
        if let Some(sides) = within(effect, "double_sided") {
            material.double_sided = matches!(text(sides).trim(), "1" | "true");
        }
        self.base_color(shader, sets, material, job)?;

        let shine = shader.value("specular", job)?.map_or(0.0, |color| color.truncate().max_element());
        let shines = shine > 0.0 || shader.map("specular").is_some();
        if let Some(exponent) = shader.value("shininess", job)?.filter(|value| shines && value.x > 0.0) {
            material.roughness = roughness_of_exponent(exponent.x);
        }
        let glow = self.textures.find(shader.map("emission"), effect, sets, job)?;
        material.emissive_texture = self.textures.use_plain(glow, job)?;
        let glow = material.emissive_texture.as_ref().map(|_| DVec4::ONE).or(shader.value("emission", job)?);
        material.emissive = glow.unwrap_or_default().truncate().clamp(DVec3::ZERO, DVec3::ONE).to_array();

        // Each tool has its own profile for this slot, and it holds heights as often as normals.
        let bump = within(effect, "bump").and_then(|bump| child(bump, "texture"));
        let mut lost = ["specular", "reflective", "shininess"].map(|slot| shader.map(slot)).to_vec();
        if let Some(found) = self.textures.find(bump, effect, sets, job)? {
            let is_stated = bump.and_then(|map| map.parent()?.attribute("bumptype")) == Some("NORMALMAP");
            if is_stated || self.textures.pictures.is_normal_map(found.picture, job)? {
                material.normal_texture = self.textures.use_plain(Some(found), job)?;
            } else {
                lost.push(bump);
            }
        }
        let name = |map: Element<'a>| map.attribute("texture");
        lost.push(shader.map("ambient").filter(|&map| name(map) != shader.map("diffuse").and_then(name)));
        lost.into_iter()
            .flatten()
            .filter_map(name)
            .for_each(|name| job.notes.add(MAP_NOT_CARRIED, short(name)));
        Ok(shader.map("diffuse").is_some())
    }

    fn base_color(
        &mut self,
        shader: Shader<'a>,
        sets: &UvSets<'a>,
        material: &mut Material,
        job: &mut Job<'_>,
    ) -> Result<()> {
        let paint = self.textures.find(shader.map("diffuse"), shader.effect, sets, job)?;
        if let Some(cover) = self.textures.find(shader.map("transparent"), shader.effect, sets, job)? {
            let covered =
                self.textures.pictures.with_opacity(paint.map(|paint| paint.picture), cover.picture, job)?;
            if let Some((image, mode)) = covered {
                material.base_color_texture =
                    Some(self.textures.use_image(image, paint.unwrap_or(cover), job));
                material.alpha_mode = mode;
            }
        }
        if material.base_color_texture.is_none() {
            material.base_color_texture = self.textures.use_plain(paint, job)?;
        }
        let tint = match shader.value("diffuse", job)? {
            _ if paint.is_some() && material.base_color_texture.is_some() => DVec3::ONE,
            Some(color) => color.truncate().clamp(DVec3::ZERO, DVec3::ONE),
            None if shader.shader.tag_name().name() == "constant" => DVec3::ZERO,
            None => DVec3::splat(PLAIN_GREY),
        };
        let opacity = shader.opacity(job)?;
        material.base_color = tint.extend(opacity).to_array();
        if opacity < 1.0 {
            material.alpha_mode = AlphaMode::Blend;
        }
        Ok(())
    }
}

/// An element such as `<phong>`, and the `<effect>` that it is in.
#[derive(Clone, Copy)]
struct Shader<'a> {
    effect: Element<'a>,
    shader: Element<'a>,
}

impl<'a> Shader<'a> {
    fn map(self, slot: &str) -> Option<Element<'a>> {
        descend(self.shader, &[slot, "texture"])
    }

    /// A slot's colour, or its number in `x`.
    fn value(self, slot: &str, job: &mut Job<'_>) -> Result<Option<DVec4>> {
        let Some(slot) = child(self.shader, slot) else { return Ok(None) };
        let referred = child(slot, "param").and_then(|param| parameter(self.effect, param.attribute("ref")?));
        let kinds = ["color", "float", "float3", "float4"];
        let Some(list) = kinds.iter().find_map(|kind| child(referred.unwrap_or(slot), kind)) else {
            return Ok(None);
        };
        let values = numbers(list, job)?;
        let padded = std::array::from_fn(|i| values.get(i).copied().unwrap_or(1.0));
        Ok((!values.is_empty()).then(|| DVec4::from_array(padded)))
    }

    /// Apart from any texture.
    fn opacity(self, job: &mut Job<'_>) -> Result<f64> {
        let amount = self.value("transparency", job)?.map_or(1.0, |value| value.x);
        let mode = child(self.shader, "transparent").and_then(|slot| slot.attribute("opaque"));
        let color = self.value("transparent", job)?.unwrap_or(DVec4::ONE);
        let brightness = color.truncate().dot(LUMINANCE);
        let opacity = match mode {
            // Under a texture, only the default mode's number is a factor. Otherwise it is a leftover.
            _ if self.map("transparent").is_some()
                && (amount < FAINT || !matches!(mode, None | Some("A_ONE"))) =>
            {
                1.0
            }
            Some("RGB_ZERO") => 1.0 - brightness * amount,
            Some("RGB_ONE") => brightness * amount,
            Some("A_ZERO") => 1.0 - color.w * amount,
            _ => color.w * amount,
        };
        Ok(if opacity > 1.0 - FAINT { 1.0 } else { opacity.max(0.0) })
    }
}

/// An effect's `<newparam>`.
pub(crate) fn parameter<'a>(effect: Element<'a>, sid: &str) -> Option<Element<'a>> {
    effect
        .descendants()
        .find(|inner| inner.tag_name().name() == "newparam" && inner.attribute("sid") == Some(sid))
}
