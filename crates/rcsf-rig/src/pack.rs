//! Packing of what a converted asset carries.

use crate::{Conversion, Cost, KeptJoint, LostJoint, SurfaceChange, Upload};

rcsf_scene::pack_structs! {
    Conversion { standard, kept, lost, added, surface_at_rest, surface_in_clips, before, after, upload }
    KeptJoint { from, to }
    LostJoint { name, folded_into }
    SurfaceChange { mean_m, max_m }
    Cost { joints, influences, key_bytes }
    Upload { overrides, pelvis_offset_m, meshes, platform, surface, body, keeps_binds }
}
