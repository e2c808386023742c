//! One element of `traceEvents`, with its values still as they were written. Each may be of any
//! type: producers write numbers as strings, and ids as either.

use crate::read::system::json_stream::{Cursor, Form, Token};
use crate::read::system::members::Splitter;

#[derive(Clone, Copy)]
pub enum Key {
    Phase,
    Name,
    Category,
    Pid,
    Tid,
    Time,
    Duration,
    Id,
    SecondId,
    BindingPoint,
    Arguments,
}

const KEYS: usize = Key::Arguments as usize + 1;

#[derive(Default)]
pub struct Event {
    tokens: [Token; KEYS],
}

impl Event {
    /// Also splits its arguments. `None` for what is no object, or has a key twice.
    #[inline(always)]
    pub fn read(
        &mut self,
        json: &str,
        cursor: &mut Cursor<'_>,
        splitter: &mut Splitter<'_>,
    ) -> Option<()> {
        *self = Self::default();
        cursor.object(|cursor, key| {
            let key = match &json.as_bytes()[key.start + 1..key.end - 1] {
                b"ph" => Key::Phase,
                b"name" => Key::Name,
                b"cat" => Key::Category,
                b"pid" => Key::Pid,
                b"tid" => Key::Tid,
                b"ts" => Key::Time,
                b"dur" => Key::Duration,
                b"id" => Key::Id,
                b"id2" => Key::SecondId,
                b"bp" => Key::BindingPoint,
                b"args" => Key::Arguments,
                _ => return cursor.value(1).map(drop),
            };
            let token = &mut self.tokens[key as usize];
            (token.end == 0).then_some(())?;
            *token = match key {
                Key::Arguments => splitter.split(cursor, 1)?,
                _ => cursor.value(1)?,
            };
            Some(())
        })
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Token {
        self.tokens[key as usize]
    }

    #[inline(always)]
    pub fn has(&self, key: Key) -> bool {
        self.get(key).form != Form::Null
    }

    /// From microseconds, rounded half up. An `f64` has too few digits for a time.
    #[inline(always)]
    pub fn nanoseconds(&self, key: Key, json: &str) -> Option<i64> {
        let token = self.get(key);
        match token.form {
            Form::Whole(microseconds) => Some(microseconds * 1000),
            Form::Thousandths(nanoseconds) => Some(nanoseconds),
            Form::Null => None,
            _ => scaled_in_any_form(&json[token.start..token.end], 3),
        }
    }
}

/// The decimal times `10^shift`.
fn scaled_in_any_form(json: &str, shift: i32) -> Option<i64> {
    let text = json.trim_matches(['"', ' ']);
    let (digits, exponent) = text
        .split_once(['e', 'E'])
        .map_or(Some((text, 0)), |(digits, it)| {
            Some((digits, it.parse::<i16>().ok()?))
        })?;
    let (whole, fraction) = digits
        .trim_start_matches(['-', '+'])
        .split_once('.')
        .unwrap_or((digits.trim_start_matches(['-', '+']), ""));
    let kept = usize::try_from(whole.len() as i32 + i32::from(exponent) + shift);
    let mut all = whole.bytes().chain(fraction.bytes());
    if whole.len() + fraction.len() == 0 || !all.clone().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let Ok(kept) = kept else { return Some(0) };
    let value = (0..kept).try_fold(0_i64, |value, _| {
        value
            .checked_mul(10)?
            .checked_add(i64::from(all.next().unwrap_or(b'0') - b'0'))
    })?;
    Some(
        value.checked_add((all.next() >= Some(b'5')).into())?
            * if digits.starts_with('-') { -1 } else { 1 },
    )
}
