//! Expressions, which 0.x calls blend shape groups.

use std::collections::{HashMap, HashSet};

use rcsf_scene::{Asset, Expression, ExpressionShape, MaterialChange, MaterialId, MeshId, Override, Result};
use serde_json::{Value, json};

use super::lower::Unsaid;
use super::mtoon::{from_unity_color, to_unity_color};
use super::values::{Reader, Repeats, distinct, flipped, holders, lean, tidy};
use super::{V0, Version};

/// Each preset's name in 1.0, and the name that UniVRM gives it in 0.x, which in lower case is 0.x's preset.
const PRESETS: [(&str, &str); 18] = [
    ("neutral", "Neutral"),
    ("aa", "A"),
    ("ih", "I"),
    ("ou", "U"),
    ("ee", "E"),
    ("oh", "O"),
    ("blink", "Blink"),
    ("blinkLeft", "Blink_L"),
    ("blinkRight", "Blink_R"),
    ("happy", "Joy"),
    ("angry", "Angry"),
    ("sad", "Sorrow"),
    ("relaxed", "Fun"),
    (ONLY_IN_1, "Surprised"),
    ("lookUp", "LookUp"),
    ("lookDown", "LookDown"),
    ("lookLeft", "LookLeft"),
    ("lookRight", "LookRight"),
];
const ONLY_IN_1: &str = "surprised";
/// Each colour's name in 1.0, and its shader property in 0.x, which cannot tint a matcap.
const COLORS: [(&str, &str); 6] = [
    ("color", "_Color"),
    ("emissionColor", "_EmissionColor"),
    ("shadeColor", "_ShadeColor"),
    ("rimColor", "_RimColor"),
    ("outlineColor", "_OutlineColor"),
    ("matcapColor", ""),
];
/// In the order of [`Expression::overrides`].
const OVERRIDDEN: [&str; 3] = ["overrideBlink", "overrideLookAt", "overrideMouth"];
/// In the order of the variants.
const OVERRIDES: [(Override, &str); 3] =
    [(Override::None, "none"), (Override::Block, "block"), (Override::Blend, "blend")];
/// 0.x gives a morph target's weight in hundredths.
const FULL_WEIGHT0: f64 = 100.0;

/// Whether VRM 1.0 defines an expression of this name.
pub(crate) fn is_preset(name: &str) -> bool {
    PRESETS.iter().any(|row| row.0 == name)
}

pub(super) fn read(version: Version, json: &Value, reader: &mut Reader<'_>) -> Vec<Expression> {
    if version == V0 {
        return read0(reader.list(&json["blendShapeMaster"]["blendShapeGroups"]), reader);
    }
    let tables = ["preset", "custom"].into_iter().filter_map(|key| json["expressions"][key].as_object());
    tables.flatten().map(|(name, json)| read1(name, json, reader)).collect()
}

fn shape(bind: &Value, mesh: MeshId, full_weight: f64, reader: &mut Reader<'_>) -> Option<ExpressionShape> {
    let morph = reader.index(&bind["index"], reader.asset.meshes[mesh].morph_count())?;
    let weight = reader.number(&bind["weight"], 0.0, 0.0..=full_weight) / full_weight;
    Some(ExpressionShape { mesh, morph, weight: weight as f32 })
}

fn read1(name: &str, json: &Value, reader: &mut Reader<'_>) -> Expression {
    let asset = reader.asset;
    let mut expression = Expression {
        name: name.to_owned(),
        is_binary: json["isBinary"] == true,
        overrides: OVERRIDDEN.map(|key| reader.choice(&json[key], OVERRIDES).unwrap_or_default()),
        ..Expression::default()
    };
    // A mesh that several nodes show is bound once for each of them.
    let mut first_holders = HashMap::new();
    for bind in reader.list(&json["morphTargetBinds"]) {
        let Some(node) = reader.node(&bind["node"]) else { continue };
        let Some(mesh) = reader.checked(bind, asset.nodes[node].mesh) else { continue };
        let is_first =
            |shape: &ExpressionShape| *first_holders.entry((mesh, shape.morph)).or_insert(node) == node;
        expression.shapes.extend(shape(bind, mesh, 1.0, reader).filter(is_first));
    }
    for bind in reader.list(&json["materialColorBinds"]) {
        let material = reader.index(&bind["material"], asset.materials.len()).map(MaterialId);
        let color = reader.choice(&bind["type"], COLORS.map(|row| (row.0, row.0)));
        let value = reader.numbers(&bind["targetValue"], [1.0; 4]);
        expression.materials.extend(material.zip(color.map(|color| MaterialChange::Color(color, value))));
    }
    for bind in reader.list(&json["textureTransformBinds"]) {
        let material = reader.index(&bind["material"], asset.materials.len()).map(MaterialId);
        let (scale, offset) =
            (reader.numbers(&bind["scale"], [1.0; 2]), reader.numbers(&bind["offset"], [0.0; 2]));
        expression.materials.extend(material.zip(Some(MaterialChange::Textures { scale, offset })));
    }
    expression
}

fn read0(groups: &[Value], reader: &mut Reader<'_>) -> Vec<Expression> {
    let asset = reader.asset;
    let materials: HashMap<&str, MaterialId> = asset
        .materials
        .iter()
        .enumerate()
        .rev()
        .map(|(index, each)| (each.name.as_str(), MaterialId(index)))
        .collect();
    let preset = |word: &Value| {
        let word = word.as_str()?;
        PRESETS.iter().find(|row| row.1.eq_ignore_ascii_case(word)).map(|row| row.0)
    };
    let mut taken: HashSet<&str> = groups.iter().filter_map(|group| preset(&group["presetName"])).collect();
    let mut expressions = Vec::new();
    for group in groups {
        // UniVRM takes a group that is only named after a preset for that preset.
        let by_name = || preset(&group["name"]).filter(|&name| taken.insert(name));
        let name = preset(&group["presetName"]).or_else(by_name).or(group["name"].as_str());
        let Some(name) = reader.checked(group, name) else { continue };
        let is_binary = group["isBinary"] == true;
        let mut expression = Expression { name: name.to_owned(), is_binary, ..Expression::default() };
        for bind in reader.list(&group["binds"]) {
            let mesh = reader.index(&bind["mesh"], asset.meshes.len());
            expression.shapes.extend(mesh.and_then(|mesh| shape(bind, MeshId(mesh), FULL_WEIGHT0, reader)));
        }
        for bind in reader.list(&group["materialValues"]) {
            let material = bind["materialName"].as_str().and_then(|name| materials.get(name)).copied();
            let bound = material.zip(material_change0(bind, reader));
            expression.materials.extend(reader.checked(bind, bound));
        }
        expressions.push((preset(&group["presetName"]).is_none(), expression));
    }
    // Presets first, so that an author's own `happy` does not take the name from `joy`.
    expressions.sort_by_key(|&(is_custom, _)| is_custom);
    expressions.into_iter().map(|(_, expression)| expression).collect()
}

fn material_change0(bind: &Value, reader: &mut Reader<'_>) -> Option<MaterialChange> {
    let value = reader.numbers(&bind["targetValue"], [1.0; 4]);
    let [across, down, x, y] = value;
    let (scale, offset) = match bind["propertyName"].as_str().filter(|property| !property.is_empty())? {
        "_MainTex_ST" => ([across, down], [x, y]),
        "_MainTex_ST_S" => ([across, 1.0], [x, 0.0]),
        "_MainTex_ST_T" => ([1.0, down], [0.0, y]),
        property => {
            let color = COLORS.iter().find(|row| row.1 == property)?.0;
            return Some(MaterialChange::Color(color, from_unity_color(property, value)));
        }
    };
    Some(MaterialChange::Textures { scale, offset: flipped(scale, offset) })
}

fn named(asset: &Asset) -> impl Iterator<Item = (String, &Expression)> {
    distinct(asset.expressions.iter().map(|each| each.name.as_str())).into_iter().zip(&asset.expressions)
}

pub(super) fn write1(asset: &Asset, repeats: &mut Repeats<'_>) -> Result<Value> {
    let (holders, mut tables) = (holders(asset), json!({ "preset": {}, "custom": {} }));
    for (name, expression) in named(asset) {
        let (mut shapes, mut colors, mut moves) = (Vec::new(), Vec::new(), Vec::new());
        for shape in &expression.shapes {
            repeats.add(holders[shape.mesh].len())?;
            let bind =
                |node| json!({ "node": node, "index": shape.morph, "weight": tidy(shape.weight.into()) });
            shapes.extend(holders[shape.mesh].iter().map(bind));
        }
        for &(MaterialId(material), change) in &expression.materials {
            match change {
                MaterialChange::Color(color, value) => {
                    colors.push(json!({ "material": material, "type": color, "targetValue": value }));
                }
                MaterialChange::Textures { scale, offset } => {
                    moves.push(json!({ "material": material, "scale": scale, "offset": offset }));
                }
            }
        }
        let mut json = lean(json!({
            "morphTargetBinds": shapes,
            "materialColorBinds": colors,
            "textureTransformBinds": moves,
            "isBinary": expression.is_binary,
        }));
        for (key, kind) in OVERRIDDEN.into_iter().zip(expression.overrides) {
            json[key] = OVERRIDES[kind as usize].1.into();
        }
        let table = if is_preset(&name) { "preset" } else { "custom" };
        tables[table][name] = json;
    }
    Ok(tables)
}

pub(super) fn write0(asset: &Asset, unsaid: &mut Unsaid) -> Value {
    let groups = named(asset).map(|(name, expression)| {
        let overrides = expression.overrides != [Override::None; 3];
        unsaid.extend(overrides.then_some("an expression's overriding of blinks, gaze or vowels"));
        let binds = expression.shapes.iter().map(|shape| {
            json!({ "mesh": shape.mesh.0, "index": shape.morph, "weight": tidy(tidy(shape.weight.into()) * FULL_WEIGHT0) })
        });
        let values = expression.materials.iter().filter_map(|&(material, change)| {
            let (property, value) = match change {
                MaterialChange::Color(color, value) => {
                    let property = COLORS.iter().find(|row| row.0 == color).map_or("", |row| row.1);
                    (property, to_unity_color(property, value))
                }
                MaterialChange::Textures { scale, offset } => {
                    let [x, y] = flipped(scale, offset);
                    ("_MainTex_ST", [scale[0], scale[1], x, y])
                }
            };
            unsaid.extend(property.is_empty().then_some("an expression's matcap colour"));
            let name = &asset.materials[material].name;
            (!property.is_empty()).then(|| json!({ "materialName": name, "propertyName": property, "targetValue": value }))
        });
        let old_name = PRESETS.iter().find(|row| row.0 == name).map(|row| row.1);
        json!({
            "name": old_name.unwrap_or(&name),
            "presetName": old_name.filter(|_| name != ONLY_IN_1).unwrap_or("unknown").to_lowercase(),
            "binds": Value::from_iter(binds),
            "materialValues": Value::from_iter(values),
            "isBinary": expression.is_binary,
        })
    });
    json!({ "blendShapeGroups": Value::from_iter(groups) })
}
