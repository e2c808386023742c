//! Splitting the JSON of an event's arguments into keys and typed values.
//!
//! The JSON has been checked already, and this runs for nearly every event, so it only follows
//! quotes and brackets.

use std::ops::Range;

use crate::trace::system::Argument;

/// Its texts are places in the buffer that [`split`] was given.
#[derive(Clone)]
pub struct Member {
    key: Range<u32>,
    value: Value,
}

#[derive(Clone)]
enum Value {
    Whole(i64),
    Real(f64),
    Text(Range<u32>),
    Json(Range<u32>),
}

impl Member {
    #[inline]
    pub fn read<'a>(&self, buffer: &'a str) -> (&'a str, Argument<'a>) {
        let text = |at: &Range<u32>| &buffer[at.start as usize..at.end as usize];
        let value = match &self.value {
            Value::Whole(number) => Argument::Whole(*number),
            Value::Real(number) => Argument::Real(*number),
            Value::Text(at) => Argument::Text(text(at)),
            Value::Json(at) => Argument::Json(text(at)),
        };
        (text(&self.key), value)
    }
}

/// Appends `json` to `buffer`, and its members to `members`. A value that is no object becomes one
/// member with an empty key.
pub fn split(json: &str, buffer: &mut String, members: &mut Vec<Member>) {
    let offset = buffer.len();
    buffer.push_str(json);
    let mut placer = Placer {
        json,
        offset,
        buffer,
    };
    let bytes = json.as_bytes();
    if !json.starts_with('{') {
        if !json.is_empty() {
            let value = placer.value(0..json.len());
            members.push(Member { key: 0..0, value });
        }
        return;
    }
    let mut at = 1;
    while let Some(to_key) = bytes[at..].iter().position(|&byte| byte == b'"') {
        let key = at + to_key..end_of_string(bytes, at + to_key);
        let is_value = |&byte: &u8| byte != b':' && !byte.is_ascii_whitespace();
        let Some(to_value) = bytes[key.end..].iter().position(is_value) else {
            return;
        };
        let start = key.end + to_value;
        at = end_of_value(bytes, start);
        members.push(Member {
            key: placer.string(key),
            value: placer.value(start..at),
        });
    }
}

struct Placer<'a> {
    json: &'a str,
    /// Of `json` in `buffer`.
    offset: usize,
    buffer: &'a mut String,
}

impl Placer<'_> {
    fn place(&self, at: Range<usize>) -> Range<u32> {
        (self.offset + at.start) as u32..(self.offset + at.end) as u32
    }

    /// `quoted` includes the quotes.
    #[inline]
    fn string(&mut self, quoted: Range<usize>) -> Range<u32> {
        let json = &self.json[quoted.clone()];
        if let Argument::Text(_) = Argument::of_json(json) {
            return self.place(quoted.start + 1..quoted.end - 1);
        }
        let Ok(text) = serde_json::from_str::<String>(json) else {
            return self.place(quoted);
        };
        let start = self.buffer.len() as u32;
        self.buffer.push_str(&text);
        start..self.buffer.len() as u32
    }

    #[inline]
    fn value(&mut self, at: Range<usize>) -> Value {
        let json = &self.json[at.clone()];
        if json.starts_with('"') {
            return Value::Text(self.string(at));
        }
        match Argument::of_json(json) {
            Argument::Whole(number) => Value::Whole(number),
            Argument::Real(number) => Value::Real(number),
            _ if is_spaced_as_usual(json.as_bytes()) => Value::Json(self.place(at)),
            _ => Value::Json(self.respaced(json)),
        }
    }

    /// With one space after each comma and no other, so that one shape is one text in every file.
    fn respaced(&mut self, json: &str) -> Range<u32> {
        let start = self.buffer.len() as u32;
        let mut rest = json;
        while let Some(letter) = rest.chars().next() {
            let length = if letter == '"' {
                end_of_string(rest.as_bytes(), 0)
            } else {
                letter.len_utf8()
            };
            match letter {
                ',' => self.buffer.push_str(", "),
                _ if letter.is_ascii_whitespace() => {}
                _ => self.buffer.push_str(&rest[..length]),
            }
            rest = &rest[length..];
        }
        start..self.buffer.len() as u32
    }
}

#[inline]
fn is_spaced_as_usual(json: &[u8]) -> bool {
    let is_odd = |&[byte, next]: &[u8; 2]| (byte == b',') != (next == b' ') || byte == b'\n';
    !json
        .array_windows()
        .fold(false, |any, pair| any | is_odd(pair))
}

/// Just past the closing quote of the string that opens at `start`.
#[inline]
fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

#[inline]
fn end_of_value(bytes: &[u8], start: usize) -> usize {
    let mut depth = 0;
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b',' | b'}' | b']' | b' ' | b'\n' | b'\r' | b'\t' if depth == 0 => break,
            b'"' => {
                at = end_of_string(bytes, at);
                continue;
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    at
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value, json};

    use super::split;

    fn random_value(random: &mut fastrand::Rng, depth: u32) -> Value {
        match random.u8(..if depth == 0 { 6 } else { 8 }) {
            0 => json!(random.i64(..)),
            1 => json!(random.u64(..)),
            2 => json!(f64::from(random.i16(..)) / 8.0),
            3 => json!(random.bool()),
            4 => Value::Null,
            5 => json!(random_text(random)),
            6 => (0..random.u8(..4))
                .map(|_| random_value(random, depth - 1))
                .collect(),
            _ => random_object(random, depth - 1),
        }
    }

    fn random_text(random: &mut fastrand::Rng) -> String {
        let letters = ['a', '"', '\\', ',', ':', ' ', '}', '[', '\n', 'é'];
        (0..random.u8(..6))
            .filter_map(|_| random.choice(letters))
            .collect()
    }

    fn random_object(random: &mut fastrand::Rng, depth: u32) -> Value {
        let members =
            (0..random.u8(..6)).map(|_| (random_text(random), random_value(random, depth)));
        Value::Object(members.collect())
    }

    #[test]
    fn the_members_are_those_that_a_json_parser_finds() {
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..3000 {
            let object = random_object(&mut random, 3);
            let json = if round % 2 == 0 {
                format!("{object}")
            } else {
                format!("{object:#}")
            };
            let mut buffer = "earlier text".to_owned();
            let mut members = Vec::new();
            split(&json, &mut buffer, &mut members);
            let read = members.iter().map(|member| member.read(&buffer));
            let found = Map::from_iter(read.map(|(key, value)| (key.to_owned(), value.to_json())));
            assert_eq!(Value::Object(found), object, "{json}");
        }
    }
}
