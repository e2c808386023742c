//! How many waves run at each time, by engine and by kernel.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::analysis::curve::Curve;
use crate::trace::thread::{Scope, ThreadTrace};
use crate::trace::{Event, Span, Ticks, Time};

/// A curve for each key that `key` gives the waves of the scope's engines, from an engine and a
/// wave.
pub fn running_waves(
    thread: &ThreadTrace,
    scope: Scope,
    key: impl Fn(u32, &Event) -> u32,
) -> Vec<(u32, Curve)> {
    let trace = &thread.trace;
    let details = &thread.details;
    let only = thread.engine_of(scope);
    let mut changes = BTreeMap::<u32, Vec<(Time, f64)>>::new();
    let engines = details
        .occupancy_engines
        .iter()
        .zip(&details.occupancy_roots);
    for (&engine, &root) in engines.filter(|&(&engine, _)| only.is_none_or(|only| only == engine)) {
        let offset = trace.node(root).offset;
        trace.for_each_event(root, Span::ALL, &mut |_, wave| {
            let ends = [(wave.start + offset, 1.0), (wave.end() + offset, -1.0)];
            changes.entry(key(engine, &wave)).or_default().extend(ends);
        });
    }
    let curve = |(key, changes)| (key, Curve::of_changes(changes, Ticks(0), details.span));
    changes.into_par_iter().map(curve).collect()
}
