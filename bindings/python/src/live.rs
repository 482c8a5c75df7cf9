//! The Retargeter, for any number of frames in one call.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use rcsf::hands::Layout;
use rcsf::{Budget, Side};
use serde_json::json;

use crate::arrays::{Array, Collected, PoseBytes, array, poses};
use crate::asset::Asset;
use crate::hands::{read_hands, side, write_hands};
use crate::request::Request;
use crate::work::{locked, work};

#[pyclass(frozen, module = "rcsf._native")]
pub struct Retargeter {
    /// The source and the target.
    assets: [Arc<rcsf::Asset>; 2],
    /// As it is before the first pose.
    prepared: rcsf::Retargeter,
    live: Mutex<rcsf::Retargeter>,
}

impl Retargeter {
    /// The lock is only ever waited for without the GIL, which its holder may need at a checkpoint.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        task: impl FnOnce(&mut rcsf::Retargeter, &Budget) -> rcsf::Result<T> + Send,
    ) -> PyResult<T> {
        work(py, &None, |budget| task(&mut locked(&self.live), budget))
    }
}

#[pymethods]
impl Retargeter {
    #[new]
    fn new(py: Python<'_>, source: &Asset, target: &Asset, request: &Request) -> PyResult<Self> {
        let prepared =
            work(py, &request.listener, |budget| request.request.retargeter(&source.0, &target.0, budget))?;
        Ok(Self {
            assets: [source.0.clone(), target.0.clone()],
            live: Mutex::new(prepared.clone()),
            prepared,
        })
    }

    fn push<'py>(&self, py: Python<'py>, frames: PoseBytes<'_>, flush: bool) -> PyResult<[Array<'py>; 2]> {
        let mut out = Collected::default();
        self.with(py, |live, budget| {
            poses(frames).for_each(&self.assets[0], budget, |time, pose| {
                live.push(time, pose)?.inspect(|pose| out.push(pose));
                Ok(())
            })?;
            while flush && let Some(pose) = live.flush() {
                out.push(pose);
            }
            Ok(())
        })?;
        Ok(out.arrays(py))
    }

    /// An untracked hand has no bytes.
    fn push_hands<'py>(
        &self,
        py: Python<'py>,
        time: f64,
        layout: &str,
        hands: (&[u8], &[u8]),
    ) -> PyResult<[Array<'py>; 2]> {
        let pose = self.with(py, |live, _| {
            let layout: Layout = layout.parse()?;
            let hands = [read_hands(hands.0, Side::Left, layout)?, read_hands(hands.1, Side::Right, layout)?];
            live.push_hands(time, hands.iter().flatten().flatten()).map(Collected::of)
        })?;
        Ok(pose.arrays(py))
    }

    fn hand<'py>(&self, py: Python<'py>, name: &str, layout: &str) -> PyResult<Option<Array<'py>>> {
        let joints = self.with(py, |live, _| {
            let (hand, layout) = (live.hand(side(name)?), layout.parse()?);
            hand.map(|hand| write_hands([Some(hand)], layout)).transpose()
        })?;
        Ok(joints.map(|joints| array(py, &joints)))
    }

    fn hold(&self, py: Python<'_>, frame: PoseBytes<'_>) -> PyResult<()> {
        self.with(py, |live, budget| {
            poses(frame).for_each(&self.assets[1], budget, |_, pose| live.hold(pose))
        })
    }

    fn reset(&self, py: Python<'_>) {
        py.detach(|| *locked(&self.live) = self.prepared.clone());
    }

    fn report(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |live, _| Ok(json!(live.report()).to_string()))
    }
}
