//! Markers as a TOML file, and the picture to correct them on.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};
use rcsf_formats::OutputFile;
use rcsf_rig::autorig::{self, Bearing, Marker, Placed, Soup};
use rcsf_scene::{Axis, Budget, Error, ErrorKind, Placement, Report, Result, SourceSpace};
use rcsf_skeleton::{Joint, Part};
use serde::Deserialize;
use toml::Spanned;

use super::RigOptions;
use crate::{Asset, Output};

/// The version of the format that is written, and the newest that is read.
const VERSION: u32 = 1;
const EXAMPLE: &str = "See the file that `rcsf rig` writes with --save-markers";

type Slot = fn(&mut autorig::Markers) -> &mut Option<Marker>;

/// Each marker's key.
const KEYS: [(&str, Slot); 8] = [
    ("chin", |markers| &mut markers.chin),
    ("left_wrist", |markers| &mut markers.wrists[0]),
    ("right_wrist", |markers| &mut markers.wrists[1]),
    ("left_elbow", |markers| &mut markers.elbows[0]),
    ("right_elbow", |markers| &mut markers.elbows[1]),
    ("left_knee", |markers| &mut markers.knees[0]),
    ("right_knee", |markers| &mut markers.knees[1]),
    ("groin", |markers| &mut markers.groin),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MarkersFile {
    version: Option<u32>,
    unit: Option<f64>,
    up: Option<String>,
    heading: Option<f64>,
    lean: Option<f64>,
    #[serde(default)]
    markers: BTreeMap<Spanned<String>, Vec<f64>>,
    #[serde(default)]
    pins: BTreeMap<Spanned<String>, Vec<f64>>,
}

/// Points that say where a mesh's joints are: its chin, wrists, elbows, knees and groin, and any joint outright.
#[derive(Clone, Debug)]
pub struct Markers {
    /// In the mesh's own space, once that is turned by `up`, `heading` and `lean` to stand along +Y and face +Z.
    points: autorig::Markers,
    up: Option<Axis>,
    heading: Option<f64>,
    lean: f64,
    pub(super) path: Option<PathBuf>,
}

impl Markers {
    /// Reads them from a TOML file.
    pub fn load(path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        let path = path.as_ref();
        let markers = Self::parse(&crate::folder::read_text(path, budget)?)
            .map_err(|error| error.in_file(path.display()))?;
        Ok(Self { path: Some(path.to_owned()), ..markers })
    }

    /// Reads them from TOML text.
    ///
    /// ```
    /// assert!(rcsf::Markers::parse("version = 1\n[markers]\nchin = [0, 1.55]\nleft_wrist = [0.6, 1.1, 0.1]").is_ok());
    /// assert!(rcsf::Markers::parse("[markers]\nnose = [0, 1.6]").is_err());
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |cause: String| Error::new(ErrorKind::InvalidOption, cause).with_remedy(EXAMPLE);
        let file: MarkersFile = toml::from_str(text).map_err(|error| {
            invalid(error.message().trim().to_owned())
                .at_offset(text, error.span().map_or(0, |span| span.start))
        })?;
        if let Some(version) = file.version.filter(|&version| version != VERSION) {
            let cause =
                format!("it holds markers of version {version}, and this rcsf reads version {VERSION}");
            return Err(Error::new(ErrorKind::Unsupported, cause).with_remedy("Update rcsf"));
        }
        let unit = file.unit.unwrap_or(1.0);
        if !SourceSpace::UNITS.contains(&unit)
            || ![file.heading, file.lean].iter().flatten().all(|degrees| degrees.is_finite())
        {
            return Err(invalid(
                "its unit is not a length in metres, or its heading or lean no number of degrees".to_owned(),
            ));
        }
        let mut points = autorig::Markers::default();
        let entries = file
            .markers
            .iter()
            .map(|entry| (entry, false))
            .chain(file.pins.iter().map(|entry| (entry, true)));
        for ((key, numbers), is_pin) in entries {
            let fault = |cause: String| invalid(cause).at_offset(text, key.span().start);
            let name = key.get_ref();
            let marker = match numbers[..] {
                _ if !numbers.iter().all(|number| (*number as f32).is_finite()) => None,
                [x, y] => Some(Marker::Front(DVec2::new(x, y) * unit)),
                [x, y, z] => Some(Marker::At(DVec3::new(x, y, z) * unit)),
                _ => None,
            };
            let marker = marker
                .ok_or_else(|| fault(format!("{name} is not [x, y] or [x, y, z], with decimal points")))?;
            let earlier = if is_pin {
                points
                    .pins
                    .insert(Joint::in_any_case(name).map_err(|error| fault(error.to_string()))?, marker)
            } else {
                let known = KEYS.iter().find(|known| known.0.eq_ignore_ascii_case(name));
                let names = || KEYS.map(|known| known.0).join(", ");
                known.ok_or_else(|| fault(format!("{name:?} is none of {}", names())))?.1(&mut points)
                    .replace(marker)
            };
            if earlier.is_some() {
                return Err(fault(format!("{name} is given twice")));
            }
        }
        let up = file.up.as_deref().map(str::parse).transpose()?;
        Ok(Self { points, up, heading: file.heading, lean: file.lean.unwrap_or_default(), path: None })
    }

    /// The joints that the user has placed, which nothing is to move.
    pub(super) fn pinned(&self) -> impl Iterator<Item = Joint> + '_ {
        let has_wrists = self.points.wrists.iter().any(Option::is_some);
        self.points.pins.keys().copied().chain(
            crate::Side::BOTH.map(|side| Part::Hand(side).into()).into_iter().filter(move |_| has_wrists),
        )
    }

    /// Its up axis, and its whole bearing if the user has given a heading, here or as `heading`.
    fn bearing(&self, heading: Option<f64>) -> (Axis, Option<Bearing>) {
        let up = self.up.unwrap_or(Axis::Y);
        (up, heading.or(self.heading).map(|heading| Bearing { up, heading, lean: self.lean }))
    }

    pub(super) fn place(&self, soup: &Soup, heading: Option<f64>, budget: &Budget) -> Result<Placed> {
        let (mut up, told) = self.bearing(heading);
        if self.points.are_only_pins() && self.up.is_none() && told.is_none() {
            up = autorig::place(soup, None, budget)?.bearing.up;
        }
        let placed = autorig::place_by_markers(soup, up, told, &self.points, budget);
        placed.map_err(|error| match (&self.path, error.kind()) {
            (Some(path), ErrorKind::InvalidOption) => error.in_file(path.display()),
            _ => error,
        })
    }
}

/// A markers file for a mesh, and a labelled picture of it with the same name. `name` is the file's, such as `hero.toml`.
///
/// It holds the user's markers if the options have any, else those of the joints that were found, else a guess.
///
/// ```
/// # let (obj, budget) = (b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4", Default::default());
/// let mesh = rcsf::load_bytes("body.obj", obj, &rcsf::NoSideFiles, &Default::default(), &budget).unwrap();
/// let proposed = rcsf::propose_markers(&mesh, "body.toml", &Default::default(), &budget);
/// assert_eq!(Vec::from_iter(proposed.unwrap().files.into_iter().map(|file| file.name)), ["body.toml", "body.png"]);
/// ```
pub fn propose_markers(mesh: &Asset, name: &str, options: &RigOptions, budget: &Budget) -> Result<Output> {
    let budget = &budget.timed();
    let propose = || {
        let bare = super::chosen_meshes(mesh, options, budget, &mut Report::default())?;
        let mut soup = Soup::of(&bare, budget)?;
        let mut placed = found_or_guessed(&soup, options, budget)?;
        options.markers.iter().for_each(|own| placed.markers.clone_from(&own.points));
        soup.place(Placement::from_rotation(placed.to_body.rotation));
        let stem = rcsf_formats::stem(name);
        Ok([
            OutputFile::new(name, text(&placed).into_bytes()),
            OutputFile::new(format!("{stem}.png"), picture(&soup, &placed, budget)?),
        ])
    };
    let [text, picture] = propose().map_err(|error: Error| error.in_file(&mesh.name))?;
    let inputs = mesh.inputs.iter().chain(options.markers.iter().flat_map(|markers| &markers.path));
    let mut output = Output::single(name, text.bytes, Report::default(), inputs.cloned().collect());
    output.files.push(picture);
    Ok(output)
}

/// How a mesh stands and where its joints are, with a guess for one that seems to be no body.
pub(crate) fn found_or_guessed(soup: &Soup, options: &RigOptions, budget: &Budget) -> Result<Placed> {
    let heading = super::heading(options)?;
    match super::place(soup, options, budget) {
        Err(error) if matches!(error.kind(), ErrorKind::NoHumanoid | ErrorKind::InvalidOption) => {
            let upright = heading.map(|heading| Bearing { heading, ..Bearing::along(Axis::Y) });
            let (up, told) = options.markers.as_ref().map_or((Axis::Y, upright), |own| own.bearing(heading));
            autorig::propose(soup, up, told, budget)
        }
        placed => Ok(placed?.0),
    }
}

/// The markers that there are, by their keys.
pub(crate) fn keyed(markers: &autorig::Markers) -> Vec<(String, Marker)> {
    let mut markers = markers.clone();
    KEYS.iter().filter_map(|(key, slot)| Some(((*key).to_owned(), (*slot(&mut markers))?))).collect()
}

fn pins(markers: &autorig::Markers) -> Vec<(String, Marker)> {
    markers.pins.iter().map(|(joint, &marker)| (joint.to_string(), marker)).collect()
}

fn text(placed: &Placed) -> String {
    let Bearing { up, heading, lean } = placed.bearing;
    let mut text = format!(
        "# Move each point to the middle of that part, by the grid of the picture beside this file. Left is the body's own.\n\
         # A point is [x, y] as seen from the front, or [x, y, z]. Leave out a right one to mirror the left.\n\
         version = {VERSION}\n\n\
         # If the picture does not show it upright and from the front, change these, and draw it again with --save-markers.\n\
         up = \"{up}\"\nheading = {:.2} # degrees from facing +Z\nlean = {:.2} # degrees to its right\n",
        heading + 0.0,
        lean + 0.0
    );
    let tables = [
        ("[markers]", keyed(&placed.markers)),
        ("# Any RCSF joint, such as LeftUpperArm = [0.18, 1.42].\n[pins]", pins(&placed.markers)),
    ];
    for (head, markers) in tables {
        _ = writeln!(text, "\n{head}");
        for (key, marker) in markers {
            let numbers = match marker {
                Marker::Front(point) => point.to_array().to_vec(),
                Marker::At(point) => point.to_array().to_vec(),
            };
            _ = writeln!(
                text,
                "{key} = [{}]",
                Vec::from_iter(numbers.iter().map(|number| format!("{number:.4}"))).join(", ")
            );
        }
    }
    text
}

/// `soup` is in the markers' space.
fn picture(soup: &Soup, placed: &Placed, budget: &Budget) -> Result<Vec<u8>> {
    let named = keyed(&placed.markers).into_iter().chain(pins(&placed.markers));
    let marks: Vec<_> = named.map(|(name, marker)| (name, marker.front().as_vec2())).collect();
    let joints = placed.fit.iter().flat_map(|fit| fit.joints.values());
    let dots: Vec<_> = joints.map(|joint| (joint - placed.to_body.position).as_vec3()).collect();
    rcsf_preview::Chart { positions: &soup.positions, triangles: &soup.triangles, marks: &marks, dots: &dots }
        .draw(budget)
}
