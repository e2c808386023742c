//! A trace of either kind.

use std::sync::Arc;

use super::catalog::Trace;
use super::system::SystemTrace;
use super::thread::ThreadTrace;
use super::time::Span;

#[derive(Clone)]
pub enum AnyTrace {
    Thread(Arc<ThreadTrace>),
    System(Arc<SystemTrace>),
}

impl AnyTrace {
    /// Its tokens, or its events.
    pub fn item_count(&self) -> u64 {
        match self {
            Self::Thread(thread) => thread.token_count(),
            Self::System(system) => system.event_count(),
        }
    }

    pub fn trace(&self) -> &Trace {
        match self {
            Self::Thread(thread) => &thread.trace,
            Self::System(system) => &system.trace,
        }
    }

    /// From the first event to the last, on the shared clock.
    pub fn span(&self) -> Span {
        match self {
            Self::Thread(thread) => thread.details.span,
            Self::System(system) => system.details.span,
        }
    }

    pub fn is_synthetic(&self) -> bool {
        match self {
            Self::Thread(thread) => thread.details.synthetic,
            Self::System(system) => system.details.header.synthetic,
        }
    }
}
