//! UsdPreviewSurface as a Material.

use std::collections::HashMap;

use rcsf_scene::{
    AlphaMode, Code, ImageId, Material, MaterialId, Result, Sampler, SamplerId, Texture, TextureId,
    TextureUse,
};

use super::shading::Input;
use crate::Resolver;
use crate::import::materials::add_material;
use crate::job::{Job, Note};
use crate::pictures::{Picture, Pictures, RoughnessMap};
use crate::usd::NOT_CARRIED;
use crate::usd::stage::Prim;

const NO_SURFACE: Note = Note(NOT_CARRIED, "these materials have no UsdPreviewSurface, and are plain grey");
const OTHER_INPUTS: Note = Note(Code::lost("texture-not-carried"), "these shader inputs were left out");

/// UsdPreviewSurface's own defaults.
const GREY: [f64; 3] = [0.18; 3];
const ROUGHNESS: f64 = 0.5;

const BINDINGS: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];
const SURFACES: [&str; 2] = ["outputs:surface", "outputs:mtlx:surface"];
/// Inputs whose textures a Material has no slot for.
const UNCARRIED_INPUTS: [&str; 4] = ["specularColor", "clearcoat", "clearcoatRoughness", "displacement"];

/// The material of the nearest binding, unless one above it claims to be stronger.
pub(super) fn bound_material(prim: Prim<'_>) -> Option<Prim<'_>> {
    BINDINGS.iter().find_map(|binding| {
        let bindings = prim.lineage().filter_map(|owner| {
            let strength = owner.metadata(binding, "bindMaterialAs").and_then(|value| value.word());
            Some((owner.target(binding)?, strength == Some("strongerThanDescendants")))
        });
        bindings.reduce(|near, far| if far.1 { far } else { near }).map(|binding| binding.0)
    })
}

/// A material, and what it needs of a mesh.
#[derive(Clone)]
pub(super) struct Look {
    pub material: MaterialId,
    /// The primvar of each set of texture coordinates.
    pub uv_names: Vec<String>,
    pub shows_colors: bool,
}

pub(super) struct Materials<'a> {
    pictures: Pictures<'a>,
    /// By prim, and whether back faces show: USD says that of the mesh.
    bound: HashMap<(usize, bool), Look>,
    /// By the bits of the colour, and the same.
    plain: HashMap<([u64; 4], bool), MaterialId>,
    textures: HashMap<(ImageId, [u8; 2]), TextureId>,
    /// Of the material that is being read.
    uv_names: Vec<String>,
}

/// A texture shader's output, and its picture.
type Map<'a> = (Input<'a>, Picture);

fn share(value: f64) -> f64 {
    if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) }
}

impl<'a> Materials<'a> {
    pub fn new(files: &'a dyn Resolver) -> Self {
        let (bound, plain, textures, uv_names) = Default::default();
        Self { pictures: Pictures::new(files), bound, plain, textures, uv_names }
    }

    /// For a mesh with no material, from its display colour and opacity if they are constant.
    pub fn plain(
        &mut self,
        color: Option<&[f64]>,
        opacity: Option<&[f64]>,
        double_sided: bool,
        job: &mut Job<'_>,
    ) -> Look {
        let [r, g, b] = color.and_then(|color| color.first_chunk().copied()).unwrap_or([1.0; 3]);
        let base_color = [r, g, b, opacity.map_or(1.0, |opacity| opacity[0])].map(share);
        let alpha_mode = if base_color[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        let material = Material {
            base_color,
            metallic: 0.0,
            roughness: ROUGHNESS,
            alpha_mode,
            double_sided,
            ..Material::default()
        };
        let material = *self
            .plain
            .entry((base_color.map(f64::to_bits), double_sided))
            .or_insert_with(|| add_material(material, &mut job.asset));
        Look { material, uv_names: Vec::new(), shows_colors: color.is_none() }
    }

    pub fn bound(&mut self, prim: Prim<'_>, double_sided: bool, job: &mut Job<'_>) -> Result<Look> {
        if let Some(known) = self.bound.get(&(prim.index, double_sided)) {
            return Ok(known.clone());
        }
        let mut material = Material {
            name: prim.name().to_owned(),
            metallic: 0.0,
            roughness: ROUGHNESS,
            double_sided,
            ..Material::default()
        };
        material.base_color[..3].copy_from_slice(&GREY);
        let surface =
            SURFACES.iter().map(|name| Input::of(prim, name)).find(|output| output.is("UsdPreviewSurface"));
        match &surface {
            Some(surface) => self.read_surface(surface, &mut material, job)?,
            None => job.notes.add(NO_SURFACE, prim.name()),
        }
        let shows_colors = surface.is_some_and(|surface| reads_display_color(&surface.input("diffuseColor")));
        let look = Look {
            material: add_material(material, &mut job.asset),
            uv_names: std::mem::take(&mut self.uv_names),
            shows_colors,
        };
        self.bound.insert((prim.index, double_sided), look.clone());
        Ok(look)
    }

    fn read_surface(
        &mut self,
        surface: &Input<'_>,
        material: &mut Material,
        job: &mut Job<'_>,
    ) -> Result<()> {
        self.read_color(surface, material, job)?;
        self.read_finish(surface, material, job)?;
        let emissive = self.map(surface, "emissiveColor", job)?;
        material.emissive = color(&surface.input("emissiveColor"), emissive.is_some(), [0.0; 3]);
        material.emissive_texture = self.plain_use(emissive, job)?;
        let normal = self.map(surface, "normal", job)?;
        material.normal_texture = self.plain_use(normal, job)?;
        let occlusion = self.map(surface, "occlusion", job)?;
        material.occlusion_texture = self.plain_use(occlusion, job)?;
        for name in UNCARRIED_INPUTS.iter().filter(|name| surface.input(name).shader().is_some()) {
            job.notes.add(OTHER_INPUTS, format!("{}.{name}", material.name));
        }
        Ok(())
    }

    fn read_color(&mut self, surface: &Input<'_>, material: &mut Material, job: &mut Job<'_>) -> Result<()> {
        let (diffuse, opacity) =
            (self.map(surface, "diffuseColor", job)?, self.map(surface, "opacity", job)?);
        let [r, g, b] = color(&surface.input("diffuseColor"), diffuse.is_some(), GREY);
        material.base_color = [r, g, b, factor(&surface.input("opacity"), opacity.is_some(), 1.0)];
        let mut is_see_through = material.base_color[3] < 1.0;
        if let Some((input, picture)) = &opacity
            && let Some((image, _)) =
                self.pictures.with_opacity(diffuse.as_ref().map(|map| map.1), *picture, job)?
        {
            is_see_through = true;
            material.base_color_texture =
                Some(self.texture_use(diffuse.as_ref().map_or(input, |map| &map.0), image, job));
        } else {
            material.base_color_texture = self.plain_use(diffuse, job)?;
        }
        match surface.input("opacityThreshold").numbers() {
            Some([cutoff]) if cutoff > 0.0 => {
                (material.alpha_mode, material.alpha_cutoff) = (AlphaMode::Mask, cutoff)
            }
            _ if is_see_through => material.alpha_mode = AlphaMode::Blend,
            _ => {}
        }
        Ok(())
    }

    fn read_finish(&mut self, surface: &Input<'_>, material: &mut Material, job: &mut Job<'_>) -> Result<()> {
        const GREEN: usize = 1;
        let (rough, metal) = (self.map(surface, "roughness", job)?, self.map(surface, "metallic", job)?);
        // A gloss map is turned into roughness with a negative scale.
        let is_gloss = rough.as_ref().is_some_and(|map| map.0.scale()[map.0.channel()] < 0.0);
        material.roughness =
            if is_gloss { 1.0 } else { factor(&surface.input("roughness"), rough.is_some(), ROUGHNESS) };
        material.metallic = factor(&surface.input("metallic"), metal.is_some(), 0.0);
        // Roughness in green is glTF's own packing, and without metalness the blue does no harm.
        let packed = rough.as_ref().filter(|map| map.0.channel() == GREEN && material.metallic == 0.0);
        let roughness = rough.as_ref().map(|map| RoughnessMap { picture: map.1, is_gloss });
        let image =
            self.pictures.metallic_roughness(roughness, metal.as_ref().or(packed).map(|map| map.1), job)?;
        material.metallic_roughness_texture =
            rough.or(metal).zip(image).map(|(map, image)| self.texture_use(&map.0, image, job));
        Ok(())
    }

    /// The texture that feeds an input, if it has one whose picture can be found.
    fn map<'s>(&mut self, surface: &Input<'s>, name: &str, job: &mut Job<'_>) -> Result<Option<Map<'s>>> {
        let input = surface.input(name);
        if !input.is("UsdUVTexture") {
            if input.shader().is_some() && !reads_display_color(&input) {
                job.notes.add(OTHER_INPUTS, format!("{}.{name}", surface.prim.name()));
            }
            return Ok(None);
        }
        let file = input.input("file");
        let Some((located, written)) = file.prim.asset(&file.attribute) else { return Ok(None) };
        Ok(self.pictures.find(&[&located, written], &[], job)?.map(|picture| (input, picture)))
    }

    fn plain_use(&mut self, map: Option<Map<'_>>, job: &mut Job<'_>) -> Result<Option<TextureUse>> {
        let Some((input, picture)) = map else { return Ok(None) };
        Ok(self.pictures.image(picture, job)?.map(|image| self.texture_use(&input, image, job)))
    }

    fn texture_use(&mut self, input: &Input<'_>, image: ImageId, job: &mut Job<'_>) -> TextureUse {
        let (wrap, asset) = (input.wrap(), &mut job.asset);
        let texture = *self.textures.entry((image, wrap.map(|wrap| wrap as u8))).or_insert_with(|| {
            let sampler = (wrap != Sampler::default().wrap).then(|| {
                asset.samplers.push(Sampler { wrap, ..Sampler::default() });
                SamplerId(asset.samplers.len() - 1)
            });
            asset.textures.push(Texture { image: Some(image), sampler, ..Texture::default() });
            TextureId(asset.textures.len() - 1)
        });
        let (name, extra) = input.coordinates();
        let uv_set = self.uv_names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.uv_names.push(name.to_owned());
            self.uv_names.len() - 1
        });
        TextureUse { texture, uv_set, extra }
    }
}

fn reads_display_color(input: &Input<'_>) -> bool {
    input.is("UsdPrimvarReader") && input.input("varname").word() == Some("displayColor")
}

/// An input's colour, or what multiplies its texture.
fn color(input: &Input<'_>, has_map: bool, usual: [f64; 3]) -> [f64; 3] {
    let color = match input.shader() {
        _ if has_map => input.input("scale").numbers().or(Some([1.0; 3])),
        _ if reads_display_color(input) => Some([1.0; 3]),
        Some(_) => input.input("fallback").numbers(),
        None => input.numbers(),
    };
    color.unwrap_or(usual).map(share)
}

/// An input's number, or what multiplies its texture.
fn factor(input: &Input<'_>, has_map: bool, usual: f64) -> f64 {
    share(if has_map {
        input.scale()[input.channel()]
    } else {
        input.numbers().map_or(usual, |[number]| number)
    })
}
