//! Which memory operations each wait of a wave retired.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::isa::{QUEUES, Role};
use crate::trace::Time;

/// One execution of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Issued {
    /// Within the wave.
    pub ordinal: u32,
    pub line: u32,
    pub time: Time,
}

/// A wave file's `waitcnt`, end to end: for each entry its wait's line, a count, and that many
/// lines.
pub type WaitList = Vec<u32>;

/// The hardware's counters, as queues of the operations that they count.
#[derive(Default)]
pub struct Queues {
    outstanding: [VecDeque<Issued>; QUEUES],
    /// The ordinal from which a queue finishes in any order. Only a wait for all of it then says
    /// what has finished.
    unordered_since: [Option<u32>; QUEUES],
    /// A flat operation counts on two queues, and is retired by the first of them that is waited
    /// for.
    flat: [Vec<Issued>; 2],
}

impl Queues {
    /// The earliest ordinal that the present state depends on.
    pub(super) fn oldest_that_matters(&self) -> Option<u32> {
        let queued = self.outstanding.iter().filter_map(VecDeque::front);
        let flat = self.flat.iter().filter_map(|list| list.first());
        let operations = queued.chain(flat).map(|operation| operation.ordinal);
        operations
            .chain(self.unordered_since.iter().flatten().copied())
            .min()
    }

    /// Adds to `retired` what a token retires, and says after each counter how much that now holds.
    #[inline]
    pub(super) fn step(
        &mut self,
        role: &Role,
        token: Issued,
        retired: &mut Vec<Issued>,
        mut end_entry: impl FnMut(usize),
    ) {
        match *role {
            Role::Other => {}
            Role::Counted {
                queue,
                is_unordered,
                times,
            } => {
                (0..times).for_each(|_| self.outstanding[queue].push_back(token));
                if is_unordered {
                    self.unordered_since[queue].get_or_insert(token.ordinal);
                }
            }
            Role::Flat { list, queues } => {
                self.flat[list].push(token);
                for queue in queues {
                    self.unordered_since[queue].get_or_insert(token.ordinal);
                }
            }
            Role::Wait(ref limits) => {
                for limit in limits {
                    if limit.at_most == 0 {
                        self.unordered_since[limit.queue] = None;
                    }
                    if self.unordered_since[limit.queue].is_none() {
                        limit
                            .flat_lists
                            .iter()
                            .for_each(|&list| retired.append(&mut self.flat[list]));
                        let queue = &mut self.outstanding[limit.queue];
                        while queue.len() > limit.at_most
                            && let Some(oldest) = queue.pop_front()
                        {
                            retired.push(oldest);
                        }
                        end_entry(retired.len());
                    }
                }
            }
        }
    }
}

/// The list that the profiler writes for a wave that runs these lines.
pub fn rebuild_wait_list<'a>(tokens: impl Iterator<Item = (u32, &'a Role)>) -> WaitList {
    let mut queues = Queues::default();
    let mut list = WaitList::new();
    let mut retired = Vec::new();
    let mut ends = Vec::new();
    for (line, role) in tokens {
        queues.step(
            role,
            Issued {
                ordinal: 0,
                line,
                time: Time(0),
            },
            &mut retired,
            |end| ends.push(end),
        );
        let mut start = 0;
        for end in ends.drain(..) {
            if end > start {
                list.extend([line, (end - start) as u32]);
                list.extend(retired[start..end].iter().map(|operation| operation.line));
            }
            start = end;
        }
        retired.clear();
    }
    list
}

/// A file's own list, which holds lines and no times, matched to the tokens.
pub struct Recorded<'a> {
    rest: &'a [u32],
    /// For each line that the list names, its executions that no entry has taken yet.
    outstanding: FxHashMap<u32, VecDeque<Issued>>,
}

fn first_entry(list: &[u32]) -> Option<(u32, &[u32], &[u32])> {
    let (&[wait, count], rest) = list.split_first_chunk()?;
    let (lines, rest) = rest.split_at_checked(count as usize)?;
    Some((wait, lines, rest))
}

impl Recorded<'_> {
    fn step(&mut self, role: &Role, token: Issued, retired: &mut Vec<Issued>) {
        let counters = if let Role::Wait(limits) = role {
            limits.len().max(1)
        } else {
            1
        };
        for _ in 0..counters {
            // An entry whose operations have not run yet belongs to a later execution of this wait.
            let has_run = |line| {
                self.outstanding
                    .get(line)
                    .is_some_and(|queue| !queue.is_empty())
            };
            match first_entry(self.rest) {
                Some((wait, lines, rest)) if wait == token.line && lines.iter().all(has_run) => {
                    retired.extend(
                        lines
                            .iter()
                            .filter_map(|line| self.outstanding.get_mut(line)?.pop_front()),
                    );
                    self.rest = rest;
                }
                _ => break,
            }
        }
        if let Some(queue) = self.outstanding.get_mut(&token.line) {
            queue.push_back(token);
        }
    }
}

/// Follows the tokens of one wave.
pub struct WaitTracker<'a> {
    queues: Queues,
    recorded: Option<Recorded<'a>>,
    retired: Vec<Issued>,
}

impl<'a> WaitTracker<'a> {
    /// `list` is empty unless the file has one that the rules do not reproduce.
    pub fn new(list: &'a [u32]) -> Self {
        let entries = std::iter::successors(first_entry(list), |(_, _, rest)| first_entry(rest));
        let outstanding = entries
            .flat_map(|(_, lines, _)| lines)
            .map(|&line| (line, VecDeque::new()));
        let recorded = (!list.is_empty()).then(|| Recorded {
            rest: list,
            outstanding: outstanding.collect(),
        });
        Self {
            queues: Queues::default(),
            recorded,
            retired: Vec::new(),
        }
    }

    /// If the token is a wait, what it retires, in the order of issue.
    #[inline]
    pub fn step(&mut self, role: &Role, token: Issued) -> Option<&[Issued]> {
        if self.is_concerned(role) {
            self.follow(role, token)
        } else {
            None
        }
    }

    /// Most tokens are of no concern to any counter.
    #[inline]
    pub fn is_concerned(&self, role: &Role) -> bool {
        !matches!(role, Role::Other) | self.recorded.is_some()
    }

    fn follow(&mut self, role: &Role, token: Issued) -> Option<&[Issued]> {
        self.retired.clear();
        match &mut self.recorded {
            Some(recorded) => recorded.step(role, token, &mut self.retired),
            None => self.queues.step(role, token, &mut self.retired, |_| {}),
        }
        if self.retired.is_empty() && !matches!(role, Role::Wait(_)) {
            return None;
        }
        if !self
            .retired
            .is_sorted_by(|left, right| left.ordinal < right.ordinal)
        {
            self.retired
                .sort_unstable_by_key(|operation| operation.ordinal);
            self.retired.dedup();
        }
        Some(&self.retired)
    }
}
