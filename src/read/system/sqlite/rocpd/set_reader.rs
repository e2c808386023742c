//! What the readers of one set of tables share.

use super::tables::TableSet;
use super::topology::Topology;
use crate::read::system::sqlite::strings::Strings;
use crate::trace::Index;
use crate::trace::system::{DetailTableId, Feed, FlowWriter, SystemBuilder, Texts};

/// Id, correlation id, the text of the category, and the message's name above 8 bits of the domain.
/// The last two are [`stored`].
pub type EventRow = [i64; 4];

/// The detail tables that an event's id leads to.
#[derive(Clone, Copy)]
pub(super) struct Linked {
    pub(super) arguments: DetailTableId,
    pub(super) stacks: DetailTableId,
    pub(super) counters: DetailTableId,
}

pub(super) struct SetReader<'a> {
    pub(super) set: TableSet<'a>,
    pub(super) builder: &'a SystemBuilder,
    pub(super) feed: &'a mut Feed,
    pub(super) topology: Topology,
    pub(super) events: Index<EventRow>,
    pub(super) linked: Linked,
    pub(super) flows: FlowWriter,
    pub(super) texts: Texts<'a>,
    /// As names of events, and as texts.
    pub(super) names: Strings<'a, u32>,
    pub(super) notes: Strings<'a, i64>,
}
