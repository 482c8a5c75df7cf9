//! What the standards hold, and the mapping between any two.
