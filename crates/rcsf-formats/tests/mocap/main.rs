//! The formats that hold a skeleton and its motion alone: writing BVH, and ASF, AMC and VRMA both ways.

mod acclaim;
mod bvh;
mod fixture;
mod vrma;
