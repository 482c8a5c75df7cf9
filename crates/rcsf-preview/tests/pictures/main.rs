//! Draws small made-up scenes, decodes the pictures and looks at their pixels.

mod animation;
mod fixtures;
mod framing;
mod limits;
mod materials;
mod sticks;
