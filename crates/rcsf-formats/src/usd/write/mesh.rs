//! A node's mesh as one Mesh prim, with a subset for each material.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{Asset, Code, MaterialId, Mesh, NodeId, Vertices};

use super::motion::MeshMotion;
use super::rig::Binding;
use super::text::{Text, list, matrix, tokens, tuple};
use super::{MATERIALS, NO_PLACE, ROOT, SKELETON};
use crate::export::is_surface;
use crate::job::{Note, Notes};

const NOT_FACES: Note =
    Note(Code::lost("primitive-dropped"), "the points and lines of these meshes were left out");
const UNWEIGHTED: Note = Note(
    Code::warning("vertices-unweighted"),
    "these meshes have points with no weight, which now follow the first joint",
);

const PER_POINT: &str = "(interpolation = \"vertex\")";

/// The primvar that holds a set of texture coordinates.
pub(super) fn uv_name(set: usize) -> String {
    if set == 0 { "st".to_owned() } else { format!("st{set}") }
}

pub(super) struct MeshPrim<'a> {
    pub asset: &'a Asset,
    pub node: NodeId,
    pub name: &'a str,
    pub binding: &'a Binding,
    pub motion: &'a MeshMotion,
    /// The name of each of the Asset's materials.
    pub materials: &'a [String],
}

/// All of a mesh's primitives over one list of points.
#[derive(Default)]
struct Joined<'a> {
    /// Each point's list of vertices, and its place there.
    points: Vec<(&'a Vertices, usize)>,
    corners: Vec<usize>,
    faces: BTreeMap<Option<MaterialId>, Vec<usize>>,
}

impl<'a> Joined<'a> {
    fn of(mesh: &'a Mesh) -> Self {
        let (mut joined, mut starts) = (Self::default(), HashMap::new());
        for primitive in mesh.primitives.iter().filter(|primitive| primitive.triangles().next().is_some()) {
            let start = *starts.entry(Arc::as_ptr(&primitive.vertices)).or_insert_with(|| {
                let (start, list) = (joined.points.len(), &*primitive.vertices);
                joined.points.extend((0..list.positions.len()).map(|vertex| (list, vertex)));
                start
            });
            let first = joined.corners.len() / 3;
            joined.corners.extend(primitive.triangles().flatten().map(|vertex| start + vertex as usize));
            joined.faces.entry(primitive.material).or_default().extend(first..joined.corners.len() / 3);
        }
        joined
    }

    /// An attribute at each point, with `usual` where a list lacks it. `None` if all do.
    fn gather<T: Copy + 'a>(
        &self,
        usual: T,
        values: impl Fn(&'a Vertices) -> Option<&'a Vec<T>>,
    ) -> Option<Vec<T>> {
        let found = || self.points.iter().map(|&(list, vertex)| values(list)?.get(vertex).copied());
        found().any(|value| value.is_some()).then(|| found().map(|value| value.unwrap_or(usual)).collect())
    }
}

fn vectors(values: &[Vec3]) -> impl std::fmt::Display {
    list(values.iter().map(|value| tuple(value.to_array())))
}

impl MeshPrim<'_> {
    pub fn write(&self, text: &mut Text, notes: &mut Notes) {
        let Some(mesh) = self.asset.nodes[self.node].mesh.map(|mesh| &self.asset.meshes[mesh]) else {
            return;
        };
        if !mesh.primitives.iter().all(is_surface) {
            notes.add(NOT_FACES, self.name);
        }
        if mesh.distinct_vertices().any(|list| !list.custom.is_empty() || list.colors.len() > 1) {
            notes.add(NO_PLACE, "custom vertex attributes and second sets of colours");
        }
        let joined = Joined::of(mesh);
        let Some(points) = joined.gather(Vec3::ZERO, |list| Some(&list.positions)) else { return };
        let is_deformed = !matches!(self.binding, Binding::Free { .. }) || !self.motion.shapes.is_empty();
        text.open(
            "Mesh",
            self.name,
            &["MaterialBindingAPI", "SkelBindingAPI"][..1 + usize::from(is_deformed)],
        );
        text.line("uniform token subdivisionScheme = \"none\"");
        if joined.faces.keys().flatten().any(|&material| self.asset.materials[material].double_sided) {
            text.line("uniform bool doubleSided = 1");
        }
        let extent =
            [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
        text.line(format_args!("float3[] extent = {}", vectors(&extent)));
        text.line(format_args!(
            "int[] faceVertexCounts = {}",
            list(std::iter::repeat_n(3, joined.corners.len() / 3))
        ));
        text.line(format_args!("int[] faceVertexIndices = {}", list(joined.corners.iter())));
        text.line(format_args!("point3f[] points = {}", vectors(&points)));
        write_primvars(&joined, points, text);
        if is_deformed {
            text.line(format_args!("rel skel:skeleton = </{ROOT}/{SKELETON}>"));
        }
        self.write_binding(&joined, text, notes);
        self.write_materials(&joined, text);
        self.write_shapes(&joined, text);
        text.close();
    }

    fn write_binding(&self, joined: &Joined<'_>, text: &mut Text, notes: &mut Notes) {
        let (shares, spread, place): (Vec<Vec<(usize, f32)>>, _, _) = match self.binding {
            Binding::Free { place, .. } => {
                text.line(format_args!("matrix4d xformOp:transform = {}", matrix(place)));
                if !self.motion.places.is_empty() {
                    text.samples("matrix4d xformOp:transform", self.motion.places.iter().map(matrix));
                }
                return text.line("uniform token[] xformOpOrder = [\"xformOp:transform\"]");
            }
            Binding::Rigid { joint, place } => (vec![vec![(*joint, 1.0)]], "constant", place),
            Binding::Skinned { joints, place } => {
                let of_point = |&(list, vertex): &(&Vertices, usize)| {
                    let mut shares: Vec<_> =
                        list.influences_of(vertex).map(|(slot, weight)| (joints[slot], weight)).collect();
                    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
                    shares
                };
                (joined.points.iter().map(of_point).collect(), "vertex", place)
            }
        };
        if shares.iter().any(Vec::is_empty) {
            notes.add(UNWEIGHTED, self.name);
        }
        let each = shares.iter().map(Vec::len).max().unwrap_or(0).max(1);
        let padded = shares.iter().flat_map(|own| {
            let total: f32 = own.iter().map(|share| share.1).sum();
            let missing = move |place: usize| (0, f32::from(place == 0));
            (0..each)
                .map(move |place| own.get(place).map_or(missing(place), |share| (share.0, share.1 / total)))
        });
        let layout = format!("(elementSize = {each}; interpolation = \"{spread}\")");
        text.line(format_args!(
            "int[] primvars:skel:jointIndices = {} {layout}",
            list(padded.clone().map(|share| share.0))
        ));
        text.line(format_args!(
            "float[] primvars:skel:jointWeights = {} {layout}",
            list(padded.map(|share| share.1))
        ));
        text.line(format_args!("matrix4d primvars:skel:geomBindTransform = {}", matrix(place)));
    }

    fn write_materials(&self, joined: &Joined<'_>, text: &mut Text) {
        let bind = |material: MaterialId, text: &mut Text| {
            text.line(format_args!(
                "rel material:binding = </{ROOT}/{MATERIALS}/{}>",
                self.materials[material]
            ));
        };
        if joined.faces.len() == 1 {
            return joined.faces.keys().flatten().for_each(|&material| bind(material, text));
        }
        text.line("uniform token subsetFamily:materialBind:familyType = \"nonOverlapping\"");
        for (material, faces) in joined.faces.iter().filter_map(|(&material, faces)| Some((material?, faces)))
        {
            // Blend shapes are the mesh's children too.
            let mut name = format!("faces_{}", self.materials[material]);
            while self.motion.shapes.contains(&name) {
                name.insert(0, '_');
            }
            text.open("GeomSubset", &name, &["MaterialBindingAPI"]);
            text.line("uniform token elementType = \"face\"");
            text.line("uniform token familyName = \"materialBind\"");
            text.line(format_args!("int[] indices = {}", list(faces.iter())));
            bind(material, text);
            text.close();
        }
    }

    fn write_shapes(&self, joined: &Joined<'_>, text: &mut Text) {
        let names = &self.motion.shapes;
        if names.is_empty() {
            return;
        }
        text.line(format_args!("uniform token[] skel:blendShapes = {}", tokens(names)));
        let paths = names.iter().map(|name| format!("</{ROOT}/{}/{name}>", self.name));
        text.line(format_args!("rel skel:blendShapeTargets = {}", list(paths)));
        for (morph, name) in names.iter().enumerate() {
            let offsets =
                joined.gather(Vec3::ZERO, |list| Some(&list.morphs[morph].positions)).unwrap_or_default();
            let normals =
                joined.gather(Vec3::ZERO, |list| Some(&list.morphs[morph].normals)).unwrap_or_default();
            let at = |values: &[Vec3], point: usize| values.get(point).copied().unwrap_or_default();
            let moves =
                |&point: &usize| at(&offsets, point) != Vec3::ZERO || at(&normals, point) != Vec3::ZERO;
            let mut points: Vec<usize> = (0..joined.points.len()).filter(moves).collect();
            // No indices would mean every point.
            points.resize(points.len().max(1), 0);
            let picked = |values: &[Vec3]| points.iter().map(|&point| at(values, point)).collect::<Vec<_>>();
            text.open("BlendShape", name, &[]);
            text.line(format_args!("uniform int[] pointIndices = {}", list(points.iter())));
            text.line(format_args!("uniform vector3f[] offsets = {}", vectors(&picked(&offsets))));
            text.line(format_args!("uniform vector3f[] normalOffsets = {}", vectors(&picked(&normals))));
            text.close();
        }
    }
}

fn write_primvars(joined: &Joined<'_>, positions: Vec<Vec3>, text: &mut Text) {
    if let Some(normals) = joined.gather(Vec3::ZERO, |list| Some(&list.normals)) {
        // Primitives that have none get those of their faces.
        let mut whole = Vertices { positions, normals, ..Vertices::default() };
        let corners: Vec<u32> = joined.corners.iter().map(|&point| point as u32).collect();
        crate::geometry::mend_normals(&mut whole, &corners);
        text.line(format_args!("normal3f[] normals = {} {PER_POINT}", vectors(&whole.normals)));
    }
    for (set, uvs) in (0..).map_while(|set| Some((set, joined.gather(Vec2::ZERO, |list| list.uvs.get(set))?)))
    {
        let flipped = list(uvs.iter().map(|uv| tuple([uv.x, 1.0 - uv.y])));
        text.line(format_args!("texCoord2f[] primvars:{} = {flipped} {PER_POINT}", uv_name(set)));
    }
    if let Some(colors) = joined.gather(Vec4::ONE, |list| list.colors.first()) {
        let rgb = list(colors.iter().map(|color| tuple(color.truncate().to_array())));
        text.line(format_args!("color3f[] primvars:displayColor = {rgb} {PER_POINT}"));
        if colors.iter().any(|color| color.w < 1.0) {
            let opacities = list(colors.iter().map(|color| color.w));
            text.line(format_args!("float[] primvars:displayOpacity = {opacities} {PER_POINT}"));
        }
    }
}
