//! Changing JSON so that its unknown keys survive.

use serde_json::{Map, Value};

/// Puts the members of `new` into `old`, at any depth. A null removes its key.
pub fn merged(old: Value, new: Value) -> Value {
    let Value::Object(members) = new else {
        return new;
    };
    let mut all = if let Value::Object(old) = old {
        old
    } else {
        Map::new()
    };
    for (key, member) in members {
        if member.is_null() {
            all.shift_remove(&key);
        } else {
            let slot = all.entry(key).or_insert(Value::Null);
            *slot = merged(slot.take(), member);
        }
    }
    all.into()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
