//! A trace of any kind.

use super::store::OpenError;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::catalog::Trace;
use super::profile::Profile;
use super::system::SystemTrace;
use super::thread::ThreadTrace;
use super::time::{Clock, Span};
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
    /// A store that another machine has built. `rename` gives the paths of that machine a form
    /// which leads to no file of this one.
    pub fn of_foreign_store(
        file: &File,
        clock: Clock,
        verifies: bool,
        rename: impl Fn(&Path) -> PathBuf,
    ) -> Result<Self, OpenError> {
        // Indices that lead nowhere panic, and no build of ours writes those.
        let open = || -> Result<Self, OpenError> {
            if clock == Clock::Cycles {
                return Ok(Self::Thread(Arc::new(ThreadTrace::open(file)?)));
            }
            let mut system = SystemTrace::open(file)?;
            let header = &mut system.details.header;
            for (path, _) in &mut header.sources {
                *path = rename(path);
            }
            for traced in &mut header.thread_traces {
                traced.folder = rename(&traced.folder);
            }
            Ok(Self::System(Arc::new(system)))
        };
        let trace = catch_unwind(AssertUnwindSafe(open)).map_err(|_| OpenError::Damaged)??;
        let is_sound = !verifies
            || trace
                .timed()
                .is_some_and(|timed| timed.trace().store().is_whole());
        if is_sound {
            Ok(trace)
        } else {
            Err(OpenError::Damaged)
        }
    }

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
