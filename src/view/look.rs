//! The colours and labels of the rows of a timeline, and what is marked in them.

use crate::draw::Color;
use crate::trace::{CLASSES, Event, NodeId, Span};

/// The class whose colour a name takes in a row, unless its events keep their own.
pub type Recolor<'a> = dyn Fn(NodeId, u32) -> Option<u32> + Sync + 'a;

pub struct Look<'a> {
    pub classes: [Color; CLASSES],
    /// The class whose events do nothing but wait, if there is one.
    pub waiting_class: Option<usize>,
    /// Whether bars that touch alternate in tint, which suits long events of one colour.
    pub tints_neighbours: bool,
    /// For the wave states that are drawn below a row of tokens.
    pub companion_classes: [Color; CLASSES],
    pub mark_classes: [Color; CLASSES],
    /// The text for an event's name and class.
    pub label: Box<dyn Fn(u32, u32) -> &'a str + Sync + 'a>,
    pub recolor: Option<Box<Recolor<'a>>>,
    /// The same for a lane of marks.
    pub mark_label: Box<dyn Fn(u32, u32) -> &'a str + Sync + 'a>,
    /// Events of this name are outlined.
    pub highlighted_name: Option<u32>,
    /// The lane may belong to another view.
    pub selection: Option<(NodeId, Event)>,
    /// Events of the selection's lane, with arrows to it.
    pub waited_for: Vec<Event>,
    /// A stretch of a row to frame, on the shared clock.
    pub target: Option<(NodeId, Span)>,
}

impl<'a> Look<'a> {
    /// Events in their class's colour, and nothing selected.
    pub fn plain(
        classes: [Color; CLASSES],
        label: impl Fn(u32, u32) -> &'a str + Sync + 'a,
    ) -> Self {
        Self {
            classes,
            waiting_class: None,
            tints_neighbours: false,
            companion_classes: classes,
            mark_classes: classes,
            label: Box::new(label),
            recolor: None,
            mark_label: Box::new(|_, _| ""),
            highlighted_name: None,
            selection: None,
            waited_for: Vec::new(),
            target: None,
        }
    }
}
