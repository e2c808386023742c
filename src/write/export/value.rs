//! The value of an argument in an export.

use std::io::{self, Write};

use serde_json::Value;

use crate::trace::Argument;

#[derive(Clone)]
pub enum ListedValue<'a> {
    Plain(Argument<'a>),
    Address(i64),
    /// From a JSON text of the trace, or put together from several cells.
    Parsed(Value),
}

impl ListedValue<'_> {
    pub fn to_json(&self) -> Value {
        match self {
            Self::Plain(argument) => argument.to_json(),
            Self::Address(address) => format!("{address:#018x}").into(),
            Self::Parsed(value) => value.clone(),
        }
    }

    #[inline]
    pub fn write_json(&self, out: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Plain(Argument::Whole(number)) => Ok(serde_json::to_writer(out, number)?),
            Self::Plain(Argument::Real(number)) => Ok(serde_json::to_writer(out, number)?),
            Self::Plain(Argument::Text(text)) => write_string(text, out),
            Self::Plain(Argument::Json(json)) => out.write_all(json.as_bytes()),
            Self::Address(address) => write!(out, "\"{address:#018x}\""),
            Self::Parsed(value) => Ok(serde_json::to_writer(out, value)?),
        }
    }

    /// Gives it as a number or a text. Anything else comes as its JSON.
    #[inline]
    pub fn with_plain<T>(&self, take: impl FnOnce(Argument<'_>) -> T) -> T {
        match self {
            Self::Plain(argument) => take(*argument),
            _ => match self.to_json() {
                Value::String(text) => take(Argument::Text(&text)),
                other => take(Argument::of_json(&other.to_string())),
            },
        }
    }
}

/// Kernels have long names, and a look for escapes is far quicker than going through them.
#[inline]
pub fn write_string(text: &str, out: &mut Vec<u8>) -> io::Result<()> {
    let needs_escapes = text.bytes().fold(false, |any, byte| {
        any | (byte < b' ') | (byte == b'"') | (byte == b'\\')
    });
    if needs_escapes {
        return Ok(serde_json::to_writer(out, text)?);
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
    Ok(())
}
