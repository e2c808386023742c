//! The keys and typed values of an event's arguments, as places in one text.

use std::ops::Range;

use super::json_stream::{Cursor, Form, Token};
use crate::trace::Argument;

/// Its texts are places in the buffer of a [`Splitter`].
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

/// Finds the members of values in some JSON.
pub struct Splitter<'a> {
    json: &'a str,
    /// The JSON, and behind it the texts that had to be written anew.
    pub buffer: String,
    pub members: Vec<Member>,
}

impl<'a> Splitter<'a> {
    pub fn new(json: &'a str) -> Self {
        let mut buffer = String::with_capacity(json.len() + json.len() / 8);
        buffer.push_str(json);
        Self {
            json,
            buffer,
            members: Vec::with_capacity(json.len() / 64),
        }
    }

    /// Reads the value at the cursor. One that is no object becomes a member with an empty key.
    #[inline]
    pub fn split(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Option<Token> {
        if cursor.peek()? != b'{' {
            let token = cursor.value(depth)?;
            if token.form != Form::Null && token.end - token.start > "[]".len() {
                let value = self.value(token);
                self.members.push(Member { key: 0..0, value });
            }
            return Some(token);
        }
        let start = cursor.position();
        cursor.object(|cursor, key| {
            let value = self.value(cursor.value(depth + 1)?);
            let key = self.text(key);
            self.members.push(Member { key, value });
            Some(())
        })?;
        Some(Token {
            start,
            end: cursor.position(),
            form: Form::Other,
        })
    }

    /// The place of a string's content, or of any other value as it was written.
    #[inline(always)]
    pub fn text(&mut self, token: Token) -> Range<u32> {
        match token.form {
            Form::PlainString => token.start as u32 + 1..token.end as u32 - 1,
            Form::Null => 0..0,
            Form::Other if self.json.as_bytes()[token.start] == b'"' => self.unescaped(token),
            _ => token.start as u32..token.end as u32,
        }
    }

    #[cold]
    fn unescaped(&mut self, token: Token) -> Range<u32> {
        // Half of a surrogate pair is no character, and stays as it was written.
        let Ok(text) = serde_json::from_str::<String>(&self.json[token.start..token.end]) else {
            return token.start as u32 + 1..token.end as u32 - 1;
        };
        let start = self.buffer.len() as u32;
        self.buffer.push_str(&text);
        start..self.buffer.len() as u32
    }

    #[inline(always)]
    fn value(&mut self, token: Token) -> Value {
        match token.form {
            Form::Whole(number) => Value::Whole(number),
            _ if self.json.as_bytes()[token.start] == b'"' => Value::Text(self.text(token)),
            _ => self.other_value(token),
        }
    }

    fn other_value(&mut self, token: Token) -> Value {
        let json = &self.json[token.start..token.end];
        match Argument::of_json(json) {
            Argument::Whole(number) => Value::Whole(number),
            Argument::Real(number) => Value::Real(number),
            _ if is_spaced_as_usual(json.as_bytes()) => {
                Value::Json(token.start as u32..token.end as u32)
            }
            _ => {
                let start = self.buffer.len() as u32;
                respace(json, &mut self.buffer);
                Value::Json(start..self.buffer.len() as u32)
            }
        }
    }
}

/// With one space after each comma and no other, so that one shape is one text in every file.
pub fn respace(json: &str, out: &mut String) {
    let mut in_string = false;
    let mut is_escaped = false;
    for letter in json.chars() {
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => in_string = !in_string,
            _ if !in_string && letter.is_ascii_whitespace() => continue,
            _ => {}
        }
        out.push(letter);
        if letter == ',' && !in_string {
            out.push(' ');
        }
    }
}

#[inline]
fn is_spaced_as_usual(json: &[u8]) -> bool {
    let is_odd = |&[byte, next]: &[u8; 2]| (byte == b',') != (next == b' ') || byte == b'\n';
    !json
        .array_windows()
        .fold(false, |any, pair| any | is_odd(pair))
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value, json};

    use super::{Cursor, Splitter};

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
            let mut splitter = Splitter::new(&json);
            splitter.split(&mut Cursor::new(&json), 0).unwrap();
            let read = splitter
                .members
                .iter()
                .map(|member| member.read(&splitter.buffer));
            let found = Map::from_iter(read.map(|(key, value)| (key.to_owned(), value.to_json())));
            assert_eq!(Value::Object(found), object, "{json}");
        }
    }
}
