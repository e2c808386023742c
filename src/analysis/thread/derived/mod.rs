//! Derived counters: lines of `name := expression` over the recorded ones.

mod inputs;
mod tensor;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::inputs::Inputs;
use super::counters::Counters;
use crate::analysis::curve::{Curve, Spread};
use crate::analysis::expression::{AXES, Expression, Fault, Form, TIME, is_name, parse};
use crate::trace::thread::ClockPairs;
use tensor::Tensor;

pub const BUILT_IN: &str = include_str!("../../../../assets/derived_counters.txt");

const MOST_CURVES_OF_A_NAME: usize = 10;

/// Keeps the recursion within a thread's stack.
const DEEPEST_EVALUATION: usize = 400;

#[derive(Default)]
pub struct Derived {
    pub curves: Vec<(String, Curve)>,
    pub faults: Vec<Fault>,
}

struct Definition<'a> {
    name: &'a str,
    /// Without its comment.
    text: &'a str,
    /// `None` for one that is built in.
    line: Option<usize>,
    expression: Result<Expression, Cause>,
}

/// How many bytes of a line were left where something went wrong, and what.
type Cause = (usize, String);

/// The built-in counters that the trace has the inputs for, and those of `text`, which replace
/// built-in ones of their name.
pub fn derive(text: &str, counters: &Counters, clocks: &ClockPairs) -> Derived {
    let own = text
        .trim_start_matches('\u{feff}')
        .lines()
        .zip(1..)
        .map(|(text, line)| (text, Some(line)));
    let lines = BUILT_IN.lines().map(|text| (text, None)).chain(own);
    let definitions: Vec<_> = lines
        .filter_map(|(text, line)| Definition::parse(text, line))
        .collect();
    let inputs = Inputs::new(counters, clocks);
    let mut evaluator = Evaluator {
        definitions: &definitions,
        inputs: &inputs,
        values: BTreeMap::new(),
        depth: 0,
    };
    let mut derived = Derived::default();
    for (index, definition) in definitions.iter().enumerate() {
        let is_redefined = evaluator.find(definition.name) != Some(index);
        let value = match is_redefined && definition.expression.is_ok() {
            true => Err((
                definition.text.len(),
                format!("{} is defined again further down", definition.name),
            )),
            false => evaluator.define(index),
        };
        match (value, definition.line) {
            (Ok(_), _) if definition.name.starts_with('_') => {}
            (Ok(tensor), _) => derived
                .curves
                .extend(curves(definition.name, &tensor, &inputs)),
            (Err((from_end, message)), Some(line)) => {
                derived
                    .faults
                    .push(Fault::before_end(line, definition.text, from_end, message));
            }
            (Err(_), None) => {}
        }
    }
    derived
}

impl<'a> Definition<'a> {
    fn parse(text: &'a str, line: Option<usize>) -> Option<Self> {
        let text = text
            .split('#')
            .next()
            .map(str::trim_end)
            .filter(|text| !text.is_empty())?;
        let (name, formula) = text
            .split_once(":=")
            .map_or(("", ""), |(name, formula)| (name.trim(), formula));
        let expression = if is_name(name) {
            parse(formula)
        } else {
            Err((
                text.trim_start().len(),
                "expected `name := expression`".to_owned(),
            ))
        };
        Some(Self {
            name,
            text,
            line,
            expression,
        })
    }
}

struct Evaluator<'a> {
    definitions: &'a [Definition<'a>],
    inputs: &'a Inputs<'a>,
    /// By definition; `None` while it is being evaluated.
    values: BTreeMap<usize, Option<Result<Rc<Tensor>, Cause>>>,
    depth: usize,
}

impl Evaluator<'_> {
    fn find(&self, name: &str) -> Option<usize> {
        self.definitions
            .iter()
            .rposition(|definition| definition.name == name)
    }

    fn define(&mut self, index: usize) -> Result<Rc<Tensor>, Cause> {
        if let Some(Some(value)) = self.values.get(&index) {
            return value.clone();
        }
        self.values.insert(index, None);
        let definitions = self.definitions;
        let value = definitions[index]
            .expression
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|it| self.evaluate(it));
        self.values.insert(index, Some(value.clone()));
        value
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Rc<Tensor>, Cause> {
        if self.depth >= DEEPEST_EVALUATION {
            return Err((expression.from_end, "this is nested too deeply".to_owned()));
        }
        self.depth += 1;
        let value = self.evaluate_form(expression);
        self.depth -= 1;
        value
    }

    fn evaluate_form(
        &mut self,
        Expression { form, from_end }: &Expression,
    ) -> Result<Rc<Tensor>, Cause> {
        let value = match form {
            Form::Number(number) => Ok(Tensor::scalar(*number)),
            Form::Name(name) => return self.look_up(name).map_err(|message| (*from_end, message)),
            Form::Binary(operator, sides) => self
                .evaluate(&sides[0])?
                .combine(&*self.evaluate(&sides[1])?, *operator),
            Form::First(choices) => {
                let mut value = Err((*from_end, String::new()));
                for choice in choices {
                    value = value.or_else(|_| self.evaluate(choice));
                }
                return value;
            }
            Form::Reduce(reduction, inner, axes) => {
                let inner = Rc::unwrap_or_clone(self.evaluate(inner)?);
                axes.iter()
                    .try_fold(inner, |tensor, &axis| tensor.reduce(*reduction, axis))
            }
            Form::Select(inner, positions, axis) => self.evaluate(inner)?.select(*positions, *axis),
            Form::Delta(inner, axis) => self.evaluate(inner)?.delta(*axis),
            Form::Linear(count, axis) => self.evaluate(count)?.linear(*axis),
        };
        value.map(Rc::new).map_err(|message| (*from_end, message))
    }

    fn look_up(&mut self, name: &str) -> Result<Rc<Tensor>, String> {
        match self.find(name) {
            Some(index) if matches!(self.values.get(&index), Some(None)) => {
                Err(format!("{name} depends on itself"))
            }
            Some(index) => self.define(index).map_err(|(_, cause)| {
                // Only the first cause is kept, or a long chain of names would repeat them all.
                format!(
                    "{name} has no value: {}",
                    cause.rsplit("has no value: ").next().unwrap_or_default()
                )
            }),
            None => match self.inputs.get(name) {
                Some(value) => value.map(Rc::new),
                None => Err(format!(
                    "{name} is neither defined nor recorded in this trace"
                )),
            },
        }
    }
}

/// One for each XCC, engine and CU that is left. A single value holds for the whole time.
fn curves(name: &str, tensor: &Tensor, inputs: &Inputs<'_>) -> Vec<(String, Curve)> {
    let [_, engines, cus, samples] = tensor.shape;
    let end = inputs.time_of(if samples == 1 {
        inputs.shape[TIME]
    } else {
        samples
    });
    let curve = |(row, values): (usize, &[f64])| {
        let place = [row / cus / engines, row / cus % engines, row % cus]
            .into_iter()
            .enumerate();
        let place = place
            .filter(|&(axis, _)| tensor.shape[axis] > 1)
            .map(|(axis, at)| format!(" {} {at}", AXES[axis][0]));
        let step = |(index, &value): (usize, &f64)| {
            (
                inputs.time_of(index),
                if (value as f32).is_finite() {
                    Spread::of(value as f32)
                } else {
                    Spread::NONE
                },
            )
        };
        let steps = values
            .iter()
            .enumerate()
            .map(step)
            .chain([(end, Spread::NONE)]);
        (
            format!("{name}{}", place.collect::<String>()),
            steps.collect(),
        )
    };
    tensor
        .values
        .chunks(samples)
        .enumerate()
        .take(MOST_CURVES_OF_A_NAME)
        .map(curve)
        .collect()
}
