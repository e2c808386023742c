//! Formulas whose names are looked up once, so that they are quick for each of many dispatches.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::definitions::{Definition, Written};
use super::inputs::{Facts, Input, input_named};
use crate::analysis::expression::{Expression, Fault, Form, Operator};
use crate::trace::profile::{CounterNames, Values};

/// Keeps the recursion within a thread's stack.
const DEEPEST: usize = 400;

pub enum Formula {
    Number(f64),
    Input(String, Input),
    /// With its position, if the workload has it.
    Counter(String, Option<usize>),
    /// A position among the definitions.
    Defined(usize),
    Binary(Operator, Box<[Self; 2]>),
    First(Vec<Self>),
    /// Its text has a fault.
    Faulty,
}

/// Why a formula has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    NotRecorded,
    /// It divides by 0.
    Undefined,
}

pub type Outcome = Result<f64, Absence>;

/// What formulas are worked out from.
pub struct Scope<'a> {
    pub facts: Facts<'a>,
    pub counters: &'a Values,
    /// By definition, as far as they have been worked out.
    pub outcomes: Vec<Outcome>,
}

impl Formula {
    pub fn evaluate(&self, scope: &Scope<'_>) -> Outcome {
        let value = match self {
            Self::Number(number) => *number,
            Self::Input(_, input) => input(&scope.facts).ok_or(Absence::NotRecorded)?,
            Self::Counter(_, position) => position
                .and_then(|position| scope.counters.get(position))
                .ok_or(Absence::NotRecorded)?,
            Self::Defined(position) => scope.outcomes[*position]?,
            Self::Binary(operator, sides) => {
                match (sides[0].evaluate(scope), sides[1].evaluate(scope)) {
                    (Ok(left), Ok(right)) => operator(left, right),
                    (Err(Absence::NotRecorded), _) | (_, Err(Absence::NotRecorded)) => {
                        return Err(Absence::NotRecorded);
                    }
                    _ => return Err(Absence::Undefined),
                }
            }
            Self::First(choices) => {
                let mut outcomes = choices.iter().map(|choice| choice.evaluate(scope));
                return outcomes
                    .find(|outcome| *outcome != Err(Absence::NotRecorded))
                    .unwrap_or(Err(Absence::NotRecorded));
            }
            Self::Faulty => return Err(Absence::Undefined),
        };
        if value.is_finite() {
            Ok(value)
        } else {
            Err(Absence::Undefined)
        }
    }
}

/// The names that a formula needs, and that were not recorded.
#[derive(Default)]
pub struct Lacking<'a> {
    pub counters: BTreeSet<&'a str>,
    pub inputs: BTreeSet<&'a str>,
}

impl<'a> Lacking<'a> {
    /// `formulas` are by definition.
    pub fn of(definition: usize, formulas: &'a [Formula], scope: &Scope<'_>) -> Self {
        let mut lacking = Self::default();
        let mut seen = BTreeSet::new();
        let mut waiting = vec![&formulas[definition]];
        while let Some(formula) = waiting.pop() {
            match formula {
                _ if formula.evaluate(scope) != Err(Absence::NotRecorded) => {}
                Formula::Input(name, _) => _ = lacking.inputs.insert(name),
                Formula::Counter(name, _) => _ = lacking.counters.insert(name),
                Formula::Defined(position) if seen.insert(position) => {
                    waiting.push(&formulas[*position])
                }
                Formula::Binary(_, sides) => waiting.extend(sides.iter()),
                Formula::First(choices) => waiting.extend(choices.first()),
                _ => {}
            }
        }
        lacking
    }
}

/// The formulas of some definitions, for one workload.
#[derive(Default)]
pub struct Program {
    /// By definition, as is `peaks`.
    pub formulas: Vec<Formula>,
    pub peaks: Vec<Option<Formula>>,
    /// Each definition comes after those that it reads.
    pub order: Vec<usize>,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Waiting,
    Begun,
    Done,
}

struct Compiler<'a> {
    definitions: &'a [Definition],
    positions: FxHashMap<&'a str, usize>,
    counters: &'a CounterNames,
    stages: Vec<Stage>,
    depth: usize,
    program: Program,
}

impl Program {
    pub fn of(definitions: &[Definition], counters: &CounterNames) -> Self {
        let mut compiler = Compiler {
            definitions,
            positions: definitions
                .iter()
                .map(|definition| definition.name.as_str())
                .zip(0..)
                .collect(),
            counters,
            stages: vec![Stage::Waiting; definitions.len()],
            depth: 0,
            program: Self::default(),
        };
        compiler.program.formulas = definitions.iter().map(|_| Formula::Faulty).collect();
        for position in 0..definitions.len() {
            compiler.define(position);
        }
        for definition in definitions {
            let peak = definition
                .peak
                .as_ref()
                .map(|peak| compiler.compile(&peak.expression, peak));
            compiler.program.peaks.push(peak);
        }
        compiler.program
    }
}

impl Compiler<'_> {
    fn define(&mut self, position: usize) {
        if self.stages[position] == Stage::Waiting {
            self.stages[position] = Stage::Begun;
            let written = &self.definitions[position].formula;
            self.program.formulas[position] = self.compile(&written.expression, written);
            self.stages[position] = Stage::Done;
            self.program.order.push(position);
        }
    }

    /// `expression` is a part of `written`.
    fn compile(&mut self, expression: &Expression, written: &Written) -> Formula {
        self.depth += 1;
        let compiled = self.compile_form(&expression.form, written);
        self.depth -= 1;
        compiled.unwrap_or_else(|message| {
            let fault = |(line, text): &(usize, String)| {
                Fault::before_end(*line, text, expression.from_end, message)
            };
            self.program
                .faults
                .extend(written.place.as_ref().map(fault));
            Formula::Faulty
        })
    }

    fn compile_form(&mut self, form: &Form, written: &Written) -> Result<Formula, String> {
        Ok(match form {
            _ if self.depth > DEEPEST => return Err("this is nested too deeply".to_owned()),
            Form::Number(number) => Formula::Number(*number),
            Form::Name(name) => self.look_up(name)?,
            Form::Binary(operator, sides) => Formula::Binary(
                *operator,
                Box::new(sides.each_ref().map(|side| self.compile(side, written))),
            ),
            Form::First(choices) => Formula::First(
                choices
                    .iter()
                    .map(|choice| self.compile(choice, written))
                    .collect(),
            ),
            Form::Reduce(..) | Form::Select(..) | Form::Delta(..) | Form::Linear(..) => {
                return Err("a profile's counters are totals, and have no axes".to_owned());
            }
        })
    }

    fn look_up(&mut self, name: &str) -> Result<Formula, String> {
        let Some(&position) = self.positions.get(name) else {
            return Ok(match input_named(name) {
                Some(input) => Formula::Input(name.to_owned(), input),
                None => Formula::Counter(name.to_owned(), self.counters.position(name)),
            });
        };
        if self.stages[position] == Stage::Begun {
            return Err(format!("{name} depends on itself"));
        }
        self.define(position);
        Ok(Formula::Defined(position))
    }
}
