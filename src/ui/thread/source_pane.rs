//! The pane of the source code, with the cost of each line.

use egui::{Align, Rect, RichText, ScrollArea, Ui, WidgetInfo, vec2};

use super::advice::NO_DEBUG_INFORMATION;
use super::code_list::{DIGIT_WIDTH, LONGEST_TEXT, code_in, mark_row, scrolled_rows};
use crate::analysis::thread::source::{Place, text_of};
use crate::draw::Theme;
use crate::state::thread::{Hovered, List, SelectionCommand, ThreadCommand, ThreadDocument};
use crate::state::{Emptiness, Pane};
use crate::text::format;
use crate::trace::thread::Origin;
use crate::ui::intents::Intents;
use crate::ui::style::{CAPTION, CODE, MEDIUM, SMALL};
use crate::ui::widgets::{band, choice, dock, explain, header, keyboard, quiet_button, text_in};

/// `None` if there is a source file to show.
pub fn lack_of_source(document: &ThreadDocument) -> Option<Emptiness> {
    let files = 0..document.sources.paths.len();
    let rows = document.thread.details.isa.rows();
    let has_no_code = !rows.is_empty() && rows.iter().all(|row| row.label().is_some());
    let (title, advice) = if has_no_code {
        (
            "No source",
            "The capture lacks the code object of its kernel.",
        )
    } else if document.sources.is_empty() {
        ("No source", NO_DEBUG_INFORMATION)
    } else if matches!(document.thread.details.origin, Origin::Samples) {
        (
            "No copy of the source",
            "CSV and JSON name each instruction's source line, but only a ui_output folder holds the text.",
        )
    } else if files
        .into_iter()
        .all(|file| text_of(&document.thread, file).is_none())
    {
        (
            "No copy of the source",
            "Put the source files beside the .att files of a raw capture. A decoded folder has those that the profiler found at their paths.",
        )
    } else {
        return None;
    };
    Some(Emptiness { title, advice })
}

/// Returns the line under the pointer.
pub fn show(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    intents: &mut Intents,
) -> Option<Hovered> {
    let file = document.source.file?;
    ui.spacing_mut().item_spacing.y = 0.0;
    header(ui, theme, |ui| {
        dock::grip(ui, theme, Pane::Source);
        ui.label(RichText::new(Pane::Source.title()).color(theme.strong_text));
        show_options(ui, document, file, intents);
    });
    show_inline_stack(ui, theme, document, intents);
    let Some(text) = text_of(&document.thread, file) else {
        let path = &document.sources.paths[file];
        let explanation = format!(
            "The trace has no copy of {path}. A raw capture takes one from beside its .att files."
        );
        explain(ui, "No copy of this file", &explanation);
        return None;
    };
    show_lines(ui, theme, document, file, text, intents)
}

fn show_options(ui: &mut Ui, document: &ThreadDocument, file: usize, intents: &mut Intents) {
    let sources = &document.sources;
    let costs = &document.listing.sources;
    let mut options = document.listing.options;
    let by_cost = || {
        let mut files: Vec<usize> = (0..sources.paths.len()).collect();
        files.sort_by_cached_key(|&file| std::cmp::Reverse(costs.of_file(file)));
        files
    };
    let width = (ui.available_width() - 170.0).clamp(90.0, 260.0);
    if let Some(file) = choice(ui, "Source file", width, file, by_cost, |file| {
        sources.file_name(file).to_owned()
    }) {
        intents.send(SelectionCommand::ShowSource(costs.costliest_line(file)));
    }
    let hint = "Count a wait's stall on the source line of the load that it waited for";
    if !document.thread.details.pc_sampling
        && ui
            .checkbox(&mut options.charges_waits_to_loads, "Waits at their loads")
            .on_hover_text(hint)
            .changed()
    {
        intents.send(ThreadCommand::SetListing(options));
    }
}

/// From the kernel's own line down to the innermost. It keeps its height, so that the lines below
/// stay put.
fn show_inline_stack(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    let frames = document
        .selected_row()
        .map_or(&[][..], |row| document.sources.frames(row));
    let rect = band(ui, 22.0);
    ui.painter()
        .hline(rect.x_range(), rect.bottom() - 0.5, (1.0, theme.grid));
    if frames.is_empty() {
        let hint = "Click a line to pin its instructions";
        text_in(
            ui,
            rect.shrink2(vec2(MEDIUM, 0.0)),
            Align::Min,
            hint,
            CAPTION,
            theme.weak_text,
        );
        return;
    }
    let mut ui = ui.new_child(
        egui::UiBuilder::new()
            .max_rect(rect)
            .layout(egui::Layout::left_to_right(Align::Center)),
    );
    ui.spacing_mut().item_spacing.x = 0.0;
    ui.spacing_mut().button_padding = vec2(SMALL, 1.0);
    ui.style_mut().always_scroll_the_only_direction = true;
    ScrollArea::horizontal()
        .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
        .show(&mut ui, |ui| {
            for (depth, &place) in frames.iter().rev().enumerate() {
                ui.label(RichText::new(if depth == 0 { " " } else { "›" }).weak());
                let color = if Some(place.file) == document.source.file {
                    theme.text
                } else {
                    theme.weak_text
                };
                let text = RichText::new(document.sources.describe(place))
                    .small()
                    .color(color);
                if quiet_button(ui, text)
                    .on_hover_text(&document.sources.paths[place.file])
                    .clicked()
                {
                    intents.send(SelectionCommand::ShowSource(place));
                }
            }
        });
}

fn show_lines(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    file: usize,
    text: &str,
    intents: &mut Intents,
) -> Option<Hovered> {
    let selection = &document.selection;
    let costs = &document.listing.sources;
    let lines = &document.source.lines;
    let [cost_name, unit] = document.cost_words();
    let most = costs.of_line(costs.costliest_line(file)).max(1);
    let heat = costs.lines_of(file).iter().map(|&(line, cycles)| {
        (
            line as f32 / lines.len() as f32,
            cycles as f32 / most as f32,
        )
    });
    let (ui, rows) = scrolled_rows(
        ui,
        theme,
        document,
        List::Source,
        heat.filter(|&(along, _)| along <= 1.0),
        intents,
    );
    let frames_of = |row: Option<usize>| row.map_or(&[][..], |row| document.sources.frames(row));
    let hovered = frames_of(if let Some(Hovered::Row(row)) = selection.hovered {
        Some(row)
    } else {
        None
    });
    let [number_width, cost_width] = [lines.len().to_string(), format::grouped(most)]
        .map(|text| text.len().max(3) as f32 * DIGIT_WIDTH + 1.5 * MEDIUM);
    let mut under_pointer = None;
    for (position, rect) in rows {
        let place = Place {
            file,
            line: position as u32 + 1,
        };
        let (range, mut lexer) = lines[position].clone();
        let whole_line = text.get(range).unwrap_or_default();
        let cycles = costs.of_line(place);
        let line = &whole_line[..whole_line.floor_char_boundary(LONGEST_TEXT)];
        let is_pinned = selection.pinned == Some(place);
        let response = keyboard::row(&ui, rect, ui.scope_id().with(position));
        let name = || {
            format!(
                "Source line {}, {} {unit}",
                place.line,
                format::grouped(cycles)
            )
        };
        response.widget_info(|| WidgetInfo::selected(egui::Role::Row, true, is_pinned, name()));
        if is_pinned {
            mark_row(&ui, theme, rect, theme.accent, true);
        } else if frames_of(document.selected_row()).contains(&place) {
            mark_row(&ui, theme, rect, theme.highlight, true);
        } else if hovered.contains(&place) {
            mark_row(&ui, theme, rect, theme.accent, false);
        } else if response.hovered() {
            ui.painter().rect_filled(rect, 0, theme.raised);
        }
        let (number, rest) = rect.split_left_right_at_x(rect.left() + number_width);
        let (cost, code): (Rect, Rect) =
            rest.split_left_right_at_x(rest.left() + cost_width + MEDIUM);
        text_in(
            &ui,
            number.shrink2(vec2(SMALL, 0.0)),
            Align::Max,
            place.line.to_string(),
            CODE,
            theme.weak_text,
        );
        if cycles > 0 {
            let cost = cost.shrink2(vec2(SMALL, 2.0));
            let bar = cost
                .with_min_x(cost.right() - (cost.width() * cycles as f32 / most as f32).max(1.0));
            ui.painter()
                .rect_filled(bar, 0, theme.warning.with_alpha(0.3));
            text_in(
                &ui,
                cost.shrink2(vec2(SMALL, 0.0)),
                Align::Max,
                format::grouped(cycles),
                CODE,
                theme.text,
            );
        }
        code_in(
            &ui,
            theme,
            code.shrink2(vec2(SMALL, 0.0)),
            line,
            lexer.words(line),
            false,
        );
        if response.hovered() {
            under_pointer = Some(Hovered::Source(place));
        }
        keyboard::context_menu(&response, |ui| {
            if ui.button("Copy this line").clicked() {
                ui.ctx().copy_text(whole_line.to_owned());
            }
        });
        let response = response.on_hover_ui_at_pointer(|ui| {
            ui.monospace(line.trim_start());
            let instructions = format::counted(
                document.sources.rows_of(place).count() as u64,
                "instruction",
            );
            ui.weak(format!(
                "{instructions}, with a {cost_name} of {}",
                format::share_of(cycles, document.listing.total_latency)
            ));
        });
        if response.clicked() {
            intents.send(SelectionCommand::Pin(place));
        }
    }
    under_pointer
}
