//! Pictures of an Asset, with no GPU or display. Internal to rcsf.
