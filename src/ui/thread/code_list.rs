//! What the lists of instructions and of source share. Only the rows in view are laid out.

use std::ops::Range;

use egui::{Align, Rect, Ui, UiBuilder};

use crate::analysis::thread::syntax::Word;
use crate::draw::{Color, Theme};
use crate::state::Scroll;
use crate::state::thread::{List, ThreadCommand, ThreadDocument};
use crate::trace::thread::TokenType;
use crate::ui::intents::Intents;
use crate::ui::style::{CODE, ROW};
use crate::ui::widgets::{SCROLLBAR_WIDTH, SPLITTER_REACH, keyboard, scrollbar, text_in};
use crate::view::thread::token_color;

pub const DIGIT_WIDTH: f32 = 7.3;

const HEAT_WIDTH: f32 = 6.0;
pub const TRACK_WIDTH: f32 = HEAT_WIDTH + SCROLLBAR_WIDTH - 1.0;

/// No pane is wider, and laying out a minified line whole would take long.
pub const LONGEST_TEXT: usize = 400;

/// Scrolls a list that fills the rest of `ui`. `heat` is where along it the cost lies and how much,
/// both from 0 to 1. Returns a `Ui` for the rows, and each position in view with its place.
pub fn scrolled_rows(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    list: List,
    heat: impl Iterator<Item = (f32, f32)>,
    intents: &mut Intents,
) -> (Ui, Vec<(usize, Rect)>) {
    let body = ui.available_rect_before_wrap();
    let scroll = document.scroll_of(list);
    let (rows, track) = body.split_left_right_at_x(body.right() - TRACK_WIDTH);
    let in_view = f64::from(rows.height().max(0.0) / ROW);
    if in_view != scroll.in_view {
        intents.send(ThreadCommand::Resize(list, in_view));
    }
    for (along, heat) in heat.filter(|&(_, heat)| heat > 0.0 && scroll.total > in_view) {
        let top = (track.top() + along * (track.height() - 2.0)).round();
        let color = theme.warning.with_alpha(0.15 + 0.85 * heat.sqrt());
        ui.painter().rect_filled(
            track
                .with_max_x(track.left() + HEAT_WIDTH)
                .with_min_y(top)
                .with_max_y(top + 2.0),
            0,
            color,
        );
    }
    let wheel = if ui.rect_contains_pointer(body) {
        ui.input(|input| input.smooth_scroll_delta.y)
    } else {
        0.0
    };
    let moved = keyboard::rows_to_follow(ui, rows) - f64::from(wheel / ROW);
    let moved = (moved != 0.0).then_some(scroll.top + moved);
    let name = if list == List::Source {
        "Scroll the source"
    } else {
        "Scroll the instructions"
    };
    let scrolled = Scroll { in_view, ..scroll };
    // The list is filled after the dock, and would lie over the splitter at its edge.
    let mut inside = ui.new_child(UiBuilder::new().id_salt("scrollbar"));
    inside.shrink_clip_rect(body.with_max_x(body.right() - SPLITTER_REACH));
    let bar = track.with_min_x(track.left() + HEAT_WIDTH - 1.0);
    if let Some(top) = scrollbar(&inside, theme, name, bar, scrolled).or(moved) {
        intents.send(ThreadCommand::Scroll(list, top));
    }
    let mut child = ui.new_child(UiBuilder::new().max_rect(rows));
    child.shrink_clip_rect(rows);
    let place = |position: usize| {
        let top = rows.top() + ((position as f64 - scroll.top) as f32 * ROW).round();
        (position, rows.with_min_y(top).with_max_y(top + ROW))
    };
    (
        child,
        (scroll.top as usize..(scroll.top + in_view).ceil().min(scroll.total) as usize)
            .map(place)
            .collect(),
    )
}

/// Tints a row, with a stripe at its left edge.
pub fn mark_row(ui: &Ui, theme: &Theme, rect: Rect, color: Color, is_strong: bool) {
    ui.painter().rect_filled(
        rect,
        0,
        if is_strong {
            theme.selected(color)
        } else {
            color.over(theme.background, 0.1)
        },
    );
    ui.painter()
        .rect_filled(rect.with_max_x(rect.left() + 3.0), 0, color);
}

/// A line of code in its syntax colours, which fade where it never ran.
pub fn code_in(
    ui: &Ui,
    theme: &Theme,
    rect: Rect,
    text: &str,
    words: Vec<(Word, Range<usize>)>,
    is_faded: bool,
) {
    let advance = ui.fonts_mut(|fonts| fonts.glyph_width(&CODE, '0'));
    let mut left = rect.left();
    for (word, range) in words {
        // Fills are too faint as text, so each is mixed with the text's own colour.
        let of_token = |kind| token_color(theme, kind).over(theme.text, 0.7);
        let color = match word {
            Word::Plain => theme.text,
            Word::Keyword => theme.accent,
            Word::Number => of_token(TokenType::Vmem),
            Word::Text | Word::VectorRegister => of_token(TokenType::Valu),
            Word::ScalarRegister | Word::Call => of_token(TokenType::Lds),
            Word::Comment => theme.weak_text,
        };
        let color = if is_faded {
            color.over(theme.weak_text, 0.3).over(theme.background, 0.8)
        } else {
            color
        };
        let shown = text[range.clone()].replace('\t', "    ");
        let right = left + advance * shown.chars().count() as f32;
        if right
            + if range.end < text.len() {
                2.0 * advance
            } else {
                0.0
            }
            > rect.right()
        {
            text_in(
                ui,
                rect.with_min_x(left),
                Align::Min,
                text[range.start..].replace('\t', "    "),
                CODE,
                color,
            );
            return;
        }
        // Words recur from frame to frame of a scroll, while whole lines would each be shaped anew.
        let galley = ui.painter().layout_no_wrap(shown, CODE, color.into());
        ui.painter().galley(
            egui::pos2(left, rect.center().y - galley.size().y / 2.0),
            galley,
            color.into(),
        );
        left = right;
    }
}
