//! The common profile, and the ways to a texture.

use rcsf_scene::{AlphaMode, Budget, ImageData, Wrap};

use crate::fixture::{Files, Read, document, png, triangle, try_read};

pub fn painted(image: &str, parameters: &str, slots: &str, files: &Files) -> Read {
    let libraries = format!(
        r##"{}<library_images><image id="picture">{image}</image></library_images>
<library_effects><effect id="fx"><profile_COMMON>{parameters}<technique><phong>{slots}</phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m" name="Skin"><instance_effect url="#fx"/></material></library_materials>"##,
        triangle()
    );
    let nodes = r##"<node><instance_geometry url="#tri"><bind_material><technique_common>
<instance_material symbol="paint" target="#m"/></technique_common></bind_material></instance_geometry></node>"##;
    try_read(&document(&libraries, nodes), files, &Budget::default()).unwrap()
}

#[test]
fn each_exporters_way_leads_to_the_picture() {
    let bytes = png(&[[1, 2, 3, 255]]);
    let files = Files::from([("my skin.png".to_owned(), bytes.clone())]);
    let hex: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
    let embedded = format!("<data>{hex}</data>");
    let surface = r#"<newparam sid="f"><surface><init_from>picture</init_from></surface></newparam>
<newparam sid="s"><sampler2D><source>f</source><wrap_t>CLAMP</wrap_t></sampler2D></newparam>"#;
    let direct = r##"<newparam sid="s"><sampler2D><instance_image url="#picture"/></sampler2D></newparam>"##;
    let cases = [
        ("<init_from>my%20skin.png</init_from>", surface, "s"),
        ("<init_from><ref>./my skin.png</ref></init_from>", direct, "s"),
        (r"<init_from>file://C:\art\my skin.png</init_from>", "", "picture"),
        (embedded.as_str(), "", "picture"),
    ];
    for (image, parameters, name) in cases {
        let asset =
            painted(image, parameters, &format!(r#"<diffuse><texture texture="{name}"/></diffuse>"#), &files)
                .asset;
        assert!(matches!(&asset.images[0].data, ImageData::Encoded { bytes: found, .. } if **found == bytes));
        assert!(asset.materials[0].base_color_texture.is_some() && asset.materials[0].base_color == [1.0; 4]);
        let wrap = asset.samplers.first().map(|sampler| sampler.wrap);
        assert_eq!(wrap, (parameters == surface).then_some([Wrap::Repeat, Wrap::Clamp]));
    }
}

#[test]
fn a_missing_texture_is_named() {
    let file = painted(
        "<init_from>a.png</init_from>",
        "",
        r#"<diffuse><texture texture="picture"/></diffuse>"#,
        &Files::new(),
    );
    assert!(file.report.has("texture-missing") && file.asset.materials[0].base_color_texture.is_none());
}

#[test]
fn opacity_follows_its_mode_unless_nothing_would_show() {
    let cases = [
        ("A_ONE", "0 0 0 0.5", 0.5, 0.25),
        ("RGB_ZERO", "1 1 1 1", 0.25, 0.75),
        ("RGB_ZERO", "0 0 0 1", 1.0, 1.0),
        ("A_ONE", "1 1 1 1", 0.0, 1.0),
    ];
    for (mode, color, amount, opacity) in cases {
        let slots = format!(
            r#"<transparent opaque="{mode}"><color>{color}</color></transparent><transparency><float>{amount}</float></transparency>"#
        );
        let file = painted("", "", &slots, &Files::new());
        let material = &file.asset.materials[0];
        assert!((material.base_color[3] - opacity).abs() < 1e-6, "{slots}");
        assert_eq!(material.alpha_mode == AlphaMode::Opaque, opacity == 1.0);
        assert_eq!(file.report.has("material-made-opaque"), amount == 0.0);
    }
}
