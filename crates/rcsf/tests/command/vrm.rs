//! VRM flags.
