//! `FROM..TO`, counted from a trace's first event.

use std::mem::discriminant;
use std::str::FromStr;

use crate::trace::{Span, Ticks, Time};

pub(super) const SECONDS_PER_UNIT: [(&str, f64); 5] = [
    ("ns", 1e-9),
    ("us", 1e-6),
    ("µs", 1e-6),
    ("ms", 1e-3),
    ("s", 1.0),
];

const NO_CLOCK_RATE: &str =
    "This trace does not record its clock rate (realtime.json), so give the range in cycles.";

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Bound {
    Ticks(i64),
    Seconds(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RangeSpec {
    from: Option<Bound>,
    to: Option<Bound>,
}

impl FromStr for RangeSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (from, to) = text
            .split_once("..")
            .ok_or("expected FROM..TO, such as 1000..5000 or ..300us")?;
        match (parse_bound(from)?, parse_bound(to)?) {
            (Some(from), Some(to)) if discriminant(&from) == discriminant(&to) && from >= to => {
                Err("it must end after it starts".to_owned())
            }
            (from, to) => Ok(Self { from, to }),
        }
    }
}

fn parse_bound(text: &str) -> Result<Option<Bound>, String> {
    let text = text.trim().to_lowercase();
    if text.is_empty() {
        return Ok(None);
    }
    let ticks = text
        .trim_end_matches("cyc")
        .trim()
        .parse()
        .ok()
        .filter(|&ticks| ticks >= 0);
    let seconds = || {
        let (number, unit) = SECONDS_PER_UNIT
            .iter()
            .find_map(|(name, unit)| Some((text.strip_suffix(name)?, unit)))?;
        Some(number.trim().parse::<f64>().ok()? * unit)
            .filter(|seconds| seconds.is_finite() && *seconds >= 0.0)
    };
    let bound = ticks
        .map(Bound::Ticks)
        .or_else(|| seconds().map(Bound::Seconds));
    bound.map(Some).ok_or_else(|| {
        format!("{text:?} is neither a whole number of cycles or nanoseconds nor a time in ns, us, ms or s")
    })
}

impl RangeSpec {
    /// The span on the shared clock. `hz` are the ticks in a second, and `whole` gives the open ends.
    pub(super) fn counted_from(
        &self,
        origin: Time,
        hz: Option<f64>,
        whole: Span,
    ) -> Result<Span, String> {
        let time = |bound| match (bound, hz) {
            (Bound::Ticks(ticks), _) => Ok(origin + Ticks(ticks)),
            (Bound::Seconds(seconds), Some(hz)) => {
                Ok(origin + Ticks((seconds * hz).round() as i64))
            }
            (Bound::Seconds(_), None) => Err(NO_CLOCK_RATE),
        };
        let span = Span::new(
            self.from.map_or(Ok(whole.start), time)?,
            self.to.map_or(Ok(whole.end), time)?,
        );
        if self.to.is_some() && span.is_empty() {
            return Err("The range must end after it starts.".to_owned());
        }
        Ok(span)
    }
}

/// A time with any sign, exact to the nanosecond: `-1.5ms`, or as
/// [`exact_nanoseconds`](crate::text::format::exact_nanoseconds) writes it.
pub fn parse_offset(text: &str) -> Result<Ticks, String> {
    let bare = crate::text::format::without_grouping(text)
        .replace(' ', "")
        .to_lowercase();
    let unit = SECONDS_PER_UNIT
        .iter()
        .find_map(|(name, unit)| Some((bare.strip_suffix(name)?, (unit * 1e9).round())));
    let (number, unit) = unit.unwrap_or((&bare, 1.0));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let ticks = || {
        let part = (format!("0.{fraction}0").parse::<f64>().ok()? * unit).round() as i64;
        whole
            .parse::<i64>()
            .ok()?
            .checked_mul(unit as i64)?
            .checked_add(if whole.starts_with('-') { -part } else { part })
    };
    ticks()
        .filter(|ticks| ticks.unsigned_abs() <= Time::LIMIT.unsigned_abs() / 2)
        .map(Ticks)
        .ok_or_else(|| format!("{text:?} is no time such as -1.5ms or 300us."))
}
