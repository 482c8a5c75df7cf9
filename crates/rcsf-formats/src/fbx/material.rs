//! Lambert, Phong and the PBR shaders that `ufbx` knows, in glTF's metallic-roughness terms.

use std::collections::{HashMap, HashSet};

use glam::DVec3;
use rcsf_scene::{AlphaMode, Material, Result};
use ufbx::{MaterialMap, ShaderType};

use super::math::{index, vector4};
use super::opacity;
use super::texture::{Found, Textures, main_file, paths, uv_set};
use crate::Resolver;
use crate::files::file_name;
use crate::import::materials::{
    FAINT, Look, MADE_OPAQUE, MAP_NOT_CARRIED, PLACEHOLDER_BLACK, add_material, plain_material,
    roughness_of_exponent,
};
use crate::job::Job;
use crate::pictures::RoughnessMap;

/// For a surface whose roughness was in a texture that is lost, or is not stated.
pub(super) const USUAL_ROUGHNESS: f64 = 0.6;

/// The materials of one file, each added when it is first used.
pub(super) struct Materials<'a> {
    textures: Textures<'a>,
    all_invisible: bool,
    /// By FBX material and the UV set of each of its textures, which depends on the mesh.
    added: HashMap<Option<(usize, Vec<usize>)>, Look>,
}

impl<'a> Materials<'a> {
    pub fn new(scene: &'a ufbx::Scene, side_files: &'a dyn Resolver) -> Self {
        let all_invisible = scene.materials.iter().all(|material| opacity::stated(material) < FAINT);
        Self { textures: Textures::new(scene, side_files), all_invisible, added: HashMap::new() }
    }

    pub fn look(
        &mut self,
        source: Option<&ufbx::Material>,
        mesh: &ufbx::Mesh,
        job: &mut Job<'_>,
    ) -> Result<Look> {
        let key = source
            .map(|source| (index(&source.element), files(source).map(|file| uv_set(file, mesh)).collect()));
        if let Some(&look) = self.added.get(&key) {
            return Ok(look);
        }
        let mut material = plain_material();
        if let Some(source) = source {
            let used = HashSet::new();
            let draft =
                Draft { source, mesh, textures: &mut self.textures, job, material: &mut material, used };
            draft.fill(self.all_invisible)?;
        }
        let is_painted =
            source.is_some_and(|source| color_maps(source).into_iter().any(|map| main_file(map).is_some()));
        let look = Look { material: add_material(material, &mut job.asset), is_painted };
        self.added.insert(key, look);
        Ok(look)
    }
}

/// Every file texture that a material refers to.
fn files(material: &ufbx::Material) -> impl Iterator<Item = &ufbx::Texture> {
    material.textures.iter().flat_map(|link| &link.texture.file_textures)
}

fn color_maps(material: &ufbx::Material) -> [&MaterialMap; 2] {
    [&material.pbr.base_color, &material.fbx.diffuse_color]
}

fn unit_range(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn number(map: &MaterialMap) -> Option<f64> {
    map.has_value.then_some(map.value_vec4.x)
}

fn color(map: &MaterialMap) -> Option<DVec3> {
    let value = vector4(map.value_vec4).truncate();
    map.has_value.then_some(if map.value_components == 1 { DVec3::splat(value.x) } else { value })
}

/// A material that is being converted.
struct Draft<'d, 'a, 'j> {
    source: &'d ufbx::Material,
    mesh: &'d ufbx::Mesh,
    textures: &'d mut Textures<'a>,
    job: &'d mut Job<'j>,
    material: &'d mut Material,
    /// The FBX textures that were carried, or reported as missing.
    used: HashSet<usize>,
}

impl Draft<'_, '_, '_> {
    fn fill(mut self, all_invisible: bool) -> Result<()> {
        let source = self.source;
        self.material.name = source.element.name.to_string();
        let sides = &source.features.double_sided;
        self.material.double_sided = sides.enabled || !sides.is_explicit;
        self.base_color()?;
        self.constant_opacity(all_invisible);
        self.finish()?;
        self.normals()?;
        self.emission()?;
        let occlusion = self.find(&[&source.pbr.ambient_occlusion])?;
        self.material.occlusion_texture = self.textures.use_plain(occlusion.as_ref(), self.job)?;

        let name = |file| paths(file).first().map(|path| file_name(path));
        let carried = files(source).filter(|file| self.used.contains(&index(&file.element)));
        let carried: HashSet<&str> = carried.filter_map(name).collect();
        for lost in files(source).filter_map(name).filter(|name| !carried.contains(name)) {
            self.job.notes.add(MAP_NOT_CARRIED, lost);
        }
        Ok(())
    }

    /// The picture of the first of `maps` that has a texture.
    fn find(&mut self, maps: &[&MaterialMap]) -> Result<Option<Found>> {
        let Some(file) = maps.iter().find_map(|map| main_file(map)) else { return Ok(None) };
        self.used.insert(index(&file.element));
        self.textures.find(file, self.mesh, self.job)
    }

    /// Takes back a [`Draft::find`] whose picture turns out to be of no use.
    fn give_up(&mut self, maps: &[&MaterialMap]) {
        if let Some(file) = maps.iter().find_map(|map| main_file(map)) {
            self.used.remove(&index(&file.element));
        }
    }

    fn base_color(&mut self) -> Result<()> {
        let (pbr, fbx) = (&self.source.pbr, &self.source.fbx);
        let (maps, opacity_maps) = (color_maps(self.source), opacity::maps(self.source));
        let paint = self.find(&maps)?;
        match self.find(&opacity_maps)? {
            Some(cover) if paint.as_ref().is_none_or(|paint| paint.layout.lines_up_with(&cover.layout)) => {
                let color = paint.as_ref().map(|paint| paint.picture);
                if let Some((image, mode)) =
                    self.textures.pictures.with_opacity(color, cover.picture, self.job)?
                {
                    let layout = &paint.as_ref().unwrap_or(&cover).layout;
                    self.material.base_color_texture =
                        Some(self.textures.use_image(image, layout, &mut self.job.asset));
                    self.material.alpha_mode = mode;
                }
            }
            Some(_) => self.give_up(&opacity_maps),
            None => {}
        }
        if self.material.base_color_texture.is_none() {
            self.material.base_color_texture = self.textures.use_plain(paint.as_ref(), self.job)?;
        }

        // In FBX tools a texture replaces the colour. In glTF the two are multiplied.
        let tint = if paint.is_some() && self.material.base_color_texture.is_some() {
            Some(DVec3::ONE)
        } else {
            let pairs = [(&pbr.base_color, &pbr.base_factor), (&fbx.diffuse_color, &fbx.diffuse_factor)];
            let factor = |map| number(map).filter(|&factor| factor > 0.0).unwrap_or(1.0);
            let stated = pairs.into_iter().find_map(|(map, weight)| Some(color(map)? * factor(weight)));
            let is_painted = maps.into_iter().any(|map| main_file(map).is_some());
            stated.filter(|color| !is_painted || color.max_element() > PLACEHOLDER_BLACK)
        };
        if let Some(tint) = tint {
            self.material.base_color = tint.map(unit_range).extend(1.0).to_array();
        }
        Ok(())
    }

    /// A texture replaces the stated opacity, which is then often zero.
    fn constant_opacity(&mut self, all_invisible: bool) {
        let stated = opacity::stated(self.source);
        if stated == 1.0 || opacity::maps(self.source).into_iter().any(|map| main_file(map).is_some()) {
            return;
        }
        if all_invisible {
            return self.job.notes.add(MADE_OPAQUE, &self.material.name);
        }
        self.material.base_color[3] = stated;
        self.material.alpha_mode = AlphaMode::Blend;
    }

    /// Roughness and metalness.
    fn finish(&mut self) -> Result<()> {
        let (pbr, fbx) = (&self.source.pbr, &self.source.fbx);
        if matches!(
            self.source.shader_type,
            ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong
        ) {
            let shine =
                color(&fbx.specular_color).unwrap_or_default() * number(&fbx.specular_factor).unwrap_or(1.0);
            let shines = self.source.shader_type != ShaderType::FbxLambert && shine.max_element() > 0.0;
            if let Some(exponent) =
                number(&fbx.specular_exponent).filter(|&exponent| shines && exponent > 0.0)
            {
                self.material.roughness = roughness_of_exponent(exponent);
            }
            return Ok(());
        }

        let is_gloss = main_file(&pbr.roughness).is_none();
        let rough_maps = [&pbr.roughness, &pbr.glossiness];
        let rough = self.find(&rough_maps)?;
        let mut metal = self.find(&[&pbr.metalness])?;
        if rough.iter().zip(&metal).any(|(rough, metal)| !rough.layout.lines_up_with(&metal.layout)) {
            self.give_up(&[&pbr.metalness]);
            metal = None;
        }
        let rough_map = rough.as_ref().map(|found| RoughnessMap { picture: found.picture, is_gloss });
        let metal_map = metal.as_ref().map(|found| found.picture);
        let image = self.textures.pictures.metallic_roughness(rough_map, metal_map, self.job)?;
        self.material.metallic_roughness_texture = (image.zip(rough.as_ref().or(metal.as_ref())))
            .map(|(image, found)| self.textures.use_image(image, &found.layout, &mut self.job.asset));

        // The number under a texture is a leftover, so it is no stand-in for one that is lost.
        let has_no_file = |maps: &[&MaterialMap]| maps.iter().all(|map| main_file(map).is_none());
        let roughness = number(&pbr.roughness).or(number(&pbr.glossiness).map(|gloss| 1.0 - gloss));
        let roughness = roughness.filter(|_| has_no_file(&rough_maps)).unwrap_or(USUAL_ROUGHNESS);
        let metallic = number(&pbr.metalness).filter(|_| has_no_file(&[&pbr.metalness])).unwrap_or(0.0);
        self.material.roughness = if image.and(rough).is_some() { 1.0 } else { unit_range(roughness) };
        self.material.metallic = if image.and(metal).is_some() { 1.0 } else { unit_range(metallic) };
        Ok(())
    }

    /// The bump slot, and 3ds Max's slot for normals, hold heights as often as normals.
    fn normals(&mut self) -> Result<()> {
        let source = self.source;
        let maps = [&source.fbx.normal_map, &source.pbr.normal_map, &source.fbx.bump];
        let Some(found) = self.find(&maps)? else { return Ok(()) };
        if main_file(maps[0]).is_some() || self.textures.pictures.is_normal_map(found.picture, self.job)? {
            self.material.normal_texture = self.textures.use_plain(Some(&found), self.job)?;
        } else {
            self.give_up(&maps);
        }
        Ok(())
    }

    fn emission(&mut self) -> Result<()> {
        let (pbr, fbx) = (&self.source.pbr, &self.source.fbx);
        let (map, factor) = match self.source.shader_type {
            ShaderType::Unknown => (&fbx.emission_color, &fbx.emission_factor),
            _ => (&pbr.emission_color, &pbr.emission_factor),
        };
        let strength = number(factor).unwrap_or(1.0);
        let mut glow = color(map).unwrap_or_default();
        if let Some(file) = main_file(map) {
            self.used.insert(index(&file.element));
            let found = if strength > 0.0 { self.find(&[map])? } else { None };
            self.material.emissive_texture = self.textures.use_plain(found.as_ref(), self.job)?;
            glow = if self.material.emissive_texture.is_some() { DVec3::ONE } else { DVec3::ZERO };
        }
        let glow = glow * strength;
        self.material.emissive = (glow / glow.max_element().max(1.0)).map(unit_range).to_array();
        Ok(())
    }
}
