//! Whole numbers of JSON, however they are spelled. Scripts that rewrite a file may turn 40 into 40.0.

use serde_json::Value;

/// From here on, a float may not be the number that was written.
const FIRST_INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

pub trait WholeNumber {
    fn whole_i64(&self) -> Option<i64>;
    fn whole_u64(&self) -> Option<u64>;
}

impl WholeNumber for Value {
    fn whole_i64(&self) -> Option<i64> {
        let is_exact = |float: &f64| float.fract() == 0.0 && float.abs() < FIRST_INEXACT;
        self.as_i64().or_else(|| Some(self.as_f64().filter(is_exact)? as i64))
    }

    fn whole_u64(&self) -> Option<u64> {
        self.as_u64().or_else(|| self.whole_i64()?.try_into().ok())
    }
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
            ("9007199254740993.0", None, None),
            ("18446744073709551615", None, Some(u64::MAX)),
        ] {
            let value: Value = serde_json::from_str(text).unwrap();
            assert_eq!((value.whole_i64(), value.whole_u64()), (signed, unsigned), "{text}");
        }
    }
}
