//! GPU time as a flame graph, and shapes as the points of a roofline.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::context::{MODULE_SEPARATOR, Pass};
use super::shapes::ShapeRow;
use super::usage::Usage;
use crate::analysis::flame::Flame;
use crate::analysis::roofline::{Ceiling, Point, Roofline};
use crate::isa::DataType;
use crate::table::Spot;
use crate::text::format::{self, nanoseconds};
use crate::text::names;
use crate::trace::EventId;
use crate::trace::system::SystemTrace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Root,
    Module,
    Operator(Pass),
    /// What stands in the place of a missing operator.
    Unowned,
    Kernel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlameNode {
    pub level: Level,
    /// The longest piece of work below it, with its length.
    pub longest: Option<(i64, EventId)>,
}

/// From module to operator to kernel, in nanoseconds.
pub fn flame(usage: &Usage<'_>, system: &SystemTrace) -> Flame<FlameNode> {
    let mut flame = Flame::new(FlameNode {
        level: Level::Root,
        longest: None,
    });
    let mut known = FxHashMap::default();
    let mut kernels = FxHashMap::default();
    let mut labels = Vec::from_iter(&usage.0);
    labels.sort_by_key(|(_, sum)| sum.longest);
    for (label, sum) in labels {
        let modules = label
            .module
            .split(MODULE_SEPARATOR)
            .filter(|name| !name.is_empty());
        let mut path = Vec::from_iter(modules.map(|name| (Level::Module, name.to_owned())));
        let owner = label.owner.name();
        path.push(match label.pass {
            _ if !label.owner.is_operator() => (Level::Unowned, owner.into_owned()),
            Pass::Forward => (Level::Operator(label.pass), owner.into_owned()),
            Pass::Backward => (Level::Operator(label.pass), format!("{owner} (backward)")),
            Pass::Recomputation => (Level::Operator(label.pass), format!("{owner} (recomputed)")),
        });
        let kernel = kernels
            .entry(label.kernel)
            .or_insert_with(|| names::short(system.name(label.kernel)));
        path.push((Level::Kernel, kernel.clone()));
        let mut frame = 0;
        for (level, name) in path {
            let parent = frame;
            frame = *known
                .entry((parent, level, name.clone()))
                .or_insert_with(|| {
                    flame.add_frame(
                        parent,
                        name,
                        FlameNode {
                            level,
                            longest: None,
                        },
                    )
                });
            let node = &mut flame.0[frame].kind;
            node.longest = node.longest.max(sum.longest);
        }
        flame.add_weight(frame, sum.gpu_ns.cast_unsigned());
    }
    flame.finished()
}

pub fn roofline(rows: &[ShapeRow<'_>]) -> Roofline {
    let mut chart = Roofline::default();
    let products = BTreeSet::from_iter(
        rows.iter()
            .filter_map(|row| Some(row.shape.peaks?.product.name)),
    );
    let mut left_out_ns = 0_i128;
    let mut by_family = Vec::from_iter(rows);
    by_family.sort_by_key(|row| row.shape.family);
    for row in by_family {
        let shape = &row.shape;
        let rates = shape
            .flops_per_byte()
            .zip(row.flops_per_s())
            .filter(|&(_, rate)| rate > 0.0);
        let Some((flops_per_byte, flops_per_s)) = rates else {
            left_out_ns += i128::from(row.sum.gpu_ns);
            continue;
        };
        if let Some((peaks, rate)) = shape.peaks.zip(shape.peak_flops_per_s()) {
            let gpu = if products.len() > 1 {
                format!("{} ", peaks.product.name)
            } else {
                String::new()
            };
            let unit = match shape.data_type {
                Some(data_type) if shape.runs_on_matrix_units() => {
                    format!("Matrix {}", data_type.name())
                }
                Some(DataType::Fp64) => "Vector FP64".to_owned(),
                _ => "Vector FP32".to_owned(),
            };
            chart.add_ceiling(Ceiling {
                name: format!("{gpu}{unit}"),
                is_bandwidth: false,
                rate,
            });
            chart.add_ceiling(Ceiling {
                name: format!("{gpu}HBM"),
                is_bandwidth: true,
                rate: peaks.memory_bytes_per_s(),
            });
        }
        let mut facts = vec![
            ("Type", shape.element.to_owned()),
            ("Calls", format::grouped(row.sum.shape_calls)),
        ];
        facts.extend(
            row.share_of_roof()
                .map(|share| ("Of its roof", format!("{:.1}%", 100.0 * share))),
        );
        facts.extend(
            row.saving_ns(1.0)
                .map(|saving| ("Could save", nanoseconds(saving))),
        );
        let group = chart.group_named(shape.family.name());
        chart.points.push(Point {
            name: format!(
                "{} {}",
                shape.operator.trim_start_matches("aten::"),
                shape.sizes
            ),
            group,
            flops_per_byte,
            flops_per_s,
            time_ns: row.sum.gpu_ns,
            facts,
            spot: row.sum.longest.map(|(_, id)| Spot::Event(id)),
        });
    }
    chart.note = if products.is_empty() {
        "The peaks of this GPU are not known, so there are no ceilings.".to_owned()
    } else {
        format!(
            "Ceilings are from the data sheet of the {}.",
            Vec::from_iter(products).join(" and the ")
        )
    };
    if left_out_ns > 0 {
        chart.note += &format!(
            " {} of GPU time has no FLOPs to show.",
            nanoseconds(left_out_ns)
        );
    }
    chart
}
