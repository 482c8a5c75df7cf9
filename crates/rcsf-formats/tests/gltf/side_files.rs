//! Data URIs, and the files beside a `.gltf`.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use image::ImageFormat;
use rcsf_formats::Format;
use rcsf_scene::{Asset, Budget, ErrorKind, Extra, Image, ImageData, Report, Result};
use serde_json::{Value, json};

use crate::fixture::{CORNERS, Gltf, character, picture, round_trip, write, written};

fn read_with(file: &Gltf, uri: &str, beside: &str) -> Result<(Asset, Report)> {
    let mut json = file.json.clone();
    json["buffers"][0]["uri"] = json!(uri);
    let (files, mut report) = (BTreeMap::from([(beside.to_owned(), file.binary.clone())]), Report::default());
    let asset = Format::Gltf.read(json.to_string().as_bytes(), &files, &Budget::default(), &mut report)?;
    Ok((asset, report))
}

#[test]
fn buffers_are_found_however_the_uri_is_spelt() {
    let mut file = Gltf::triangle();
    file.binary.push(0);
    let escaped: String = file.binary.iter().map(|byte| format!("%{byte:02X}")).collect();
    let cases = [
        (format!("data:application/octet-stream;base64,{}", STANDARD.encode(&file.binary)), ""),
        (format!("data:;base64,{}", STANDARD_NO_PAD.encode(&file.binary)), ""),
        (format!("data:application/gltf-buffer,{escaped}"), ""),
        ("my%20data/%C3%A9.bin".to_owned(), "my data/é.bin"),
        (r".\data\a b.bin".to_owned(), "data/a b.bin"),
        ("data%5Ca.bin".to_owned(), "data/a.bin"),
        ("100%25.bin".to_owned(), "100%25.bin"),
    ];
    for (uri, beside) in cases {
        let (asset, _) = read_with(&file, &uri, beside).unwrap();
        assert_eq!(asset.meshes[0].primitives[0].vertices.positions, CORNERS);
    }
}

#[test]
fn a_missing_buffer_is_an_error_that_names_it() {
    let error = read_with(&Gltf::triangle(), "my%20hero.bin", "other.bin").unwrap_err();
    assert_eq!((error.kind(), error.place()), (ErrorKind::Io, Some("buffer 0")));
    assert!(error.cause().contains("my hero.bin"), "{error}");
}

#[test]
fn a_missing_image_is_a_warning_and_stays_a_link() {
    let mut file = character();
    file.json["images"][0] = json!({ "uri": "maps/the%20skin.png", "mimeType": "image/png" });
    let (asset, report) = file.read();
    assert_eq!(asset.images[0].data, ImageData::Missing { uri: "maps/the%20skin.png".to_owned() });
    assert!(report.has("texture-missing") && report.findings()[0].message.contains("the skin.png"));
    assert_eq!(written(&asset).0.json["images"], file.json["images"]);
}

#[test]
fn side_files_get_safe_and_distinct_names() {
    let (mut asset, _) = character().read();
    let long = "長".repeat(200);
    let names = ["SKIN", "../../up.png", r"C:\maps\a:b?.jpg", "", "..", "skin-1", "lost", &long];
    asset.images.extend(names.iter().zip(20..).map(|(&name, shade)| {
        let data = ImageData::Encoded {
            mime_type: "image/png".to_owned(),
            bytes: Arc::new(picture(ImageFormat::Png, shade)),
        };
        Image { name: name.to_owned(), data, extra: Extra::new() }
    }));
    let link = ImageData::Missing { uri: "my%20%231.lost.png".to_owned() };
    asset
        .images
        .extend([asset.images[0].clone(), Image { name: String::new(), data: link, extra: Extra::new() }]);

    let files = write(&asset, "my #1.gltf");
    let ends: Vec<&str> = files.iter().map(|file| file.name.strip_prefix("my #1.").unwrap()).collect();
    let cut = format!("{}.png", "長".repeat(16));
    let images =
        ["skin.png", "SKIN-1.png", "up.png", "a_b.png", "4.png", "5.png", "skin-1-6.png", "lost-7.png", &cut];
    assert_eq!((&ends[..2], &ends[2..]), (&["gltf", "bin"][..], &images[..]));
    let json: Value = serde_json::from_slice(&files[0].bytes).unwrap();
    assert_eq!(json["buffers"][0]["uri"], "my%20%231.bin");
    assert_eq!(round_trip(&asset, "my #1.gltf").images, asset.images);
}
