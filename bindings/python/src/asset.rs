//! A loaded asset, and its clips as arrays.

use std::sync::Arc;

use pyo3::prelude::*;
use rcsf::FrameOptions;
use serde_json::json;

use crate::arrays::{Array, Collected, PoseBytes, array, poses};
use crate::hands::side;
use crate::request::Request;
use crate::work::work;

#[pyclass(frozen, module = "rcsf._native")]
pub struct Asset(pub Arc<rcsf::Asset>);

impl From<rcsf::Asset> for Asset {
    fn from(asset: rcsf::Asset) -> Self {
        Self(Arc::new(asset))
    }
}

/// A clip's name, and its frames a second.
type Pick = (Option<String>, Option<f64>);

fn picked(pick: Pick) -> FrameOptions {
    let mut options = FrameOptions::default();
    (options.clip, options.fps) = pick;
    options
}

#[pymethods]
impl Asset {
    #[new]
    fn from_snapshot(py: Python<'_>, snapshot: &[u8]) -> PyResult<Self> {
        work(py, &None, |_| rcsf::Asset::from_snapshot(snapshot)).map(Self::from)
    }

    fn snapshot(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_snapshot())
    }

    #[staticmethod]
    fn hands(py: Python<'_>, sides: Vec<String>) -> PyResult<Self> {
        let sides = || sides.iter().map(|name| side(name)).collect::<rcsf::Result<Vec<_>>>();
        work(py, &None, |_| Ok(rcsf::Asset::tracker(&sides()?).into()))
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn node_names(&self) -> Vec<String> {
        self.0.node_names()
    }

    fn node_parents(&self) -> Vec<Option<usize>> {
        self.0.node_parents()
    }

    fn clip_names(&self) -> Vec<String> {
        self.0.clip_names()
    }

    fn report(&self) -> String {
        let asset = &self.0;
        let findings = asset.report().findings();
        json!({ "conversion": asset.conversion(), "retargeted": asset.clip_reports(), "findings": findings })
            .to_string()
    }

    fn rest_pose<'py>(&self, py: Python<'py>) -> [Array<'py>; 2] {
        Collected::of(&self.0.rest_pose()).arrays(py)
    }

    fn frames<'py>(
        &self,
        py: Python<'py>,
        pick: Pick,
        request: &Request,
    ) -> PyResult<(usize, [Array<'py>; 6])> {
        let options = picked(pick);
        let (index, frames) = request
            .within(py, |_, budget| Ok((self.0.find_clip(&options)?, self.0.frames(&options, budget)?)))?;
        let rcsf::Frames { times, rotations, world_rotations, translations, scales, positions, .. } = frames;
        // Each list is freed as soon as it is copied.
        let [rotations, world_rotations] = [rotations, world_rotations].map(|list| array(py, &list));
        let [translations, scales, positions] =
            [translations, scales, positions].map(|list| array(py, &list));
        Ok((index, [array(py, &times), rotations, world_rotations, translations, scales, positions]))
    }

    fn foot_contacts<'py>(&self, py: Python<'py>, pick: Pick, request: &Request) -> PyResult<Array<'py>> {
        let contacts = request.within(py, |_, budget| self.0.foot_contacts(&picked(pick), budget))?;
        Ok(array(py, &Vec::from_iter(contacts.planted.iter().map(|frame| frame.map(u8::from)))))
    }

    fn root_travel<'py>(&self, py: Python<'py>, pick: Pick, request: &Request) -> PyResult<[Array<'py>; 2]> {
        let travel = request.within(py, |_, budget| self.0.root_travel(&picked(pick), budget))?;
        Ok([array(py, &travel.positions), array(py, &travel.headings)])
    }

    fn with_clip(
        &self,
        py: Python<'_>,
        name: &str,
        frames: PoseBytes<'_>,
        request: &Request,
    ) -> PyResult<Self> {
        request.within(py, |_, budget| self.0.with_clip(name, &poses(frames), budget)).map(Self::from)
    }

    fn with_root(&self, py: Python<'_>) -> PyResult<Self> {
        work(py, &None, |budget| self.0.with_root(budget)).map(Self::from)
    }
}
