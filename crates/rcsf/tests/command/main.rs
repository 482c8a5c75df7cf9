//! The `rcsf` command, as a user meets it.

mod animations;
mod as_worn;
mod bad_input;
mod batch;
mod codes;
mod compare;
mod convert;
mod desk;
mod encoding;
mod files;
mod hands;
mod inspect;
mod json;
mod main_uses;
mod manual;
mod motion_flags;
mod requests;
mod rig;
mod standards;
mod studio;
mod terminal;
mod validate;
mod vrm;
