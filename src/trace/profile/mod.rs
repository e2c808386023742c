//! A counter profile: the hardware counters of each dispatch. It has no timeline, and is small
//! enough to need no store.

mod counters;
mod machine;
mod model;
mod of_system;
mod recording;

pub use counters::CounterNames;
pub use machine::{Machine, RecordedMachine};
pub use model::{Dispatch, Kernel, LaunchSize, Profile, Subject, Totals, Values, Workload};
pub use recording::{PASSES_DISAGREE, Recording};
