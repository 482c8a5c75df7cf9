//! Values over a mesh: one for all of it, or one for each face, point or corner.

use rcsf_scene::{Error, Result};

use crate::usd::stage::Prim;

/// A corner of a face, by the three indices that a primvar may go by.
#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    pub face: usize,
    pub point: usize,
    pub corner: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spread {
    Constant,
    Faces,
    Points,
    Corners,
}

#[derive(Clone, Copy)]
pub(super) struct Primvar<'a> {
    values: &'a [f64],
    /// Empty if the values are in order.
    indices: &'a [f64],
    /// Numbers in one value.
    width: usize,
    pub spread: Spread,
}

impl<'a> Primvar<'a> {
    /// `None` if the prim has no such values. `counts` holds the mesh's numbers of faces, points and corners.
    pub fn of(prim: Prim<'a>, name: &str, width: usize, counts: Corner) -> Result<Option<Self>> {
        let (values, indices) = (prim.numbers(name), prim.numbers(&format!("{name}:indices")));
        if values.is_empty() {
            return Ok(None);
        }
        let length = if indices.is_empty() { values.len() / width } else { indices.len() };
        let spreads = [
            (Spread::Constant, "constant", 1),
            (Spread::Points, "vertex", counts.point),
            (Spread::Points, "varying", counts.point),
            (Spread::Corners, "faceVarying", counts.corner),
            (Spread::Faces, "uniform", counts.face),
        ];
        // Scripts often leave the interpolation out, and then the length tells.
        let stated = prim.metadata(name, "interpolation").and_then(|value| value.word());
        let fitting = spreads
            .iter()
            .find(|row| stated.map_or(row.2 == length, |stated| row.1 == stated && row.2 <= length));
        let in_range = indices.iter().all(|&index| index >= 0.0 && (index as usize) < values.len() / width);
        match fitting.filter(|_| in_range) {
            Some(&(spread, ..)) => Ok(Some(Self { values, indices, width, spread })),
            None => Err(Error::corrupt(format!("the values of {name} do not fit the mesh"))),
        }
    }

    pub fn at(&self, corner: Corner) -> &'a [f64] {
        let place = match self.spread {
            Spread::Constant => 0,
            Spread::Faces => corner.face,
            Spread::Points => corner.point,
            Spread::Corners => corner.corner,
        };
        let place = self.indices.get(place).map_or(place, |&index| index as usize);
        &self.values[place * self.width..][..self.width]
    }
}
