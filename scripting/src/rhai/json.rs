//! `to_json`. Rhai's own writes a record as the name of its type in Rust.

use rhai::{Blob, Dynamic, ImmutableString, Map};
use serde::{Serialize, Serializer};

use super::costs::pay_for_text;
use super::host::RhaiResult;
use super::values::{GameObject, Record, inner, items};

pub fn to_json(value: &Dynamic) -> RhaiResult {
    // This also refuses a value that holds itself.
    pay_for_text(value)?;
    Ok(serde_json::to_string(&Json(value)).expect("all keys are strings").into())
}

struct Json<'a>(&'a Dynamic);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let value = self.0;
        if value.is_shared() {
            Json(value.read_lock::<Dynamic>().as_deref().unwrap_or(&Dynamic::UNIT)).serialize(out)
        } else if let Some(map) = inner::<Map>(value) {
            out.collect_map(map.iter().map(|(key, part)| (key.as_str(), Json(part))))
        } else if let Some(record) = inner::<Record>(value).filter(|one| !one.names().is_empty()) {
            let names = record.names().iter().map(|name| &*name.text);
            out.collect_map(names.zip(record.parts().iter().map(Json)))
        } else if let Some(items) = items(value) {
            out.collect_seq(items.iter().map(Json))
        } else if let Some(bytes) = inner::<Blob>(value) {
            out.collect_seq(bytes)
        } else if let Some(text) = inner::<ImmutableString>(value) {
            out.serialize_str(text)
        } else if let Ok(number) = value.as_int() {
            out.serialize_i64(number)
        } else if let Ok(number) = value.as_float() {
            out.serialize_f64(number)
        } else if let Ok(truth) = value.as_bool() {
            out.serialize_bool(truth)
        } else if value.is_unit() {
            out.serialize_unit()
        } else if value.is::<GameObject>() {
            out.serialize_str(GameObject::NAME)
        } else {
            out.collect_str(value)
        }
    }
}
