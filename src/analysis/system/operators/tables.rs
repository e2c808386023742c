//! The tables of GPU time by operator, shape, category, module and line of Python. Each adds up to
//! the time of all GPU work.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::context::Pass;
use super::shapes::ShapeRow;
use super::usage::{GRAPH, Label, NO_LAUNCH, NO_OPERATOR, Owner, Sum, Usage};
use crate::table::{Spot, Table, Unit, cells};
use crate::trace::system::SystemTrace;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Grouping {
    /// The innermost operator around each launch
    #[default]
    Operator,
    /// With FLOPs, bytes and the share of the GPU's roof
    Shape,
    Category,
    Module,
    /// The function of the program's Python that the operator was called in
    Source,
}

impl Grouping {
    pub const ALL: [Self; 5] = [
        Self::Operator,
        Self::Shape,
        Self::Category,
        Self::Module,
        Self::Source,
    ];

    /// That of its table, in JSON and SQL.
    pub fn key(self) -> &'static str {
        ["operators", "shapes", "categories", "modules", "sources"][self as usize]
    }

    fn title(self) -> &'static str {
        ["Operators", "Shapes", "Categories", "Modules", "Python"][self as usize]
    }

    fn note(self) -> &'static str {
        match self {
            Self::Operator => {
                "Work belongs to the innermost operator around its launch. Host time is that of the calls that own work."
            }
            Self::Shape => {
                "FLOPs and bytes are of one call. The roof is the data sheet's, and a cache can lift a small tensor above it."
            }
            Self::Category => "By the operator. Work without one goes by its kernel's name.",
            Self::Module => {
                "Backward work belongs to the module of its forward operator. Modules need with_stack=True."
            }
            Self::Source => {
                "The innermost function outside PyTorch, with the line at which it begins. It needs with_stack=True."
            }
        }
    }

    pub fn name_of<'a>(self, label: &Label<'a>, system: &SystemTrace) -> Cow<'a, str> {
        let known = |text: Cow<'a, str>, missing: &'static str| match label.owner {
            Owner::Graph => GRAPH.into(),
            _ if text.is_empty() => missing.into(),
            _ => text,
        };
        match self {
            _ if label.owner == Owner::NoLaunch => NO_LAUNCH.into(),
            Self::Operator | Self::Shape if label.owner == Owner::Graph => NO_OPERATOR.into(),
            Self::Operator | Self::Shape => label.owner.name(),
            Self::Category => label.family(system).name().into(),
            Self::Module => known(label.module.to_string().into(), "(no module)"),
            Self::Source => known(label.source.0.into(), "(no Python frame)"),
        }
    }
}

#[derive(Default)]
struct Group<'a> {
    sum: Sum,
    /// By [`Pass`].
    pass_ns: [i64; 3],
    graph_ns: i64,
    /// By the forward operator.
    backward_ns: BTreeMap<&'a str, i64>,
}

/// For any grouping but that by shape.
pub fn group_table(usage: &Usage<'_>, grouping: Grouping, system: &SystemTrace) -> Table {
    let mut groups = FxHashMap::<Cow<'_, str>, Group<'_>>::default();
    for (label, sum) in &usage.0 {
        let group = groups.entry(grouping.name_of(label, system)).or_default();
        let add_to = |time: &mut i64| *time = time.saturating_add(sum.gpu_ns);
        group.sum.join(&Sum {
            calls: if label.owner.is_operator() {
                sum.calls
            } else {
                0
            },
            ..*sum
        });
        if label.owner != Owner::NoLaunch {
            add_to(&mut group.pass_ns[label.pass as usize]);
        }
        if label.owner == Owner::Graph {
            add_to(&mut group.graph_ns);
        }
        if !label.forward.0.is_empty() {
            add_to(group.backward_ns.entry(label.forward.0).or_default());
        }
    }
    let any =
        |has: &dyn Fn(&Group<'_>) -> bool, title| if groups.values().any(has) { title } else { "" };
    let has_backward = |group: &Group<'_>| group.pass_ns[Pass::Backward as usize] > 0;
    let is_by_operator = grouping == Grouping::Operator;
    let mut table = Table::new(
        grouping.key(),
        grouping.title(),
        grouping.note(),
        &[
            (
                "name",
                "Name",
                if grouping == Grouping::Module {
                    Unit::Path
                } else {
                    Unit::Text
                },
            ),
            ("calls", "Calls", Unit::Number),
            ("gpu_ns", "GPU time", Unit::Nanoseconds),
            ("percent", "Share", Unit::Percent),
            (
                "host_ns",
                any(&|group| group.sum.host_ns > 0, "Host time"),
                Unit::Nanoseconds,
            ),
            ("kernels", "Kernels", Unit::Number),
            (
                "forward_ns",
                any(&has_backward, "GPU, forward"),
                Unit::Nanoseconds,
            ),
            (
                "backward_ns",
                any(&has_backward, "GPU, backward"),
                Unit::Nanoseconds,
            ),
            (
                "recomputed_ns",
                any(
                    &|group| group.pass_ns[Pass::Recomputation as usize] > 0,
                    "GPU, recomputed",
                ),
                Unit::Nanoseconds,
            ),
            (
                "graph_ns",
                any(&|group| group.graph_ns > 0, "GPU, in graphs"),
                Unit::Nanoseconds,
            ),
            (
                "backward_of",
                any(
                    &|group| is_by_operator && !group.backward_ns.is_empty(),
                    "Backward of",
                ),
                Unit::Text,
            ),
        ],
    );
    let whole = usage.gpu_ns().max(1) as f64;
    let mut groups = Vec::from_iter(groups);
    groups.sort_by(|(left_name, left), (right_name, right)| {
        (Reverse(left.sum.gpu_ns), left_name).cmp(&(Reverse(right.sum.gpu_ns), right_name))
    });
    for (name, group) in groups {
        let sum = group.sum;
        let [forward_ns, backward_ns, recomputed_ns] = group
            .pass_ns
            .map(|time| (name != NO_LAUNCH).then_some(time));
        let forward = group
            .backward_ns
            .iter()
            .max_by_key(|&(_, time)| time)
            .filter(|_| is_by_operator);
        let cells = cells![
            &*name,
            sum.calls,
            sum.gpu_ns,
            100.0 * sum.gpu_ns as f64 / whole,
            (sum.host_ns > 0).then_some(sum.host_ns),
            sum.pieces,
            forward_ns,
            backward_ns,
            recomputed_ns,
            group.graph_ns,
            forward.map(|(&name, _)| name)
        ];
        table.push(cells, sum.longest.map(|(_, id)| Spot::Event(id)));
    }
    table
}

pub fn shape_table(rows: &[ShapeRow<'_>]) -> Table {
    let grouping = Grouping::Shape;
    let any = |has: fn(&ShapeRow<'_>) -> bool, title| if rows.iter().any(has) { title } else { "" };
    let if_rated = |title| any(|row| row.shape.flops.is_some(), title);
    let mut table = Table::new(
        grouping.key(),
        grouping.title(),
        grouping.note(),
        &[
            ("name", "Operator", Unit::Text),
            ("family", "", Unit::Text),
            ("shape", "Shape or kernel", Unit::Text),
            (
                "type",
                any(|row| !row.shape.element.is_empty(), "Type"),
                Unit::Text,
            ),
            ("calls", "Calls", Unit::Number),
            ("gpu_ns", "GPU time", Unit::Nanoseconds),
            ("percent_of_roof", if_rated("Of roof"), Unit::Percent),
            ("saving_ns", if_rated("Could save"), Unit::Nanoseconds),
            ("flops", "", Unit::Number),
            ("bytes", "", Unit::Bytes),
            ("flops_per_s", if_rated("FLOP/s"), Unit::FlopsPerSecond),
            ("bytes_per_s", if_rated("Bytes/s"), Unit::BytesPerSecond),
            ("flops_per_byte", if_rated("FLOP/B"), Unit::Ratio),
            ("roof", if_rated("Roof"), Unit::Text),
            ("gpu", "", Unit::Text),
            (
                "source",
                any(|row| !row.source.is_empty(), "Python"),
                Unit::Path,
            ),
            (
                "note",
                any(|row| !row.gap().is_empty(), "Why empty"),
                Unit::Text,
            ),
        ],
    );
    let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    for row in rows {
        let shape = &row.shape;
        let cells = cells![
            shape.operator.as_str(),
            shape.family.name(),
            known(&shape.sizes),
            known(shape.element),
            row.sum.shape_calls,
            row.sum.gpu_ns,
            row.share_of_roof().map(|share| 100.0 * share),
            row.saving_ns(1.0),
            shape.flops,
            shape.bytes,
            row.flops_per_s(),
            row.bytes_per_s(),
            shape.flops_per_byte(),
            shape.roof().map(|roof| if roof.is_set_by_memory {
                "memory"
            } else {
                "compute"
            }),
            shape.peaks.map(|peaks| peaks.product.name),
            known(row.source),
            known(row.gap())
        ];
        table.push(cells, row.sum.longest.map(|(_, id)| Spot::Event(id)));
    }
    table
}
