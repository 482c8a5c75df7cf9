//! A mesh's skin: one cluster for each joint, with the points that follow it.

use std::collections::HashMap;

use rcsf_scene::{Asset, NodeId, Result, SkinId};

use super::binds::{Binds, alike};
use super::document::{Document, Id};
use super::geometry::Geometry;
use super::models::Models;
use super::record::Record;
use crate::geometry::inverse;
use crate::job::Tally;

/// About what a cluster with no points takes in memory.
const CLUSTER_BYTES: usize = 1024;

#[derive(Clone, Default)]
struct Cluster {
    points: Vec<i32>,
    weights: Vec<f64>,
}

pub(super) struct Skins<'a> {
    pub asset: &'a Asset,
    pub models: &'a Models,
    pub binds: &'a Binds,
}

impl Skins<'_> {
    /// Returns the deformer, for the caller to connect to the geometry.
    pub fn add(
        &self,
        id: SkinId,
        geometry: &Geometry<'_>,
        name: &str,
        document: &mut Document,
        tally: &mut Tally<'_>,
    ) -> Result<Id> {
        let skin = &self.asset.skins[id];
        tally.table(skin.joints.len(), CLUSTER_BYTES)?;
        // A joint that is listed twice with one bind gets one cluster, for Blender would average the two.
        let mut first_slots: HashMap<NodeId, usize> = HashMap::new();
        let merged = skin.joints.iter().zip(&skin.inverse_binds).enumerate().map(|(slot, (&joint, bind))| {
            let first = *first_slots.entry(joint).or_insert(slot);
            if alike(bind, &skin.inverse_binds[first], bind.translation.length()) { first } else { slot }
        });
        let merged: Vec<usize> = merged.collect();

        let mut clusters = vec![Cluster::default(); skin.joints.len()];
        for (point, (list, vertex)) in (0..).zip(geometry.points()) {
            let total: f64 = list.influences_of(vertex).map(|(_, weight)| f64::from(weight)).sum();
            for (slot, weight) in list.influences_of(vertex) {
                let (cluster, weight) = (&mut clusters[merged[slot]], f64::from(weight) / total);
                match cluster.weights.last_mut().filter(|_| cluster.points.last() == Some(&point)) {
                    Some(earlier) => *earlier += weight,
                    None => {
                        cluster.points.push(point);
                        cluster.weights.push(weight);
                    }
                }
            }
        }

        let deformer = document.add(["Deformer", "Deformer", "Skin"], name, |deformer| {
            deformer.field("Version", 101).field("Link_DeformAcuracy", 50.0)
        });
        let unbake = self.binds.bakes[id].inverse();
        for (slot, cluster) in clusters.iter().enumerate().filter(|&(slot, _)| merged[slot] == slot) {
            let (model, posed) = (&self.models.of[skin.joints[slot]], self.binds.world[skin.joints[slot]]);
            let own = model.sizing() * skin.inverse_binds[slot] * unbake;
            // A joint that moves nothing here only repeats the bind pose.
            let to_joint = inverse(posed).filter(|_| cluster.points.is_empty()).unwrap_or(own);
            // Without this, Blender misplaces the meshes of an armature whose parent is turned or moved.
            let armature = model.armature.map(|node| self.binds.world[node]).unwrap_or_default();
            let id = document.add(["Deformer", "SubDeformer", "Cluster"], &model.name, |record| {
                let mut record =
                    record.field("Version", 100).child(Record::new("UserData").value("").value(""));
                if !cluster.points.is_empty() {
                    record = record.field("Indexes", &*cluster.points).field("Weights", &*cluster.weights);
                }
                record
                    .field("Transform", to_joint)
                    .field("TransformLink", inverse(to_joint).unwrap_or(posed))
                    .field("TransformAssociateModel", armature)
            });
            document.connect(id, deformer);
            model.id.inspect(|&joint| document.connect(joint, id));
        }
        Ok(deformer)
    }
}
