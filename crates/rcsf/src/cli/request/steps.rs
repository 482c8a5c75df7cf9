//! The steps that a command takes in one go and a program takes apart: loading, encoding, and a live transfer.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser};
use serde_json::json;

use super::options::{self, INPUT};
use super::{Request, parse};
use crate::cli::args::{self, Corrections, Reading, Transfer};
use crate::cli::commands::{Session, file_name};
use crate::cli::encoding::Encoding;
use crate::{Asset, Budget, Format, Limit, LoadOptions, Output, Result, Retargeter, Standard};

#[derive(Parser)]
struct Step<T: Args> {
    #[command(flatten)]
    args: T,
    #[arg(long, value_parser = args::limit)]
    limit: Vec<(Limit, u64)>,
}

#[derive(Args)]
struct Load {
    input: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
struct Encode {
    #[arg(long)]
    output: PathBuf,
    #[command(flatten)]
    encoding: Encoding,
}

#[derive(Args)]
struct Live {
    #[arg(long, default_value_t = 0)]
    delay: usize,
    #[command(flatten)]
    transfer: Transfer,
    #[command(flatten)]
    corrections: Corrections,
}

impl Request {
    /// Reads its `input`, with the corrections that every command takes, such as `unit` and `map`.
    pub fn load(&self, budget: &Budget) -> Result<Asset> {
        let (Load { input, reading }, session) = self.step(budget)?;
        session.load(&input, &session.reading(&reading)?)
    }

    /// Those corrections alone, for [`from_positions`](crate::from_positions) and the like, and the budget with
    /// the request's limits.
    pub fn load_options(&self, budget: &Budget) -> Result<(LoadOptions, Budget)> {
        let (reading, session) = self.step(budget)?;
        Ok((session.reading(&reading)?, session.budget))
    }

    /// Writes an asset in memory as its `output`, with the options for writing, such as `no_mesh`. If that format
    /// holds only a standard that the asset does not have, as a `.vrm` does, it is converted first.
    pub fn encode(&self, asset: &Asset, budget: &Budget) -> Result<Output> {
        let (Encode { output, encoding }, session) = self.step(budget)?;
        let name = file_name(&output);
        if is_made_for(asset, &name) {
            return asset.encode_with(&name, &encoding.options(), &session.budget);
        }
        let mut converting = self.clone();
        converting.options.insert(INPUT.into(), json!(INPUT));
        converting.add_asset(INPUT, asset.clone());
        Ok(converting.run("convert", budget)?.outputs.swap_remove(0))
    }

    /// Prepares a live transfer, with `delay` in poses and the options of `retarget` that apply to a single pose.
    pub fn retargeter(&self, source: &Asset, target: &Asset, budget: &Budget) -> Result<Retargeter> {
        let (Live { delay, transfer, corrections }, session) = self.step(budget)?;
        Retargeter::new(source, target, &transfer.options(&corrections), delay, &session.budget)
    }

    fn step<T: Args>(&self, budget: &Budget) -> Result<(T, Session)> {
        let mut parser = Step::<T>::command().no_binary_name(true);
        let words = options::words(&self.options, &Vec::from_iter(parser.get_arguments()))?;
        let Step { args, limit } = parse(&mut parser, &words)?;
        Ok((args, self.session(&limit, budget)))
    }
}

/// A hand's stream and a mesh asset imply a conversion whatever the skeleton, unless that has just been done.
fn is_made_for(asset: &Asset, name: &str) -> bool {
    let held = Format::capacity(name).map(|capacity| capacity.standards).unwrap_or_default();
    let is_converted = asset.conversion().is_some_and(|done| {
        let standard = if done.upload.is_some() { Some("bento") } else { done.standard.as_deref() };
        standard.is_some_and(|standard| held.contains(&standard))
    });
    is_converted || Standard::implied(name, asset).is_none()
}
