//! How long the traced kernel of a thread trace ran.
//!
//! The life of a wave cannot tell that: a kernel with larger tiles has fewer and longer waves.

use std::collections::BTreeSet;

use crate::trace::thread::{Subset, ThreadTrace, end_is_known};
use crate::trace::{Span, WaveId};

/// With these, the first or last wave may be missing from the occupancy.
const LOSSES: [&str; 2] = ["packet_loss", "far_time"];

/// In cycles: the longest time on any one engine from the kernel's first wave to its last.
/// The error goes on from the trace's name, and says why it cannot tell.
pub fn kernel_span(thread: &ThreadTrace, subset: Subset) -> Result<i64, &'static str> {
    if subset.span != Span::ALL {
        return Err("is cut to a range, which holds another part of the work in each run");
    }
    if thread
        .trace
        .warnings()
        .iter()
        .any(|warning| LOSSES.contains(&warning.kind.as_str()))
    {
        return Err("has lost records, or has times that lie far from the rest");
    }
    let kernel = traced_kernel(thread)?;
    let mut longest = 0;
    let mut is_whole = true;
    for &engine in &thread.details.occupancy_roots {
        let mut hull = None::<Span>;
        thread
            .trace
            .for_each_event(engine, Span::ALL, &mut |_, wave| {
                if wave.name == kernel {
                    let span = Span::new(wave.start, wave.start + wave.duration);
                    hull = Some(hull.map_or(span, |hull| hull.hull(span)));
                    is_whole &= end_is_known(&wave);
                }
            });
        longest = longest.max(hull.unwrap_or_default().length().0);
    }
    if is_whole {
        Ok(longest)
    } else {
        Err("ends before its kernel does")
    }
}

/// Occupancy may also have the kernels that ran before and after it.
fn traced_kernel(thread: &ThreadTrace) -> Result<u32, &'static str> {
    let mut kernels = BTreeSet::from_iter(thread.details.kernels.keys().copied());
    if kernels.is_empty() {
        return Err("has no occupancy, which tells when its kernel began and ended");
    }
    if kernels.len() > 1 {
        kernels = (0..thread.wave_count())
            .filter_map(|wave| kernel_of(thread, WaveId(wave)))
            .collect();
    }
    kernels
        .first()
        .copied()
        .filter(|_| kernels.len() == 1)
        .ok_or("holds several kernels")
}

fn kernel_of(thread: &ThreadTrace, id: WaveId) -> Option<u32> {
    let (slot, wave) = thread.wave(id);
    let middle = crate::trace::Time(wave.begin.0.midpoint(wave.end.0));
    let mut kernel = None;
    thread
        .trace
        .for_each_event(slot.occupancy?, Span::instant(middle), &mut |_, event| {
            kernel = Some(event.name)
        });
    kernel
}
