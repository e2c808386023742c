//! The profilers' own sums by name, which stand in for a trace that is not there.

use std::path::Path;

use super::layout::Layout;
use super::lines::{for_each_row, is_label_of_totals};
use crate::read::error::ReadError;
use crate::read::system::file_names::FileName;
use crate::read::system::import::Import;
use crate::trace::Problem;
use crate::trace::system::{Domain, RecordedStatistic, Spread};

const WRONG_DEVIATION: Problem = Problem {
    kind: "wrong_deviation",
    effect: "The profiler's deviation overflows for names that took over 4.29 s in all, and is left empty",
    remedy: "Open the trace files, from which it is worked out anew.",
};

pub fn read_statistics(
    path: &Path,
    layout: &Layout,
    import: &mut Import<'_>,
) -> Result<(), ReadError> {
    let file_name = FileName::of(path);
    let builder = import.builder;
    let mut rows_so_far = 0;
    let mut calls_so_far = 0_i64;
    let mut time_so_far = 0_i64;
    for_each_row(path, layout, &builder.warnings, import.progress, |row| {
        let name = row.text(layout.column("name"));
        let domain = match file_name.domain() {
            Some("domain") => return Ok(()),
            Some("kernel") => Domain::of_kernel(&name),
            Some("memory_copy") => Domain::Copy,
            Some("memory_allocation") => Domain::Allocation,
            Some("scratch_memory") => Domain::Scratch,
            other => other
                .and_then(Domain::of_category)
                .unwrap_or(Domain::of_call(&name)),
        };
        let figure = |name| row.int(layout.column(name)).filter(|&figure| figure >= 0);
        // A kernel may be called `sum` too, but it does not have all the calls and all the time.
        let is_labelled = name.is_empty() || is_label_of_totals(name.as_bytes());
        let has_all_time = rows_so_far > 1 && figure("totaldurationns") == Some(time_so_far);
        let has_all_calls = figure("calls").is_none_or(|calls| calls == calls_so_far);
        if (is_labelled || has_all_time)
            && has_all_calls
            && row
                .real(layout.column("percentage"))?
                .is_none_or(|share| share > 99.0)
        {
            return Ok(());
        }
        let (Some(calls @ 1..), Some(total)) = (figure("calls"), figure("totaldurationns")) else {
            builder.skip(row.place());
            return Ok(());
        };
        rows_so_far += 1;
        calls_so_far = calls_so_far.saturating_add(calls);
        time_so_far = time_so_far.saturating_add(total);
        let extremes = figure("minns").zip(figure("maxns"));
        // The profiler keeps the sum of squares in 64 bits.
        let has_overflowed = total >> 32 > 0 && calls > 1 && !layout.is_export;
        let deviation = row
            .real(layout.column("stddev"))?
            .filter(|_| !has_overflowed);
        let statistic = RecordedStatistic {
            side: import.header.sides.len().saturating_sub(1),
            name: import.feed.name(&name),
            class: domain as u32,
            calls: calls.cast_unsigned(),
            total: total.cast_unsigned(),
            spread: extremes.map(|(least, most)| Spread {
                least,
                most: most.max(least),
                deviation,
            }),
        };
        import.header.statistics.push(statistic);
        Ok(())
    })?;
    Ok(())
}

/// Only where the statistics are all that there is to show.
pub fn warn_of_deviations(import: &Import<'_>) {
    let has_overflowed = |row: &&RecordedStatistic| {
        row.total >> 32 > 0 && row.spread.is_some_and(|spread| spread.deviation.is_none())
    };
    if !import.feed.has_events() {
        let count = import
            .header
            .statistics
            .iter()
            .filter(has_overflowed)
            .count();
        import
            .builder
            .warnings
            .add(WRONG_DEVIATION, count as u64, "the statistics");
    }
}
