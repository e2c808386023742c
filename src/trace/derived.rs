//! Lanes that hold no events of their own, but show those of other lanes.

use std::sync::Arc;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::catalog::{NodeId, Trace};
use super::event::{Event, EventColumns, rows_overlapping};
use super::packing::{BLOCK_ROWS, RowSet, bits, rows_where};
use super::time::{Span, Ticks, Time};

/// A derived lane's ordinals have the id of the event's own lane above these bits.
const ORDINAL_BITS: u32 = 40;

/// A bit for each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassSet(pub(super) u16);

impl ClassSet {
    pub const ALL: Self = Self(u16::MAX);

    #[inline(always)]
    pub fn contains(self, class: u32) -> bool {
        u64::from(self.0) >> (class % u16::BITS) & 1 == 1
    }
}

impl FromIterator<u32> for ClassSet {
    fn from_iter<I: IntoIterator<Item = u32>>(classes: I) -> Self {
        Self(classes.into_iter().fold(0, |set, class| set | 1 << class))
    }
}

/// Changes an event to the time in which it works.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trim {
    /// What is left of an event that stalls throughout.
    pub tick: Ticks,
    /// Events of these classes keep only their last tick.
    pub brief: ClassSet,
    pub lengths: Option<TrueLengths>,
}

/// For a class whose events work on after their recorded end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrueLengths {
    pub class: u32,
    pub usual: Ticks,
    /// The names that have another length, in order.
    pub others: Vec<(u32, Ticks)>,
    pub longest: Ticks,
}

impl TrueLengths {
    fn of(&self, name: u32) -> Ticks {
        let found = self.others.binary_search_by_key(&name, |&(name, _)| name);
        found.map_or(self.usual, |index| self.others[index].1)
    }
}

impl Trim {
    pub fn apply(&self, event: Event) -> Event {
        let mut event = self.without_stall(event);
        if let Some(lengths) = self
            .lengths
            .as_ref()
            .filter(|lengths| lengths.class == event.class)
        {
            event.duration = lengths.of(event.name);
        }
        event
    }

    /// How far an event can reach past its recorded end.
    pub fn overhang(&self) -> Ticks {
        self.lengths
            .as_ref()
            .map_or(Ticks(0), |lengths| lengths.longest)
    }

    #[inline(always)]
    fn without_stall(&self, event: Event) -> Event {
        let most = event.length().0.wrapping_sub(self.tick.0).max(0);
        let cut = if self.brief.contains(event.class) {
            most
        } else {
            event.stall.0.min(most)
        };
        let duration = Ticks(event.length().0.wrapping_sub(cut));
        Event {
            start: Time(event.start.0.wrapping_add(cut)),
            duration,
            stall: Ticks(0),
            ..event
        }
    }
}

/// Trims a block in place, and returns the rows of `classes` that overlap `span`.
#[multiversion(targets("x86_64+avx2"))]
fn trim_block(columns: &mut EventColumns, trim: &Trim, classes: ClassSet, span: Span) -> RowSet {
    for row in 0..BLOCK_ROWS {
        let Event {
            start, duration, ..
        } = trim.without_stall(columns.event(row));
        columns.start[row] = start.0.cast_unsigned();
        columns.duration[row] = duration.0.cast_unsigned();
        columns.stall[row] = 0;
    }
    if let Some(lengths) = &trim.lengths {
        for row in bits(rows_where(|row| {
            columns.class[row] == u64::from(lengths.class)
        })) {
            columns.duration[row] = lengths.of(columns.name[row] as u32).0.cast_unsigned();
        }
    }
    rows_where(|row| classes.contains(columns.class[row] as u32)) & rows_overlapping(columns, span)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Derived {
    /// The trimmed events of some lanes. Its pyramid keeps the time of each class, and no counts.
    Trimmed { lanes: Vec<NodeId>, trim: Arc<Trim> },
    /// Some classes of trimmed nodes, whose pyramids it shares. All of those have one extent.
    Filtered {
        bases: Vec<NodeId>,
        classes: ClassSet,
    },
}

impl Trace {
    /// Visits the events at or below a node whose footprint overlaps `span`, lane by lane.
    pub fn for_each_event(&self, id: NodeId, span: Span, visit: &mut impl FnMut(u64, Event)) {
        self.for_each_block(id, ClassSet::ALL, span, &mut |first, columns, rows| {
            bits(rows).for_each(|row| visit(first + row as u64, columns.event(row)));
        });
    }

    /// The lane that stores an event of this node, and the event's ordinal there.
    pub fn origin_of(&self, id: NodeId, ordinal: u64) -> (NodeId, u64) {
        match self.node(id).derived {
            None => (id, ordinal),
            Some(_) => (
                NodeId((ordinal >> ORDINAL_BITS) as u32),
                ordinal & ((1 << ORDINAL_BITS) - 1),
            ),
        }
    }

    /// An event of `lane` as a node shows it, if that is the lane itself or is derived from it.
    pub fn shown_in(&self, id: NodeId, lane: NodeId, event: Event) -> Option<Event> {
        match &self.node(id).derived {
            None => (id == lane).then_some(event),
            Some(Derived::Trimmed { lanes, trim }) => {
                lanes.contains(&lane).then(|| trim.apply(event))
            }
            Some(Derived::Filtered { bases, classes }) => bases
                .iter()
                .find_map(|&base| self.shown_in(base, lane, event))
                .filter(|event| classes.contains(event.class)),
        }
    }

    /// Like [`Self::for_each_event`], a block at a time. `classes` filters a trimmed node.
    pub(super) fn for_each_block(
        &self,
        id: NodeId,
        classes: ClassSet,
        span: Span,
        visit: &mut dyn FnMut(u64, &EventColumns, RowSet),
    ) {
        match &self.node(id).derived {
            None => self.for_each_lane(id, span, &mut |lane| {
                lane.for_each_block_in(span, |first, columns, rows| visit(first, columns, rows));
            }),
            Some(Derived::Filtered { bases, classes }) => {
                bases
                    .iter()
                    .for_each(|&base| self.for_each_block(base, *classes, span, visit));
            }
            Some(Derived::Trimmed { .. }) if span.is_empty() => {}
            Some(Derived::Trimmed { lanes, trim }) => {
                let recorded = Span::new(span.start - trim.overhang(), span.end);
                for &lane in lanes {
                    self.for_each_lane(lane, recorded, &mut |reader| {
                        reader.for_each_block_in(recorded, |first, columns, rows| {
                            let rows = rows & trim_block(columns, trim, classes, span);
                            visit(u64::from(lane.0) << ORDINAL_BITS | first, columns, rows);
                        });
                    });
                }
            }
        }
    }
}
