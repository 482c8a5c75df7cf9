//! MToon between the versions.

use rcsf_scene::{AlphaMode, Image, ImageData, ImageId, Material, Texture};

use super::*;

fn toon() -> Value {
    json!({
        "name": "Skin", "shader": "VRM/MToon", "renderQueue": 2501, "keywordMap": { "_ALPHABLEND_ON": true },
        "floatProperties": {
            "_BlendMode": 3, "_ZWrite": 1, "_CullMode": 0, "_ShadeShift": -0.2, "_ShadeToony": 0.5,
            "_OutlineWidthMode": 1, "_OutlineWidth": 0.3, "_UvAnimScrollY": 2, "_UvAnimRotation": 0.5,
            "_IndirectLightIntensity": 0.25, "_ReceiveShadowRate": 0.5,
        },
        "vectorProperties": {
            "_Color": [0.5, 1, 1, 0.5], "_ShadeColor": [0.5, 0, 0, 1], "_EmissionColor": [4, 2, 0, 1],
            "_MainTex": [0.25, 0.125, 1, 0.5],
        },
        "textureProperties": { "_MainTex": 0, "_ShadeTexture": 0 },
    })
}

fn painted() -> File {
    let mut model = character();
    let data = ImageData::Missing { uri: "skin.png".into() };
    model.scene.images.push(Image { name: String::new(), data, extra: Default::default() });
    model.scene.textures.push(Texture { image: Some(ImageId(0)), ..Texture::default() });
    model.scene.materials = vec![Material { name: "Skin".into(), ..Material::default() }; 2];
    old(model).with(&["VRM", "materialProperties"], json!([toon()]))
}

#[test]
fn the_old_shader_s_settings_become_the_extension() {
    let upgraded = painted().to("vrm");
    let material = &upgraded.scene.materials[0];
    assert_eq!((material.alpha_mode, material.double_sided), (AlphaMode::Blend, true));
    assert_number(&material.base_color[0].into(), 0.21404);
    assert_eq!((material.base_color[3], material.emissive), (0.5, [1.0, 0.5, 0.0]));
    let toon = &material.extra["extensions"]["VRMC_materials_mtoon"];
    for (key, expected) in [
        ("shadingToonyFactor", 0.7),
        ("shadingShiftFactor", -0.1),
        ("outlineWidthFactor", 0.003),
        ("giEqualizationFactor", 0.75),
        ("uvAnimationScrollYSpeedFactor", -2.0),
        ("uvAnimationRotationSpeedFactor", std::f64::consts::PI),
    ] {
        assert_number(&toon[key], expected);
    }
    assert_eq!(
        (&toon["transparentWithZWrite"], &toon["outlineWidthMode"]),
        (&json!(true), &json!("worldCoordinates"))
    );
    assert_eq!(
        toon["shadeMultiplyTexture"]["extensions"]["KHR_texture_transform"]["offset"],
        json!([0.25, 0.375])
    );
    assert!(upgraded.scene.materials[1].extra.is_empty());
    upgraded.says("vrm-settings-dropped", "shadow");
    assert_eq!(painted().to("ue5").scene.materials, upgraded.scene.materials);
}

#[test]
fn they_come_back_from_it() {
    let back = painted().to("vrm").to("vrm0");
    let properties = &back.extension("VRM")["materialProperties"];
    let (before, after) = (toon(), &properties[0]);
    for (key, number) in before["floatProperties"].as_object().unwrap() {
        if key != "_ReceiveShadowRate" {
            assert_number(&after["floatProperties"][key], number.as_f64().unwrap());
        }
    }
    for (key, numbers) in before["vectorProperties"].as_object().unwrap() {
        (0..4)
            .for_each(|at| assert_number(&after["vectorProperties"][key][at], numbers[at].as_f64().unwrap()));
    }
    assert_eq!(
        (&after["textureProperties"], &after["renderQueue"]),
        (&before["textureProperties"], &json!(2501))
    );
    assert_eq!(after["keywordMap"]["_ALPHABLEND_ON"], true);
    assert_eq!(properties[1]["shader"], "VRM_USE_GLTFSHADER");
    assert_ne!(properties[1]["name"], after["name"], "expressions find a material by its name");
    assert!(!list(&back.scene.extra["extensionsUsed"]).contains(&json!("VRMC_materials_mtoon")));
    assert_eq!(painted().to("vrm0").extension("VRM")["materialProperties"][0], before);
}
