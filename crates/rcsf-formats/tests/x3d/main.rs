//! H-Anim in X3D: what its nodes mean, what is written, and faulty files.

mod clips;
mod faults;
mod fixture;
mod shapes;
mod skeletons;
mod writing;
