//! Author and licence. Where one version's terms do not fit the other's fields, the stricter reading is taken.

use rcsf_scene::{Asset, Commons, ImageId, Licence, Meta, Permission, Texture};
use serde_json::{Value, json};

use super::lower::Unsaid;
use super::values::{Reader, lean};

const VRM_LICENCE: &str = "https://vrm.dev/licenses/1.0/";

/// A key of 1.0's, its strictest value, and each freer one with what it allows.
type Term = (&'static str, &'static str, &'static [(&'static str, Permission)]);

const TERMS: [Term; 9] = [
    (
        "avatarPermission",
        "onlyAuthor",
        &[("onlySeparatelyLicensedPerson", Permission::Licensees), ("everyone", Permission::Everyone)],
    ),
    ("allowExcessivelyViolentUsage", "false", &[("true", Permission::Violent)]),
    ("allowExcessivelySexualUsage", "false", &[("true", Permission::Sexual)]),
    (
        "commercialUsage",
        "personalNonProfit",
        &[("personalProfit", Permission::Profit), ("corporation", Permission::Corporate)],
    ),
    ("allowPoliticalOrReligiousUsage", "false", &[("true", Permission::Political)]),
    ("allowAntisocialOrHateUsage", "false", &[("true", Permission::Antisocial)]),
    ("creditNotation", "required", &[("unnecessary", Permission::NoCredit)]),
    ("allowRedistribution", "false", &[("true", Permission::Redistribution)]),
    (
        "modification",
        "prohibited",
        &[
            ("allowModification", Permission::Modification),
            ("allowModificationRedistribution", Permission::ModifiedRedistribution),
        ],
    ),
];

/// The same for 0.x, whose misspellings are its specification's. Its `Allow` does not tell people from
/// companies, so it is written only if both may profit.
const TERMS0: [Term; 4] = [
    (
        "allowedUserName",
        "OnlyAuthor",
        &[("ExplicitlyLicensedPerson", Permission::Licensees), ("Everyone", Permission::Everyone)],
    ),
    ("violentUssageName", "Disallow", &[("Allow", Permission::Violent)]),
    ("sexualUssageName", "Disallow", &[("Allow", Permission::Sexual)]),
    ("commercialUssageName", "Disallow", &[("Allow", Permission::Corporate)]),
];

/// Each term's freest value that the licence allows.
fn settings(terms: &[Term], licence: &Licence) -> Vec<(&'static str, &'static str)> {
    let setting = |&(key, strictest, freer): &Term| {
        (key, freer.iter().rev().find(|row| licence.allows(row.1)).map_or(strictest, |row| row.0))
    };
    terms.iter().map(setting).collect()
}

/// What the values that `is_set` finds allow. A value that is not known allows nothing.
fn granted(terms: &[Term], is_set: impl Fn(&str, &str) -> bool) -> Vec<Permission> {
    let values = terms.iter().flat_map(|term| term.2.iter().map(|row| (term.0, row.0, row.1)));
    values.filter(|&(key, value, _)| is_set(key, value)).map(|row| row.2).collect()
}

fn typed(value: &str) -> Value {
    value.parse::<bool>().map_or_else(|_| value.into(), Value::from)
}

/// Each version has room for one address, so several are written with spaces between them.
fn urls(json: &Value) -> impl Iterator<Item = String> {
    json.as_str().unwrap_or_default().split_whitespace().map(str::to_owned)
}

fn texts<'a>(listed: impl IntoIterator<Item = &'a Value>, reader: &mut Reader<'_>) -> Vec<String> {
    listed.into_iter().map(|text| reader.text(text)).filter(|text| !text.is_empty()).collect()
}

pub(super) fn read1(json: &Value, reader: &mut Reader<'_>) -> Option<Meta> {
    reader.checked(json, json.as_object())?;
    let mut licence = Licence::default().allowing(granted(&TERMS, |key, value| json[key] == typed(value)));
    let own_terms = urls(&json["licenseUrl"]).filter(|url| url != VRM_LICENCE);
    licence.urls = urls(&json["otherLicenseUrl"]).chain(own_terms).collect();
    Some(Meta {
        name: reader.text(&json["name"]),
        authors: texts(reader.list(&json["authors"]), reader),
        version: reader.text(&json["version"]),
        copyright: reader.text(&json["copyrightInformation"]),
        contact: reader.text(&json["contactInformation"]),
        references: texts(reader.list(&json["references"]), reader),
        third_party: reader.text(&json["thirdPartyLicenses"]),
        thumbnail: reader.index(&json["thumbnailImage"], reader.asset.images.len()).map(ImageId),
        licence,
    })
}

pub(super) fn write1(meta: &Meta) -> Value {
    let mut json = json!({
        "name": meta.name,
        "version": meta.version,
        "authors": meta.authors,
        "copyrightInformation": meta.copyright,
        "contactInformation": meta.contact,
        "references": meta.references,
        "thirdPartyLicenses": meta.third_party,
        "thumbnailImage": meta.thumbnail.map(|image| image.0),
        "licenseUrl": VRM_LICENCE,
        "otherLicenseUrl": meta.licence.urls.join(" "),
    });
    settings(&TERMS, &meta.licence).into_iter().for_each(|(key, value)| json[key] = typed(value));
    lean(json)
}

pub(super) fn read0(json: &Value, reader: &mut Reader<'_>) -> Option<Meta> {
    reader.checked(json, json.as_object())?;
    let texture = reader.index(&json["texture"], reader.asset.textures.len());
    Some(Meta {
        name: reader.text(&json["title"]),
        authors: texts([&json["author"]], reader),
        version: reader.text(&json["version"]),
        contact: reader.text(&json["contactInformation"]),
        references: texts([&json["reference"]], reader),
        thumbnail: texture.and_then(|texture| reader.asset.textures[texture].image),
        licence: licence_that_we_wrote(json).unwrap_or_else(|| read_licence0(json)),
        ..Meta::default()
    })
}

fn commons_of(json: &Value) -> Option<Commons> {
    Commons::named(json["licenseName"].as_str()?)
}

fn read_licence0(json: &Value) -> Licence {
    let commons = commons_of(json);
    let by_commons: Vec<Permission> = commons.into_iter().flat_map(Commons::permissions).collect();
    let stated =
        granted(&TERMS0, |key, value| json[key] == value).into_iter().filter_map(|permission| {
            match (permission, commons) {
                (Permission::Corporate, None) => Some(Permission::Profit),
                (Permission::Corporate, Some(_)) => by_commons.contains(&permission).then_some(permission),
                _ => Some(permission),
            }
        });
    let copying = by_commons.iter().copied().filter(|&permission| permission != Permission::Corporate);
    let mut licence = Licence::default().allowing(stated.chain(copying));
    let further = Some(&json["otherPermissionUrl"]).filter(|&url| *url != json["otherLicenseUrl"]);
    let others = [&json["otherLicenseUrl"]].into_iter().chain(further).flat_map(urls);
    licence.urls = commons.map(Commons::url).into_iter().chain(others).collect();
    licence
}

/// The 1.0 terms in `otherPermissionUrl`, unless someone has changed the other fields since.
fn licence_that_we_wrote(json: &Value) -> Option<Licence> {
    let query = json["otherPermissionUrl"].as_str()?.strip_prefix(VRM_LICENCE)?.strip_prefix('?')?;
    let is_set =
        |key: &str, value: &str| query.split('&').any(|pair| pair.split_once('=') == Some((key, value)));
    let mut licence = Licence::default().allowing(granted(&TERMS, is_set));
    let others = urls(&json["otherLicenseUrl"]).filter(|url| *url != json["otherPermissionUrl"]);
    licence.urls = commons_of(json).map(Commons::url).into_iter().chain(others).collect();
    write_licence0(&licence).iter().all(|(key, value)| json[key] == *value).then_some(licence)
}

/// 0.x has no field for most of 1.0's terms, so they all go into the address of its further conditions.
fn write_licence0(licence: &Licence) -> Vec<(&'static str, String)> {
    let query: Vec<String> =
        settings(&TERMS, licence).iter().map(|(key, value)| format!("{key}={value}")).collect();
    let conditions = format!("{VRM_LICENCE}?{}", query.join("&"));
    let commons = Commons::all().find(|commons| {
        licence.urls.contains(&commons.url()) && commons.permissions().all(|granted| licence.allows(granted))
    });
    let named = commons.map(Commons::url);
    let others: Vec<&str> =
        licence.urls.iter().filter(|&url| Some(url) != named.as_ref()).map(String::as_str).collect();
    let name = match commons {
        Some(commons) => commons.0.to_uppercase().replace('-', "_"),
        None if licence.allows(Permission::Redistribution) => "Other".to_owned(),
        None => "Redistribution_Prohibited".to_owned(),
    };
    let text = if name == "Other" && others.is_empty() { conditions.clone() } else { others.join(" ") };
    let fields = settings(&TERMS0, licence).into_iter().map(|(key, value)| (key, value.to_owned()));
    fields
        .chain([("otherPermissionUrl", conditions), ("licenseName", name), ("otherLicenseUrl", text)])
        .collect()
}

/// `old` is the input's own 0.x meta, whose wording stays if the terms are the same. Adds a texture for the icon.
pub(super) fn write0(meta: &Meta, old: &Value, asset: &mut Asset, unsaid: &mut Unsaid) -> Value {
    let texture = meta.thumbnail.map(|image| {
        asset.textures.iter().position(|texture| texture.image == Some(image)).unwrap_or_else(|| {
            asset.textures.push(Texture { image: Some(image), ..Texture::default() });
            asset.textures.len() - 1
        })
    });
    let notices = [&meta.copyright, &meta.third_party].into_iter().filter(|notice| !notice.is_empty());
    let reference: Vec<&str> = meta.references.iter().chain(notices).map(String::as_str).collect();
    let mut json = json!({
        "title": meta.name,
        "version": meta.version,
        "author": meta.authors.join(", "),
        "contactInformation": meta.contact,
        "reference": reference.join("; "),
    });
    texture.inspect(|&texture| json["texture"] = texture.into());
    let is_as_it_was = old.is_object() && read_licence0(old) == meta.licence;
    for (key, value) in write_licence0(&meta.licence) {
        json[key] = match old[key].as_str().filter(|_| is_as_it_was) {
            Some(old) => old.into(),
            None if is_as_it_was && key.ends_with("Url") => "".into(),
            None => value.into(),
        };
    }
    let only_people = meta.licence.allows(Permission::Profit) && json["commercialUssageName"] != "Allow";
    unsaid.extend(only_people.then_some("profit for individuals alone, so commercial use is disallowed"));
    json
}
