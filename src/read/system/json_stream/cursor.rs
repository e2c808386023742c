//! Checking and reading JSON in one pass, a word at a time. It is three times as fast as
//! `serde_json`, which a test holds it against, and says only whether the text is sound.

use super::DEEPEST;
use crate::read::digits::{each_byte, leading_number};

/// More digits may not fit the words in which they are added up.
const MOST_PLAIN_DIGITS: usize = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    /// Also stands for a key that is not there.
    #[default]
    Null,
    /// A string without escapes.
    PlainString,
    Whole(i64),
    /// A number with one to three decimals, times 1000.
    Thousandths(i64),
    Other,
}

/// Where a value lies in the text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    pub start: usize,
    pub end: usize,
    pub form: Form,
}

/// Each method that reads gives `None` where the text is no JSON.
pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            at: 0,
        }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// The next byte that is not white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.bytes.get(self.at)?;
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return Some(byte);
            }
            self.at += 1;
        }
    }

    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == Some(byte);
        self.at += usize::from(is_there);
        is_there
    }

    /// Calls `member` at the value of each key. It must read that value.
    #[inline(always)]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, Token) -> Option<()>) -> Option<()> {
        self.take(b'{').then_some(())?;
        if self.take(b'}') {
            return Some(());
        }
        loop {
            (self.peek()? == b'"').then_some(())?;
            let key = self.string()?;
            self.take(b':').then_some(())?;
            member(self, key)?;
            if !self.take(b',') {
                return self.take(b'}').then_some(());
            }
        }
    }

    /// `depth` counts the lists and objects around it.
    #[inline(always)]
    pub fn value(&mut self, depth: usize) -> Option<Token> {
        match self.peek()? {
            b'"' => self.string(),
            b'0'..=b'9' | b'-' => self.number(),
            _ => self.other_value(depth),
        }
    }

    #[inline(never)]
    fn other_value(&mut self, depth: usize) -> Option<Token> {
        let start = self.at;
        let first = self.peek()?;
        match first {
            b'{' | b'[' if depth >= DEEPEST => return None,
            b'{' => self.object(|cursor, _| cursor.value(depth + 1).map(drop))?,
            b'[' => self.list(depth + 1)?,
            _ => {
                let words = ["null", "true", "false"];
                self.at += words
                    .iter()
                    .find(|word| self.bytes[start..].starts_with(word.as_bytes()))?
                    .len();
            }
        }
        let form = if first == b'n' {
            Form::Null
        } else {
            Form::Other
        };
        Some(Token {
            start,
            end: self.at,
            form,
        })
    }

    fn list(&mut self, depth: usize) -> Option<()> {
        self.at += 1;
        if self.take(b']') {
            return Some(());
        }
        loop {
            self.value(depth)?;
            if !self.take(b',') {
                return self.take(b']').then_some(());
            }
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Token> {
        let start = self.at;
        let mut at = start + 1;
        let mut form = Form::PlainString;
        loop {
            let marks = special_bytes(u64::from_le_bytes(self.window(at)));
            if marks == 0 {
                at += 8;
                continue;
            }
            at += marks.trailing_zeros() as usize / 8;
            if *self.bytes.get(at)? == b'"' {
                self.at = at + 1;
                return Some(Token {
                    start,
                    end: self.at,
                    form,
                });
            }
            at += escape_length(&self.bytes[at..])?;
            form = Form::Other;
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Option<Token> {
        let start = self.at;
        let window: [u8; 40] = self.window(start);
        let (whole, digits) = leading_number(&window);
        let mut length = digits;
        let mut form = Form::Whole(whole.cast_signed());
        let mut is_plain =
            (1..=MOST_PLAIN_DIGITS).contains(&digits) && (window[0] != b'0' || digits == 1);
        if window[digits] == b'.' {
            let (fraction, decimals) = leading_number(&window[digits + 1..]);
            let thousandths = whole
                .wrapping_mul(1000)
                .wrapping_add(fraction.wrapping_mul([0, 100, 10, 1][decimals % 4]));
            form = Form::Thousandths(thousandths.cast_signed());
            is_plain &= (1..=3).contains(&decimals);
            length += 1 + decimals;
        }
        if !is_plain || window[length] | 0x20 == b'e' {
            length = number_length(&self.bytes[start..])?;
            form = Form::Other;
        }
        self.at += length;
        Some(Token {
            start,
            end: self.at,
            form,
        })
    }

    /// Zeros follow the end of the text. They end a string and a number alike.
    #[inline(always)]
    fn window<const N: usize>(&self, at: usize) -> [u8; N] {
        let rest = self.bytes.get(at..).unwrap_or_default();
        match rest.first_chunk() {
            Some(&window) => window,
            None => padded(rest),
        }
    }
}

#[cold]
fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
    let mut window = [0; N];
    window[..rest.len()].copy_from_slice(rest);
    window
}

/// The lowest bit that is set lies in the first quote, backslash or control character.
#[inline(always)]
fn special_bytes(word: u64) -> u64 {
    let below = |word: u64, limit: u8| word.wrapping_sub(each_byte(limit)) & !word;
    let marks =
        below(word, b' ') | below(word ^ each_byte(b'"'), 1) | below(word ^ each_byte(b'\\'), 1);
    marks & each_byte(0x80)
}

fn escape_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [
            b'\\',
            b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
            ..,
        ] => Some(2),
        [b'\\', b'u', rest @ ..] => rest
            .get(..4)?
            .iter()
            .all(u8::is_ascii_hexdigit)
            .then_some(6),
        _ => None,
    }
}

/// Of a number in any form.
#[inline(never)]
fn number_length(bytes: &[u8]) -> Option<usize> {
    let after_digits = |start: usize| {
        let count = bytes
            .get(start..)?
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        (count > 0).then_some(start + count)
    };
    let first = usize::from(bytes.starts_with(b"-"));
    let mut end = after_digits(first)?;
    if bytes[first] == b'0' && end > first + 1 {
        return None;
    }
    if bytes.get(end) == Some(&b'.') {
        end = after_digits(end + 1)?;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let has_sign = matches!(bytes.get(end + 1), Some(b'+' | b'-'));
        end = after_digits(end + 1 + usize::from(has_sign))?;
    }
    Some(end)
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;

    fn read(text: &str) -> Option<Token> {
        let mut cursor = Cursor::new(text);
        let token = cursor.value(0)?;
        cursor.peek().is_none().then_some(token)
    }

    #[test]
    fn it_accepts_just_what_a_json_parser_accepts() {
        let sound = r#"{"a": [0, -1.5e+3, 12345678901234567.25, 10.125], "b\"\u00e9": {"long key of é": null}, "c": [true, false, [], {}]}"#;
        let letters = Vec::from_iter("\"\\{}[],:. \n\u{1}\u{0}-+eE09untfé".chars());
        let mut random = fastrand::Rng::with_seed(3);
        let mut accepted = 0;
        for _ in 0..30_000 {
            let mut text = Vec::from_iter(sound.chars());
            for _ in 0..random.u8(1..3) {
                let at = random.usize(..text.len());
                let letter = letters[random.usize(..letters.len())];
                match random.u8(..3) {
                    0 => text[at] = letter,
                    1 => text.insert(at, letter),
                    _ => _ = text.remove(at),
                }
            }
            let text = String::from_iter(text);
            let is_sound = serde_json::from_str::<IgnoredAny>(&text).is_ok();
            assert_eq!(read(&text).is_some(), is_sound, "{text}");
            accepted += u32::from(is_sound);
        }
        assert!(accepted > 1000);
    }

    #[test]
    fn usual_numbers_are_read_on_the_way() {
        let form = |text| read(text).map(|token| token.form);
        assert_eq!(
            form("999999999999999"),
            Some(Form::Whole(999_999_999_999_999))
        );
        assert_eq!(
            form("3489398671252.05"),
            Some(Form::Thousandths(3_489_398_671_252_050))
        );
        for other in ["1234567890123456", "1.2345", "1e3", "1.5E3", "-1"] {
            assert_eq!(form(other), Some(Form::Other), "{other}");
        }
    }
}
