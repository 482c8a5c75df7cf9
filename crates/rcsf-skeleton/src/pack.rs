//! Packing of what a loaded or converted asset holds of this crate.

use crate::Joint;
use crate::bento::Platform;

rcsf_scene::pack_through! {
    Joint as String: Joint::to_string, |name| name.parse().ok();
}

rcsf_scene::pack_enums! {
    Platform { SecondLife, Homeworldz }
}
