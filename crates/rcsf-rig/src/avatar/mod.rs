//! Works out what a VRM needs beyond its skeleton: look-at, expressions, constraints and spring bones.
