//! `validate` with Second Life's profiles, through the library and the command.

use rcsf::{
    Asset, Budget, ConvertOptions, ErrorKind, LoadOptions, NoSideFiles, Outcome, Profile, Standard,
    ValidateOptions, Validation,
};
use rcsf_skeleton::bento::{Platform, WornMesh};

use crate::fixture::*;

fn loaded(mesh: &WornMesh, name: &str, platform: Platform) -> Asset {
    rcsf::load_bytes(
        name,
        &write(&asset(mesh, platform), name),
        &NoSideFiles,
        &LoadOptions::default(),
        &Budget::default(),
    )
    .unwrap()
}

fn validated(asset: &Asset, profile: &str, with: &[Asset]) -> rcsf::Result<Validation> {
    let mut options = ValidateOptions::default();
    (options.profile, options.with) = (Some(Profile::load(profile, &Budget::default())?), with.to_vec());
    rcsf::validate(asset, &options, &Budget::default())
}

fn outcome(asset: &Asset, profile: &str) -> Outcome {
    let found = validated(asset, profile, &[]).unwrap();
    assert_eq!(found.valid, found.outcome == Some(Outcome::Agrees));
    found.outcome.unwrap()
}

#[test]
fn the_bytes_are_judged_and_not_what_reading_mends() {
    let mut mesh = body();
    assert_eq!(outcome(&loaded(&mesh, "a.dae", VIEWER), "bento"), Outcome::Agrees);
    list(&mut mesh).influences[0].weights[0] = [0.0; 4];
    let found = validated(&loaded(&mesh, "a.dae", VIEWER), "bento", &[]).unwrap();
    assert_eq!(
        Vec::from_iter(found.findings.iter().map(|fault| (fault.code, &*fault.file))),
        [("bento-unweighted", "a.dae")]
    );
}

#[test]
fn an_asset_with_no_upload_is_judged_as_it_would_be_written() {
    assert_eq!(outcome(&Asset::mannequin(), "bento"), Outcome::Disagrees);
    let fbx = validated(&loaded(&body(), "a.fbx", VIEWER), "bento", &[]).unwrap();
    assert!(fbx.valid && fbx.report.has("upload-written"), "{fbx:#?}");
    for (name, from) in [("bento", Platform::Homeworldz), ("homeworldz", VIEWER)] {
        let mut options = ConvertOptions::default();
        options.to = Some(Standard::named(name).unwrap());
        for input in [Asset::mannequin(), loaded(&body(), "a.glb", from)] {
            assert_eq!(
                outcome(&rcsf::convert(&input, &options, &Budget::default()).unwrap(), name),
                Outcome::Agrees
            );
        }
    }
}

#[test]
fn files_that_are_worn_together_are_judged_together() {
    let body = loaded(&body(), "body.dae", VIEWER);
    let glove = |figure: Figure| [loaded(&figure.mesh("glove", &["mWristLeft"]), "glove.glb", VIEWER)];
    assert!(validated(&body, "bento", &glove(Figure::lopsided())).unwrap().valid);
    let found = validated(&body, "bento", &glove(Figure::stock())).unwrap();
    assert!(
        !found.valid && ["glove.glb", "body.dae"].iter().all(|file| found.findings[0].message.contains(file))
    );
    assert_eq!(
        validated(&body, "vrm", &glove(Figure::stock())).unwrap_err().kind(),
        ErrorKind::InvalidOption
    );
}

#[test]
fn the_stock_check_takes_either_platform_s_gltf() {
    for platform in [VIEWER, Platform::Homeworldz] {
        let found =
            validated(&loaded(&Figure::stock().body(), "a.glb", platform), "bento-stock", &[]).unwrap();
        assert!(found.valid && found.report.has("upload-axes") == (platform == VIEWER));
        assert_eq!(outcome(&loaded(&body(), "a.glb", platform), "bento-stock"), Outcome::Disagrees);
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_gives_the_outcome_and_only_agrees_has_status_zero() {
    let folder = tempfile::tempdir().unwrap();
    let trunk = Figure::stock().mesh("trunk", &["mPelvis", "mChest"]);
    for (name, mesh) in [("stock.dae", Figure::stock().body()), ("own.dae", body()), ("trunk.dae", trunk)] {
        std::fs::write(folder.path().join(name), write(&asset(&mesh, VIEWER), name)).unwrap();
    }
    let cases = [
        ("own.dae --as bento", "Agrees", 0),
        ("own.dae --as bento --with stock.dae", "Disagrees", 1),
        ("stock.dae --as bento-stock", "Agrees", 0),
        ("own.dae --as bento-stock", "Disagrees", 1),
        ("trunk.dae --as bento-stock", "Unproven", 1),
    ];
    for (line, outcome, status) in cases {
        let run = |more: &[&str]| {
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rcsf"));
            let output = command
                .current_dir(folder.path())
                .arg("validate")
                .args(line.split(' '))
                .args(more)
                .output()
                .unwrap();
            assert_eq!(output.status.code(), Some(status), "{line}");
            String::from_utf8(output.stdout).unwrap()
        };
        assert!(run(&[]).lines().last().unwrap().contains(&format!(".dae: {outcome}")));
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&run(&["--json"])).unwrap()["outcome"],
            outcome.to_lowercase()
        );
    }
}
