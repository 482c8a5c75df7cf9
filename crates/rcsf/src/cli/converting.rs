//! The arguments that give a character another skeleton, which `convert` and `retarget` share.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::{Asset, Conversion, ConvertOptions, Lod, Result, Side, Standard, SurfaceChange};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::commands::Session;

#[derive(Args)]
#[command(next_help_heading = "Another skeleton")]
pub struct Converting {
    /// A standard's name (see `rcsf standards`), a character's file, or a .toml table
    #[arg(long, value_name = "STANDARD")]
    pub to: Option<PathBuf>,
    /// With --to steamvr, openxr or webxr: the hand to take from a body
    #[arg(long, ignore_case = true, value_parser = side())]
    pub side: Option<Side>,
    #[arg(skip)]
    loaded: OnceLock<Result<Option<Standard>>>,
    /// The set of joints that may stay
    #[arg(long, value_name = "LEVEL", default_value = "desktop", value_parser = lod())]
    pub lod: Lod,
    /// Keep at most this many joints, losing first those that are missed the least
    #[arg(long, value_name = "N")]
    pub max_joints: Option<usize>,
    /// Let at most this many joints move one vertex
    #[arg(long, value_name = "N")]
    pub max_influences: Option<usize>,
    /// Keep only the core joints if the standard or --max-joints cannot be met otherwise
    #[arg(long)]
    pub fallback_core: bool,
    /// Add the root joint that clips made with --root-motion extract have, if it has none
    #[arg(long)]
    pub add_root: bool,
    #[command(flatten)]
    pub bones: crate::cli::skeleton_bone::Bones,
    #[command(flatten)]
    pub vrm: crate::cli::vrm::Vrm,
}

fn side() -> impl TypedValueParser<Value = Side> {
    let sides = PossibleValuesParser::new(Side::BOTH.map(Side::name));
    sides.map(|name| if name.eq_ignore_ascii_case(Side::Left.name()) { Side::Left } else { Side::Right })
}

fn lod() -> impl TypedValueParser<Value = Lod> {
    crate::cli::args::choice(&[
        ("mobile", Lod::Mobile, "The 19 core joints"),
        ("console", Lod::Console, "55 joints: also an upper chest, toes, eyes, jaw and fingers"),
        ("desktop", Lod::Desktop, "All"),
    ])
}

impl Converting {
    /// What `--to` names, read once however many files are converted.
    pub fn standard(&self, session: &Session) -> Result<Option<Standard>> {
        let load = || self.to.as_ref().map(|to| session.sources.standard(to, &session.budget)).transpose();
        self.loaded.get_or_init(load).clone()
    }

    /// The character as these arguments ask, for a file called `output`. `standard` stands in for a missing `--to`.
    pub fn apply(
        &self,
        character: &Asset,
        standard: Option<Standard>,
        output: &str,
        session: &Session,
    ) -> Result<Asset> {
        crate::convert(character, &self.options(character, standard, output, session)?, &session.budget)
    }

    /// What [`Converting::apply`] converts with.
    pub fn options(
        &self,
        character: &Asset,
        standard: Option<Standard>,
        output: &str,
        session: &Session,
    ) -> Result<ConvertOptions> {
        Ok(ConvertOptions {
            to: self.standard(session)?.or(standard).or_else(|| Standard::implied(output, character)),
            side: self.side,
            lod: self.lod,
            fallback_core: self.fallback_core,
            add_root: self.add_root,
            max_joints: self.max_joints,
            max_influences: self.max_influences,
            bones: self.bones.options(),
            vrm: self.vrm.options(),
        })
    }
}

/// A few lines on what a conversion did.
pub fn summary(done: &Conversion) -> String {
    let moved = |(change, when): (Option<SurfaceChange>, &str)| {
        change.map(|change| {
            format!(
                "{when} {:.1} mm on average and {:.1} mm at most",
                1000.0 * change.mean_m,
                1000.0 * change.max_m
            )
        })
    };
    let surface: Vec<String> =
        [(done.surface_at_rest, "into its new rest pose"), (done.surface_in_clips, "in clips")]
            .into_iter()
            .filter_map(moved)
            .collect();
    let (a, b) = (done.before, done.after);
    let costs = [
        ("joints", a.joints, b.joints),
        ("influences", a.influences, b.influences),
        ("key bytes", a.key_bytes, b.key_bytes),
    ];
    let costs = costs.map(|(name, before, after)| format!("{name} {before} -> {after}"));
    let rows = [
        ("joints", format!("{} kept, {} lost, {} added", done.kept.len(), done.lost.len(), done.added.len())),
        ("moved", surface.join("; ")),
        ("cost", costs.join(", ")),
    ];
    rows.iter()
        .filter(|row| !row.1.is_empty())
        .map(|(label, value)| format!("{label:<7} {value}\n"))
        .collect()
}
