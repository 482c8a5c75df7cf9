//! VRM avatars.
