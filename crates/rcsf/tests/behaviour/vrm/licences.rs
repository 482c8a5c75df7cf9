//! A permission is never widened.

use rcsf::{ErrorKind, Permission};

use super::*;

fn strictest() -> Value {
    json!({
        "avatarPermission": "onlyAuthor", "allowExcessivelyViolentUsage": false, "allowExcessivelySexualUsage": false,
        "commercialUsage": "personalNonProfit", "allowPoliticalOrReligiousUsage": false,
        "allowAntisocialOrHateUsage": false, "creditNotation": "required", "allowRedistribution": false,
        "modification": "prohibited",
    })
}

fn meta(file: &File) -> &Value {
    [&file.extension("VRMC_vrm")["meta"], &file.extension("VRM")["meta"]]
        .into_iter()
        .find(|it| it.is_object())
        .unwrap()
}

/// The terms of a 1.0 file that are not the strictest.
fn freedoms(file: &File) -> Value {
    let Value::Object(terms) = strictest() else { unreachable!() };
    let freer = terms.into_iter().filter(|(key, strict)| meta(file)[key] != *strict);
    freer.map(|(key, _)| (key.clone(), meta(file)[key].clone())).collect()
}

fn stating(mut terms: Value) -> File {
    (terms["name"], terms["authors"]) = (json!("Hero"), json!(["Ann"]));
    new(character()).with(&["VRMC_vrm", "meta"], terms)
}

#[test]
fn with_no_options_nothing_is_allowed_and_that_is_said() {
    let hero = File::of(&character());
    let (new, old) = (hero.to("vrm"), hero.to("vrm0"));
    assert_eq!(freedoms(&new), json!({}));
    assert_eq!((&meta(&new)["name"], &meta(&new)["authors"]), (&json!("hero"), &json!(["unknown"])));
    assert_eq!(meta(&new)["licenseUrl"], "https://vrm.dev/licenses/1.0/");
    new.says("vrm-terms", "only its author");
    let fields = ["allowedUserName", "violentUssageName", "commercialUssageName", "licenseName"];
    assert_eq!(
        fields.map(|key| &meta(&old)[key]),
        ["OnlyAuthor", "Disallow", "Disallow", "Redistribution_Prohibited"]
    );
}

#[test]
fn a_creative_commons_licence_allows_what_it_says() {
    let made =
        |to| File::of(&character()).try_to(to, |options| options.license = Some("CC-BY-NC".into())).unwrap();
    let expected = json!({
        "avatarPermission": "everyone", "allowRedistribution": true, "modification": "allowModificationRedistribution",
    });
    assert_eq!(freedoms(&made("vrm")), expected);
    assert_eq!(meta(&made("vrm"))["otherLicenseUrl"], "https://creativecommons.org/licenses/by-nc/4.0/");
    assert_eq!(meta(&made("vrm0"))["licenseName"], "CC_BY_NC");
}

#[test]
fn the_old_version_is_read_strictly() {
    let upgraded = |terms: Value| old(character()).with(&["VRM", "meta"], terms).to("vrm");
    let other = upgraded(json!({
        "commercialUssageName": "Allow", "sexualUssageName": "Perhaps", "licenseName": "Other",
        "otherLicenseUrl": "https://example.org/a", "otherPermissionUrl": "https://example.org/b",
    }));
    assert_eq!(freedoms(&other), json!({ "commercialUsage": "personalProfit" }));
    assert_eq!(meta(&other)["otherLicenseUrl"], "https://example.org/a https://example.org/b");
    let at_odds = upgraded(json!({ "commercialUssageName": "Allow", "licenseName": "CC_BY_NC_ND" }));
    assert_eq!(freedoms(&at_odds), json!({ "allowRedistribution": true }));
}

#[test]
fn terms_that_the_old_version_has_no_field_for_come_back_as_they_were() {
    let terms = json!({
        "commercialUsage": "personalProfit", "allowPoliticalOrReligiousUsage": true, "allowRedistribution": true,
        "modification": "allowModification",
    });
    let downgraded = stating(terms.clone()).to("vrm0");
    assert_eq!(
        [&meta(&downgraded)["commercialUssageName"], &meta(&downgraded)["licenseName"]],
        ["Disallow", "Other"]
    );
    downgraded.says("vrm-settings-dropped", "commercial use");
    assert_eq!(freedoms(&downgraded.to("vrm")), terms);

    let narrowed = downgraded.with(&["VRM", "meta", "licenseName"], json!("Redistribution_Prohibited"));
    assert_eq!(freedoms(&narrowed.to("vrm")), json!({}), "a later edit of the old fields counts");
}

#[test]
fn options_may_narrow_the_terms_but_not_widen_them_even_by_way_of_another_standard() {
    let hero =
        stating(json!({ "avatarPermission": "onlySeparatelyLicensedPerson", "allowRedistribution": true }));
    let widenings: [fn(&mut VrmOptions); 4] = [
        |options| options.license = Some("cc0".into()),
        |options| options.license = Some("https://example.org/free".into()),
        |options| options.allow = vec![Permission::Everyone],
        |options| options.authors = vec!["Bob".into()],
    ];
    for file in [hero.to("mixamo"), hero.to("vrm0"), hero.clone()] {
        for widen in widenings {
            assert_eq!(
                file.try_to("vrm", widen).err().map(|error| error.kind()),
                Some(ErrorKind::InvalidOption)
            );
        }
        let narrowed =
            file.try_to("vrm", |options| options.allow = vec![Permission::Redistribution]).unwrap();
        assert_eq!(freedoms(&narrowed), json!({ "allowRedistribution": true }));
        assert_eq!(meta(&narrowed)["authors"], json!(["Ann"]));
        narrowed.says("vrm-modification", "modify");
    }
}
