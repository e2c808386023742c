//! The disassembly with the cost of each line. Only the rows in view are laid out.

use egui::{Align, Rangef, Rect, Sense, Stroke, Ui, UiBuilder, WidgetInfo};

use super::actions::Intents;
use super::style::{CAPTION, CODE, LARGE, MEDIUM, ROW};
use super::widgets::{SCROLLBAR_WIDTH, Scrolled, scrollbar, text_in};
use crate::analysis::{format, names};
use crate::draw::Theme;
use crate::state::{Document, DocumentCommand};
use crate::trace::thread::{Cost, Instruction};

const HEADER_HEIGHT: f32 = 26.0;
const DIGIT_WIDTH: f32 = 7.3;
const NARROWEST_TEXT: f32 = 260.0;
const WIDEST_TEXT: f32 = 560.0;

struct Columns {
    line: Rangef,
    text: Rangef,
    hits: Rangef,
    latency: Rangef,
    share: Rangef,
    bar: Rangef,
    source: Rangef,
}

impl Columns {
    /// Figures get the width that they need; text gives way.
    fn new(span: Rangef, document: &Document) -> Self {
        let rows = document.thread.details.isa.rows();
        let width_of = |text: String| (text.len().max(6) as f32 * DIGIT_WIDTH).ceil();
        let line = width_of(rows.last().map_or(0, |row| row.line).to_string());
        let hits = width_of(format::grouped(document.thread.token_count()));
        let latency = width_of(format::grouped(document.total_latency)).max(72.0);
        let share = width_of(String::new());
        let spare = (span.span() - line - hits - latency - share - 7.0 * LARGE).max(0.0);
        let text = (spare * 0.58).clamp(NARROWEST_TEXT, WIDEST_TEXT).min(spare);
        let bar = ((spare - text) / 3.0).min(160.0);
        let mut left = span.min + MEDIUM;
        let [line, text, hits, latency, share, bar, source] =
            [line, text, hits, latency, share, bar, spare - text - bar].map(|width| {
                left += width + LARGE;
                Rangef::new(left - width - LARGE, left - LARGE)
            });
        Self { line, text, hits, latency, share, bar, source }
    }
}

pub fn show(ui: &mut Ui, theme: &Theme, document: &Document, intents: &mut Intents) {
    let (whole, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let (header, body) = whole.split_top_bottom_at_y(whole.top() + HEADER_HEIGHT);
    let (list, scroll_track) = body.split_left_right_at_x(body.right() - SCROLLBAR_WIDTH);
    let columns = Columns::new(list.x_range(), document);
    show_header(ui, theme, &columns, header);

    let details = &document.thread.details;
    let in_view = f64::from(list.height() / ROW);
    if in_view != document.isa_rows_in_view {
        intents.send(DocumentCommand::ResizeIsa(in_view));
    }
    let scrolled = Scrolled { offset: document.isa_top, in_view, total: details.isa.rows().len() as f64 };
    let wheel =
        if ui.rect_contains_pointer(body) { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    let wheeled = (wheel != 0.0).then(|| document.isa_top - f64::from(wheel / ROW));
    if let Some(row) = scrollbar(ui, theme, "Scroll the instructions", scroll_track, scrolled).or(wheeled) {
        intents.send(DocumentCommand::ScrollIsa(row));
    }

    let mut ui = ui.new_child(UiBuilder::new().max_rect(list));
    ui.shrink_clip_rect(list);
    let costliest = document.costliest_lines.first().and_then(|&line| details.isa.position_of(line));
    let row = Row {
        theme,
        columns: &columns,
        document,
        top_latency: costliest.map_or(1, |row| details.totals.by_row(&details.isa)[row].latency),
    };
    let rows = details
        .isa
        .rows()
        .iter()
        .zip(details.totals.by_row(&details.isa))
        .enumerate()
        .skip(document.isa_top as usize);
    for (position, (instruction, cost)) in rows.take(in_view as usize + 2) {
        let top = list.top() + ((position as f64 - document.isa_top) as f32 * ROW).round();
        if row.show(&ui, Rect::from_x_y_ranges(list.x_range(), top..=top + ROW), position, instruction, &cost)
        {
            intents.send(DocumentCommand::SelectLine(instruction.line));
        }
    }
}

fn show_header(ui: &Ui, theme: &Theme, columns: &Columns, rect: Rect) {
    for (span, align, title, meaning) in [
        (columns.line, Align::Max, "Line", "The index of the line in the disassembly"),
        (columns.text, Align::Min, "Instruction", "Click a line to outline its tokens on the timeline"),
        (columns.hits, Align::Max, "Hits", "How often all traced waves ran the line"),
        (columns.latency, Align::Max, "Latency, cyc", "The sum of its tokens' durations, stall included"),
        (columns.share, Align::Max, "Share", "Of the latency of all lines"),
        (columns.bar, Align::Min, "Cost", "Latency against the costliest line; the dimmed part is stall"),
        (columns.source, Align::Min, "Source", "Empty unless the kernel was built with debug information"),
    ] {
        let cell = Rect::from_x_y_ranges(span, rect.y_range());
        text_in(ui, cell, align, title, CAPTION, theme.weak_text);
        ui.interact(cell, ui.scope_id().with(title), Sense::hover()).on_hover_text(meaning);
    }
    ui.painter().hline(rect.x_range(), rect.bottom() - 0.5, Stroke::new(1.0, theme.grid));
}

struct Row<'a> {
    theme: &'a Theme,
    columns: &'a Columns,
    document: &'a Document,
    top_latency: u64,
}

impl Row<'_> {
    /// Says whether the row was clicked.
    fn show(&self, ui: &Ui, rect: Rect, position: usize, instruction: &Instruction, cost: &Cost) -> bool {
        let (theme, columns) = (self.theme, self.columns);
        let text = instruction.text.as_deref().unwrap_or("(not in the disassembly)").trim();
        let is_selected = self.document.selected_line == Some(instruction.line);
        let response = ui.interact(rect, ui.scope_id().with(position), Sense::CLICK);
        response.widget_info(|| {
            WidgetInfo::selected(egui::Role::Row, true, is_selected, format!("{} {text}", instruction.line))
        });
        let cell = |span: Rangef| Rect::from_x_y_ranges(span, rect.y_range());
        if is_selected {
            ui.painter().rect_filled(rect, 0, theme.selected(theme.highlight));
            ui.painter().rect_filled(cell(Rangef::new(rect.left(), rect.left() + 3.0)), 0, theme.highlight);
        } else if response.hovered() {
            ui.painter().rect_filled(rect, 0, theme.raised);
        }
        text_in(ui, cell(columns.line), Align::Max, instruction.line.to_string(), CODE, theme.weak_text);
        if let Some(label) = instruction.label() {
            text_in(
                ui,
                cell(columns.text),
                Align::Min,
                format!("; {}", names::demangled(label)),
                CODE,
                theme.accent,
            );
        } else {
            let (mnemonic, operands) = text.split_at(text.find(' ').unwrap_or(text.len()));
            let [strong, plain] =
                if cost.hits > 0 { [theme.strong_text, theme.text] } else { [theme.weak_text; 2] };
            let width = text_in(ui, cell(columns.text), Align::Min, mnemonic, CODE, strong);
            text_in(
                ui,
                cell(Rangef::new(columns.text.min + width, columns.text.max)),
                Align::Min,
                operands,
                CODE,
                plain,
            );
            text_in(
                ui,
                cell(columns.source),
                Align::Min,
                names::short_source(&instruction.source),
                CAPTION,
                theme.weak_text,
            );
        }
        if cost.hits > 0 {
            let share = format::percent(cost.latency, self.document.total_latency);
            text_in(ui, cell(columns.hits), Align::Max, format::grouped(cost.hits), CODE, theme.text);
            text_in(ui, cell(columns.latency), Align::Max, format::grouped(cost.latency), CODE, theme.text);
            text_in(ui, cell(columns.share), Align::Max, share, CODE, theme.weak_text);
            self.show_bar(ui, cell(columns.bar).shrink2(egui::vec2(0.0, 6.0)), cost);
        }
        response.on_hover_ui_at_pointer(|ui| self.describe(ui, text, instruction, cost)).clicked()
    }

    fn show_bar(&self, ui: &Ui, room: Rect, cost: &Cost) {
        let width = (room.width() * cost.latency as f32 / self.top_latency as f32).max(1.0);
        let stalled = width * (cost.stall as f32 / cost.latency.max(1) as f32).min(1.0);
        let (stall, issue) =
            room.with_max_x(room.left() + width).split_left_right_at_x(room.left() + stalled);
        ui.painter().rect_filled(stall, 0, self.theme.stalled(self.theme.accent));
        ui.painter().rect_filled(issue, 0, self.theme.accent);
    }

    fn describe(&self, ui: &mut Ui, text: &str, instruction: &Instruction, cost: &Cost) {
        ui.monospace(text);
        if cost.hits > 0 {
            let mean = |cycles: u64| cycles as f64 / cost.hits as f64;
            let stall = format!(", of which {:.1} stalled", mean(cost.stall));
            let stall = if self.document.thread.details.records_stall { stall.as_str() } else { "" };
            ui.label(format!("{:.1} cyc a hit{stall}", mean(cost.latency)));
        }
        for frame in instruction.source.split(" -> ").filter(|frame| !frame.is_empty()) {
            ui.weak(frame);
        }
    }
}
