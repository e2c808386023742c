//! The language of filters: `duration > 2ms and name like '%gemm%'`.

use std::cmp::Ordering;

use glob::{MatchOptions, Pattern};

use super::column::{Column, Subject};
use super::row::Cell;
use crate::analysis::range::SECONDS_PER_UNIT;

/// Deeper brackets would overflow the stack.
const DEEPEST: usize = 64;

/// Each with the orderings that it accepts: less, equal and greater.
const OPERATORS: [(&str, [bool; 3]); 8] = [
    ("<=", [true, true, false]),
    (">=", [false, true, true]),
    ("!=", [true, false, true]),
    ("<>", [true, false, true]),
    ("==", [false, true, false]),
    ("=", [false, true, false]),
    ("<", [true, false, false]),
    (">", [false, false, true]),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    Test(Column, Test),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Text([bool; 3], String),
    Like(Pattern),
    /// `floor` keeps recorded times exact, which an `f64` cannot.
    Number {
        accepted: [bool; 3],
        floor: i128,
        value: f64,
    },
}

impl Test {
    #[inline]
    pub(super) fn passes(&self, cell: Cell<'_>) -> bool {
        let accepts =
            |accepted: &[bool; 3], ordering: Ordering| accepted[(ordering as isize + 1) as usize];
        match (self, cell) {
            (Self::Text(accepted, other), Cell::Text(text)) => accepts(accepted, text.cmp(other)),
            (Self::Like(pattern), Cell::Text(text)) => pattern.matches_with(
                text,
                MatchOptions {
                    case_sensitive: false,
                    ..MatchOptions::new()
                },
            ),
            (
                Self::Number {
                    accepted,
                    floor,
                    value,
                },
                Cell::Whole(number),
            ) => {
                let on_a_tie = || {
                    if value.fract() == 0.0 {
                        Ordering::Equal
                    } else {
                        Ordering::Less
                    }
                };
                accepts(accepted, number.cmp(floor).then_with(on_a_tie))
            }
            (
                Self::Number {
                    accepted, value, ..
                },
                Cell::Real(number),
            ) => number
                .partial_cmp(value)
                .is_some_and(|ordering| accepts(accepted, ordering)),
            // Some profilers write the numbers among their arguments as text.
            (Self::Number { .. }, Cell::Text(text)) => match text.parse() {
                Ok(whole) => self.passes(Cell::Whole(whole)),
                Err(_) => text.parse().is_ok_and(|real| self.passes(Cell::Real(real))),
            },
            (Self::Text(..) | Self::Like(_), Cell::Whole(number)) => {
                self.passes(Cell::Text(&number.to_string()))
            }
            _ => false,
        }
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Filter {
    /// An empty text passes everything.
    pub fn parse(text: &str, subject: Subject) -> Result<Self, String> {
        let mut parser = Parser {
            rest: text.trim(),
            subject,
        };
        let whole = if parser.rest.is_empty() {
            Ok(Self::default())
        } else {
            parser.any(0)
        };
        let whole = whole.and_then(|filter| {
            parser
                .rest
                .is_empty()
                .then_some(filter)
                .ok_or("Expected `and` or `or`".to_owned())
        });
        whole.map_err(|cause| match parser.rest {
            "" => format!("{cause}, at the end."),
            rest => format!("{cause}, at `{rest:.24}`."),
        })
    }

    /// Passes the rows whose name holds `text`, in any letter case.
    pub fn name_holding(text: &str) -> Self {
        let pattern = Pattern::new(&format!("*{}*", Pattern::escape(text)));
        pattern.map_or(Self::Any(Vec::new()), |pattern| {
            Self::Test(Column::Name, Test::Like(pattern))
        })
    }

    pub(super) fn passes<'a>(&self, cell: &impl Fn(Column) -> Cell<'a>) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.passes(cell)),
            Self::Any(parts) => parts.iter().any(|part| part.passes(cell)),
            Self::Not(inner) => !inner.passes(cell),
            Self::Test(column, test) => test.passes(cell(*column)),
        }
    }

    pub(super) fn columns(&self) -> Vec<Column> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::columns).collect(),
            Self::Not(inner) => inner.columns(),
            Self::Test(column, _) => vec![*column],
        }
    }

    /// The parts that must all hold.
    pub(super) fn conjuncts(&self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other.clone()],
        }
    }
}

struct Parser<'a> {
    /// Never begins with white space.
    rest: &'a str,
    subject: Subject,
}

impl<'a> Parser<'a> {
    fn any(&mut self, depth: usize) -> Result<Filter, String> {
        let all =
            |parser: &mut Self| parser.joined("and", Filter::All, |parser| parser.term(depth));
        self.joined("or", Filter::Any, all)
    }

    fn joined(
        &mut self,
        keyword: &str,
        join: fn(Vec<Filter>) -> Filter,
        part: impl Fn(&mut Self) -> Result<Filter, String>,
    ) -> Result<Filter, String> {
        let mut parts = vec![part(self)?];
        while self.keyword(keyword) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            join(parts)
        })
    }

    fn term(&mut self, depth: usize) -> Result<Filter, String> {
        if depth > DEEPEST {
            Err("The filter is nested too deeply".to_owned())
        } else if self.keyword("not") {
            Ok(Filter::Not(Box::new(self.term(depth + 1)?)))
        } else if self.symbol("(") {
            let inner = self.any(depth + 1)?;
            self.symbol(")")
                .then_some(inner)
                .ok_or("Expected a closing bracket".to_owned())
        } else {
            self.comparison()
        }
    }

    fn comparison(&mut self) -> Result<Filter, String> {
        let is_part = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '.';
        let name = self
            .rest
            .split(|letter| !is_part(letter))
            .next()
            .filter(|word| !word.is_empty())
            .ok_or("Expected a column")?;
        let column = self.subject.column(name)?;
        self.skip(name.len());
        let is_argument = matches!(column, Column::Argument(_));
        let may_be_text = column.is_text() || is_argument;
        if may_be_text && self.keyword("not") {
            let test = self
                .keyword("like")
                .then(|| self.pattern())
                .ok_or("Expected `like`")??;
            return Ok(Filter::Not(Box::new(Filter::Test(column, test))));
        } else if may_be_text && self.keyword("like") {
            return Ok(Filter::Test(column, self.pattern()?));
        }
        let expected = if column.is_text() {
            "Expected =, != or like"
        } else {
            "Expected =, !=, <, <=, > or >="
        };
        let (_, accepted) = OPERATORS
            .into_iter()
            .find(|(symbol, _)| self.symbol(symbol))
            .ok_or(expected)?;
        let test = match column {
            Column::Domain => Test::Text(accepted, self.text()?.to_lowercase()),
            _ if column.is_text() || is_argument && !self.is_at_number() => {
                Test::Text(accepted, self.text()?)
            }
            _ => self.number(accepted, column.is_time(self.subject))?,
        };
        Ok(Filter::Test(column, test))
    }

    fn pattern(&mut self) -> Result<Test, String> {
        let text = self.text()?;
        let mut parts: Vec<String> = text
            .split('%')
            .map(|part| Pattern::escape(part).replace('_', "?"))
            .collect();
        // Two stars in a row mean folders to `glob`.
        let last = parts.len() - 1;
        let mut index = 0..;
        parts.retain(|part| {
            index.next().is_some_and(|at| at == 0 || at == last) || !part.is_empty()
        });
        Pattern::new(&parts.join("*"))
            .map(Test::Like)
            .map_err(|cause| cause.to_string())
    }

    /// In quotes, where a doubled one stands for itself, or a single word.
    fn text(&mut self) -> Result<String, String> {
        let Some(quote) = self
            .rest
            .chars()
            .next()
            .filter(|first| matches!(first, '\'' | '"'))
        else {
            let word = Some(self.word())
                .filter(|word| !word.is_empty())
                .ok_or("Expected a text in quotes")?;
            self.skip(word.len());
            return Ok(word.to_owned());
        };
        let mut parts = Vec::new();
        while let Some(inside) = self.rest.strip_prefix(quote) {
            let (part, rest) = inside
                .split_once(quote)
                .ok_or("The quote is never closed")?;
            parts.push(part);
            self.rest = rest;
        }
        self.skip(0);
        Ok(parts.join(&quote.to_string()))
    }

    fn number(&mut self, accepted: [bool; 3], is_time: bool) -> Result<Test, String> {
        let mut after = self.rest;
        let digits = winnow::Parser::parse_next(
            &mut winnow::Parser::take(winnow::ascii::float::<_, f64, ()>),
            &mut after,
        );
        let parsed = digits.ok().and_then(|digits| {
            Some((
                digits,
                digits.parse::<f64>().ok().filter(|it| it.is_finite())?,
            ))
        });
        let (digits, value) = parsed.ok_or("Expected a number")?;
        self.skip(digits.len());
        let unit = SECONDS_PER_UNIT
            .into_iter()
            .find(|(name, _)| is_time && self.keyword(name));
        let factor = unit.map_or(1.0, |(_, seconds)| (seconds * 1e9).round());
        // In binary, 1.1 ms is not quite 1,100,000 ns.
        let value = if factor == 1.0 {
            value
        } else {
            (value * factor * 1e3).round() / 1e3
        };
        let exact = digits
            .parse::<i128>()
            .ok()
            .map(|whole| whole.saturating_mul(factor as i128));
        Ok(Test::Number {
            accepted,
            floor: exact.unwrap_or(value.floor() as i128),
            value,
        })
    }

    fn is_at_number(&self) -> bool {
        self.rest
            .starts_with(|letter: char| letter.is_ascii_digit() || letter == '-' || letter == '.')
    }

    fn word(&self) -> &'a str {
        self.rest
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .next()
            .unwrap_or_default()
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.word()
            .eq_ignore_ascii_case(keyword)
            .then(|| self.skip(keyword.len()))
            .is_some()
    }

    fn symbol(&mut self, symbol: &str) -> bool {
        self.rest
            .starts_with(symbol)
            .then(|| self.skip(symbol.len()))
            .is_some()
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }
}
