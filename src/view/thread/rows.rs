//! The rows of a thread trace as a [`Scene`].

use super::colors::{kernel_color, mark_color, state_color, token_color};
use crate::draw::{Color, Theme};
use crate::state::RowsId;
use crate::state::thread::{TOKEN_ROWS, ThreadDocument, WAVE_ROWS};
use crate::trace::CLASSES;
use crate::trace::thread::{MarkKind, TokenId, TokenType, WaveState};
use crate::view::look::Look;
use crate::view::scene::{Scene, gutter_width};
use crate::view::time_area::{TimeArea, VALUE_GUTTER};

pub fn rows_scene<'a>(
    document: &'a ThreadDocument,
    id: RowsId,
    time_area: TimeArea<'a>,
) -> Scene<'a> {
    let rows = document.rows(id);
    Scene {
        trace: &document.thread.trace,
        rows: rows.in_view().collect(),
        label_lengths: rows.label_lengths(),
        look: Look::of(document, id, time_area.theme),
        time_area,
        draws_every_event: false,
    }
}

/// All open panels get one gutter, so that a time lies at one place in all of them. In points.
pub fn shared_gutter(document: &ThreadDocument) -> f32 {
    let rows = document
        .stack
        .shown()
        .filter_map(|panel| panel.info.time?.rows);
    rows.map(|id| gutter_width(document.rows(id)))
        .fold(VALUE_GUTTER, f32::max)
}

fn palette(color: impl Fn(u32) -> Color) -> [Color; CLASSES] {
    std::array::from_fn(|class| color(class as u32))
}

impl<'a> Look<'a> {
    fn of(document: &'a ThreadDocument, rows: RowsId, theme: &Theme) -> Self {
        let thread = &*document.thread;
        let selection = &document.selection;
        let target = document
            .target
            .map(|wave| (thread.wave(wave).0, thread.wave_span(wave)));
        let own = if rows == WAVE_ROWS {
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
                waiting_class: (rows == TOKEN_ROWS).then_some(TokenType::Immed as usize),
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
            mark_label: Box::new(|index, class| {
                let mark = thread.details.marks.get(index as usize);
                mark.filter(|mark| mark.kind as u32 == class)
                    .map_or("", |mark| &mark.name)
            }),
            selection: selection
                .token
                .and_then(|id| Some((thread.wave(id.wave).0.node, thread.token(id)?))),
            ..own
        }
    }
}
