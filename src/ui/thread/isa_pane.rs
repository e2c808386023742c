//! The pane of the disassembly, with the cost of each line and the target wave's arrows.

use egui::{Align, Layout, Rect, RichText, Ui};

use super::code_list::{TRACK_WIDTH, scrolled_rows};
use super::isa_columns::Columns;
use super::isa_heading;
use super::isa_row::{InstructionRow, part_colors, selected_text};
use crate::draw::{DrawList, Theme};
use crate::gpu::CanvasId;
use crate::state::Pane;
use crate::state::thread::{
    CostMode, Entry, Folding, Hovered, List, SelectionCommand, ThreadCommand, ThreadDocument,
};
use crate::trace::thread::TokenType;
use crate::ui::canvas::{add_canvas, px_from_points};
use crate::ui::intents::Intents;
use crate::ui::style::ROW;
use crate::ui::widgets::{
    FOLDED_HEIGHT, band, chip_label, choice, clipped_child, dock, folded_pane, header, number,
    quiet_button,
};
use crate::view::thread::{ArrowGutter, token_color};

const TITLES_HEIGHT: f32 = 22.0;
const LEGEND_WIDTH: f32 = 190.0;

/// Returns the line under the pointer.
pub fn show(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    intents: &mut Intents,
) -> Option<Hovered> {
    let listing = &document.listing;
    let mut room = ui.available_rect_before_wrap();
    if let Some(lack) = super::source_pane::lack_of_source(document) {
        let folded = room.with_min_y(room.bottom() - FOLDED_HEIGHT);
        folded_pane(ui, theme, folded, lack.title, lack.advice);
        room.max.y = folded.top();
    }
    let ui = &mut clipped_child(ui, "instructions", room);
    ui.spacing_mut().item_spacing.y = 0.0;
    header(ui, theme, |ui| {
        dock::grip(ui, theme, Pane::Instructions);
        show_options(ui, theme, document, intents);
    });
    let titles = band(ui, TITLES_HEIGHT);
    let columns = Columns::new(
        titles.with_max_x(titles.right() - TRACK_WIDTH).x_range(),
        document,
    );
    columns.show_header(ui, theme, titles, listing.options, intents);

    let heat = listing
        .heat
        .iter()
        .enumerate()
        .map(|(cell, &heat)| ((cell as f32 + 0.5) / listing.heat.len() as f32, heat));
    let (mut list, rows) = scrolled_rows(ui, theme, document, List::Instructions, heat, intents);
    let mut hovered = None;
    for (position, rect) in rows {
        match listing.order.entry_at(position) {
            Entry::Heading(section) => isa_heading::show(
                &list,
                theme,
                document,
                section,
                rect.with_min_x(columns.text().min),
                intents,
            ),
            Entry::Row(row) => {
                if list.rect_contains_pointer(rect) {
                    hovered = Some(Hovered::Row(row));
                }
                InstructionRow {
                    theme,
                    document,
                    columns: &columns,
                    row,
                    rect,
                }
                .show(&mut list, intents);
            }
        }
    }
    if listing.options.is_in_program_order() {
        draw_arrows(&list, theme, document, &columns);
    }
    let wants_copy = ui.input(|input| input.events.contains(&egui::Event::Copy))
        && !ui.ctx().text_edit_focused();
    if let Some(text) = wants_copy.then(|| selected_text(document)).flatten() {
        ui.ctx().copy_text(text);
    }
    hovered
}

fn show_options(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    let mut options = document.listing.options;
    ui.label(RichText::new(Pane::Instructions.title()).color(theme.strong_text));
    if !document.flow.sections.is_empty() && options.is_in_program_order() {
        let verb = if document.listing.folded.is_empty() {
            "Fold"
        } else {
            "Unfold"
        };
        if quiet_button(ui, verb)
            .on_hover_text("All loops, the prologue and the epilogue")
            .clicked()
        {
            intents.send(ThreadCommand::Fold(Folding::ToggleAll));
        }
    }
    if document.thread.details.pc_sampling {
        if ui
            .checkbox(&mut options.shows_addresses, "Addresses")
            .changed()
        {
            intents.send(ThreadCommand::SetListing(options));
        }
        return;
    }
    let chosen = choice(
        ui,
        "How costs are added up",
        160.0,
        options.mode,
        || CostMode::ALL,
        |mode| mode.title().to_owned(),
    );
    options.mode = chosen.unwrap_or(options.mode);
    let mut iteration = document.selection.iteration;
    if options.mode == CostMode::Iteration
        && number(ui, "Iteration listed", &mut iteration, 0..=u32::MAX.into())
    {
        intents.send(SelectionCommand::Iteration(iteration));
    }
    let hidden = egui::Checkbox::new(&mut options.shows_hidden, "Hidden latency");
    ui.add_enabled(options.mode.has_hidden(), hidden)
        .on_hover_text("A column of the cost during which the SIMD did other work anyway")
        .on_disabled_hover_text("Hidden latency is worked out for sums and means");
    ui.checkbox(&mut options.shows_addresses, "Addresses");
    if document.listing_is_updating() {
        ui.label(RichText::new("Updating…").small().color(theme.warning));
    }
    if ui.available_width() >= LEGEND_WIDTH {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (name, color) in part_colors(theme).into_iter().rev() {
                chip_label(ui, theme, name, color);
            }
        });
    }
    if options != document.listing.options {
        intents.send(ThreadCommand::SetListing(options));
    }
}

fn draw_arrows(ui: &Ui, theme: &Theme, document: &ThreadDocument, columns: &Columns) {
    let scale = ui.pixels_per_point();
    let mut list = DrawList::default();
    let hovered = if let Some(Hovered::Row(row)) = document.selection.hovered {
        Some(row)
    } else {
        None
    };
    let lit: Vec<usize> = hovered.into_iter().chain(document.selected_row()).collect();
    let kinds = [
        (&document.arrows.branches, TokenType::Next),
        (&document.arrows.waits, TokenType::Vmem),
    ];
    for ((arrows, kind), span) in kinds.into_iter().zip(columns.gutters) {
        let gutter = ArrowGutter {
            rect: px_from_points(Rect::from_x_y_ranges(span, ui.max_rect().y_range()), scale),
            top_row: document.listing.scroll.top,
            row_height: ROW * scale,
            pixels_per_point: scale,
        };
        let color = token_color(theme, kind);
        gutter.draw(
            arrows,
            |row| document.listing.position_of(row),
            &lit,
            [
                color.over(theme.background, 0.55),
                color.over(theme.strong_text, 0.8),
            ],
            &mut list,
        );
    }
    add_canvas(ui.painter(), CanvasId("arrows", 0), ui.max_rect(), list);
}
