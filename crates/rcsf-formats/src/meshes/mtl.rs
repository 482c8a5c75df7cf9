//! OBJ's material libraries, in glTF's metallic-roughness terms.

use std::collections::{BTreeMap, HashMap, HashSet};

use rcsf_scene::{AlphaMode, Code, Extra, Material, MaterialId, Result, TextureUse};
use serde_json::json;

use super::{surface, text};
use crate::Resolver;
use crate::files::file_name;
use crate::import::materials::{
    FAINT, MAP_NOT_CARRIED, PLACEHOLDER_BLACK, add_material, roughness_of_exponent, use_image,
};
use crate::job::{Job, Note};
use crate::pictures::{Picture, Pictures, RoughnessMap};

const LIBRARY_MISSING: Note =
    Note(Code::warning("mtl-missing"), "these material libraries were not found; put them beside the file");
const COLORS_DROPPED: Note =
    Note(Code::lost("mesh-data-not-read"), "vertex colours would darken the texture, and are left out under");

/// A map's options, and the most words that follow each.
const MAP_OPTIONS: [(&str, usize); 14] = [
    ("-o", 3),
    ("-s", 3),
    ("-t", 3),
    ("-mm", 2),
    ("-bm", 1),
    ("-blendu", 1),
    ("-blendv", 1),
    ("-boost", 1),
    ("-cc", 1),
    ("-clamp", 1),
    ("-colorspace", 1),
    ("-imfchan", 1),
    ("-texres", 1),
    ("-type", 1),
];
/// Maps whose keywords do not start with `map_`.
const OTHER_MAPS: [&str; 5] = ["bump", "norm", "disp", "decal", "refl"];

/// One material's statements, by their keywords in lower case.
#[derive(Clone, Default)]
struct Definition {
    /// That of its library, with the last slash.
    folder: String,
    statements: BTreeMap<String, String>,
}

impl Definition {
    /// One number stands for all three. Spectral and XYZ colours are not read.
    fn color(&self, keyword: &str) -> Option<[f64; 3]> {
        let words = text::words(self.statements.get(keyword)?).take(3);
        let numbers = words.map(|word| text::number(word).ok().filter(|number| number.is_finite()));
        match numbers.collect::<Option<Vec<f64>>>()?[..] {
            [red, green, blue] => Some([red, green, blue]),
            [grey] => Some([grey; 3]),
            _ => None,
        }
    }

    fn number(&self, keyword: &str) -> Option<f64> {
        self.color(keyword).map(|color| color[0])
    }
}

/// A map's statement: its options and then its path, which may have spaces.
struct Map<'a> {
    path: &'a str,
    offset: [f64; 2],
    scale: [f64; 2],
}

impl<'a> Map<'a> {
    fn parse(mut rest: &'a str) -> Self {
        let (mut offset, mut scale) = ([0.0; 2], [1.0; 2]);
        while let Some(&(option, most)) = MAP_OPTIONS.iter().find(|option| option.0 == text::keyword(rest).0)
        {
            rest = text::keyword(rest).1;
            for place in 0..most {
                let (word, after) = text::keyword(rest);
                match (option, text::number(word).ok().filter(|number| number.is_finite())) {
                    (_, None) if place > 0 => break,
                    ("-o", Some(number)) if place < 2 => offset[place] = number,
                    ("-s", Some(number)) if place < 2 => scale[place] = number,
                    _ => {}
                }
                rest = after;
            }
        }
        Self { path: rest.trim_matches('"'), offset, scale }
    }

    /// As `KHR_texture_transform`, whose origin is OBJ's (0, 1).
    fn placement(&self) -> Extra {
        if (self.offset, self.scale) == ([0.0; 2], [1.0; 2]) {
            return Extra::new();
        }
        let json =
            json!({ "offset": [self.offset[0], 1.0 - self.offset[1] - self.scale[1]], "scale": self.scale });
        Extra::from_iter([("extensions".to_owned(), json!({ "KHR_texture_transform": json }))])
    }
}

/// The materials of one OBJ, each added when it is first used.
pub(super) struct Library<'a> {
    definitions: HashMap<String, Definition>,
    pictures: Pictures<'a>,
    /// By name, and whether its faces have colours.
    added: HashMap<(String, bool), MaterialId>,
}

impl<'a> Library<'a> {
    /// `statements` are the OBJ's `mtllib` lines.
    pub fn open(
        statements: &[String],
        stem: &str,
        side_files: &'a dyn Resolver,
        job: &mut Job<'_>,
    ) -> Result<Self> {
        let mut library =
            Self { definitions: HashMap::new(), pictures: Pictures::new(side_files), added: HashMap::new() };
        let mut tried = HashMap::new();
        let mut load = |path: &str, job: &mut Job<'_>| -> Result<bool> {
            let path = path.trim_matches('"').replace('\\', "/");
            let is_relative = !path.starts_with('/') && !path.contains(':');
            let places = [path.trim_start_matches("./"), file_name(&path)];
            for place in places.into_iter().skip(usize::from(!is_relative)).filter(|place| !place.is_empty())
            {
                if !tried.contains_key(place) {
                    let found = side_files.read(place)?.map(|bytes| library.define(place, &bytes, job));
                    tried.insert(place.to_owned(), found.transpose()?.is_some());
                }
                if tried[place] {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        for statement in statements {
            // The format parts several names by spaces, and exporters write one name that has spaces.
            let mut is_found = load(statement, job)?;
            if !is_found {
                for name in text::words(statement) {
                    is_found |= load(name, job)?;
                }
            }
            // Users rename the two files together.
            if !is_found && !load(&format!("{stem}.mtl"), job)? {
                job.notes.add(LIBRARY_MISSING, file_name(statement));
            }
        }
        Ok(library)
    }

    fn define(&mut self, path: &str, bytes: &[u8], job: &mut Job<'_>) -> Result<()> {
        job.tally.decoded(bytes.len() as u64)?;
        let folder = &path[..path.len() - file_name(path).len()];
        let mut current = None;
        for (_, line) in text::lines(&encoding_rs::UTF_8.decode(bytes).0) {
            let (word, rest) = text::keyword(line);
            if word.eq_ignore_ascii_case("newmtl") {
                job.tally.table(1, size_of::<Definition>() + folder.len())?;
                let blank = Definition { folder: folder.to_owned(), ..Definition::default() };
                current = Some(self.definitions.entry(rest.to_owned()).or_insert(blank));
            } else if let Some(definition) = &mut current {
                definition.statements.insert(word.to_ascii_lowercase(), rest.to_owned());
            }
        }
        Ok(())
    }

    /// The material of this name, and whether it shows the colours that its vertices have.
    pub fn material(
        &mut self,
        name: &str,
        has_colors: bool,
        job: &mut Job<'_>,
    ) -> Result<(MaterialId, bool)> {
        let key = (name.to_owned(), has_colors);
        let id = match self.added.get(&key) {
            Some(&id) => id,
            None => {
                let mut material = surface::material(name, has_colors);
                if let Some(definition) = self.definitions.get(name) {
                    let pictures = &mut self.pictures;
                    Draft { definition, pictures, job, used: HashSet::new() }
                        .fill(&mut material, has_colors)?;
                }
                *self.added.entry(key).or_insert(add_material(material, &mut job.asset))
            }
        };
        let is_painted = job.asset.materials[id].base_color_texture.is_some();
        if has_colors && is_painted {
            job.notes.add(COLORS_DROPPED, name);
        }
        Ok((id, has_colors && !is_painted))
    }
}

/// A picture and how it lies.
type Found = Option<(Picture, Extra)>;

/// A material that is being converted.
struct Draft<'d, 'a, 'j> {
    definition: &'d Definition,
    pictures: &'d mut Pictures<'a>,
    job: &'d mut Job<'j>,
    /// The paths that were carried, or reported as missing.
    used: HashSet<&'d str>,
}

impl<'d> Draft<'d, '_, '_> {
    fn map(&self, keywords: &[&str]) -> Option<Map<'d>> {
        keywords
            .iter()
            .find_map(|&keyword| self.definition.statements.get(keyword))
            .map(|rest| Map::parse(rest))
    }

    fn find(&mut self, keywords: &[&str]) -> Result<Found> {
        let Some(map) = self.map(keywords) else { return Ok(None) };
        self.used.insert(map.path);
        let beside_library = format!("{}{}", self.definition.folder, map.path);
        let picture = self.pictures.find(&[&beside_library, map.path], &[], self.job)?;
        Ok(picture.map(|picture| (picture, map.placement())))
    }

    fn plain(&mut self, found: Found) -> Result<Option<TextureUse>> {
        let Some((picture, placement)) = found else { return Ok(None) };
        Ok(self
            .pictures
            .image(picture, self.job)?
            .map(|image| use_image(image, placement, &mut self.job.asset)))
    }

    fn fill(mut self, material: &mut Material, has_colors: bool) -> Result<()> {
        self.base_color(material, has_colors)?;
        self.finish(material)?;
        let found = self.find(&["map_ke"])?;
        material.emissive_texture = self.plain(found)?;
        let glow = self.definition.color("ke").filter(|_| self.map(&["map_ke"]).is_none());
        let textured = [f64::from(material.emissive_texture.is_some()); 3];
        material.emissive = glow.map_or(textured, |glow| glow.map(|value| value.clamp(0.0, 1.0)));

        // The bump slot holds heights as often as normals.
        const NORMALS: &[&str] = &["norm", "map_kn", "map_bump", "bump"];
        if let Some(found) = self.find(NORMALS)? {
            if self.map(&NORMALS[..2]).is_some() || self.pictures.is_normal_map(found.0, self.job)? {
                material.normal_texture = self.plain(Some(found))?;
            } else if let Some(heights) = self.map(NORMALS) {
                self.used.remove(heights.path);
            }
        }
        let maps = self.definition.statements.iter();
        let maps =
            maps.filter(|(keyword, _)| keyword.starts_with("map_") || OTHER_MAPS.contains(&keyword.as_str()));
        for path in maps.map(|(_, rest)| Map::parse(rest).path).filter(|path| !self.used.contains(path)) {
            self.job.notes.add(MAP_NOT_CARRIED, file_name(path));
        }
        Ok(())
    }

    fn base_color(&mut self, material: &mut Material, has_colors: bool) -> Result<()> {
        let (paint, cover) = (self.find(&["map_kd"])?, self.find(&["map_d"])?);
        if let Some((cover, placement)) = cover {
            let (color, placement) =
                paint.clone().map_or((None, placement), |paint| (Some(paint.0), paint.1));
            if let Some((image, mode)) = self.pictures.with_opacity(color, cover, self.job)? {
                material.base_color_texture = Some(use_image(image, placement, &mut self.job.asset));
                material.alpha_mode = mode;
            }
        }
        if material.base_color_texture.is_none() {
            material.base_color_texture = self.plain(paint.clone())?;
        }
        // Exporters write a default colour, or black, beside a texture or vertex colours that replace it.
        let is_placeholder = |color: &[f64; 3]| {
            self.map(&["map_kd"]).is_some() && color.iter().all(|&c| c < PLACEHOLDER_BLACK)
        };
        if paint.is_some() && material.base_color_texture.is_some() {
            material.base_color = [1.0; 4];
        } else if let Some(color) = self.definition.color("kd").filter(|c| !has_colors && !is_placeholder(c))
        {
            material.base_color[..3].copy_from_slice(&color.map(|value| value.clamp(0.0, 1.0)));
        }
        let opacity = self.definition.number("d").or(self.definition.number("tr").map(|clear| 1.0 - clear));
        // A surface that would be invisible was written by an exporter that has `d` and `Tr` the wrong way round.
        if let Some(opacity) = opacity.filter(|opacity| (FAINT..1.0 - FAINT).contains(opacity)) {
            (material.base_color[3], material.alpha_mode) = (opacity, AlphaMode::Blend);
        }
        Ok(())
    }

    /// Roughness and metalness.
    fn finish(&mut self, material: &mut Material) -> Result<()> {
        let definition = self.definition;
        let shines = definition.color("ks").is_some_and(|color| color.iter().any(|&value| value > 0.0));
        let exponent = definition.number("ns").filter(|&exponent| shines && exponent > 0.0);
        let roughness = definition.number("pr").or(exponent.map(roughness_of_exponent));
        material.roughness = roughness.unwrap_or(1.0).clamp(0.0, 1.0);
        material.metallic = definition.number("pm").unwrap_or(0.0).clamp(0.0, 1.0);

        let (rough, metal) = (self.find(&["map_pr"])?, self.find(&["map_pm"])?);
        let rough_map = rough.as_ref().map(|found| RoughnessMap { picture: found.0, is_gloss: false });
        let metal_map = metal.as_ref().map(|found| found.0);
        let image = self.pictures.metallic_roughness(rough_map, metal_map, self.job)?;
        if let Some((image, (_, placement))) = image.zip(rough.or(metal)) {
            material.metallic_roughness_texture = Some(use_image(image, placement, &mut self.job.asset));
            material.roughness = rough_map.map_or(material.roughness, |_| 1.0);
            material.metallic = metal_map.map_or(material.metallic, |_| 1.0);
        }
        Ok(())
    }
}
