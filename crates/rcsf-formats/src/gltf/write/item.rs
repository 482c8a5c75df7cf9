//! JSON that is being written. A library of clips makes tens of thousands of small objects, so these are
//! plain lists of fields, which cost far less to build than maps.

use std::borrow::Cow;

use rcsf_scene::Extra;
use serde::{Serialize, Serializer};
use serde_json::Value;

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(super) enum Json {
    Value(Value),
    Item(Item),
    List(Vec<Json>),
}

impl<T: Into<Value>> From<T> for Json {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

impl From<Item> for Json {
    fn from(item: Item) -> Self {
        Self::Item(item)
    }
}

/// An object. Its typed fields come first, and unread JSON never replaces one.
#[derive(Clone, Default)]
pub(super) struct Item(Vec<(Cow<'static, str>, Json)>);

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl Item {
    pub fn named(name: &str) -> Self {
        Self::default().unless("name", name, "")
    }

    pub fn with(mut self, key: impl Into<Cow<'static, str>>, value: impl Into<Json>) -> Self {
        self.0.push((key.into(), value.into()));
        self
    }

    pub fn maybe(self, key: &'static str, value: Option<impl Into<Json>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    /// Leaves out a value that is glTF's default.
    pub fn unless<T: Into<Json> + PartialEq>(self, key: &'static str, value: T, default: T) -> Self {
        self.maybe(key, Some(value).filter(|value| *value != default))
    }

    /// Leaves out an empty list, which glTF forbids.
    pub fn list(self, key: &'static str, items: impl IntoIterator<Item = impl Into<Json>>) -> Self {
        let items: Vec<Json> = items.into_iter().map(Into::into).collect();
        self.maybe(key, Some(items).filter(|items| !items.is_empty()).map(Json::List))
    }

    /// Adds unread JSON, except under the `nested` keys, where it belongs to another item.
    pub fn merge(mut self, unread: Option<&Extra>, nested: &[&str]) -> Self {
        let typed = self.0.len();
        for (key, value) in unread.into_iter().flatten().filter(|(key, _)| !nested.contains(&key.as_str())) {
            if self.0[..typed].iter().all(|field| field.0 != key.as_str()) {
                self = self.with(key.clone(), value.clone());
            }
        }
        self
    }

    pub fn and_unread(self, unread: &Extra) -> Self {
        self.merge(Some(unread), &[])
    }
}

/// The number as it was most likely typed: 0.3, not 0.30000001192092896.
pub(super) fn shortest(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::from(number))
}
