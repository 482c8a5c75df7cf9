//! Taking typed fields out of a JSON object.

use rcsf_scene::{Error, Extra, Result};
use serde_json::Value;

fn not_a(key: &str, kind: &str) -> Error {
    Error::corrupt(format!("its {key:?} is not {kind}"))
}

/// A count or an index. `None` for null and negative numbers, which UniVRM and others write for "none".
pub(super) fn whole_number(value: &Value, key: &str) -> Result<Option<usize>> {
    match value.as_f64() {
        None if value.is_null() => Ok(None),
        Some(number) if number < 0.0 => Ok(None),
        Some(number) if number.fract() == 0.0 && number <= f64::from(u32::MAX) => Ok(Some(number as usize)),
        _ => Err(not_a(key, "a whole number below 2^32")),
    }
}

/// Reads each item of a list, naming the first that fails.
pub(super) fn each<I, T>(
    noun: &str,
    items: impl IntoIterator<Item = I>,
    mut read: impl FnMut(I) -> Result<T>,
) -> Result<Vec<T>> {
    let numbered = items.into_iter().enumerate();
    numbered.map(|(index, item)| read(item).map_err(|error| error.at(format!("{noun} {index}")))).collect()
}

/// Access to an object's fields. The `take` methods remove the field, so that the unread JSON remains.
pub(super) trait Fields {
    fn whole(&self, key: &str) -> Result<Option<usize>>;
    fn text(&self, key: &str) -> Option<&str>;
    fn object(&self, key: &str) -> Option<&Extra>;
    fn take(&mut self, key: &str) -> Option<Value>;
    /// Empty if there is none. Anything but a string is left unread.
    fn take_text(&mut self, key: &str) -> String;
    /// Takes what `read` takes from the object under `key`, and the object itself if that empties it.
    fn within<T>(&mut self, key: &str, read: impl FnOnce(&mut Extra) -> T) -> T;

    fn required(&self, key: &str) -> Result<usize> {
        self.whole(key)?.ok_or_else(|| Error::corrupt(format!("it has no {key:?}")))
    }

    fn extension(&self, name: &str) -> Option<&Extra> {
        self.object("extensions")?.object(name)
    }

    fn take_whole(&mut self, key: &str) -> Result<Option<usize>> {
        self.take(key).map_or(Ok(None), |value| whole_number(&value, key))
    }

    fn take_number(&mut self, key: &str) -> Result<Option<f64>> {
        self.take(key).map(|value| value.as_f64().ok_or_else(|| not_a(key, "a number"))).transpose()
    }

    fn take_object(&mut self, key: &str) -> Result<Option<Extra>> {
        self.take(key).map(|value| into_object(value).ok_or_else(|| not_a(key, "an object"))).transpose()
    }

    fn take_list<T>(&mut self, key: &str, of: &str, read: impl Fn(Value) -> Option<T>) -> Result<Vec<T>> {
        let list = match self.take(key) {
            None => Some(Vec::new()),
            Some(Value::Array(items)) => items.into_iter().map(read).collect(),
            Some(_) => None,
        };
        list.ok_or_else(|| not_a(key, &format!("a list of {of}")))
    }

    fn take_objects(&mut self, key: &str) -> Result<Vec<Extra>> {
        self.take_list(key, "objects", into_object)
    }

    fn take_indices(&mut self, key: &str) -> Result<Vec<usize>> {
        self.take_list(key, "indices", |value| whole_number(&value, key).ok()?)
    }

    fn take_floats(&mut self, key: &str) -> Result<Vec<f32>> {
        self.take_list(key, "numbers", |value| Some(value.as_f64()? as f32))
    }

    fn take_array<const N: usize>(&mut self, key: &str) -> Result<Option<[f64; N]>> {
        let numbers = self.take_list(key, "numbers", |value| value.as_f64())?;
        let array = (!numbers.is_empty()).then(|| numbers.try_into());
        array.transpose().map_err(|_| not_a(key, &format!("a list of {N} numbers")))
    }
}

fn into_object(value: Value) -> Option<Extra> {
    if let Value::Object(object) = value { Some(object) } else { None }
}

impl Fields for Extra {
    fn whole(&self, key: &str) -> Result<Option<usize>> {
        self.get(key).map_or(Ok(None), |value| whole_number(value, key))
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    fn object(&self, key: &str) -> Option<&Extra> {
        self.get(key)?.as_object()
    }

    fn take(&mut self, key: &str) -> Option<Value> {
        self.shift_remove(key).filter(|value| !value.is_null())
    }

    fn take_text(&mut self, key: &str) -> String {
        match self.get(key).is_some_and(Value::is_string).then(|| self.take(key)) {
            Some(Some(Value::String(text))) => text,
            _ => String::new(),
        }
    }

    fn within<T>(&mut self, key: &str, read: impl FnOnce(&mut Extra) -> T) -> T {
        let Some(Value::Object(inner)) = self.get_mut(key) else { return read(&mut Extra::new()) };
        let taken = read(inner);
        if inner.is_empty() {
            self.shift_remove(key);
        }
        taken
    }
}

/// Keeps a nested item's unread JSON, if it has any, under the key that led to it.
pub(super) fn nest(outer: &mut Extra, key: &str, unread: Extra) {
    if !unread.is_empty() {
        outer.insert(key.to_owned(), unread.into());
    }
}

/// The list under `key`, or none.
pub(super) fn items<'a>(object: &'a Extra, key: &str) -> &'a [Value] {
    object.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
