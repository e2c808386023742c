//! Single PC samples, with every field that was recorded.

use serde_json::Value;

use super::details::pipe_names;
use super::samples::ISSUED;
use crate::table::{Column, Spot, Table, Unit};
use crate::trace::system::{PcSample, SystemTrace, unstored};
use crate::trace::{Time, TrackId};

/// A field that no sample has gets no column.
pub fn sample_table(system: &SystemTrace, samples: &[PcSample]) -> Table {
    let fields = Vec::from_iter(samples.iter().map(|sample| fields_of(system, sample)));
    let mut table = Table::new(
        "pc-samples",
        "Samples",
        "",
        &[("time_ns", "Time, ns", Unit::Number)],
    );
    let mut recorded = Vec::new();
    for (position, (title, _)) in fields.first().into_iter().flatten().enumerate() {
        if fields.iter().any(|sample| !sample[position].1.is_empty()) {
            recorded.push(position);
            table.columns.push(Column::new(title, title, Unit::Code));
        }
    }
    for (sample, fields) in samples.iter().zip(&fields) {
        let track = TrackId(sample.track as usize);
        let time = Time(sample.time) + system.track(track).offset;
        let mut cells = vec![Value::from((time - system.details.span.start).0)];
        cells.extend(
            recorded
                .iter()
                .map(|&position| Value::from(fields[position].1.as_str())),
        );
        table.push(cells, Some(Spot::Sample(track, time)));
    }
    table
}

/// The title and the text of each field of a sample. One that was not recorded is empty.
fn fields_of(system: &SystemTrace, sample: &PcSample) -> [(&'static str, String); 16] {
    let site = system.site_of(sample);
    let joined = |values: &[i64], by: &str| {
        Vec::from_iter(
            values
                .iter()
                .filter_map(|&it| Some(unstored(it)?.to_string())),
        )
        .join(by)
    };
    let pipes = |bits| unstored(bits).map(pipe_names).unwrap_or_default();

    [
        ("Instruction", site.instruction),
        (
            "State",
            if unstored(sample.issued) == Some(1) {
                ISSUED
            } else {
                system.text(sample.reason)
            }
            .to_owned(),
        ),
        ("Type", system.text(sample.kind).to_owned()),
        ("Dispatch", joined(&[sample.dispatch], "")),
        ("Workgroup", joined(&sample.workgroup, ", ")),
        ("Wave in it", joined(&[sample.wave_in_workgroup], "")),
        (
            "Exec mask",
            unstored(sample.wave_size)
                .map(|_| format!("{:#x}", sample.exec_mask))
                .unwrap_or_default(),
        ),
        ("Waves on CU", joined(&[sample.waves_on_cu], "")),
        ("Die.SE.array.CU.SIMD.slot", joined(&sample.place, ".")),
        ("Group slot.pipe.queue.ME.VM", joined(&sample.queue, ".")),
        (
            "Issuing",
            pipes(sample.pipes_issuing)
                + if unstored(sample.dual_issue) == Some(1) {
                    " (dual)"
                } else {
                    ""
                },
        ),
        ("Refusing", pipes(sample.pipes_refusing)),
        (
            "Address",
            site.address
                .map(|(object, offset)| format!("{object}:{offset:#x}"))
                .unwrap_or_default(),
        ),
        ("Correlation", joined(&[sample.correlation], "")),
        ("Memory counters", system.text(sample.rest).to_owned()),
        ("Source", site.comment),
    ]
}
