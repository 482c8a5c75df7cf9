//! Pictures of an Asset, with no GPU or display: a textured mesh or a stick figure over a floor grid.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod animation;
mod bounds;
mod camera;
mod canvas;
mod chart;
mod close_up;
mod color;
mod figure;
mod flesh;
mod floor;
mod label;
mod light;
mod look;
mod palette;
mod portrait;
mod posed;
mod raster;
mod settings;
mod shadow;
mod shapes;
mod sheet;
mod skeleton;
mod stage;
mod sticks;
mod texture;
mod tracking;

pub use animation::animation;
pub use chart::Chart;
pub use portrait::portrait;
pub use settings::{Settings, Subject};
pub use sheet::contact_sheet;

/// The stage that progress is reported under.
const DRAWING: &str = "drawing";
