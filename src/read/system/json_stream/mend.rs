//! Making JSON of a record that a profiler or a script has written nearly right.

/// Without these an event has no place in time, so they are not given up as unknown.
const TIME_KEYS: [&str; 2] = ["\"ts\"", "\"dur\""];

/// Mends what the writers are known for. Strings may hold control characters, stray backslashes and
/// bytes of other encodings. Numbers may be `nan` or `inf`, have a decimal comma, or have gained
/// `.0`. One in any other form becomes text.
pub fn mended(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut rest = &*text;
    let mut out = String::with_capacity(rest.len());
    let mut brackets = Vec::new();
    while let Some(letter) = rest.chars().next() {
        let length = match letter {
            '"' => copy_string(rest, &mut out),
            '-' | '+' | '.' | '0'..='9' | 'a'..='z' | 'A'..='Z' => {
                let word = &rest[..word_length(rest, brackets.last() == Some(&'{'))];
                let key = out
                    .trim_end()
                    .strip_suffix(':')
                    .unwrap_or_default()
                    .trim_end();
                let is_time =
                    brackets.len() == 1 && TIME_KEYS.iter().any(|time| key.ends_with(time));
                match as_json(word) {
                    Some(value) => out.push_str(&value),
                    None if is_time => out.push_str(&format!("\"{word}\"")),
                    None => out.push_str("null"),
                }
                word.len()
            }
            _ => {
                if matches!(letter, ',' | '}' | ']') {
                    end_value(&mut out, letter);
                }
                match letter {
                    '{' | '[' => brackets.push(letter),
                    '}' | ']' => {
                        brackets.pop();
                    }
                    _ => {}
                }
                out.push(letter);
                letter.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    out
}

/// A value may be missing before `mark`, and a comma may be left over before a bracket.
fn end_value(out: &mut String, mark: char) {
    let written = out.trim_end();
    if written.ends_with(':') {
        out.push_str("null");
    } else if mark != ',' && written.ends_with(',') {
        out.truncate(written.len() - 1);
    }
}

/// `text` begins with the opening quote. Returns how much of it the string took.
fn copy_string(text: &str, out: &mut String) -> usize {
    out.push('"');
    let mut letters = text.char_indices().skip(1).peekable();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '"' => {
                out.push('"');
                return at + 1;
            }
            '\\' => {
                let escaped = letters.next_if(|(_, next)| "\"\\/bfnrtu".contains(*next));
                out.extend(['\\', escaped.map_or('\\', |(_, next)| next)]);
            }
            _ if letter < ' ' => out.push_str(&format!("\\u{:04x}", u32::from(letter))),
            _ => out.push(letter),
        }
    }
    text.len()
}

/// In an object a key follows each comma, so a comma before a digit is part of the number.
fn word_length(text: &str, is_in_object: bool) -> usize {
    let bytes = text.as_bytes();
    let is_part = |at: usize| match bytes[at] {
        b',' => is_in_object && bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
        // French groups digits with a space outside ASCII.
        byte => byte.is_ascii_alphanumeric() || b"+-.()#".contains(&byte) || !byte.is_ascii(),
    };
    (0..bytes.len())
        .find(|&at| !is_part(at))
        .unwrap_or(bytes.len())
}

/// `None` for a value that is unknown. A word that is none of these stays as it is, and fails the
/// record.
fn as_json(word: &str) -> Option<String> {
    let bare = word.trim_start_matches(['-', '+']).to_lowercase();
    if bare.starts_with("nan") || bare == "inf" || bare == "infinity" || bare == "none" {
        return None;
    }
    if bare == "true" || bare == "false" {
        return Some(bare);
    }
    let number = match word.split_once(',') {
        None => word.to_owned(),
        Some((_, rest)) if rest.contains([',', '.']) => word.replace(',', ""),
        // This may be grouped in thousands just as well.
        Some((_, rest))
            if rest.len() == 3
                && bare.len() <= 7
                && !bare.starts_with('0')
                && !word.contains('.') =>
        {
            return None;
        }
        Some(_) => word.replace('.', "").replace(',', "."),
    };
    // As a float, a whole number of over 53 bits would lose its last digits.
    let number = number.strip_suffix(".0").unwrap_or(&number);
    let is_odd_number =
        !bare.starts_with(char::is_alphabetic) && number.parse::<serde_json::Number>().is_err();
    Some(if is_odd_number {
        format!("\"{word}\"")
    } else {
        number.to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_mended_and_texts_are_not() {
        for (written, json) in [
            (
                r#"{"a": 0,25, "b": [8,1,1], "c": 2,5}"#,
                r#"{"a": 0.25, "b": [8,1,1], "c": 2.5}"#,
            ),
            (
                r#"{"a":1,234,567,"b":1.234,5,"c":1,234}"#,
                r#"{"a":1234567,"b":1234.5,"c":null}"#,
            ),
            (
                r#"{"a":-nan,"b":[inf, -Infinity],"c":"x: NaN, 0,5"}"#,
                r#"{"a":null,"b":[null, null],"c":"x: NaN, 0,5"}"#,
            ),
            (
                r#"{"a":0x7f,"b":1.#INF,"c":007,"d": ,"e":[1,],}"#,
                r#"{"a":"0x7f","b":"1.#INF","c":"007","d": null,"e":[1]}"#,
            ),
            (
                r#"{"dur": nan, "args": {"dur": nan}}"#,
                r#"{"dur": "nan", "args": {"dur": null}}"#,
            ),
            (
                r#"{"a": 9007199254740993.0, "b": True}"#,
                r#"{"a": 9007199254740993, "b": true}"#,
            ),
            ("{\"a\": \"C:\\x\ty\"}", r#"{"a": "C:\\x\u0009y"}"#),
        ] {
            assert_eq!(mended(written.as_bytes()), json);
        }
    }
}
