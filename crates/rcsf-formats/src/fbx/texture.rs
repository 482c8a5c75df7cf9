//! FBX textures: the file behind each, and how it lies on a mesh.

use std::collections::HashMap;

use rcsf_scene::{Asset, Extra, ImageId, Result, TextureUse, Wrap};
use ufbx::{TextureType, WrapMode};

use super::math::{index, transform};
use crate::Resolver;
use crate::import::materials::{SharedTextures, texture_transform};
use crate::job::Job;
use crate::pictures::{Picture, Pictures};

/// The file texture that stands for a material's map: itself, its lowest visible layer, or the first
/// input of its shader graph.
pub(super) fn main_file(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_deref().filter(|_| map.texture_enabled)?;
    let visible_layers = texture.layers.iter().filter(|layer| layer.alpha > 0.0);
    let mut files =
        visible_layers.flat_map(|layer| &layer.texture.file_textures).chain(&texture.file_textures);
    files.find(|file| file.type_ == TextureType::File && !(paths(file).is_empty() && file.content.is_empty()))
}

/// Where the file says that a texture is, best first.
pub(super) fn paths(texture: &ufbx::Texture) -> Vec<&str> {
    let video = texture.video.iter().flat_map(|video| [&*video.relative_filename, &*video.absolute_filename]);
    let own = [&*texture.relative_filename, &*texture.absolute_filename];
    own.into_iter().chain(video).filter(|path| !path.is_empty()).collect()
}

/// The set that a texture names. Exporters often name one that the mesh lacks, and mean the first.
pub(super) fn uv_set(texture: &ufbx::Texture, mesh: &ufbx::Mesh) -> usize {
    mesh.uv_sets.iter().position(|set| !set.name.is_empty() && *set.name == *texture.uv_set).unwrap_or(0)
}

/// A map whose picture was found.
#[derive(Clone)]
pub(super) struct Found {
    pub picture: Picture,
    pub layout: Layout,
}

/// How a picture lies on a mesh. Only pictures that lie alike can be combined.
#[derive(Clone)]
pub(super) struct Layout {
    uv_set: usize,
    wrap: [Wrap; 2],
    extra: Extra,
}

impl Layout {
    fn of(texture: &ufbx::Texture, mesh: &ufbx::Mesh) -> Self {
        let wrap = |mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
        Self {
            uv_set: uv_set(texture, mesh),
            wrap: [texture.wrap_u, texture.wrap_v].map(wrap),
            extra: uv_transform(texture),
        }
    }

    pub fn lines_up_with(&self, other: &Self) -> bool {
        self.uv_set == other.uv_set && self.extra == other.extra
    }
}

/// The texture's placement as `KHR_texture_transform`. Readers differ. As in three.js, it applies to the
/// coordinates, so that a scale of two repeats the picture twice.
fn uv_transform(texture: &ufbx::Texture) -> Extra {
    let placement = transform(&texture.uv_transform);
    let (offset, scale) = (placement.translation, placement.scale);
    if !texture.has_uv_transform || !placement.is_finite() || scale.x * scale.y == 0.0 {
        return Extra::new();
    }
    let angle = 2.0 * placement.rotation.z.atan2(placement.rotation.w);
    texture_transform([offset.x, offset.y], angle, [scale.x, scale.y])
}

/// The textures of one file.
pub(super) struct Textures<'a> {
    scene: &'a ufbx::Scene,
    pub pictures: Pictures<'a>,
    /// By FBX texture.
    found: HashMap<usize, Option<Picture>>,
    added: SharedTextures,
}

impl<'a> Textures<'a> {
    pub fn new(scene: &'a ufbx::Scene, side_files: &'a dyn Resolver) -> Self {
        Self {
            scene,
            pictures: Pictures::new(side_files),
            found: HashMap::new(),
            added: SharedTextures::default(),
        }
    }

    pub fn find(
        &mut self,
        texture: &ufbx::Texture,
        mesh: &ufbx::Mesh,
        job: &mut Job<'_>,
    ) -> Result<Option<Found>> {
        let picture = match self.found.get(&index(&texture.element)) {
            Some(&known) => known,
            None => {
                // A file that several textures use is embedded with only one of them.
                let shared =
                    self.scene.texture_files.get(texture.file_index as usize).map(|file| &*file.content);
                let content =
                    if texture.content.is_empty() { shared.unwrap_or_default() } else { &texture.content };
                let picture = self.pictures.find(&paths(texture), content, job)?;
                *self.found.entry(index(&texture.element)).or_insert(picture)
            }
        };
        Ok(picture.map(|picture| Found { picture, layout: Layout::of(texture, mesh) }))
    }

    /// A use of the picture as it is.
    pub fn use_plain(&mut self, found: Option<&Found>, job: &mut Job<'_>) -> Result<Option<TextureUse>> {
        let Some(found) = found else { return Ok(None) };
        let image = self.pictures.image(found.picture, job)?;
        Ok(image.map(|image| self.use_image(image, &found.layout, &mut job.asset)))
    }

    pub fn use_image(&mut self, image: ImageId, layout: &Layout, asset: &mut Asset) -> TextureUse {
        let texture = self.added.texture(image, layout.wrap, asset);
        TextureUse { texture, uv_set: layout.uv_set, extra: layout.extra.clone() }
    }
}
