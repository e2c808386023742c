//! Comparing two runs: A is the baseline, and B the one after a change.

use crate::table::Table;

#[derive(Default)]
pub struct Comparison {
    /// The change in one sentence.
    pub headline: String,
    /// What has changed in the code, a sentence or two for each thing.
    pub explanation: Vec<String>,
    /// The first is the one that `diff` prints.
    pub tables: Vec<Table>,
    /// The key of the table that people should see first, where that is another.
    pub leading_table: Option<&'static str>,
    /// A kernel that went, and a like one that came.
    pub suggested: Vec<[String; 2]>,
    /// What a limit is held against: each figure in words, and its change in percent.
    pub gauges: Vec<(String, f64)>,
    /// Why the traces cannot tell which run is faster.
    pub doubt: Option<String>,
}

impl Comparison {
    pub fn leading_table(&self) -> &Table {
        let named = self
            .tables
            .iter()
            .find(|table| Some(table.key) == self.leading_table);
        named.unwrap_or(&self.tables[0])
    }

    pub fn doubt_in_words(&self) -> Option<String> {
        self.doubt
            .as_ref()
            .map(|doubt| format!("The traces cannot tell which run is faster: {doubt}."))
    }
}

/// In percent.
pub(super) fn change(before: f64, after: f64) -> Option<f64> {
    (before > 0.0).then(|| 100.0 * (after - before) / before)
}

pub(super) fn signed(change: Option<f64>) -> String {
    change
        .map(|change| format!(" ({change:+.1}%)"))
        .unwrap_or_default()
}
