//! The value of one argument of an event.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument<'a> {
    Whole(i64),
    Real(f64),
    Text(&'a str),
    /// A list, an object, a truth value or null.
    Json(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ArgumentKind {
    Whole,
    Real,
    Text,
    Json,
}

impl<'a> Argument<'a> {
    /// `json` is one sound value. A string with escapes stays JSON.
    #[inline]
    pub fn of_json(json: &'a str) -> Self {
        match json.as_bytes() {
            [b'"', inside @ .., b'"'] if !inside.contains(&b'\\') => {
                Self::Text(&json[1..json.len() - 1])
            }
            [b'-' | b'0'..=b'9', ..] => match json.parse() {
                Ok(whole) => Self::Whole(whole),
                // A whole number of over 63 bits would lose digits as a real one.
                Err(_) if !json.contains(['.', 'e', 'E']) => Self::Json(json),
                Err(_) => {
                    let real = json.parse().ok().filter(|real: &f64| real.is_finite());
                    real.map_or(Self::Json(json), Self::Real)
                }
            },
            _ => Self::Json(json),
        }
    }

    #[inline]
    pub fn kind(self) -> ArgumentKind {
        match self {
            Self::Whole(_) => ArgumentKind::Whole,
            Self::Real(_) => ArgumentKind::Real,
            Self::Text(_) => ArgumentKind::Text,
            Self::Json(_) => ArgumentKind::Json,
        }
    }

    /// Some profilers write numbers as text.
    pub fn whole(self) -> Option<i64> {
        match self {
            Self::Whole(number) => Some(number),
            Self::Real(number) => (number.fract() == 0.0).then_some(number as i64),
            Self::Text(text) => text.parse().ok(),
            Self::Json(_) => None,
        }
    }

    pub fn text(self) -> Option<&'a str> {
        match self {
            Self::Text(text) | Self::Json(text) => Some(text),
            Self::Whole(_) | Self::Real(_) => None,
        }
    }

    pub fn to_json(self) -> serde_json::Value {
        match self {
            Self::Whole(number) => number.into(),
            Self::Real(number) => number.into(),
            Self::Text(text) => text.into(),
            Self::Json(json) => serde_json::from_str(json).unwrap_or_else(|_| json.into()),
        }
    }
}
