//! The colours and labels of each timeline view, and the colour lookups that all views share.

use crate::analysis::thread::plot::Hue;
use crate::draw::{Color, Theme};
use crate::state::thread::{Document, ViewKind};
use crate::trace::thread::{Mark, MarkKind, TokenId, TokenType, WaveState, kernel_class};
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
    /// In a lane of marks, an event's name is an index into this.
    pub marks: &'a [Mark],
    /// Events of this name are outlined.
    pub highlighted_name: Option<u32>,
    /// The lane may belong to another view.
    pub selection: Option<(NodeId, Event)>,
    /// Events of the selection's lane, with arrows to it.
    pub waited_for: Vec<Event>,
    /// A stretch of a row to frame, on the shared clock.
    pub target: Option<(NodeId, Span)>,
}

pub fn token_color(theme: &Theme, kind: TokenType) -> Color {
    theme.tokens[kind.name()]
}

/// The colour in a legend. Waits stall from start to end, so they are only ever seen dimmed.
pub fn token_swatch(theme: &Theme, document: &Document, kind: TokenType) -> Color {
    let color = token_color(theme, kind);
    let is_dimmed =
        document.thread.details.records_stall && document.stack.contains(ViewKind::ComputeUnit);
    if kind == TokenType::Immed && is_dimmed {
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

pub fn mark_color(theme: &Theme, kind: MarkKind) -> Color {
    match kind {
        MarkKind::Data | MarkKind::ImmediateData | MarkKind::Event => theme.text,
        MarkKind::TrapData | MarkKind::Point => theme.warning,
        MarkKind::Function => kernel_color(theme, 6),
        MarkKind::Kernel => kernel_color(theme, 5),
        MarkKind::Scope => kernel_color(theme, 3),
        MarkKind::Dispatch => theme.accent,
        MarkKind::PacketLoss => theme.error,
    }
}

/// Once the palette has run out, it comes round again in other shades.
pub fn hue_color(theme: &Theme, hue: Hue) -> Color {
    match hue {
        Hue::State(WaveState::Idle) | Hue::Total => theme.weak_text,
        Hue::State(state) => state_color(theme, state),
        Hue::Kernel(id) => kernel_color(theme, kernel_class(id)),
        Hue::Nth(nth) => {
            let shades = [
                (theme.background, 1.0),
                (theme.background, 0.65),
                (theme.strong_text, 0.6),
                (theme.weak_text, 0.5),
            ];
            let (other, share) = shades[nth / theme.kernels.len() % shades.len()];
            kernel_color(theme, nth as u32).over(other, share)
        }
    }
}

fn palette(color: impl Fn(u32) -> Color) -> [Color; CLASSES] {
    std::array::from_fn(|class| color(class as u32))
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
            marks: &[],
            highlighted_name: None,
            selection: None,
            waited_for: Vec::new(),
            target: None,
        }
    }

    pub fn of(document: &'a Document, view: ViewKind, theme: &Theme) -> Self {
        let thread = &*document.thread;
        let selection = &document.selection;
        let target = document
            .target
            .map(|wave| (thread.wave(wave).0, thread.wave_span(wave)));
        let own = if view == ViewKind::Global {
            let kernels = &document.short_kernel_names;
            let label = |kernel, _| kernels.get(&kernel).map_or("", String::as_str);
            Self {
                tints_neighbours: true,
                target: target.and_then(|(slot, span)| Some((slot.occupancy?, span))),
                ..Self::plain(palette(|class| kernel_color(theme, class)), label)
            }
        } else {
            let label = |line, _| {
                thread
                    .details
                    .isa
                    .get(line)
                    .and_then(|row| row.text.as_deref())
                    .unwrap_or_default()
            };
            let retired = selection.wait.iter().flat_map(|wait| &wait.retired);
            let token_of = |ordinal| {
                thread.token(TokenId {
                    ordinal,
                    ..selection.token?
                })
            };
            Self {
                waiting_class: (view == ViewKind::ComputeUnit).then_some(TokenType::Immed as usize),
                highlighted_name: selection.line,
                waited_for: retired
                    .filter_map(|operation| token_of(operation.ordinal))
                    .collect(),
                target: target.map(|(slot, span)| (slot.node, span)),
                ..Self::plain(
                    palette(|class| token_color(theme, TokenType::from_class(class))),
                    label,
                )
            }
        };
        Self {
            companion_classes: palette(|class| state_color(theme, WaveState::from_class(class))),
            mark_classes: palette(|class| mark_color(theme, MarkKind::from_class(class))),
            marks: &thread.details.marks,
            selection: selection
                .token
                .and_then(|id| Some((thread.wave(id.wave).0.node, thread.token(id)?))),
            ..own
        }
    }
}
