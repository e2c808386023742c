//! Two runs by step and by operator, which works even where every kernel has another name.

use std::collections::{BTreeMap, BTreeSet};

use super::Side;
use crate::analysis::diff::{Comparison, change, signed};
use crate::analysis::report::listed;
use crate::analysis::system::breakdown::{Breakdown, Scope};
use crate::analysis::system::operators::{Grouping, Owner, Sum, Usage, shape_rows};
use crate::analysis::system::steps::{Step, StepSource, usual_length};
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::{nanoseconds, seconds};
use crate::trace::system::{RunChoice, SystemTrace};
use crate::trace::{Progress, Span};

const OPERATORS_NAMED: usize = 3;
/// An operator is named if it changes by this share of the largest change.
const LEAST_CHANGE_SHARE: f64 = 0.1;

/// What one side has of an operator or a shape.
#[derive(Clone, Default)]
struct Cost {
    name: String,
    shape: String,
    calls: u64,
    sum: Sum,
    steady_ns: i64,
}

/// By a spelling that both vendors share, and by shape.
type Costs = BTreeMap<(String, String), Cost>;

struct Run {
    steps: Vec<Step>,
    /// A step counts once for each of its GPUs.
    steady_steps: usize,
    /// By operator, and by shape.
    costs: [Costs; 2],
}

/// Puts the step time first, and adds the tables `operator` and `shape`.
pub fn add_to(
    comparison: &mut Comparison,
    sides: [Side<'_>; 2],
    step_name: &str,
    progress: &Progress,
) {
    let runs = sides.map(|side| Run::of(side, step_name, progress));
    let has_operators = sides.iter().all(|side| side.system.has_operators());
    // The repeats of kernels may be steps on one side and layers on the other.
    let is_marked = |run: &Run| {
        run.steps
            .iter()
            .all(|step| step.found_by != StepSource::Kernels)
    };
    let are_comparable =
        runs.iter().all(is_marked) || runs[0].steps.len() == runs[1].steps.len() && has_operators;
    let step_times = step_times(&runs).filter(|_| are_comparable);
    let is_by_step = step_times.is_some() && sides.iter().all(|side| side.span == Span::ALL);
    let [by_operator, by_shape] =
        [Grouping::Operator, Grouping::Shape].map(|grouping| rows_of(&runs, grouping, is_by_step));
    if let Some(sentence) = step_times {
        comparison
            .explanation
            .insert(0, std::mem::replace(&mut comparison.headline, sentence));
    }
    if has_operators && let Some(sentence) = explanation(&by_operator, is_by_step) {
        comparison.explanation.insert(0, sentence);
    }
    comparison.leading_table = has_operators.then_some("operator");
    comparison
        .tables
        .push(table_of(&by_operator, Grouping::Operator, is_by_step));
    comparison
        .tables
        .push(table_of(&by_shape, Grouping::Shape, is_by_step));
}

impl Run {
    fn of(side: Side<'_>, step_name: &str, progress: &Progress) -> Self {
        let system = &side.system.only(RunChoice::Side(side.side));
        let scope = Scope {
            range: side.span,
            step_name: step_name.to_owned(),
        };
        let mut breakdown = Breakdown::of(system, &scope, progress);
        // What was queued before the recording is as much as happened to be there.
        breakdown
            .usage
            .0
            .retain(|label, _| label.owner != Owner::NoLaunch);
        let steady = breakdown.usage.only_steady();
        let costs = [Grouping::Operator, Grouping::Shape].map(|grouping| {
            let mut costs = costs_of(&breakdown.usage, grouping, system);
            for (key, of_steady) in costs_of(&steady, grouping, system) {
                costs.entry(key).or_default().steady_ns = of_steady.sum.gpu_ns;
            }
            costs
        });
        Self {
            steps: breakdown.steps,
            steady_steps: breakdown.steady_steps,
            costs,
        }
    }
}

fn costs_of(usage: &Usage<'_>, grouping: Grouping, system: &SystemTrace) -> Costs {
    let mut costs = Costs::new();
    let mut add = |name: &str, shape: String, calls: u64, sum: &Sum| {
        let shared = name
            .replace("miopen_", "vendor_")
            .replace("cudnn_", "vendor_");
        let cost = costs
            .entry((shared, shape.clone()))
            .or_insert_with(|| Cost {
                name: name.to_owned(),
                shape,
                ..Cost::default()
            });
        cost.calls += calls;
        cost.sum.join(sum);
    };
    if grouping == Grouping::Shape {
        for row in shape_rows(usage, system) {
            let shape = format!("{} {}", row.shape.sizes, row.shape.element);
            add(
                &row.shape.operator,
                shape.trim().to_owned(),
                row.sum.shape_calls,
                &row.sum,
            );
        }
    } else {
        for (label, sum) in &usage.0 {
            let calls = if label.owner.is_operator() {
                sum.calls
            } else {
                0
            };
            add(&grouping.name_of(label, system), String::new(), calls, sum);
        }
    }
    costs
}

/// A sentence for each phase that both have.
fn step_times([a, b]: &[Run; 2]) -> Option<String> {
    let phases = BTreeSet::from_iter(a.steps.iter().map(|step| step.phase));
    let sentences = Vec::from_iter(phases.into_iter().filter_map(|phase| {
        let before = usual_length(&a.steps, phase)?;
        let after = usual_length(&b.steps, phase)?;
        let kind = phase
            .map(|phase| format!("{} ", phase.name()))
            .unwrap_or_default();
        Some(format!(
            "A {kind}step goes from {} to {}{}.",
            seconds(before * 1e-9),
            seconds(after * 1e-9),
            signed(change(before, after))
        ))
    }));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

struct Row {
    costs: [Cost; 2],
    /// Of a steady step where both sides have such, and else of the whole.
    compared_ns: [f64; 2],
}

impl Row {
    fn difference(&self) -> f64 {
        self.compared_ns[1] - self.compared_ns[0]
    }

    /// A's, unless only B has it.
    fn named(&self) -> &Cost {
        &self.costs[usize::from(self.costs[0].name.is_empty())]
    }
}

/// The largest change first.
fn rows_of(runs: &[Run; 2], grouping: Grouping, is_by_step: bool) -> Vec<Row> {
    let costs = runs
        .each_ref()
        .map(|run| &run.costs[usize::from(grouping == Grouping::Shape)]);
    let keys = BTreeSet::from_iter(costs.iter().flat_map(|costs| costs.keys()));
    let mut rows = Vec::from_iter(keys.into_iter().map(|key| {
        let costs = costs.map(|costs| costs.get(key).cloned().unwrap_or_default());
        let compared = |side: usize| match is_by_step {
            true => costs[side].steady_ns as f64 / runs[side].steady_steps as f64,
            false => costs[side].sum.gpu_ns as f64,
        };
        Row {
            compared_ns: [compared(0), compared(1)],
            costs,
        }
    }));
    rows.sort_by(|left, right| right.difference().abs().total_cmp(&left.difference().abs()));
    rows
}

fn explanation(rows: &[Row], is_by_step: bool) -> Option<String> {
    let largest = rows.first()?.difference().abs();
    let leading = rows
        .iter()
        .take(OPERATORS_NAMED)
        .filter(|row| row.difference().abs() > largest * LEAST_CHANGE_SHARE);
    let described = Vec::from_iter(leading.map(|row| {
        let sign = if row.difference() > 0.0 { "+" } else { "" };
        format!(
            "{} {sign}{}{}",
            row.named().name,
            nanoseconds(row.difference() as i64),
            signed(change(row.compared_ns[0], row.compared_ns[1]))
        )
    }));
    let whole = if is_by_step { " of a step" } else { "" };
    (!described.is_empty())
        .then(|| format!("The GPU time{whole} changes most in {}.", listed(described)))
}

fn table_of(rows: &[Row], grouping: Grouping, is_by_step: bool) -> Table {
    let is_by_shape = grouping == Grouping::Shape;
    let if_by_step = |title| if is_by_step { title } else { "" };
    let mut table = Table::new(
        if is_by_shape { "shape" } else { "operator" },
        if is_by_shape { "Shapes" } else { "Operators" },
        if is_by_step {
            "Changes are of the GPU time in one steady step. Work without a launch is left out."
        } else {
            "Changes are of all GPU time. Work without a launch is left out."
        },
        &[
            ("name", "Operator", Unit::Text),
            (
                "shape",
                if is_by_shape { "Shape or kernel" } else { "" },
                Unit::Text,
            ),
            ("calls_a", "Calls A", Unit::Number),
            ("calls_b", "Calls B", Unit::Number),
            ("gpu_ns_a", "GPU time A", Unit::Nanoseconds),
            ("gpu_ns_b", "GPU time B", Unit::Nanoseconds),
            ("step_ns_a", if_by_step("In a step, A"), Unit::Nanoseconds),
            ("step_ns_b", if_by_step("In a step, B"), Unit::Nanoseconds),
            ("gpu_change_ns", "Difference", Unit::Nanoseconds),
            ("gpu_change_percent", "Change", Unit::Change),
        ],
    );
    for row in rows {
        let [a, b] = &row.costs;
        let [step_a, step_b] = row
            .compared_ns
            .map(|time| is_by_step.then_some(time.round() as i64));
        let named = row.named();
        let cells = cells![
            named.name.as_str(),
            (!named.shape.is_empty()).then_some(named.shape.as_str()),
            a.calls,
            b.calls,
            a.sum.gpu_ns,
            b.sum.gpu_ns,
            step_a,
            step_b,
            row.difference().round() as i64,
            change(row.compared_ns[0], row.compared_ns[1])
        ];
        table.push(
            cells,
            b.sum
                .longest
                .or(a.sum.longest)
                .map(|(_, id)| Spot::Event(id)),
        );
    }
    table
}
