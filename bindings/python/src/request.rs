//! Options by name with the files and assets that they refer to, and what is made from them.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rcsf::{Budget, LoadOptions, Positions, SaveOptions, Skeleton, Transform};
use serde_json::json;

use crate::arrays::{PoseBytes, items, poses};
use crate::asset::Asset;
use crate::work::{Listener, exception, work};

/// The joints of HumanML3D, which fixes its frame rate and its space.
const HUMANML3D_JOINTS: usize = 22;

#[pyclass(frozen, module = "rcsf._native")]
pub struct Request {
    pub request: rcsf::Request,
    pub listener: Listener,
}

impl Request {
    /// Runs a task that takes the request's limits, and perhaps its corrections to what is read.
    pub fn within<T: Send>(
        &self,
        py: Python<'_>,
        task: impl FnOnce(&LoadOptions, &Budget) -> rcsf::Result<T> + Send,
    ) -> PyResult<T> {
        work(py, &self.listener, |budget| {
            let (options, budget) = self.request.load_options(budget)?;
            task(&options, &budget)
        })
    }
}

#[pymethods]
impl Request {
    #[new]
    fn new(
        py: Python<'_>,
        options: &str,
        files: Vec<(String, PyBackedBytes)>,
        assets: Vec<(String, Py<Asset>)>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let mut request = rcsf::Request::new(options).map_err(|error| exception(py, &error))?;
        request.allow_disk();
        files.into_iter().for_each(|(name, bytes)| request.add_file(name, &*bytes));
        assets.into_iter().for_each(|(name, asset)| request.add_asset(name, asset.get().0.clone()));
        Ok(Self { request, listener: progress.map(Arc::new) })
    }

    #[staticmethod]
    fn options_of(py: Python<'_>, command: &str) -> PyResult<String> {
        work(py, &None, |_| Ok(json!(rcsf::Request::options_of(command)?).to_string()))
    }

    fn run(&self, py: Python<'_>, command: &str) -> PyResult<(String, Option<Asset>, Vec<Output>)> {
        let done = work(py, &self.listener, |budget| self.request.run(command, budget))?;
        Ok((done.json, done.asset.map(Asset::from), done.outputs.into_iter().map(Output).collect()))
    }

    fn load(&self, py: Python<'_>) -> PyResult<Asset> {
        work(py, &self.listener, |budget| self.request.load(budget)).map(Asset::from)
    }

    fn encode(&self, py: Python<'_>, asset: &Asset) -> PyResult<Output> {
        work(py, &self.listener, |budget| self.request.encode(&asset.0, budget)).map(Output)
    }

    /// With no `parents`, the joints are HumanML3D's or SMPL's.
    fn solve_positions(
        &self,
        py: Python<'_>,
        name: &str,
        skeleton: (Vec<String>, Option<Vec<Option<usize>>>, usize),
        points: &[u8],
        fps: f64,
    ) -> PyResult<Asset> {
        let (names, parents, joints) = skeleton;
        let mut positions = match parents {
            Some(parents) => Positions::new(names, parents, items(points), fps),
            None if joints == HUMANML3D_JOINTS => Positions::humanml3d(items(points)),
            None => Positions::smpl(items(points), fps),
        };
        positions.fps = fps;
        self.within(py, |options, budget| rcsf::from_positions(name, &positions, options, budget))
            .map(Asset::from)
    }

    fn build_skeleton(
        &self,
        py: Python<'_>,
        name: &str,
        skeleton: (Vec<String>, Vec<Option<usize>>),
        rest: (&[u8], &[u8]),
        frames: PoseBytes<'_>,
    ) -> PyResult<Asset> {
        let ((names, parents), (rotations, offsets)) = (skeleton, rest);
        let mut rest = Vec::from_iter(
            items(offsets)
                .into_iter()
                .map(|at: [f32; 3]| Transform { translation: at.map(f64::from), ..Transform::IDENTITY }),
        );
        rest.iter_mut()
            .zip(items(rotations))
            .for_each(|(rest, turn): (_, [f32; 4])| rest.rotation = turn.map(f64::from));
        let (skeleton, poses) = (Skeleton::new(names, parents, rest), poses(frames));
        self.within(py, |options, budget| rcsf::from_skeleton(name, &skeleton, Some(&poses), options, budget))
            .map(Asset::from)
    }
}

#[pyclass(frozen, module = "rcsf._native")]
pub struct Output(rcsf::Output);

#[pymethods]
impl Output {
    fn files(&self) -> Vec<(&str, &[u8])> {
        self.0.files.iter().map(|file| (&*file.name, &*file.bytes)).collect()
    }

    /// Gives the report, with the paths.
    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<String> {
        let mut options = SaveOptions::default();
        options.force = force;
        let paths = work(py, &None, |budget| self.0.save(path, &options, budget))?;
        let paths = Vec::from_iter(paths.iter().map(|path| path.to_string_lossy()));
        Ok(json!({ "outputs": paths, "outcome": self.0.outcome, "findings": self.0.report.findings() })
            .to_string())
    }
}
