//! What others may do with an avatar.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorKind};

/// One thing that a VRM's licence may allow. It prints and parses as `--allow` spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Permission {
    /// People with a separate licence may wear it.
    Licensees,
    /// Anyone may wear it.
    Everyone,
    /// Individuals may profit from it.
    Profit,
    /// Companies may use it too.
    Corporate,
    /// It may be used with no credit.
    NoCredit,
    /// It may be passed on.
    Redistribution,
    /// It may be changed.
    Modification,
    /// A changed copy may be passed on.
    ModifiedRedistribution,
    /// Excessively violent uses.
    Violent,
    /// Excessively sexual uses.
    Sexual,
    /// Political and religious uses.
    Political,
    /// Antisocial and hateful uses.
    Antisocial,
}

/// In the order of the variants: each one's name, and the lesser one that it includes.
const PERMISSIONS: [(Permission, &str, Option<Permission>); 12] = [
    (Permission::Licensees, "licensees", None),
    (Permission::Everyone, "everyone", Some(Permission::Licensees)),
    (Permission::Profit, "profit", None),
    (Permission::Corporate, "corporate", Some(Permission::Profit)),
    (Permission::NoCredit, "no-credit", None),
    (Permission::Redistribution, "redistribution", None),
    (Permission::Modification, "modification", None),
    (Permission::ModifiedRedistribution, "modified-redistribution", Some(Permission::Modification)),
    (Permission::Violent, "violent", None),
    (Permission::Sexual, "sexual", None),
    (Permission::Political, "political", None),
    (Permission::Antisocial, "antisocial", None),
];

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(PERMISSIONS[*self as usize].1)
    }
}

impl FromStr for Permission {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        PERMISSIONS.iter().find(|row| row.1.eq_ignore_ascii_case(text)).map(|row| row.0).ok_or_else(|| {
            Error::new(ErrorKind::InvalidOption, format!("no permission is named {text:?}"))
                .with_remedy(format!("Choose from {}", PERMISSIONS.map(|row| row.1).join(", ")))
        })
    }
}

/// An avatar's terms. The default allows nothing to anyone but its author.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Licence {
    granted: BTreeSet<Permission>,
    /// The addresses of further terms, which are carried and not read.
    pub urls: Vec<String>,
}

crate::pack_structs! { Licence { granted, urls } }

impl Licence {
    /// The same, allowing these too, with the lesser ones that they include.
    #[must_use]
    pub fn allowing(mut self, permissions: impl IntoIterator<Item = Permission>) -> Self {
        for permission in permissions {
            self.granted.extend([permission].into_iter().chain(PERMISSIONS[permission as usize].2));
        }
        self
    }

    /// Whether it allows this.
    pub fn allows(&self, permission: Permission) -> bool {
        self.granted.contains(&permission)
    }

    /// What it allows and `other` does not.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Permission> + 'a {
        self.granted.difference(&other.granted).copied()
    }
}

/// A Creative Commons licence, by its short name, such as `cc-by-sa`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Commons(pub &'static str);

impl Commons {
    /// Those that VRM 0.x can name.
    pub fn all() -> impl Iterator<Item = Self> {
        ["cc0", "cc-by", "cc-by-sa", "cc-by-nd", "cc-by-nc", "cc-by-nc-sa", "cc-by-nc-nd"]
            .map(Self)
            .into_iter()
    }

    /// The one of this name, in any case and with `_` or `-`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.replace('_', "-");
        let is_named = |known: &Self| {
            // SPDX adds the version, which is the one that `url` gives.
            let spdx = format!("{}-{}", known.0, if known.0 == "cc0" { "1.0" } else { "4.0" });
            [known.0, &spdx].iter().any(|own| own.eq_ignore_ascii_case(&name))
        };
        Self::all().find(is_named)
    }

    /// The address of its text.
    pub fn url(self) -> String {
        match self.0.strip_prefix("cc-") {
            Some(terms) => format!("https://creativecommons.org/licenses/{terms}/4.0/"),
            None => "https://creativecommons.org/publicdomain/zero/1.0/".to_owned(),
        }
    }

    /// What it says of copying, changing, selling and credit.
    pub fn permissions(self) -> impl Iterator<Item = Permission> {
        let unless_it_has = [
            ("-nc", Permission::Corporate),
            ("-nd", Permission::ModifiedRedistribution),
            ("-by", Permission::NoCredit),
        ];
        let free = unless_it_has.into_iter().filter(move |row| !self.0.contains(row.0));
        free.map(|row| row.1).chain([Permission::Redistribution])
    }
}
