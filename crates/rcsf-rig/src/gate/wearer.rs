//! The avatar that wears the meshes, and each mesh in the stock skeleton's terms.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rcsf_scene::{Budget, Result, Vertices};
use rcsf_skeleton::bento::{Stock, StockKind, Worn, WornMesh};

pub(super) struct Wearer<'a> {
    pub parts: Vec<Part<'a>>,
    /// Each stock joint's matrix at rest.
    pub world: Vec<DAffine3>,
    /// Metres from the ankle to the hip and from the pelvis to the head, which tolerances are shares of.
    pub size: f64,
}

pub(super) struct Part<'a> {
    pub mesh: &'a WornMesh,
    /// For each slot, its stock joint.
    pub joints: Vec<Option<usize>>,
    /// For each slot, whether a vertex follows it.
    pub weighted: Vec<bool>,
    /// The inverse bind of each stock joint that has weight. That of any other joint may be anything.
    pub inverse_binds: BTreeMap<usize, DAffine3>,
    /// Each vertex list once, with the vertices that a triangle uses.
    lists: Vec<(&'a Vertices, Vec<bool>)>,
}

impl<'a> Wearer<'a> {
    /// `body` has the positions that the avatar has already.
    pub fn of(worn: &'a Worn, body: &[Option<DVec3>], budget: &Budget) -> Result<Self> {
        let (stock, mut positions, mut parts) = (Stock::get(), worn.positions(), Vec::new());
        positions.iter_mut().zip(body).for_each(|(own, given)| *own = given.unwrap_or(*own));
        for (done, mesh) in worn.meshes.iter().enumerate() {
            budget.checkpoint("checking", done, worn.meshes.len())?;
            parts.push(Part::of(mesh));
        }
        let mut wearer = Self { parts, world: stock.world(&positions), size: 0.0 };
        wearer.size =
            wearer.span("mHipLeft", "mAnkleLeft").length() + wearer.span("mPelvis", "mHead").length();
        Ok(wearer)
    }

    pub fn place(&self, joint: usize) -> DVec3 {
        self.world[joint].translation
    }

    /// From one joint to another, at rest.
    pub fn span(&self, from: &str, to: &str) -> DVec3 {
        self.place(Stock::get().index(to)) - self.place(Stock::get().index(from))
    }
}

impl<'a> Part<'a> {
    pub fn of(mesh: &'a WornMesh) -> Self {
        let joints = Vec::from_iter(mesh.joints.iter().map(|joint| Stock::get().find(&joint.name)));
        let weighted = mesh.weighted();
        let slots = mesh.joints.iter().zip(&joints).zip(&weighted).filter(|slot| *slot.1);
        let inverse_binds =
            slots.filter_map(|((listed, &joint), _)| Some((joint?, listed.inverse_bind))).collect();
        let (mut lists, mut places) = (Vec::new(), HashMap::new());
        for face in &mesh.faces {
            let place = *places.entry(Arc::as_ptr(&face.vertices)).or_insert_with(|| {
                lists.push((&*face.vertices, vec![false; face.vertices.positions.len()]));
                lists.len() - 1
            });
            face.triangles().flatten().for_each(|corner| lists[place].1[corner as usize] = true);
        }
        Self { mesh, joints, weighted, inverse_binds, lists }
    }

    /// The vertices that are drawn, each as its list and its index there.
    pub fn vertices(&self) -> impl Iterator<Item = (&'a Vertices, usize)> + '_ {
        self.lists
            .iter()
            .flat_map(|(list, drawn)| (0..drawn.len()).filter(|&i| drawn[i]).map(move |i| (*list, i)))
    }
}

/// Where an inverse bind matrix says that its joint was, unless it is singular.
pub(super) fn bind_of(inverse_bind: &DAffine3) -> Option<DAffine3> {
    // Homeworldz's own bound, which a mesh that was modelled in millimetres is still above.
    const LEAST_DETERMINANT: f64 = 1e-12;
    (inverse_bind.matrix3.determinant().abs() >= LEAST_DETERMINANT).then(|| inverse_bind.inverse())
}

/// Each left bone and its right twin. The stock skeleton has the lips' twins at one point or crossed, and a rig may
/// have them either way, so they are left out.
pub(super) fn twins() -> impl Iterator<Item = [usize; 2]> {
    let stock = Stock::get();
    let twin = |name: &str| stock.find(&format!("{}Right", name.strip_suffix("Left")?));
    let bones = stock.joints.iter().enumerate().filter(|(_, joint)| joint.group != "Lips");
    bones
        .filter(|(_, joint)| joint.kind == StockKind::Bone)
        .filter_map(move |(left, joint)| Some([left, twin(joint.name)?]))
}
