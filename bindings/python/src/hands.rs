//! Tracked hands, for any number of frames in one call. A joint is seven doubles, and a lost hand is all NaN.

use pyo3::prelude::*;
use rcsf::hands::{Curls, JointPose, Layout, TrackedHand};
use rcsf::{Error, ErrorKind, Result, Side};

use crate::arrays::{Array, array, items};
use crate::work::work;

/// Five curls, then four splays.
type Shape = [f64; 9];

pub fn side(name: &str) -> Result<Side> {
    Side::BOTH.into_iter().find(|side| side.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        Error::new(ErrorKind::InvalidOption, format!("{name:?} is not a side"))
            .with_remedy("Give left or right")
    })
}

pub fn read_hands(bytes: &[u8], side: Side, layout: Layout) -> Result<Vec<Option<TrackedHand>>> {
    let joints = items(bytes);
    joints.chunks(layout.joint_count()).map(|hand| layout.read(side, hand)).collect()
}

pub fn write_hands(
    hands: impl IntoIterator<Item = Option<TrackedHand>>,
    layout: Layout,
) -> Result<Vec<JointPose>> {
    let (mut all, mut joints) = (Vec::new(), vec![JointPose::IDENTITY; layout.joint_count()]);
    for hand in hands {
        match hand {
            Some(hand) => layout.write(&hand, &mut joints)?,
            None => joints.fill(JointPose { position: [f64::NAN; 3], rotation: [f64::NAN; 4] }),
        }
        all.extend_from_slice(&joints);
    }
    Ok(all)
}

#[pyfunction]
pub fn joint_count(py: Python<'_>, layout: &str) -> PyResult<usize> {
    layout.parse().map(Layout::joint_count).map_err(|error| crate::work::exception(py, &error))
}

#[pyfunction]
pub fn convert_hands<'py>(
    py: Python<'py>,
    joints: &[u8],
    name: &str,
    layout: &str,
    to: &str,
) -> PyResult<Array<'py>> {
    let joints =
        work(py, &None, |_| write_hands(read_hands(joints, side(name)?, layout.parse()?)?, to.parse()?))?;
    Ok(array(py, &joints))
}

#[pyfunction]
pub fn curls_of_hands<'py>(py: Python<'py>, joints: &[u8], name: &str, layout: &str) -> PyResult<Array<'py>> {
    let numbers = |hand: Option<TrackedHand>| {
        let shape = hand.as_ref().map(Curls::of);
        shape.map_or(vec![f64::NAN; 9], |shape| [&shape.curls[..], &shape.splays].concat())
    };
    let all = work(py, &None, |_| {
        Ok(Vec::from_iter(read_hands(joints, side(name)?, layout.parse()?)?.into_iter().flat_map(numbers)))
    })?;
    Ok(array(py, &all))
}

#[pyfunction]
pub fn hands_from_curls<'py>(py: Python<'py>, shapes: &[u8], name: &str, to: &str) -> PyResult<Array<'py>> {
    let joints = work(py, &None, |_| {
        let side = side(name)?;
        let pose = |shape: Shape| {
            let curls = Curls { curls: *shape.first_chunk()?, splays: *shape.last_chunk()? };
            shape.iter().all(|number| number.is_finite()).then(|| curls.pose(side))
        };
        write_hands(items(shapes).into_iter().map(pose), to.parse()?)
    })?;
    Ok(array(py, &joints))
}

#[pyfunction]
pub fn blend_hands<'py>(
    py: Python<'py>,
    ends: (&[u8], &[u8]),
    share: f64,
    name: &str,
    layout: &str,
) -> PyResult<Array<'py>> {
    let joints = work(py, &None, |_| {
        let (side, layout) = (side(name)?, layout.parse()?);
        let pairs = read_hands(ends.0, side, layout)?.into_iter().zip(read_hands(ends.1, side, layout)?);
        write_hands(pairs.map(|(a, b)| Some(rcsf::hands::blend(&a?, &b?, share).hand)), layout)
    })?;
    Ok(array(py, &joints))
}
