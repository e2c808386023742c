//! What tells one timeline view from another: its colours and its labels.

use crate::draw::{Color, Theme};
use crate::state::{Document, ViewKind};
use crate::trace::thread::{TokenType, WaveState};
use crate::trace::{CLASSES, NodeId, Span};

pub struct Look<'a> {
    pub classes: [Color; CLASSES],
    /// The class whose events do nothing but wait, if there is one.
    pub waiting_class: Option<usize>,
    /// Whether bars that touch alternate in tint, which suits long events of one colour.
    pub tints_neighbours: bool,
    pub companion_classes: [Color; CLASSES],
    /// The text for an event's name.
    pub label: Box<dyn Fn(u32) -> &'a str + Sync + 'a>,
    /// Events of this name are outlined.
    pub highlighted_name: Option<u32>,
    /// On the shared clock. The lane may belong to another view.
    pub selection: Option<(NodeId, Span)>,
}

pub fn token_color(theme: &Theme, kind: TokenType) -> Color {
    theme.tokens[kind.name()]
}

/// The colour in a legend. Waits stall from start to end, so they are only ever seen dimmed.
pub fn token_swatch(theme: &Theme, document: &Document, kind: TokenType) -> Color {
    let color = token_color(theme, kind);
    if kind == TokenType::Immed && document.thread.details.records_stall {
        theme.stalled(color)
    } else {
        color
    }
}

pub fn state_color(theme: &Theme, state: WaveState) -> Color {
    theme.states[state.name()]
}

pub fn kernel_color(theme: &Theme, class: u32) -> Color {
    theme.kernels[class as usize % theme.kernels.len()]
}

fn palette(color: impl Fn(u32) -> Color) -> [Color; CLASSES] {
    std::array::from_fn(|class| color(class as u32))
}

impl<'a> Look<'a> {
    pub fn of(document: &'a Document, theme: &Theme) -> Self {
        let companion_classes = palette(|class| state_color(theme, WaveState::from_class(class)));
        let (isa, kernels) = (&document.thread.details.isa, &document.short_kernel_names);
        match document.view {
            ViewKind::ComputeUnit => Self {
                classes: palette(|class| token_color(theme, TokenType::from_class(class))),
                waiting_class: Some(TokenType::Immed as usize),
                tints_neighbours: false,
                companion_classes,
                label: Box::new(|line| isa.get(line).and_then(|row| row.text.as_deref()).unwrap_or_default()),
                highlighted_name: document.selected_line,
                selection: document.selection(),
            },
            ViewKind::Global => Self {
                classes: palette(|class| kernel_color(theme, class)),
                waiting_class: None,
                tints_neighbours: true,
                companion_classes,
                label: Box::new(|kernel| kernels.get(&kernel).map_or("", String::as_str)),
                highlighted_name: None,
                selection: document.selection(),
            },
        }
    }
}
