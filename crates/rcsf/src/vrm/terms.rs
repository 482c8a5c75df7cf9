//! An avatar's name, authors and licence, from the options and the input. A permission is never widened.

use rcsf_scene::{Code, Commons, Error, ErrorKind, Licence, Meta, Permission, Report, Result};

use super::VrmOptions;

const TERMS_ASSUMED: Code = Code::assumed("vrm-terms");
const NOT_MODIFIABLE: Code = Code::warning("vrm-modification");

/// VRM 1.0 must name an author.
const NO_AUTHOR: &str = "unknown";
const PRIVATE: &str = "private";

/// `vrm_name` is there if the result is a VRM, and is its name if it has no other.
pub(super) fn settle(
    meta: &mut Option<Meta>,
    options: &VrmOptions,
    vrm_name: Option<String>,
    report: &mut Report,
) -> Result<()> {
    let asked = asked_licence(options)?;
    let authors = options.authors.iter().map(|author| author.trim()).filter(|author| !author.is_empty());
    if let Some(stated) = meta {
        refuse_widening(stated, asked.as_ref(), authors.clone())?;
        if has_author(stated) && !stated.licence.allows(Permission::Modification) {
            report
                .add(NOT_MODIFIABLE, "its VRM settings do not allow others to modify it: check that you may");
        }
    } else if vrm_name.is_none() && asked.is_none() && options.title.is_none() && options.authors.is_empty() {
        return Ok(());
    }

    let mut assumed = Vec::new();
    if meta.is_none() && asked.is_none() {
        assumed.push("only its author may use, change or share it (--license, --allow)".to_owned());
    }
    let meta = meta.get_or_insert_default();
    if let Some(mut asked) = asked {
        if asked.urls.is_empty() || !meta.licence.urls.is_empty() {
            asked.urls = std::mem::take(&mut meta.licence.urls);
        }
        meta.licence = asked;
    }
    for author in authors {
        meta.authors.retain(|known| known != NO_AUTHOR);
        if meta.authors.iter().all(|known| known != author) {
            meta.authors.push(author.to_owned());
        }
    }
    options.title.iter().for_each(|title| title.trim().clone_into(&mut meta.name));
    let Some(vrm_name) = vrm_name else { return Ok(()) };
    if meta.authors.is_empty() {
        meta.authors.push(NO_AUTHOR.to_owned());
        assumed.insert(0, format!("its author is {NO_AUTHOR:?} (--author)"));
    }
    if meta.name.is_empty() {
        meta.name = Some(vrm_name).filter(|name| !name.is_empty()).unwrap_or_else(|| "avatar".to_owned());
        assumed.insert(0, format!("its name is {:?} (--title)", meta.name));
    }
    if !assumed.is_empty() {
        report.add(TERMS_ASSUMED, assumed.join("; "));
    }
    Ok(())
}

fn has_author(meta: &Meta) -> bool {
    meta.authors.iter().any(|author| author != NO_AUTHOR)
}

/// `None` if the options say nothing of it.
fn asked_licence(options: &VrmOptions) -> Result<Option<Licence>> {
    let mut licence = Licence::default().allowing(options.allow.iter().copied());
    let Some(name) = options.license.as_deref() else { return Ok(options.allow.first().map(|_| licence)) };
    if let Some(commons) = Commons::named(name) {
        licence = licence.allowing(commons.permissions().chain([Permission::Everyone]));
        licence.urls.push(commons.url());
    } else if name.contains("://") && !name.contains(char::is_whitespace) {
        licence.urls.push(name.to_owned());
    } else if !name.eq_ignore_ascii_case(PRIVATE) {
        let known: Vec<&str> = Commons::all().map(|commons| commons.0).collect();
        return Err(Error::new(ErrorKind::InvalidOption, format!("no licence is named {name:?}"))
            .with_remedy(format!("Give {PRIVATE}, {}, or the address of your terms", known.join(", "))));
    }
    Ok(Some(licence))
}

fn refuse_widening<'a>(
    stated: &Meta,
    asked: Option<&Licence>,
    mut authors: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let refuse = |cause: String, flags: &str| {
        let remedy = format!(
            "rcsf never widens an avatar's terms: if it is yours, give {flags} when you convert it from the file that it was made from"
        );
        Err(Error::new(ErrorKind::InvalidOption, cause).with_remedy(remedy))
    };
    if let Some(asked) = asked {
        let more: Vec<String> =
            asked.beyond(&stated.licence).map(|permission| permission.to_string()).collect();
        if !more.is_empty() {
            return refuse(
                format!("its licence does not allow {}", more.join(", ")),
                "--license and --allow",
            );
        }
        // Terms that cannot be read may allow anything.
        if let Some(url) = asked.urls.iter().find(|url| !stated.licence.urls.contains(url)) {
            return refuse(format!("its licence does not include the terms at {url}"), "--license");
        }
    }
    let is_authors_own = has_author(stated) && !stated.licence.allows(Permission::Everyone);
    match authors.find(|author| is_authors_own && stated.authors.iter().all(|known| known != author)) {
        Some(author) => refuse(
            format!("not everyone may wear it, and naming {author:?} as an author would let them"),
            "--author",
        ),
        None => Ok(()),
    }
}
