//! How the durations of one name are spread.

use super::group::Group;
use super::row::EventRow;
use super::scan::Extract;
use crate::trace::Progress;
use crate::trace::system::SystemTrace;

const BINS: usize = 40;

pub struct Histogram {
    pub group: Group,
    /// The least duration of each bin, and then the first beyond the last. They grow by a steady
    /// ratio, since one slow call can take a thousand times the usual.
    pub edges: Vec<i64>,
    pub bins: Vec<Bin>,
}

#[derive(Clone, Copy, Default)]
pub struct Bin {
    pub count: u64,
    pub longest: Option<EventRow>,
}

impl Bin {
    fn join(&mut self, other: Self) {
        self.count += other.count;
        self.longest = self
            .longest
            .into_iter()
            .chain(other.longest)
            .max_by_key(|row| (row.amount, row.id));
    }
}

impl Histogram {
    /// `group` is one name in one domain of `extract`.
    pub fn of(system: &SystemTrace, extract: &Extract, group: Group, progress: &Progress) -> Self {
        let low = group.least.max(1) as f64;
        let high = group.most.max(1) as f64;
        let inner = (1..BINS).map(|bin| {
            ((low * (high / low).powf(bin as f64 / BINS as f64)) as i64)
                .clamp(group.least, group.most)
        });
        let mut edges: Vec<i64> = [group.least]
            .into_iter()
            .chain(inner)
            .chain([group.most + 1])
            .collect();
        edges.dedup();
        let shares = extract.fold(system, progress, |bins: &mut Vec<Bin>, row| {
            if row.name == group.first.name
                && row.class == group.first.class
                && row.amount != EventRow::UNMEASURED
            {
                bins.resize(edges.len() - 1, Bin::default());
                bins[edges[1..edges.len() - 1].partition_point(|&edge| edge <= row.amount)].join(
                    Bin {
                        count: 1,
                        longest: Some(row),
                    },
                );
            }
        });
        let mut bins = vec![Bin::default(); edges.len() - 1];
        for share in shares {
            for (bin, part) in bins.iter_mut().zip(share) {
                bin.join(part);
            }
        }
        Self { group, edges, bins }
    }
}
