//! Picks the accessors and buffer views that unread JSON may refer to.
//!
//! An unknown extension may refer to any that nothing else uses, and to any accessor whose number it holds.
//! Other unread JSON refers to one only under a key that says so, such as `bufferView`.

use std::collections::HashSet;

use rcsf_scene::{Asset, Carried, CarriedAccessor, Code, ErrorKind, Extra, Result};
use serde_json::Value;

use super::accessor::Accessors;
use crate::gltf::codes::Shape;
use crate::gltf::extensions::{INSTANCING, has_no_binary_data, unread_json};
use crate::gltf::repair::{Repair, Repairs};

const UNREADABLE: Repair = Repair(
    Code::lost("data-dropped"),
    "broken accessors and buffer views that only an extension could have used were left out",
);

#[derive(Default)]
struct Mentions {
    accessors: HashSet<u64>,
    views: HashSet<u64>,
    unknown_extension: bool,
}

impl Mentions {
    /// With `any_accessor`, every whole number is taken for the index of an accessor.
    fn scan_object(&mut self, object: &Extra, any_accessor: bool) {
        for (key, value) in object {
            match value {
                Value::Object(extensions) if key == "extensions" => {
                    for (name, extension) in extensions {
                        let binary = !has_no_binary_data(name);
                        self.unknown_extension |= binary && name != INSTANCING;
                        self.scan(extension, "", binary);
                    }
                }
                _ => self.scan(value, &key.to_ascii_lowercase(), any_accessor),
            }
        }
    }

    fn scan(&mut self, value: &Value, key: &str, any_accessor: bool) {
        match value {
            Value::Object(object) => self.scan_object(object, any_accessor),
            Value::Array(items) => items.iter().for_each(|item| self.scan(item, key, any_accessor)),
            _ if key.contains("bufferview") => self.views.extend(value.as_u64()),
            _ if any_accessor || key.contains("accessor") => self.accessors.extend(value.as_u64()),
            _ => {}
        }
    }

    fn wanted(&self, mentioned: &HashSet<u64>, used: impl Iterator<Item = bool>) -> Vec<usize> {
        let wanted = |&(index, used): &(usize, bool)| {
            mentioned.contains(&(index as u64)) || (self.unknown_extension && !used)
        };
        used.enumerate().filter(wanted).map(|(index, _)| index).collect()
    }
}

pub(super) fn carried(asset: &Asset, accessors: &Accessors<'_>, repairs: &mut Repairs) -> Result<Carried> {
    let mut mentions = Mentions::default();
    unread_json(asset).for_each(|json| mentions.scan_object(json, false));

    // Nothing may need these at all, so a fault in one does not stop the reading.
    let mut forgive = |result: Result<()>| match result {
        Err(error) if matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Io) => {
            repairs.count(&UNREADABLE, 1);
            Ok(())
        }
        other => other,
    };
    let (mut carried, storage) = (Carried::default(), accessors.storage);
    for index in mentions.wanted(&mentions.accessors, accessors.used()) {
        forgive(accessor(index, accessors).map(|accessor| carried.accessors.extend([(index, accessor)])))?;
    }
    for index in mentions.wanted(&mentions.views, storage.views_used()) {
        forgive(storage.view(index).and_then(|(bytes, json)| {
            storage.spend(bytes.len(), 1)?;
            let json = storage.copy_without(json, &["buffer", "byteOffset", "byteLength", "extensions"])?;
            carried.views.insert(index, (bytes.to_vec(), json));
            Ok(())
        }))?;
    }
    Ok(carried)
}

fn accessor(index: usize, accessors: &Accessors<'_>) -> Result<CarriedAccessor> {
    let elements = accessors.get(index, &Shape::ALL)?;
    let mut json =
        accessors.storage.copy_without(accessors.json(index)?, &["bufferView", "byteOffset", "sparse"])?;
    // A Draco stream need not agree with what its accessor declares.
    if accessors.is_supplied(index) {
        json.retain(|key, _| key != "min" && key != "max");
        json.insert("count".to_owned(), elements.count.into());
        json.insert("componentType".to_owned(), (elements.component as usize).into());
        json.insert("type".to_owned(), elements.shape.name.into());
    }
    Ok(CarriedAccessor { json, bytes: elements.bytes.into_owned() })
}
