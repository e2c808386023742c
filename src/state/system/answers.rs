//! The tables and figures below a system timeline.

use crate::analysis::system::samples::{SampleQuery, SampleReport};
use crate::analysis::system::{Extract, Group, Histogram, Matches, Query, QueryResult};
use crate::state::memo::Memo;
use crate::trace::system::Facts;

/// Names by their total time: those of GPU work, and those of calls and markers.
pub struct Ranking(pub [Vec<Group>; 2]);

#[derive(Default)]
pub struct SystemAnswers {
    /// By [`Subject`].
    pub tables: [Memo<Query, Result<QueryResult, String>>; 2],
    pub ranking: Memo<Extract, Result<Ranking, String>>,
    pub histogram: Memo<(Extract, Group), Histogram>,
    pub matches: Memo<String, Matches>,
    pub samples: Memo<SampleQuery, SampleReport>,
    pub environment: Memo<(usize, i64), Result<Facts, String>>,
}
