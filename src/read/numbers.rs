//! Numbers as spreadsheets write them: grouped in thousands, and with a decimal comma.

/// These only ever group digits.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}', '_'];

/// How one file writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberStyle {
    /// What its delimiter suggests.
    usual_mark: char,
    /// The decimal mark, where the delimiter or some number leaves no doubt.
    known_mark: Option<char>,
}

/// `1,234` or `1.234`, in a file that does not show which mark is the decimal one.
#[derive(Debug, PartialEq, Eq)]
pub struct Ambiguous;

fn other_than(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `whole` is digits with `marks` between their thousands. India groups the higher ones in
/// twos.
fn is_grouped(whole: &str, marks: &[char]) -> bool {
    let groups = Vec::from_iter(whole.trim_start_matches(['-', '+']).split(marks));
    let [first, middle @ .., last] = &groups[..] else {
        return false;
    };
    groups.iter().all(|group| is_digits(group))
        && first.len() <= 3
        && !first.starts_with('0')
        && middle.iter().all(|group| matches!(group.len(), 2 | 3))
        && last.len() == 3
}

/// The number with a point for `mark` and no grouping, if it is written well for that mark.
fn plain(text: &str, mark: char) -> Option<String> {
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, "0"));
    let digits = if is_grouped(whole, &[other_than(mark)]) || is_grouped(whole, &SPACERS) {
        whole.replace(other_than(mark), "").replace(SPACERS, "")
    } else {
        whole.to_owned()
    };
    let number = if digits.contains(['e', 'E']) && !text.contains(mark) {
        digits
    } else {
        format!("{digits}.{fraction}")
    };
    let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
    (has_digits && number.parse::<f64>().is_ok()).then_some(number)
}

impl NumberStyle {
    /// From the first rows of a file.
    pub fn of(head: &[u8], delimiter: u8) -> Self {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(head);
        // The last row may be cut.
        let mut rows = Vec::from_iter(reader.byte_records().flatten());
        rows.truncate(
            rows.len()
                .saturating_sub(usize::from(!head.ends_with(b"\n"))),
        );
        let mark_of = |field: &[u8]| {
            let text = str::from_utf8(field).ok()?.trim();
            match ['.', ','].map(|mark| text.contains(['.', ',']) && plain(text, mark).is_some()) {
                [true, false] => Some('.'),
                [false, true] => Some(','),
                _ => None,
            }
        };
        let shown = rows.iter().flatten().find_map(mark_of);
        Self {
            usual_mark: if delimiter == b';' { ',' } else { '.' },
            known_mark: shown.or((delimiter == b',').then_some('.')),
        }
    }

    /// `None` for what is no finite number.
    pub fn real(self, text: &str) -> Result<Option<f64>, Ambiguous> {
        let finite = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
        if self.known_mark == Some('.')
            && let Some(value) = finite(text)
        {
            return Ok(Some(value));
        }
        let mark = self.known_mark.unwrap_or(self.usual_mark);
        let number = match [mark, other_than(mark)].map(|mark| plain(text, mark)) {
            [Some(_), Some(_)] if self.known_mark.is_none() && text.contains(other_than(mark)) => {
                return Err(Ambiguous);
            }
            [first, second] => first.or(second),
        };
        Ok(number.as_deref().and_then(finite))
    }

    /// Exact in all 64 bits. A column of whole numbers is not written with three decimals unless
    /// the file shows so.
    pub fn whole(self, text: &str) -> Option<u64> {
        let as_whole = |mark| {
            let number = plain(text, mark)?;
            let (digits, fraction) = number.split_once('.')?;
            digits
                .parse()
                .ok()
                .filter(|_| fraction.bytes().all(|digit| digit == b'0'))
        };
        let mark = self.known_mark.unwrap_or(self.usual_mark);
        match self.known_mark {
            Some(_) if plain(text, mark).is_some() => as_whole(mark),
            _ => as_whole(mark).max(as_whole(other_than(mark))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_shows_its_decimal_mark_or_is_ambiguous() {
        for (head, delimiter, text, value) in [
            ("a,b\n", b',', "1,234", Ok(Some(1234.0))),
            ("a,b\n", b',', "1.234", Ok(Some(1.234))),
            ("a,b\n", b',', "1,234,567.5", Ok(Some(1_234_567.5))),
            ("a\tb\n", b'\t', "0,25", Ok(Some(0.25))),
            ("a\tb\n", b'\t', "2,5E-01", Ok(Some(0.25))),
            ("a\tb\n", b'\t', "1e-3", Ok(Some(0.001))),
            ("a\tb\n", b'\t', "1,234", Err(Ambiguous)),
            ("a\t0,5\n", b'\t', "1,234", Ok(Some(1.234))),
            ("a\t9,000,000\n", b'\t', "1,234", Ok(Some(1234.0))),
            ("a;b\n", b';', "1,234", Ok(Some(1.234))),
            ("a;b\n", b';', "1.234", Err(Ambiguous)),
            ("a;9.000.000\n", b';', "1.234", Ok(Some(1234.0))),
            ("a;b\n", b';', "1\u{202f}234,5", Ok(Some(1234.5))),
            ("a,b\n", b',', "nan", Ok(None)),
            ("a,b\n", b',', "", Ok(None)),
        ] {
            assert_eq!(
                NumberStyle::of(head.as_bytes(), delimiter).real(text),
                value,
                "{text} after {head:?}"
            );
        }
    }

    #[test]
    fn whole_numbers_keep_every_digit() {
        let style = NumberStyle::of(b"a;b\n", b';');
        for text in [
            "9.007.199.254.741.001",
            "9,007,199,254,741,001",
            "9 007 199 254 741 001",
            "9007199254741001,00",
        ] {
            assert_eq!(style.whole(text), Some(9_007_199_254_741_001), "{text}");
        }
        assert_eq!(
            ["1.024", "2,5", "12.34.5", "9,0072E+15"].map(|text| style.whole(text)),
            [Some(1024), None, None, None]
        );
    }
}
