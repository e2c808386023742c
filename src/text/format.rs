//! Figures as people read them.

use crate::trace::{Clock, Progress, Ticks};

/// `12,480`
pub fn grouped(number: impl Into<i128>) -> String {
    let number = number.into();
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Whole numbers grouped, and others with up to three decimals or three significant digits: `4.583`
pub fn decimal(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e30 {
        return grouped(value as i128);
    }
    let decimals = (2.0 - value.abs().log10().floor()).clamp(3.0, 12.0) as usize;
    let text = format!("{:.decimals$}", value.abs());
    let Some((Ok(whole), fraction)) = text
        .split_once('.')
        .map(|(whole, fraction)| (whole.parse::<i128>(), fraction))
    else {
        return format!("{value:e}");
    };
    format!(
        "{}{}.{fraction}",
        if value < 0.0 { "-" } else { "" },
        grouped(whole)
    )
    .trim_end_matches('0')
    .trim_end_matches('.')
    .to_owned()
}

/// A round figure on an axis: `2.5M`, `12,000`, `0.25`
pub fn compact(value: f64) -> String {
    let unit = [(1e12, "T"), (1e9, "B"), (1e6, "M")]
        .into_iter()
        .find(|(size, _)| value.abs() >= *size);
    unit.map_or_else(
        || decimal(value),
        |(size, name)| format!("{}{name}", decimal(value / size)),
    )
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// `1 wave`, `2,056 waves`
pub fn counted(count: impl Into<i128>, noun: &str) -> String {
    let count = count.into();
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

/// `12,480 cyc` or `1.24 ms`
pub fn duration(ticks: Ticks, clock: Clock) -> String {
    match clock {
        Clock::Cycles => format!("{} cyc", grouped(ticks.0)),
        Clock::Nanoseconds => seconds(ticks.as_f64() * 1e-9),
    }
}

/// Cycles, and the time that they take where the clock rate is known: `12,480 cyc · 6.01 µs`
pub fn cycles_and_time(cycles: Ticks, hz: Option<f64>) -> String {
    let text = duration(cycles, Clock::Cycles);
    hz.map_or(text.clone(), |hz| {
        format!("{text} · {}", seconds(cycles.as_f64() / hz))
    })
}

pub fn seconds(seconds: f64) -> String {
    scaled(seconds * 1e9, 1000.0, &["ns", "µs", "ms", "s"])
}

pub fn progress(progress: &Progress) -> String {
    let percent = (100.0 * progress.fraction()).floor();
    match progress.time_left().map(|left| left.as_secs() + 1) {
        None => format!("{percent}%"),
        Some(seconds @ ..100) => format!("{percent}%, about {seconds} s left"),
        Some(seconds) => format!("{percent}%, about {} min left", (seconds + 30) / 60),
    }
}

pub fn nanoseconds(ticks: impl Into<i128>) -> String {
    seconds(ticks.into() as f64 * 1e-9)
}

pub fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
}

/// `5.32 TB/s`, where `unit` is `B/s`.
pub fn rate(per_second: f64, unit: &str) -> String {
    scaled(per_second, 1000.0, &["", "k", "M", "G", "T", "P"]) + unit
}

/// `0.125`, `12.5`, `1,250`
pub fn three_digits(value: f64) -> String {
    if value == 0.0 || value.abs() >= 100.0 {
        return grouped(value.round() as i128);
    }
    let scale = 10_f64.powf(2.0 - value.abs().log10().floor());
    decimal((value * scale).round() / scale)
}

/// A share that is not 0 never reads as 0.
pub fn percent(part: u64, whole: u64) -> String {
    let percent = 100.0 * part as f64 / whole.max(1) as f64;
    if part > 0 && percent < 0.05 {
        "<0.1%".to_owned()
    } else {
        format!("{percent:.1}%")
    }
}

/// `1,200 · 12.5%`
pub fn share_of(part: u64, whole: u64) -> String {
    format!("{} · {}", grouped(part), percent(part, whole))
}

/// Takes out the commas that [`grouped`] puts in. Any other comma stays, so that `1,5us` is not
/// read as 15.
pub fn without_grouping(text: &str) -> String {
    let groups = |after: &str| after.bytes().take_while(u8::is_ascii_digit).count() == 3;
    text.char_indices()
        .filter(|&(at, letter)| letter != ',' || !groups(&text[at + 1..]))
        .map(|it| it.1)
        .collect()
}

/// Three significant digits in the largest unit that keeps the figure at 1 or more.
fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.abs() >= step - 0.5 && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let decimals = match value.abs() {
        _ if unit == 0 && (value - value.round()).abs() < 1e-6 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", units[unit])
}

/// To the nanosecond, in the largest unit that keeps the figure at 1 or more: `1.204 331 ms`
pub fn exact_nanoseconds(ticks: Ticks) -> String {
    let sign = if ticks.0 < 0 { "-" } else { "" };
    let length = ticks.0.unsigned_abs();
    let groups = (length.max(1).ilog10() / 3).min(3);
    let decimals = (0..groups)
        .rev()
        .map(|group| format!("{:03}", length / 1000_u64.pow(group) % 1000));
    let whole = grouped(length / 1000_u64.pow(groups));
    let point = if groups > 0 { "." } else { "" };
    format!(
        "{sign}{whole}{point}{} {}",
        Vec::from_iter(decimals).join(" "),
        ["ns", "µs", "ms", "s"][groups as usize]
    )
}

/// A counter's value with its unit: `1.50 GiB`, `42 W`
pub fn measured(value: f64, unit: &str) -> String {
    match unit {
        "B" if value >= 0.0 => bytes(value as u64),
        _ => format!("{} {unit}", decimal(value)).trim_end().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_as_in_the_manual() {
        assert_eq!(duration(Ticks(12_480), Clock::Cycles), "12,480 cyc");
        assert_eq!(duration(Ticks(1_240_000), Clock::Nanoseconds), "1.24 ms");
        assert_eq!(duration(Ticks(999_999), Clock::Nanoseconds), "1.00 ms");
        assert_eq!(duration(Ticks(7), Clock::Nanoseconds), "7 ns");
        assert_eq!(grouped(-123_456), "-123,456");
        assert_eq!(
            cycles_and_time(Ticks(4000), Some(2e9)),
            "4,000 cyc · 2.00 µs"
        );
        assert_eq!(
            [4.58271, 0.000_123_46, 1200.0].map(decimal),
            ["4.583", "0.000123", "1,200"]
        );
        assert_eq!(without_grouping("1,200..1,5us"), "1200..1,5us");
        assert_eq!(bytes(3 << 29), "1.50 GiB");
        assert_eq!([percent(1, 1_000_000), percent(0, 0)], ["<0.1%", "0.0%"]);
    }
}
