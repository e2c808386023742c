//! Lanes that hold no events of their own, but show those of other lanes.

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::catalog::{NodeId, Trace};
use super::lane::{Event, EventColumns};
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

/// Cuts an event down to the part in which it works.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Trim {
    /// What is left of an event that stalls throughout.
    pub tick: Ticks,
    /// Events of these classes keep only their last tick.
    pub brief: ClassSet,
}

impl Trim {
    #[inline(always)]
    pub fn apply(self, event: Event) -> Event {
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

/// Trims a block in place, and returns the rows of `classes` that still start before `end`.
#[multiversion(targets("x86_64+avx2"))]
fn trim_block(columns: &mut EventColumns, trim: Trim, classes: ClassSet, end: Time) -> RowSet {
    for row in 0..BLOCK_ROWS {
        let Event {
            start, duration, ..
        } = trim.apply(columns.event(row));
        columns.start[row] = start.0.cast_unsigned();
        columns.duration[row] = duration.0.cast_unsigned();
        columns.stall[row] = 0;
    }
    rows_where(|row| classes.contains(columns.class[row] as u32) & (columns.event(row).start < end))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Derived {
    /// The trimmed events of some lanes. Its pyramid keeps the time of each class, and no counts.
    Trimmed { lanes: Vec<NodeId>, trim: Trim },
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
            Some(Derived::Trimmed { lanes, trim }) => {
                for &lane in lanes {
                    self.for_each_lane(lane, span, &mut |reader| {
                        reader.for_each_block_in(span, |first, columns, rows| {
                            let rows = rows & trim_block(columns, *trim, classes, span.end);
                            visit(u64::from(lane.0) << ORDINAL_BITS | first, columns, rows);
                        });
                    });
                }
            }
        }
    }
}
