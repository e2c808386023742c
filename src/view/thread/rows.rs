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
        let mut look = if rows == WAVE_ROWS {
            Self::of_waves(document, theme)
        } else {
            Self::of_tokens(document, rows, theme)
        };
        look.companion_classes = palette(|class| state_color(theme, WaveState::from_class(class)));
        look.mark_classes = palette(|class| mark_color(theme, MarkKind::from_class(class)));
        look.mark_label = Box::new(|index, class| {
            // Shader data has its value where other marks have their index.
            let mark = thread.details.marks.get(index as usize);
            mark.filter(|mark| mark.kind as u32 == class)
                .map_or("", |mark| &mark.name)
        });
        if let Some(id) = document.selection.token {
            let (slot, _) = thread.wave(id.wave);
            look.selection = thread.token(id).map(|token| (slot.node, token));
        }
        look
    }

    /// A wave's name is the id of its kernel.
    fn of_waves(document: &'a ThreadDocument, theme: &Theme) -> Self {
        let label = |kernel, _| {
            document
                .short_kernel_names
                .get(&kernel)
                .map_or("", String::as_str)
        };
        let mut look = Self::plain(palette(|class| kernel_color(theme, class)), label);
        look.tints_neighbours = true;
        if let Some(wave) = document.target {
            let (slot, _) = document.thread.wave(wave);
            look.target = slot
                .occupancy
                .map(|lane| (lane, document.thread.wave_span(wave)));
        }
        look
    }

    /// A token's name is its line of the ISA.
    fn of_tokens(document: &'a ThreadDocument, rows: RowsId, theme: &Theme) -> Self {
        let thread = &*document.thread;
        let selection = &document.selection;
        let label = |line, _| {
            thread
                .details
                .isa
                .get(line)
                .and_then(|row| row.text.as_deref())
                .unwrap_or_default()
        };
        let mut look = Self::plain(
            palette(|class| token_color(theme, TokenType::from_class(class))),
            label,
        );
        look.waiting_class = (rows == TOKEN_ROWS).then_some(TokenType::Immed as usize);
        look.highlighted_name = selection.line;
        if let (Some(id), Some(wait)) = (selection.token, &selection.wait) {
            let retired = wait.retired.iter().map(|operation| TokenId {
                ordinal: operation.ordinal,
                ..id
            });
            look.waited_for = retired.filter_map(|id| thread.token(id)).collect();
        }
        if let Some(wave) = document.target {
            let (slot, _) = thread.wave(wave);
            look.target = Some((slot.node, thread.wave_span(wave)));
        }
        look
    }
}
