//! Walking through the processes of a file, and through their lists.

use serde_json::Value;

use crate::read::error::ReadError;
use crate::read::system::json_stream::{JsonStream, parse};
use crate::read::whole_number::WholeNumber;

pub(super) fn for_each_process<'a>(
    stream: &mut JsonStream<'a>,
    mut read: impl FnMut(&mut JsonStream<'a>) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    stream.object(|stream, key| {
        if key == "rocprofiler-sdk-tool" {
            stream.list(&mut read)
        } else {
            stream.skip()
        }
    })
}

pub(super) fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => value
            .whole_i64()
            .map_or_else(|| value.to_string(), |whole| whole.to_string()),
    }
}

/// Hands each element of a list to `add`.
pub(super) fn each<T: serde::de::DeserializeOwned>(
    stream: &mut JsonStream<'_>,
    mut add: impl FnMut(T) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    stream.records("size", |bytes| {
        parse(bytes).map_or_else(
            |cause| Ok(Err(cause)),
            |(element, length)| add(element).map(|()| Ok(length)),
        )
    })
}
