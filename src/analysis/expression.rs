//! The expressions of derived counters and metrics, as ROCprof Compute Viewer spells them.

use winnow::ascii::{Caseless, dec_int, float, space0};
use winnow::combinator::{
    alt, cut_err, delimited, eof, fail, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::error::{ContextError, ErrMode};
use winnow::token::{one_of, take_while};
use winnow::{ModalResult, Parser};

type Failure = ErrMode<ContextError<&'static str>>;
type Parsed<T> = ModalResult<T, ContextError<&'static str>>;

/// These keep the recursion within a thread's stack.
const MOST_BRACKETS: usize = 48;
const LONGEST_LINE: usize = 2000;

/// The names of each axis, the usual one first.
pub const AXES: [&[&str]; 4] = [
    &["XCC", "0"],
    &["SE", "1"],
    &["CU", "2", "WGP", "INSTANCE"],
    &["TIME", "3", "SAMPLES"],
];
pub const TIME: usize = 3;

/// A fault of the user's text. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl Fault {
    /// At the place in `text` that has so many bytes left.
    pub fn before_end(line: usize, text: &str, from_end: usize, message: String) -> Self {
        let column = text[..text.len() - from_end].chars().count() + 1;
        Self {
            line,
            column,
            message,
        }
    }
}

pub type Operator = fn(f64, f64) -> f64;

/// From the loosest to the tightest. A longer symbol comes before one that it begins with.
const OPERATORS: [&[(&str, Operator)]; 5] = [
    &[("|", |left, right| truth(left != 0.0 || right != 0.0))],
    &[("&", |left, right| truth(left != 0.0 && right != 0.0))],
    &[
        ("==", |left, right| truth(left == right)),
        ("<=", |left, right| truth(left <= right)),
        (">=", |left, right| truth(left >= right)),
        ("<", |left, right| truth(left < right)),
        (">", |left, right| truth(left > right)),
    ],
    &[
        ("+", |left, right| left + right),
        ("-", |left, right| left - right),
    ],
    &[
        ("*", |left, right| left * right),
        ("/", |left, right| left / right),
    ],
];

fn truth(holds: bool) -> f64 {
    f64::from(u8::from(holds))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    Mean,
    Min,
    Max,
}

/// Positions on an axis. Negative ones count from its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Positions {
    One(i64),
    AllBut(i64),
    Slice { from: i64, to: i64, step: i64 },
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(f64),
    Name(String),
    Binary(Operator, Box<[Expression; 2]>),
    /// The first of these whose counters were recorded.
    First(Vec<Expression>),
    Reduce(Reduction, Box<Expression>, Vec<usize>),
    Select(Box<Expression>, Positions, usize),
    Delta(Box<Expression>, usize),
    Linear(Box<Expression>, usize),
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub form: Form,
    /// How many bytes of the text are left where it stands, for errors to point at.
    pub from_end: usize,
}

/// On failure, how many bytes were left, and what is wrong there.
pub fn parse(mut text: &str) -> Result<Expression, (usize, String)> {
    if text.len() > LONGEST_LINE || text.matches(['(', '[']).count() > MOST_BRACKETS {
        return Err((
            text.len(),
            "this is too long for one line; name its parts".to_owned(),
        ));
    }
    let parsed = terminated(
        expression,
        expect(eof, "an operator, or the end of the line"),
    )
    .parse_next(&mut text);
    parsed.map_err(|error| {
        let expected = error
            .into_inner()
            .ok()
            .and_then(|error| error.context().next().copied());
        (
            text.trim_start().len(),
            format!("expected {}", expected.unwrap_or("a value")),
        )
    })
}

pub fn is_name(text: &str) -> bool {
    name.parse(text).is_ok()
}

fn spaced<'a, T>(parser: impl Parser<&'a str, T, Failure>) -> impl Parser<&'a str, T, Failure> {
    preceded(space0, parser)
}

fn expect<'a, T>(
    parser: impl Parser<&'a str, T, Failure>,
    what: &'static str,
) -> impl Parser<&'a str, T, Failure> {
    spaced(cut_err(parser).context(what))
}

fn name<'a>(text: &mut &'a str) -> Parsed<&'a str> {
    let rest = take_while(0.., |letter: char| {
        letter.is_ascii_alphanumeric() || "_:".contains(letter)
    });
    (
        one_of(|letter: char| letter.is_ascii_alphabetic() || letter == '_'),
        rest,
    )
        .take()
        .parse_next(text)
}

fn expression(text: &mut &str) -> Parsed<Expression> {
    operations(text, 0)
}

fn operations(text: &mut &str, level: usize) -> Parsed<Expression> {
    let Some(operators) = OPERATORS.get(level) else {
        return signed(text);
    };
    let mut left = operations(text, level + 1)?;
    loop {
        *text = text.trim_start();
        let Some(&(symbol, operator)) = operators
            .iter()
            .find(|(symbol, _)| text.starts_with(symbol))
        else {
            return Ok(left);
        };
        let from_end = text.len();
        *text = &text[symbol.len()..];
        left = Expression {
            form: Form::Binary(operator, Box::new([left, operations(text, level + 1)?])),
            from_end,
        };
    }
}

fn signed(text: &mut &str) -> Parsed<Expression> {
    let minuses: usize = repeat(0.., spaced('-')).parse_next(text)?;
    *text = text.trim_start();
    let from_end = text.len();
    let number = preceded(peek(one_of(('0'..='9', '.'))), float).map(Form::Number);
    let bracketed =
        delimited('(', expression, expect(')', "an operator or `)`")).map(|inner| inner.form);
    let nothing = expect(fail, "a number, a name or `(`");
    let value = Expression {
        form: alt((number, bracketed, named, nothing)).parse_next(text)?,
        from_end,
    };
    if minuses.is_multiple_of(2) {
        return Ok(value);
    }
    let factors = Box::new([
        Expression {
            form: Form::Number(-1.0),
            from_end,
        },
        value,
    ]);
    Ok(Expression {
        form: Form::Binary(|left, right| left * right, factors),
        from_end,
    })
}

fn named(text: &mut &str) -> Parsed<Form> {
    let start = *text;
    let (word, bracket) = (name, opt(spaced(one_of(['[', '('])))).parse_next(text)?;
    let Some(bracket) = bracket else {
        return Ok(Form::Name(word.to_owned()));
    };
    let first = Box::new(expression(text)?);
    let reduce = |reduction, text: &mut &str| {
        let several = delimited(
            '[',
            separated(1.., axis, spaced(',')),
            expect(']', "`,` or `]`"),
        );
        let axes = opt(preceded(
            axis_key,
            spaced(alt((several, axis.map(|only| vec![only])))),
        ))
        .parse_next(text)?;
        Ok(Form::Reduce(
            reduction,
            first.clone(),
            axes.unwrap_or_else(|| (0..AXES.len()).collect()),
        ))
    };
    let form = match (word.to_ascii_lowercase().as_str(), bracket) {
        ("sum", '[') => reduce(Reduction::Sum, text)?,
        ("mean", '[') => reduce(Reduction::Mean, text)?,
        ("min", '[') => reduce(Reduction::Min, text)?,
        ("max", '[') => reduce(Reduction::Max, text)?,
        ("select", '[') => Form::Select(first, positions(text)?, one_axis(text)?),
        ("remove", '[') => Form::Select(
            first,
            Positions::AllBut(first_position(text)?),
            one_axis(text)?,
        ),
        ("delta", '[') => Form::Delta(first, one_axis(text)?),
        ("linear", '(') => Form::Linear(first, one_axis(text)?),
        ("first", '(') => {
            let others: Vec<Expression> =
                repeat(0.., preceded(spaced(','), expression)).parse_next(text)?;
            Form::First([*first].into_iter().chain(others).collect())
        }
        (word @ ("min" | "max"), '(') => {
            let operator: Operator = if word == "min" { f64::min } else { f64::max };
            let others: Vec<Expression> =
                repeat(0.., preceded(spaced(','), expression)).parse_next(text)?;
            let pair = |left, right| Expression {
                form: Form::Binary(operator, Box::new([left, right])),
                from_end: start.len(),
            };
            others.into_iter().fold(*first, pair).form
        }
        _ => {
            *text = start;
            let known = "sum[ ], mean[ ], min[ ], max[ ], select[ ], remove[ ], delta[ ], linear( ), first( ), min( ) or max( )";
            return expect(fail, known).parse_next(text);
        }
    };
    let (closing, what) = if bracket == '[' {
        (']', "`]`")
    } else {
        (')', "`)`")
    };
    expect(closing, what).parse_next(text)?;
    Ok(form)
}

fn first_position(text: &mut &str) -> Parsed<i64> {
    preceded(
        expect(',', "`,` and a position"),
        expect(dec_int, "a whole number"),
    )
    .parse_next(text)
}

fn positions(text: &mut &str) -> Parsed<Positions> {
    let further = || opt(preceded(spaced(':'), expect(dec_int, "a whole number")));
    Ok(
        match (first_position, further(), further()).parse_next(text)? {
            (from, Some(to), step) => Positions::Slice {
                from,
                to,
                step: step.unwrap_or(1),
            },
            (only, ..) => Positions::One(only),
        },
    )
}

fn axis_key(text: &mut &str) -> Parsed<()> {
    (
        spaced(','),
        expect(Caseless("axis"), "`axis=`"),
        expect('=', "`=`"),
    )
        .void()
        .parse_next(text)
}

fn one_axis(text: &mut &str) -> Parsed<usize> {
    Ok(opt(preceded(axis_key, axis))
        .parse_next(text)?
        .unwrap_or(TIME))
}

fn axis(text: &mut &str) -> Parsed<usize> {
    let known = |word: &str| {
        AXES.iter()
            .position(|names| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
    };
    let word = take_while(1.., |letter: char| letter.is_ascii_alphanumeric());
    expect(word.verify_map(known), "XCC, SE, CU or TIME").parse_next(text)
}
