//! Lists every way in which a character breaks a profile's rules.
