//! One element of `traceEvents`, with its values still as they were written.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

/// A value of any type. Producers write numbers as strings, and ids as either.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(transparent)]
pub struct Loose<'a>(#[serde(borrow)] Option<&'a RawValue>);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event<'a> {
    #[serde(borrow)]
    pub ph: Loose<'a>,
    pub name: Loose<'a>,
    pub cat: Loose<'a>,
    pub pid: Loose<'a>,
    pub tid: Loose<'a>,
    pub ts: Loose<'a>,
    pub dur: Loose<'a>,
    pub id: Loose<'a>,
    pub id2: Loose<'a>,
    pub bp: Loose<'a>,
    pub args: Loose<'a>,
}

impl<'a> Loose<'a> {
    /// Empty if it is missing or null.
    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    /// A string's content, and any other value as it was written.
    pub fn text(self) -> Cow<'a, str> {
        match self
            .json()
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
        {
            Some(inside)
                if inside
                    .bytes()
                    .fold(false, |any, byte| any | (byte == b'\\')) =>
            {
                serde_json::from_str::<String>(self.json()).map_or(inside.into(), Cow::Owned)
            }
            inside => inside.unwrap_or(self.json()).into(),
        }
    }

    /// Empty for any other value.
    pub fn string(self) -> Cow<'a, str> {
        if self.json().starts_with('"') {
            self.text()
        } else {
            Cow::default()
        }
    }

    /// The decimal times `10^shift`, rounded half up. An `f64` has too few digits for a time.
    pub fn scaled(self, shift: i32) -> Option<i64> {
        self.plainly_scaled(shift)
            .or_else(|| self.scaled_in_any_form(shift))
    }

    /// For digits with at most `shift` decimals, as nearly all are written.
    #[inline]
    fn plainly_scaled(self, shift: i32) -> Option<i64> {
        let bytes = self.json().as_bytes();
        let mut value = 0_i64;
        let mut point = None;
        for (at, &byte) in Some(bytes)
            .filter(|it| (1..=18).contains(&it.len()))?
            .iter()
            .enumerate()
        {
            match byte {
                b'0'..=b'9' => value = value * 10 + i64::from(byte - b'0'),
                b'.' => point = Some(at + 1),
                _ => return None,
            }
        }
        let decimals = point.map_or(0, |point| bytes.len() - point);
        value.checked_mul(10_i64.pow(u32::try_from(shift - decimals as i32).ok()?))
    }

    fn scaled_in_any_form(self, shift: i32) -> Option<i64> {
        let text = Some(self.json())
            .filter(|json| !json.is_empty())?
            .trim_matches(['"', ' ']);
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
}
