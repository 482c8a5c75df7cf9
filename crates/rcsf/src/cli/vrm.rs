//! The arguments for a result that is a VRM.

use crate::{Permission, Springs, VrmOptions};
use clap::{Args, ValueEnum};

#[derive(Args)]
#[command(next_help_heading = "VRM")]
pub struct Vrm {
    /// The avatar's name [default: the input's, or its file's]
    #[arg(long, value_name = "NAME")]
    title: Option<String>,
    /// An author, added to those that the input names. May be repeated
    #[arg(long, value_name = "NAME")]
    author: Vec<String>,
    /// private, cc0, cc-by, cc-by-nc and the like, or the address of your terms. It may narrow the input's terms
    /// but not widen them [default: the input's, or private]
    #[arg(long, alias = "licence", value_name = "LICENSE")]
    license: Option<String>,
    /// What others may also do: licensees, everyone, profit, corporate, no-credit, redistribution, modification,
    /// modified-redistribution, violent, sexual, political, antisocial
    #[arg(long, value_name = "PERMISSION,...", value_delimiter = ',', value_parser = permission)]
    allow: Vec<Permission>,
    /// Spring bones
    #[arg(long, value_enum, default_value = "keep")]
    springs: SpringsChoice,
}

#[derive(Clone, Copy, ValueEnum)]
enum SpringsChoice {
    /// Those of the input
    Keep,
    /// Those, and new ones for other chains of hair or tail
    Auto,
    /// None at all
    None,
}

fn permission(text: &str) -> Result<Permission, String> {
    text.parse().map_err(|error: crate::Error| error.to_string())
}

impl Vrm {
    pub fn options(&self) -> VrmOptions {
        let mut options = VrmOptions::default();
        (options.title, options.authors) = (self.title.clone(), self.author.clone());
        (options.license, options.allow) = (self.license.clone(), self.allow.clone());
        options.springs = match self.springs {
            SpringsChoice::Keep => Springs::Keep,
            SpringsChoice::Auto => Springs::Auto,
            SpringsChoice::None => Springs::None,
        };
        options
    }
}
