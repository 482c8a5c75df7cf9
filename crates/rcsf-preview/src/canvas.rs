//! Draws triangles into a supersampled layer with a depth buffer.

use std::borrow::Cow;

use glam::{FloatExt, Vec2, Vec3, Vec3A, Vec4};
use rcsf_scene::{AlphaMode, Budget, Result, Surface};

use crate::camera::Camera;
use crate::look::Look;
use crate::texture::Map;
use crate::{light, raster};

/// A blended sample at least this opaque is drawn as solid. Many solid surfaces are marked as blended,
/// and sorting their triangles would not hide them as exactly as the depth buffer does.
const NEARLY_OPAQUE: f32 = 0.98;
/// A step in depth starts to get a contour at the first of these many pixels' width, and has it in full at
/// the second. The contour is what parts the fingers of a fist, or an arm from a chest of the same colour.
const CONTOUR_STEPS: (f32, f32) = (1.5, 5.0);
const CONTOUR_DARKNESS: f32 = 0.55;
/// About a millisecond's work.
pub(crate) const TRIANGLES_PER_CHECKPOINT: usize = 4096;

/// Triangles with one look.
pub(crate) struct Batch<'a> {
    pub triangles: Cow<'a, [[u32; 3]]>,
    pub look: &'a Look,
}

/// A list of vertices in stage space, and the triangles on it.
#[derive(Default)]
pub(crate) struct Model<'a> {
    pub surface: Surface,
    pub uvs: &'a [Vec<Vec2>],
    /// Linear RGBA for each vertex, or empty.
    pub colors: Cow<'a, [Vec4]>,
    /// For each vertex, whether a mirror has reversed the winding of its triangles. May be empty.
    pub mirrored: Vec<bool>,
    pub batches: Vec<Batch<'a>>,
    /// What is lower than this is marked as below the floor.
    pub sunk_below: f32,
}

/// One triangle that faces the camera or is double sided.
struct Face<'a> {
    model: &'a Model<'a>,
    look: &'a Look,
    vertices: [usize; 3],
    /// In samples, with nearness in Z.
    corners: [Vec3; 3],
    from_behind: bool,
}

impl Face<'_> {
    /// Linear colour and alpha, before lighting.
    #[inline]
    fn base(&self, shares: Vec3A) -> Vec4 {
        let mut base = self.look.base * self.texel(self.look.base_map.as_ref(), shares);
        if !self.model.colors.is_empty() {
            base *= self.mix(&self.model.colors, shares);
        }
        base
    }

    #[inline]
    fn texel(&self, map: Option<&Map>, shares: Vec3A) -> Vec4 {
        let Some(map) = map else { return Vec4::ONE };
        map.sample(self.model.uvs.get(map.uv_set).map_or(Vec2::ZERO, |uvs| self.mix(uvs, shares)))
    }

    #[inline]
    fn mix<T>(&self, values: &[T], shares: Vec3A) -> T
    where
        T: Copy + std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
    {
        let [a, b, c] = self.vertices;
        values[a] * shares.x + values[b] * shares.y + values[c] * shares.z
    }

    /// In the camera's space, on the side that is seen. Flat where the mesh gives none.
    #[inline]
    fn normal(&self, shares: Vec3A, camera: &Camera) -> Vec3A {
        let Surface { positions, normals } = &self.model.surface;
        if !normals.is_empty()
            && let Some(smooth) = Vec3A::from(self.mix(normals, shares)).try_normalize()
        {
            return camera.turn * if self.from_behind { -smooth } else { smooth };
        }
        let [a, b, c] = self.vertices.map(|vertex| Vec3A::from(positions[vertex]));
        let flat = (b - a).cross(c - a).normalize_or_zero();
        camera.turn * flat * flat.dot(camera.position() - a).signum()
    }

    #[inline]
    fn lit(&self, base: Vec4, shares: Vec3A, camera: &Camera) -> Vec3A {
        let glow = self.look.glow * Vec3A::from_vec4(self.texel(self.look.glow_map.as_ref(), shares));
        let color =
            light::shade(Vec3A::from_vec4(base), self.normal(shares, camera), self.look.finish) + glow;
        let color = color.max(Vec3A::ZERO).min(Vec3A::ONE);
        let sunk = self.mix(&self.model.surface.positions, shares).y < self.model.sunk_below;
        if sunk { light::sink(color) } else { color }
    }
}

/// The samples of one view. It is kept from view to view, to save allocating them.
#[derive(Default)]
pub(crate) struct Canvas {
    /// Along each side of a pixel.
    samples: usize,
    width: usize,
    height: usize,
    /// Linear, and multiplied by alpha.
    colors: Vec<Vec4>,
    /// One over the depth of the nearest solid surface, or zero.
    nearness: Vec<f32>,
}

impl Canvas {
    pub fn new(samples: usize) -> Self {
        Self { samples, ..Self::default() }
    }

    /// Draws models that hide one another, and lays the result over `view`, which is in linear light.
    pub fn draw(
        &mut self,
        models: &[Model<'_>],
        camera: &Camera,
        opacity: f32,
        view: &mut [Vec3A],
        budget: &Budget,
    ) -> Result<()> {
        (self.width, self.height) = (camera.width * self.samples, camera.height * self.samples);
        self.colors.resize(self.width * self.height, Vec4::ZERO);
        self.nearness.resize(self.width * self.height, 0.0);

        let mut faces = Vec::new();
        for model in models {
            self.add_faces(model, camera, &mut faces);
        }
        self.paint_all(&faces, camera, false, budget)?;
        self.add_contours(camera);
        faces.retain(|face| face.look.alpha_mode == AlphaMode::Blend);
        let nearness = |face: &Face<'_>| face.corners.iter().map(|corner| corner.z).sum::<f32>();
        faces.sort_by(|a, b| nearness(a).total_cmp(&nearness(b)));
        self.paint_all(&faces, camera, true, budget)?;
        self.resolve(view, opacity);
        Ok(())
    }

    fn add_faces<'a>(&self, model: &'a Model<'a>, camera: &Camera, faces: &mut Vec<Face<'a>>) {
        let scale = Vec3::new(self.samples as f32, self.samples as f32, 1.0);
        let seen: Vec<Vec3> = model.surface.positions.iter().map(|&p| camera.project(p) * scale).collect();
        for Batch { triangles, look } in &model.batches {
            for &[a, b, c] in triangles.iter() {
                let vertices = [a as usize, b as usize, c as usize];
                let (a, b, c) = (seen[vertices[0]], seen[vertices[1]], seen[vertices[2]]);
                // Rows count downwards, so a front face has a negative area.
                let area = (b - a).truncate().perp_dot((c - a).truncate());
                let from_behind = (area > 0.0) != (model.mirrored.get(vertices[0]) == Some(&true));
                if area.is_finite() && (look.double_sided || !from_behind) {
                    faces.push(Face { model, look, vertices, corners: [a, b, c], from_behind });
                }
            }
        }
    }

    fn paint_all(&mut self, faces: &[Face<'_>], camera: &Camera, sheer: bool, budget: &Budget) -> Result<()> {
        for (index, chunk) in faces.chunks(TRIANGLES_PER_CHECKPOINT).enumerate() {
            budget.checkpoint("shading", index * TRIANGLES_PER_CHECKPOINT, faces.len())?;
            chunk.iter().for_each(|face| self.paint(face, camera, sheer));
        }
        Ok(())
    }

    /// Paints the face's solid samples, or else its sheer ones.
    fn paint(&mut self, face: &Face<'_>, camera: &Camera, sheer: bool) {
        let [a, b, c] = face.corners;
        let corner_nearness = Vec3A::new(a.z, b.z, c.z);
        let solid_from = match face.look.alpha_mode {
            AlphaMode::Opaque => f32::NEG_INFINITY,
            AlphaMode::Mask => face.look.alpha_cutoff,
            AlphaMode::Blend => NEARLY_OPAQUE,
        };
        raster::fill(face.corners, self.width, self.height, |sample, shares| {
            let nearness = shares.dot(corner_nearness);
            if nearness <= self.nearness[sample] {
                return;
            }
            let shares = shares * corner_nearness / nearness;
            let base = face.base(shares);
            if sheer && base.w > 0.0 {
                let color = face.lit(base, shares, camera).extend(1.0);
                self.colors[sample] = self.colors[sample].lerp(color, base.w.min(1.0));
            } else if base.w >= solid_from {
                self.colors[sample] = face.lit(base, shares, camera).extend(1.0);
                self.nearness[sample] = nearness;
            }
        });
    }

    /// Darkens the edge of each surface that stands out from what is behind it.
    fn add_contours(&mut self, camera: &Camera) {
        let reach = self.samples.div_ceil(2);
        let (down, focal_length) = (reach * self.width, camera.focal_length());
        for sample in down..self.nearness.len() - down {
            let here = self.nearness[sample];
            if here == 0.0 {
                continue;
            }
            // Nearness is linear across a plane at any slant, so only a step or a sharp turn counts.
            let bulge =
                |step: usize| 2.0 * here - self.nearness[sample - step] - self.nearness[sample + step];
            let pixels = bulge(reach).max(bulge(down)) / here * focal_length;
            let kept = 1.0 - CONTOUR_DARKNESS * pixels.smoothstep(CONTOUR_STEPS.0, CONTOUR_STEPS.1);
            self.colors[sample] *= Vec4::new(kept, kept, kept, 1.0);
        }
    }

    /// Averages each pixel's samples onto the view, and clears them.
    fn resolve(&mut self, view: &mut [Vec3A], opacity: f32) {
        let (samples, view_width) = (self.samples, self.width / self.samples);
        let weight = opacity / (samples * samples) as f32;
        for (pixels, band) in view.chunks_mut(view_width).zip(self.colors.chunks_mut(samples * self.width)) {
            for (column, pixel) in pixels.iter_mut().enumerate() {
                let mut sum = Vec4::ZERO;
                for row in 0..samples {
                    for sample in &mut band[row * self.width + column * samples..][..samples] {
                        sum += std::mem::take(sample);
                    }
                }
                *pixel = *pixel * (1.0 - sum.w * weight) + Vec3A::from_vec4(sum) * weight;
            }
        }
        self.nearness.fill(0.0);
    }
}
