//! Whole numbers of JSON, however they are spelled. Scripts that rewrite a file may turn 40 into
//! 40.0 or "40".

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};
use serde_json::Value;

/// From here on, a float may not be the number that was written.
const FIRST_INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

pub trait WholeNumber {
    fn whole_i64(&self) -> Option<i64>;
    fn whole_u64(&self) -> Option<u64>;
}

impl WholeNumber for Value {
    fn whole_i64(&self) -> Option<i64> {
        Whole::deserialize(self).ok()?.0?.try_into().ok()
    }

    fn whole_u64(&self) -> Option<u64> {
        Whole::deserialize(self).ok()?.0?.try_into().ok()
    }
}

/// `None` is JSON's null.
#[derive(Clone, Copy)]
pub struct Whole(Option<i128>);

impl Whole {
    pub fn as_i64(self) -> Option<i64> {
        self.0?.try_into().ok()
    }
}

impl<'de> Deserialize<'de> for Whole {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WholeVisitor)
    }
}

struct WholeVisitor;

impl Visitor<'_> for WholeVisitor {
    type Value = Whole;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a whole number")
    }

    fn visit_unit<E: Error>(self) -> Result<Whole, E> {
        Ok(Whole(None))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Whole, E> {
        Ok(Whole(Some(number.into())))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Whole, E> {
        Ok(Whole(Some(number.into())))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Whole, E> {
        if number.fract() == 0.0 && number.abs() < FIRST_INEXACT {
            Ok(Whole(Some(number as i128)))
        } else {
            Err(E::invalid_value(Unexpected::Float(number), &self))
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Whole, E> {
        let digits = text.strip_suffix(".0").unwrap_or(text);
        digits
            .parse()
            .map(|number| Whole(Some(number)))
            .map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}

/// For serde's `deserialize_with`, as is [`whole`].
#[inline]
pub fn whole_or_none<'de, D: Deserializer<'de>, T: TryFrom<i128>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let number = Whole::deserialize(deserializer)?.0;
    number
        .map(T::try_from)
        .transpose()
        .map_err(|_| D::Error::custom("a number is out of range"))
}

/// For bits that a record can do without. jq rounds those past 2^53.
pub fn exact_or_none<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    Ok(Value::deserialize(deserializer)?.whole_u64())
}

#[inline]
pub fn whole<'de, D: Deserializer<'de>, T: TryFrom<i128>>(deserializer: D) -> Result<T, D::Error> {
    whole_or_none(deserializer)?.ok_or_else(|| D::Error::custom("a number is null"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_exact_whole_numbers_are_read() {
        for (text, signed, unsigned) in [
            ("40.0", Some(40), Some(40)),
            ("-4e1", Some(-40), None),
            ("40.5", None, None),
            ("\"40\"", Some(40), Some(40)),
            ("\"forty\"", None, None),
            ("9007199254740993.0", None, None),
            ("18446744073709551615", None, Some(u64::MAX)),
        ] {
            let value: Value = serde_json::from_str(text).unwrap();
            assert_eq!(
                (value.whole_i64(), value.whole_u64()),
                (signed, unsigned),
                "{text}"
            );
        }
    }
}
