//! Packing of the figures that a retargeted asset carries.

use crate::{
    AngleFigures, EffectorFigures, Fidelity, JointChanges, Offender, RangeFigures, Reduction, SlideFigures,
};

rcsf_scene::pack_structs! {
    Fidelity {
        seconds, frames, frames_measured, joint_angles, end_effectors, acceleration_ratio, foot_slide,
        source_out_of_range, result_out_of_range,
    }
    AngleFigures { joints, correlation, mean_error_deg, worst_error_deg, worst_joint, worst_at_s }
    EffectorFigures {
        mean_error_pct_height, hands_error_pct_height, feet_error_pct_height, head_error_pct_height,
        worst_error_pct_height, worst_joint, worst_at_s,
    }
    SlideFigures { planted_frames, source_pct_leg_per_s, result_pct_leg_per_s, added_pct_leg_per_s }
    RangeFigures { frames, frames_pct, joints }
    Offender { joint, frames, worst_excess_deg }
    JointChanges { kept_pct, kept, lost, added }
    Reduction { keys_before, keys_after, error_m }
}
