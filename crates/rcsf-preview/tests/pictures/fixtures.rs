//! Scenes to draw, and ways to look at the result.

use std::io::Cursor;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use image::{ImageFormat, RgbImage, RgbaImage, imageops};
use rcsf_preview::{Settings, Subject, contact_sheet};
use rcsf_scene::{
    Asset, Budget, Clip, Extra, Image, ImageData, ImageId, Material, MaterialId, Mesh, MeshId, Node, NodeId,
    Primitive, Report, Target, Texture, TextureId, TextureUse, Track, Transform, Vertices,
};
use serde_json::{Value, json};

pub const SIZE: u32 = 120;
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const YELLOW: [u8; 3] = [255, 255, 0];
pub const CYAN: [u8; 3] = [0, 255, 255];

/// Small, level and from the front.
pub fn settings() -> Settings {
    Settings { cell_size: SIZE, yaw_degrees: 0.0, pitch_degrees: 0.0, ..Settings::default() }
}

pub fn extensions(extensions: Value) -> Extra {
    Extra::from_iter([("extensions".to_owned(), extensions)])
}

/// Shows exactly `color`, each of whose channels is 0 or 255.
pub fn unlit(color: [u8; 3]) -> Material {
    let [red, green, blue] = color.map(|channel| f64::from(channel) / 255.0);
    let extra = extensions(json!({"KHR_materials_unlit": {}}));
    Material { base_color: [red, green, blue, 1.0], extra, ..Material::default() }
}

/// Adds a square a metre wide that faces +Z, with the middle of its lower edge at `place`.
pub fn add_square(asset: &mut Asset, place: DVec3, material: Material) -> NodeId {
    let corners = [Vec2::new(0.0, 1.0), Vec2::ONE, Vec2::new(1.0, 0.0), Vec2::ZERO];
    let vertices = Vertices {
        positions: corners.map(|uv| Vec3::new(uv.x - 0.5, 1.0 - uv.y, 0.0)).to_vec(),
        uvs: vec![corners.to_vec()],
        ..Vertices::default()
    };
    let primitive = Primitive {
        vertices: Arc::new(vertices),
        indices: Some(Arc::new(vec![0, 1, 2, 0, 2, 3])),
        material: Some(MaterialId(asset.materials.len())),
        ..Primitive::default()
    };
    let mesh = Some(MeshId(asset.meshes.len()));
    asset.materials.push(material);
    asset.meshes.push(Mesh { primitives: vec![primitive], ..Mesh::default() });
    asset.add_node(Node { mesh, rest: Transform::from_translation(place), ..Node::default() }, None)
}

pub fn square(material: Material) -> Asset {
    let mut asset = Asset::default();
    add_square(&mut asset, DVec3::ZERO, material);
    asset
}

pub fn vertices(asset: &mut Asset, mesh: usize) -> &mut Vertices {
    Arc::make_mut(&mut asset.meshes[mesh].primitives[0].vertices)
}

/// Adds a texture that is green and blue above, and yellow and cyan below.
pub fn add_quarters(asset: &mut Asset, side: u32, format: ImageFormat) -> TextureUse {
    let texels = RgbaImage::from_fn(side, side, |x, y| {
        let [red, green, blue] = [GREEN, BLUE, YELLOW, CYAN][(2 * y / side * 2 + 2 * x / side) as usize];
        [red, green, blue, u8::MAX].into()
    });
    let mut bytes = Vec::new();
    texels.write_to(&mut Cursor::new(&mut bytes), format).unwrap();
    asset.textures.push(Texture { image: Some(ImageId(asset.images.len())), ..Texture::default() });
    let data = ImageData::Encoded { mime_type: format.to_mime_type().to_owned(), bytes: Arc::new(bytes) };
    asset.images.push(Image { name: String::new(), data, extra: Extra::new() });
    TextureId(asset.textures.len() - 1).into()
}

pub fn textured_square(side: u32, format: ImageFormat) -> Asset {
    let mut asset = square(unlit([255; 3]));
    asset.materials[0].base_color_texture = Some(add_quarters(&mut asset, side, format));
    asset
}

pub fn clip(target: Target, times: &[f32], values: &[f32]) -> Clip {
    Clip { tracks: vec![Track::linear(target, times.into(), values.to_vec())], ..Clip::default() }
}

/// Moves the first node from the origin to `end`.
pub fn travel(seconds: f32, end: Vec3) -> Clip {
    clip(Target::Translation(NodeId(0)), &[0.0, seconds], &[[0.0; 3], end.to_array()].concat())
}

pub fn playing<'a>(asset: &'a Asset, clip: &'a Clip) -> Subject<'a> {
    Subject { clip: Some(clip), ..Subject::new(asset, "") }
}

pub fn sheet_and_report(subjects: &[Subject<'_>], settings: &Settings) -> (RgbImage, Report) {
    let mut report = Report::default();
    let png = contact_sheet(subjects, settings, &Budget::default(), &mut report).unwrap();
    (image::load_from_memory_with_format(&png, ImageFormat::Png).unwrap().into_rgb8(), report)
}

/// The views of a sheet, row by row, without the lines between them.
pub fn views(subjects: &[Subject<'_>], settings: &Settings, columns: u32) -> Vec<RgbImage> {
    let sheet = sheet_and_report(subjects, settings).0;
    let (width, height) = (sheet.width() / columns, settings.cell_size);
    assert_eq!(sheet.dimensions(), (width * columns, height * subjects.len() as u32));
    let corners = (0..subjects.len() as u32 * columns).map(|i| (i % columns * width, i / columns * height));
    corners.map(|(x, y)| imageops::crop_imm(&sheet, x + 1, y + 1, width - 1, height - 1).to_image()).collect()
}

/// The front, three-quarter, side and back views.
pub fn still_views(asset: &Asset) -> Vec<RgbImage> {
    views(&[Subject::new(asset, "")], &settings(), 4)
}

pub fn front(asset: &Asset) -> RgbImage {
    still_views(asset).swap_remove(0)
}

pub fn middle(view: &RgbImage) -> [u8; 3] {
    view.get_pixel(view.width() / 2, view.height() / 2).0
}

pub fn near(a: [u8; 3], b: [u8; 3]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 8)
}

pub fn places(view: &RgbImage, wanted: impl Fn([u8; 3]) -> bool) -> Vec<Vec2> {
    let found = view.enumerate_pixels().filter(|(_, _, pixel)| wanted(pixel.0));
    found.map(|(x, y, _)| Vec2::new(x as f32, y as f32)).collect()
}

pub fn count(view: &RgbImage, color: [u8; 3]) -> usize {
    places(view, |pixel| near(pixel, color)).len()
}

/// The top left and bottom right of the pixels of one colour, which must show.
pub fn extent(view: &RgbImage, color: [u8; 3]) -> (Vec2, Vec2) {
    let corners = places(view, |pixel| near(pixel, color)).into_iter().map(|place| (place, place));
    corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).expect("the colour shows")
}
