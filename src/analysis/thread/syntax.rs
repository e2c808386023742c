//! Telling the words of ISA and of source code apart, for their colours.

use std::ops::Range;

use crate::isa::{Bank, Registers, is_special_register};

const KEYWORDS: &[&str] = &[
    "and",
    "as",
    "asm",
    "assert",
    "auto",
    "bool",
    "break",
    "case",
    "char",
    "class",
    "const",
    "constexpr",
    "continue",
    "decltype",
    "def",
    "default",
    "do",
    "double",
    "elif",
    "else",
    "enum",
    "except",
    "extern",
    "false",
    "False",
    "float",
    "for",
    "from",
    "if",
    "import",
    "in",
    "inline",
    "int",
    "is",
    "lambda",
    "long",
    "namespace",
    "None",
    "not",
    "nullptr",
    "operator",
    "or",
    "pass",
    "private",
    "public",
    "raise",
    "return",
    "short",
    "sizeof",
    "static",
    "static_assert",
    "static_cast",
    "struct",
    "switch",
    "template",
    "this",
    "true",
    "True",
    "try",
    "typedef",
    "typename",
    "union",
    "unsigned",
    "using",
    "void",
    "volatile",
    "while",
    "with",
    "yield",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Plain,
    /// A mnemonic too.
    Keyword,
    Number,
    Text,
    Comment,
    VectorRegister,
    ScalarRegister,
    Call,
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Splits `text` by `next`, which says what the rest begins with and how long that is.
fn split(text: &str, mut next: impl FnMut(&str) -> (Word, usize)) -> Vec<(Word, Range<usize>)> {
    let mut words = Vec::<(Word, Range<usize>)>::new();
    let mut at = 0;
    while at < text.len() {
        let (word, length) = next(&text[at..]);
        let end = text.ceil_char_boundary(at + length.max(1));
        let start = words
            .pop_if(|(last, _)| *last == word)
            .map_or(at, |(_, range)| range.start);
        words.push((word, start..end));
        at = end;
    }
    words
}

fn word_length(text: &str) -> usize {
    text.find(|letter| !is_word(letter)).unwrap_or(text.len())
}

pub fn isa_words(text: &str) -> Vec<(Word, Range<usize>)> {
    split(text, |rest| {
        let word = &rest[..word_length(rest)];
        if rest.starts_with(';') || rest.starts_with("//") {
            (Word::Comment, rest.len())
        } else if rest.len() == text.len() {
            (Word::Keyword, word.len())
        } else if word.starts_with(|letter: char| letter.is_ascii_digit()) {
            (Word::Number, word.len())
        } else if let Some((registers, length)) = Registers::at_start_of(rest) {
            let is_scalar = registers.bank == Bank::Scalar;
            (
                if is_scalar {
                    Word::ScalarRegister
                } else {
                    Word::VectorRegister
                },
                length,
            )
        } else if is_special_register(word) {
            (Word::ScalarRegister, word.len())
        } else {
            (Word::Plain, word.len())
        }
    })
}

/// Colours the lines of one file in order. Python is told by the file's name, and all else is read
/// as C++.
#[derive(Clone, Copy, Debug)]
pub struct SourceLexer {
    is_python: bool,
    /// What ends the comment or text that an earlier line began.
    open: Option<(&'static str, Word)>,
}

impl SourceLexer {
    pub fn for_file(path: &str) -> Self {
        Self {
            is_python: path.ends_with(".py"),
            open: None,
        }
    }

    pub fn words(&mut self, line: &str) -> Vec<(Word, Range<usize>)> {
        split(line, |rest| {
            let blocks: &[_] = match self.is_python {
                true => &[("\"\"\"", "\"\"\"", Word::Text), ("'''", "'''", Word::Text)],
                false => &[("/*", "*/", Word::Comment)],
            };
            if let Some((end, word)) = self.open {
                let length = rest.find(end).map(|at| at + end.len());
                self.open.take_if(|_| length.is_some());
                return (word, length.unwrap_or(rest.len()));
            } else if let Some(&(start, end, word)) =
                blocks.iter().find(|(start, ..)| rest.starts_with(start))
            {
                self.open = Some((end, word));
                return (word, start.len());
            }
            let (word, after) = rest.split_at(word_length(rest));
            match rest.as_bytes()[0] {
                _ if rest.starts_with(if self.is_python { "#" } else { "//" }) => {
                    (Word::Comment, rest.len())
                }
                quote @ (b'"' | b'\'') => (Word::Text, quoted_length(rest.as_bytes(), quote)),
                b'#' | b'@' => (Word::Keyword, 1 + word_length(&rest[1..])),
                b'0'..=b'9' => (
                    Word::Number,
                    rest.find(|it| !is_word(it) && !".'".contains(it))
                        .unwrap_or(rest.len()),
                ),
                _ if KEYWORDS.contains(&word)
                    || (word.starts_with("__") && word.ends_with("__")) =>
                {
                    (Word::Keyword, word.len())
                }
                _ if !word.is_empty() && after.starts_with('(') => (Word::Call, word.len()),
                _ => (Word::Plain, word.len()),
            }
        })
    }
}

fn quoted_length(text: &[u8], quote: u8) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != quote {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coloured(text: &str, words: Vec<(Word, Range<usize>)>) -> Vec<(Word, &str)> {
        words
            .into_iter()
            .filter(|(word, _)| *word != Word::Plain)
            .map(|(word, range)| (word, &text[range]))
            .collect()
    }

    #[test]
    fn registers_are_told_from_other_operands() {
        let text = "buffer_load_dword v[2:3], s4, vcc, sc0 offset:16";
        let expected = [
            (Word::Keyword, "buffer_load_dword"),
            (Word::VectorRegister, "v[2:3]"),
            (Word::ScalarRegister, "s4"),
            (Word::ScalarRegister, "vcc"),
            (Word::Number, "16"),
        ];
        assert_eq!(coloured(text, isa_words(text)), expected);
    }

    #[test]
    fn a_comment_runs_on_over_lines_and_a_text_hides_one() {
        let mut lexer = SourceLexer::for_file("k.hip");
        let mut words = |text| coloured(text, lexer.words(text));
        assert_eq!(
            words("f(\"é\\\"/*\") /* if"),
            [
                (Word::Call, "f"),
                (Word::Text, "\"é\\\"/*\""),
                (Word::Comment, "/* if")
            ]
        );
        assert_eq!(
            words("x */ if 'é"),
            [
                (Word::Comment, "x */"),
                (Word::Keyword, "if"),
                (Word::Text, "'é")
            ]
        );
    }
}
