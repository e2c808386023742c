//! Filtering, grouping and sorting rows into a table.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::column::{Column, Subject};
use super::filter::Filter;
use super::group::Group;
use super::predicate::Predicate;
use super::row::{Cell, Cells, EventRow};
use super::scan::Extract;
use crate::text::format::grouped;
use crate::trace::system::SystemTrace;
use crate::trace::{CLASSES, Progress, Span, Time};

/// More would take gigabytes, and are no summary of anything.
const MOST_GROUPS: usize = 1_000_000;

/// With more, a group for every name in every share would cost more than a scan on each core.
const MANY_NAMES: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    By(Column),
    /// Shares are then of the domain, since a call's time and a kernel's do not add up.
    NameInDomain,
}

/// Amounts sort from the largest down, and texts and times from the first up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    pub column: Column,
    pub is_reversed: bool,
}

impl Sort {
    pub fn is_descending(self) -> bool {
        (self.column >= Column::Amount) != self.is_reversed
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub extract: Extract,
    /// With a grouping, the parts that name a group's figures choose groups, and the others rows.
    pub filter: Filter,
    pub grouping: Option<Grouping>,
    /// Left out, rows are in order of time, and groups of their total.
    pub sort: Option<Sort>,
    pub limit: usize,
    /// Times count from here. Without it they are as recorded.
    pub origin: Option<Time>,
}

/// It has rows or groups, never both.
pub struct QueryResult {
    pub query: Query,
    /// Before the limit.
    pub count: u64,
    pub rows: Vec<EventRow>,
    pub groups: Vec<Group>,
}

/// The first rows by some key, in memory that follows the limit.
#[derive(Default)]
struct Leaders {
    rows: Vec<(i64, EventRow)>,
    /// No later row can be among the first.
    bar: Option<(i64, EventRow)>,
    count: u64,
}

impl Leaders {
    #[inline]
    fn add(&mut self, keyed: (i64, EventRow), limit: usize) {
        self.count += 1;
        if self.bar.as_ref().is_none_or(|bar| keyed < *bar) {
            self.rows.push(keyed);
            if self.rows.len() / 2 > limit {
                self.bar = Some(*self.rows.select_nth_unstable(limit).1);
                self.rows.truncate(limit);
            }
        }
    }
}

impl Query {
    pub fn new(extract: Extract) -> Self {
        Self {
            extract,
            filter: Filter::default(),
            grouping: None,
            sort: None,
            limit: usize::MAX,
            origin: None,
        }
    }

    pub fn columns(&self) -> Vec<Column> {
        let subject = self.extract.subject;
        match self.grouping {
            None => {
                // An argument that chooses or orders the rows is shown with them.
                let named = self
                    .filter
                    .columns()
                    .into_iter()
                    .chain([self.order().column]);
                let arguments = BTreeSet::from_iter(
                    named.filter(|column| matches!(column, Column::Argument(_))),
                );
                subject.columns().iter().copied().chain(arguments).collect()
            }
            Some(Grouping::By(column)) => [&[column], subject.figures()].concat(),
            Some(Grouping::NameInDomain) => {
                [&[Column::Domain, Column::Name], subject.figures()].concat()
            }
        }
    }

    pub fn order(&self) -> Sort {
        let column = if self.grouping.is_some() {
            Column::Total
        } else {
            Column::Start
        };
        self.sort.unwrap_or(Sort {
            column,
            is_reversed: false,
        })
    }

    pub fn run(self, system: &SystemTrace, progress: &Progress) -> Result<QueryResult, String> {
        let mut table = QueryResult {
            query: self,
            count: 0,
            rows: Vec::new(),
            groups: Vec::new(),
        };
        match table.query.grouping {
            None => (table.count, table.rows) = table.query.rows(system, progress),
            Some(grouping) => {
                (table.count, table.groups) = table.query.groups(grouping, system, progress)?
            }
        }
        Ok(table)
    }

    fn cells<'a>(&self, system: &'a SystemTrace) -> Cells<'a> {
        Cells {
            system,
            subject: self.extract.subject,
            origin: self.origin,
        }
    }

    fn rows(&self, system: &SystemTrace, progress: &Progress) -> (u64, Vec<EventRow>) {
        let cells = self.cells(system);
        let order = self.order();
        let predicate = Predicate::new(&self.filter, cells);
        let key = cells.keys(order.column, &self.extract, progress);
        let flip = -i64::from(order.is_descending());
        let add = |leaders: &mut Leaders, row| leaders.add((key(&row) ^ flip, row), self.limit);
        let shares = self.extract.fold_where(cells, &predicate, progress, add);
        let count = shares.iter().map(|share| share.count).sum();
        let mut rows: Vec<(i64, EventRow)> =
            shares.into_iter().flat_map(|share| share.rows).collect();
        if rows.len() > self.limit {
            rows.select_nth_unstable(self.limit);
            rows.truncate(self.limit);
        }
        rows.par_sort_unstable();
        (count, rows.into_iter().map(|(_, row)| row).collect())
    }

    fn groups(
        &self,
        grouping: Grouping,
        system: &SystemTrace,
        progress: &Progress,
    ) -> Result<(u64, Vec<Group>), String> {
        let cells = self.cells(system);
        let columns = self.columns();
        let mut order = self.order();
        if order.column == Column::Amount && !columns.contains(&Column::Amount) {
            order.column = Column::Total;
        }
        let names_a_figure = |part: &Filter| part.columns().into_iter().any(Column::is_of_group);
        let (of_groups, of_rows) = self
            .filter
            .conjuncts()
            .into_iter()
            .partition(names_a_figure);
        let of_groups = Filter::All(of_groups);
        let of_rows = Filter::All(of_rows);
        if let Some(lacking) = of_groups
            .columns()
            .into_iter()
            .chain([order.column])
            .find(|it| !columns.contains(it))
        {
            return Err(format!(
                "These groups have no column {}.",
                lacking.key(cells.subject)
            ));
        }

        let mut groups =
            self.gather(grouping, &Predicate::new(&of_rows, cells), cells, progress)?;
        let whole_of = |group: &Group| {
            if grouping == Grouping::NameInDomain {
                group.first.class as usize % CLASSES
            } else {
                0
            }
        };
        let mut wholes = [0; CLASSES];
        groups
            .iter()
            .for_each(|(_, group)| wholes[whole_of(group)] += group.total);
        groups.iter_mut().for_each(|(_, group)| {
            group.percent = 100.0 * group.total as f64 / wholes[whole_of(group)].max(1) as f64
        });
        groups.retain(|(_, group)| of_groups.passes(&|column| group.cell(cells, column)));
        // Keys order as what they group by, and spare looking two names up for each comparison.
        let domain_of = |group: &Group| {
            (grouping == Grouping::NameInDomain).then(|| cells.of(&group.first, Column::Domain))
        };
        let mut places = Vec::from_iter(
            groups
                .iter()
                .map(|(key, group)| (group.cell(cells, order.column), key, group)),
        );
        places.par_sort_unstable_by(
            |(left, left_key, left_group), (right, right_key, right_group)| {
                let first = if order.is_descending() {
                    right.order(*left)
                } else {
                    left.order(*right)
                };
                let by_domain = || Some(domain_of(left_group)?.order(domain_of(right_group)?));
                first
                    .then_with(|| by_domain().unwrap_or(Ordering::Equal))
                    .then(left_key.cmp(right_key))
            },
        );
        Ok((
            places.len() as u64,
            places
                .iter()
                .take(self.limit)
                .map(|&(_, _, group)| *group)
                .collect(),
        ))
    }

    /// Each with its key.
    fn gather(
        &self,
        grouping: Grouping,
        predicate: &Predicate<'_>,
        cells: Cells<'_>,
        progress: &Progress,
    ) -> Result<Vec<(i64, Group)>, String> {
        let column = match grouping {
            Grouping::By(column) if column.is_of_group() => {
                return Err(format!(
                    "{} is a figure of groups, and cannot make them.",
                    column.key(cells.subject)
                ));
            }
            Grouping::By(column) => column,
            Grouping::NameInDomain => Column::Name,
        };
        let key = cells.keys(column, &self.extract, progress);
        let group_key = |row: &EventRow| match grouping {
            Grouping::NameInDomain => key(row) * CLASSES as i64 + i64::from(row.class),
            Grouping::By(_) => key(row),
        };
        let system = cells.system;
        let is_by_name = (column, cells.subject) == (Column::Name, Subject::Events)
            && (system.name_count() as u64).min(system.event_count()) > MANY_NAMES;
        let room = GroupRoom {
            made: is_by_name.then(AtomicUsize::default),
            overflows: false.into(),
        };
        let add_row = |groups: &mut _, row: EventRow| {
            let is_measured =
                row.amount != EventRow::UNMEASURED || cells.subject == Subject::Samples;
            if is_measured {
                room.add(groups, group_key(&row), Group::of(row, cells.subject));
            }
        };
        let groups = if is_by_name {
            self.extract
                .fold_by_name(cells, predicate, progress, add_row)
                .into_iter()
                .flatten()
                .collect()
        } else {
            let mut shares = self
                .extract
                .fold_where(cells, predicate, progress, add_row)
                .into_iter();
            let mut groups = shares.next().unwrap_or_default();
            shares
                .flatten()
                .for_each(|(key, group)| room.add(&mut groups, key, group));
            if grouping == Grouping::NameInDomain
                && system.event_count() == 0
                && self.extract.span == Span::ALL
            {
                for group in system
                    .details
                    .header
                    .statistics
                    .iter()
                    .map(Group::of_recorded)
                {
                    room.add(&mut groups, group_key(&group.first), group);
                }
            }
            groups.into_iter().collect()
        };
        match room.overflows.into_inner() {
            true => Err(format!(
                "There are over {} groups. Narrow the range or the filter.",
                grouped(MOST_GROUPS as u64)
            )),
            false => Ok(groups),
        }
    }
}

/// Holds the groups of a query to [`MOST_GROUPS`].
struct GroupRoom {
    /// By all threads together, where no two of them make the same group.
    made: Option<AtomicUsize>,
    overflows: AtomicBool,
}

impl GroupRoom {
    #[inline]
    fn add(&self, groups: &mut FxHashMap<i64, Group>, key: i64, group: Group) {
        if let Some(earlier) = groups.get_mut(&key) {
            return earlier.join(&group);
        }
        let others = self
            .made
            .as_ref()
            .map_or(groups.len(), |made| made.fetch_add(1, Relaxed));
        if others < MOST_GROUPS && !self.overflows.load(Relaxed) {
            groups.insert(key, group);
        } else {
            self.overflows.store(true, Relaxed);
        }
    }
}

impl QueryResult {
    pub fn subject(&self) -> Subject {
        self.query.extract.subject
    }

    /// How many rows or groups it holds.
    pub fn listed(&self) -> usize {
        self.rows.len() + self.groups.len()
    }

    pub fn cell<'a>(&self, system: &'a SystemTrace, index: usize, column: Column) -> Cell<'a> {
        let cells = self.query.cells(system);
        self.groups.get(index).map_or_else(
            || cells.of(&self.rows[index], column),
            |group| group.cell(cells, column),
        )
    }
}
