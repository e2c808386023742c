//! Lanes that hold no events of their own, but show those of other lanes.

use serde::{Deserialize, Serialize};

use super::catalog::{NodeId, Trace};
use super::lane::Event;
use super::time::{Span, Ticks};

/// A derived lane's ordinals have the id of the event's own lane above these bits.
const ORDINAL_BITS: u32 = 40;

/// A bit for each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassSet(pub(super) u16);

impl ClassSet {
    pub const ALL: Self = Self(u16::MAX);

    #[inline]
    pub fn contains(self, class: u32) -> bool {
        self.0 >> (class % u16::BITS) & 1 == 1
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
    #[inline]
    pub fn apply(self, event: Event) -> Event {
        let most = (event.length().0 - self.tick.0).max(0);
        let cut = if self.brief.contains(event.class) { most } else { event.stall.0.min(most) };
        let duration = Ticks(event.length().0 - cut);
        Event { start: event.start + Ticks(cut), duration, stall: Ticks(0), ..event }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Derived {
    /// The trimmed events of some lanes. Its pyramid keeps the time of each class, and no counts.
    Trimmed { lanes: Vec<NodeId>, trim: Trim },
    /// Some classes of trimmed nodes, whose pyramids it shares. All of those have one extent.
    Filtered { bases: Vec<NodeId>, classes: ClassSet },
}

impl Trace {
    /// Visits the events at or below a node whose footprint overlaps `span`, lane by lane.
    pub fn for_each_event(&self, id: NodeId, span: Span, visit: &mut impl FnMut(u64, Event)) {
        match &self.node(id).derived {
            None => self.for_each_lane(id, span, &mut |lane| lane.for_each_in(span, &mut *visit)),
            Some(Derived::Trimmed { .. }) => self.for_each_trimmed(id, ClassSet::ALL, span, visit),
            Some(Derived::Filtered { bases, classes }) => {
                bases.iter().for_each(|&base| self.for_each_trimmed(base, *classes, span, visit));
            }
        }
    }

    /// The lane that stores an event of this node, and the event's ordinal there.
    pub fn origin_of(&self, id: NodeId, ordinal: u64) -> (NodeId, u64) {
        match self.node(id).derived {
            None => (id, ordinal),
            Some(_) => (NodeId((ordinal >> ORDINAL_BITS) as u32), ordinal & ((1 << ORDINAL_BITS) - 1)),
        }
    }

    /// An event of `lane` as a node shows it, if that is the lane itself or is derived from it.
    pub fn shown_in(&self, id: NodeId, lane: NodeId, event: Event) -> Option<Event> {
        match &self.node(id).derived {
            None => (id == lane).then_some(event),
            Some(Derived::Trimmed { lanes, trim }) => lanes.contains(&lane).then(|| trim.apply(event)),
            Some(Derived::Filtered { bases, classes }) => bases
                .iter()
                .find_map(|&base| self.shown_in(base, lane, event))
                .filter(|event| classes.contains(event.class)),
        }
    }

    #[inline]
    pub(super) fn for_each_trimmed(
        &self,
        id: NodeId,
        classes: ClassSet,
        span: Span,
        visit: &mut impl FnMut(u64, Event),
    ) {
        let Some(Derived::Trimmed { lanes, trim }) = &self.node(id).derived else { return };
        for &lane in lanes {
            self.for_each_lane(lane, span, &mut |reader| {
                reader.for_each_in(span, |ordinal, event| {
                    if classes.contains(event.class) {
                        let trimmed = trim.apply(event);
                        if trimmed.start < span.end {
                            visit(u64::from(lane.0) << ORDINAL_BITS | ordinal, trimmed);
                        }
                    }
                });
            });
        }
    }
}
