//! Every way to change what is seen of a counter profile.

use crate::analysis::profile::Per;

#[derive(Clone, Debug, PartialEq)]
pub enum ProfileCommand {
    ChooseWorkload(usize),
    SetBaseline(Baseline),
    /// Each is `NAME_A=NAME_B`.
    SetPairs(Vec<String>),
    SetPer(Per),
    /// Opens the metrics of one group, or of all.
    ShowGroup(Option<String>),
}

/// What the workload in view is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    None,
    Workload(usize),
    /// Another kernel of the same workload, against the chosen one.
    Kernel(usize),
}
