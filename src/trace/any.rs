//! A trace of any kind.

use std::sync::Arc;

use super::catalog::Trace;
use super::profile::Profile;
use super::system::SystemTrace;
use super::thread::ThreadTrace;
use super::time::Span;
use super::warnings::Warning;

#[derive(Clone)]
pub enum AnyTrace {
    Thread(Arc<ThreadTrace>),
    System(Arc<SystemTrace>),
    Profile(Arc<Profile>),
}

/// One that has a store, and an axis of time.
#[derive(Clone)]
pub enum TimedTrace {
    Thread(Arc<ThreadTrace>),
    System(Arc<SystemTrace>),
}

impl AnyTrace {
    pub fn timed(&self) -> Option<TimedTrace> {
        match self.clone() {
            Self::Thread(thread) => Some(TimedTrace::Thread(thread)),
            Self::System(system) => Some(TimedTrace::System(system)),
            Self::Profile(_) => None,
        }
    }

    /// `thread trace`
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Thread(_) => "thread trace",
            Self::System(_) => "system trace",
            Self::Profile(_) => "counter profile",
        }
    }

    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::Thread(thread) => thread.trace.warnings(),
            Self::System(system) => system.trace.warnings(),
            Self::Profile(profile) => &profile.warnings,
        }
    }

    /// Whether a page of its store has failed its checksum.
    pub fn is_damaged(&self) -> bool {
        self.timed().is_some_and(|timed| timed.trace().is_damaged())
    }

    pub fn is_synthetic(&self) -> bool {
        match self {
            Self::Thread(thread) => thread.details.synthetic,
            Self::System(system) => system.details.header.synthetic,
            Self::Profile(profile) => profile.is_synthetic,
        }
    }
}

impl TimedTrace {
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
}
