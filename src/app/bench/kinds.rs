//! The parts of the benchmark that depend on the kind of trace.

use serde::Serialize;

use super::{Spread, system, thread};
use crate::app::headless::Headless;
use crate::gpu::GpuError;
use crate::state::system::SystemDocument;
use crate::state::thread::{List, ThreadCommand, ThreadDocument};
use crate::state::{Command, State};
use crate::trace::{Span, TimedTrace};

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum OfKind {
    Thread {
        isa_lines: usize,
        target_wave_ms: Spread,
        clock_range_ms: Spread,
        analysis_ms: f64,
    },
    System {
        tracks: usize,
        query_ms: system::QueryTimes,
        hide_track_ms: Spread,
    },
}

impl OfKind {
    /// Times the changes that this kind of trace allows.
    pub(super) fn measure(window: &mut Headless, trace: &TimedTrace) -> Result<Self, GpuError> {
        Ok(match trace {
            TimedTrace::Thread(trace) => {
                let measured = Self::Thread {
                    isa_lines: trace.details.isa.rows().len(),
                    target_wave_ms: Spread::of(thread::target_wave_ms(window)?),
                    clock_range_ms: Spread::of(thread::clock_range_ms(window)),
                    analysis_ms: thread::analysis_ms(trace),
                };
                window.session.apply(ThreadCommand::SetRange(Span::ALL));
                measured
            }
            TimedTrace::System(trace) => Self::System {
                tracks: trace.details.tracks.len(),
                hide_track_ms: Spread::of(system::hide_track_ms(window)),
                query_ms: system::query_times(window),
            },
        })
    }
}

/// Scrolls the list of instructions to a share of its length, if the document has such a list.
pub(super) fn scroll_code(state: &State, share: f64) -> Option<Command> {
    let rows = state.document_as::<ThreadDocument>()?.listing.scroll.total;
    Some(ThreadCommand::Scroll(List::Instructions, rows * share).into())
}

/// Over a system timeline the wheel zooms instead.
pub(super) fn wheel_scrolls_rows(state: &State) -> bool {
    state.document_as::<SystemDocument>().is_none()
}
