//! The markers of a bare mesh, to the page and back.

use std::collections::BTreeMap;

use rcsf_rig::autorig::{self, Soup};
use rcsf_scene::{Budget, Error, ErrorKind, Report, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::rig::{chosen_meshes, markers};
use crate::{Asset, Markers, RigOptions};

/// As the keys of the same names in a markers file.
#[derive(Clone, Deserialize, PartialEq)]
pub struct Bearing {
    up: String,
    heading: f64,
    lean: f64,
}

#[derive(Clone, Deserialize, PartialEq)]
struct Marked {
    bearing: Bearing,
    points: BTreeMap<String, [f64; 2]>,
}

#[derive(Clone, Deserialize, PartialEq)]
pub struct Rigging {
    pub only: Vec<String>,
    /// With none, the joints are found unaided.
    markers: Option<Marked>,
}

impl Rigging {
    /// The text that `--markers` takes.
    pub fn markers_file(&self) -> Result<Option<String>> {
        let text = |Marked { bearing: Bearing { up, heading, lean }, points }: &Marked| {
            toml::to_string(
                &json!({ "version": 1, "up": up, "heading": heading, "lean": lean, "markers": points }),
            )
            .map_err(|error| Error::new(ErrorKind::InvalidOption, format!("the markers are faulty: {error}")))
        };
        self.markers.as_ref().map(text).transpose()
    }

    pub fn options(&self) -> Result<RigOptions> {
        let markers = self.markers_file()?.as_deref().map(Markers::parse).transpose()?;
        Ok(RigOptions { markers, only: self.only.clone(), ..RigOptions::default() })
    }
}

/// The markers of the joints that are found, or else a guess, for a mesh that stands as told or as it seems to.
pub fn propose(mesh: &Asset, only: Vec<String>, told: Option<Bearing>, budget: &Budget) -> Result<Value> {
    let options = RigOptions { only, ..RigOptions::default() };
    let mut soup = Soup::of(&*chosen_meshes(mesh, &options, budget, &mut Report::default())?, budget)?;
    let placed = match told {
        Some(Bearing { up, heading, lean }) => {
            let up = up.parse()?;
            autorig::propose(&soup, up, Some(autorig::Bearing { up, heading, lean }), budget)?
        }
        None => markers::found_or_guessed(&soup, &options, budget)?,
    };
    soup.place(placed.to_body);
    let (autorig::Bearing { up, heading, lean }, base) = (placed.bearing, -placed.to_body.position);
    let points =
        markers::keyed(&placed.markers).into_iter().map(|(key, point)| (key, point.front().to_array()));
    Ok(json!({
        "bearing": { "up": up.to_string(), "heading": heading, "lean": lean },
        "points": BTreeMap::from_iter(points),
        "midline": base.x,
        "doubt": placed.fit.err(),
        "stance": super::describe::stance(placed.to_body.rotation, base, soup.bounds()[1].y.into()),
    }))
}
