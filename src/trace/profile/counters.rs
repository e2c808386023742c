//! The names of a workload's counters.

use rustc_hash::FxHashMap;

/// What all versions of the tools, and all architectures, spell alike.
fn plain_counter_name(name: &str) -> String {
    name.to_ascii_uppercase()
        .trim_end_matches("_SUM")
        .replace("TCC_EA_", "TCC_EA0_")
}

/// A counter's position here is also that of its value in each dispatch.
#[derive(Clone, Debug, Default)]
pub struct CounterNames {
    /// As they were first recorded.
    names: Vec<String>,
    by_plain_name: FxHashMap<String, usize>,
}

impl CounterNames {
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_plain_name.get(&plain_counter_name(name)).copied()
    }

    /// Returns its position, be it new or not.
    pub fn add(&mut self, name: &str) -> usize {
        let entry = self.by_plain_name.entry(plain_counter_name(name));
        *entry.or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        })
    }
}
