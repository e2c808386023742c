//! One line of the disassembly.

use egui::{Align, Layout, Rect, RichText, Ui, UiBuilder, WidgetInfo, vec2};

use super::code_list::{LONGEST_TEXT, code_in, mark_row};
use super::isa_columns::{Columns, align_of};
use super::operands;
use super::tooltip::Card;
use crate::analysis::system::samples::REASONS;
use crate::analysis::thread::syntax::isa_words;
use crate::draw::{Color, Theme};
use crate::state::thread::{Column, CostMode, Hovered, SelectionCommand, ThreadDocument};
use crate::text::{format, names};
use crate::trace::thread::{Instruction, WaveState};
use crate::ui::intents::Intents;
use crate::ui::style::{CAPTION, CODE, SMALL};
use crate::ui::widgets::{keyboard, symbol_button, text_in};
use crate::view::thread::state_color;

const STEPPER_WIDTH: f32 = 44.0;

/// The parts of a cost, in the order of a bar.
pub fn part_colors(theme: &Theme) -> [(&'static str, Color); 3] {
    [
        ("Issue", WaveState::Exec),
        ("Stall", WaveState::Stall),
        ("Idle", WaveState::Idle),
    ]
    .map(|(name, it)| (name, state_color(theme, it)))
}

pub fn text_of(instruction: &Instruction) -> &str {
    instruction
        .text
        .as_deref()
        .unwrap_or("(not in the disassembly)")
        .trim()
}

/// The marked lines, or else the selected one.
pub fn selected_text(document: &ThreadDocument) -> Option<String> {
    let lines = document
        .selection
        .marked_lines
        .clone()
        .or(document.selection.line.map(|line| line..=line))?;
    let rows = document
        .thread
        .details
        .isa
        .rows()
        .iter()
        .filter(|row| lines.contains(&row.line));
    Some(rows.map(text_of).collect::<Vec<_>>().join("\n"))
}

pub struct InstructionRow<'a> {
    pub theme: &'a Theme,
    pub document: &'a ThreadDocument,
    pub columns: &'a Columns,
    /// In the ISA.
    pub row: usize,
    pub rect: Rect,
}

impl InstructionRow<'_> {
    fn instruction(&self) -> &Instruction {
        &self.document.thread.details.isa.rows()[self.row]
    }

    pub fn show(&self, ui: &mut Ui, intents: &mut Intents) {
        let selection = &self.document.selection;
        let instruction = self.instruction();
        let line = instruction.line;
        let is_hovered = ui.rect_contains_pointer(self.rect);
        let is_selected = selection.line == Some(line)
            || selection
                .marked_lines
                .as_ref()
                .is_some_and(|it| it.contains(&line));
        let response = keyboard::row(ui, self.rect, ui.scope_id().with(self.row));
        response.widget_info(|| {
            WidgetInfo::selected(
                egui::Role::Row,
                true,
                is_selected,
                format!("{line} {}", text_of(instruction)),
            )
        });
        self.show_fill(ui, is_selected, is_hovered);
        for &(column, span) in &self.columns.spans {
            let mut cell = Rect::from_x_y_ranges(span, self.rect.y_range());
            let has_stepper = (is_hovered || selection.line == Some(line))
                && self.document.listing.costs[self.row].cost.hits > 0
                && instruction.samples.is_none();
            if column == Column::Text && has_stepper {
                let stepper;
                (cell, stepper) = cell.split_left_right_at_x(cell.right() - STEPPER_WIDTH);
                self.show_stepper(ui, stepper, intents);
            }
            self.show_cell(ui, column, cell);
        }

        keyboard::context_menu(&response, |ui| {
            let copied = [
                ("Copy this line", Some(text_of(instruction).to_owned())),
                ("Copy the selected lines", selected_text(self.document)),
            ];
            operands::offer_to_follow(ui, self.document, self.row, intents);
            for (name, text) in copied
                .into_iter()
                .filter_map(|(name, text)| Some((name, text?)))
            {
                if ui.button(name).clicked() {
                    ui.ctx().copy_text(text);
                }
            }
        });
        let pointed = response.interact_pointer_pos().and_then(|point| {
            operands::at(ui, self.document, self.row, self.columns.text(), point.x)
        });
        if response
            .on_hover_ui_at_pointer(|ui| self.describe(ui))
            .clicked()
        {
            let extends = ui.input(|input| input.modifiers.shift);
            intents.send(match pointed {
                _ if extends => SelectionCommand::ExtendTo(line),
                Some(operand) => SelectionCommand::Operand {
                    row: self.row,
                    operand,
                },
                None => SelectionCommand::Line(line),
            });
        }
    }

    fn show_fill(&self, ui: &Ui, is_selected: bool, is_hovered: bool) {
        let theme = self.theme;
        let selection = &self.document.selection;
        let frames = self.document.sources.frames(self.row);
        if is_selected {
            mark_row(ui, theme, self.rect, theme.highlight, true);
        } else if selection
            .pinned
            .is_some_and(|place| frames.contains(&place))
        {
            mark_row(ui, theme, self.rect, theme.accent, true);
        } else if matches!(selection.hovered, Some(Hovered::Source(place)) if frames.contains(&place))
        {
            mark_row(ui, theme, self.rect, theme.accent, false);
        } else if selection.matches.binary_search(&self.row).is_ok() {
            mark_row(ui, theme, self.rect, theme.warning, false);
        } else if is_hovered {
            ui.painter().rect_filled(self.rect, 0, theme.raised);
        }
    }

    fn show_stepper(&self, ui: &mut Ui, rect: Rect, intents: &mut Intents) {
        let builder = UiBuilder::new()
            .id_salt(("step", self.row))
            .max_rect(rect)
            .layout(Layout::left_to_right(Align::Center));
        let mut ui = ui.new_child(builder);
        let line = self.instruction().line;
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 2.0;
        for (symbol, which, is_forward) in [("←", "Previous", false), ("→", "Next", true)] {
            if symbol_button(
                &mut ui,
                symbol,
                &format!("{which} execution of line {line} in the target wave"),
                true,
            ) {
                intents.send(SelectionCommand::StepExecution { line, is_forward });
            }
        }
    }

    fn show_cell(&self, ui: &Ui, column: Column, cell: Rect) {
        let theme = self.theme;
        let instruction = self.instruction();
        let listing = &self.document.listing;
        let plain = |text: String, font, color| {
            text_in(ui, cell, align_of(column), text, font, color);
        };
        match (column, instruction.label()) {
            (Column::Line, _) => plain(instruction.line.to_string(), CODE, theme.weak_text),
            (Column::Address, _) => plain(
                format!("{}:{:#x}", instruction.code_object, instruction.address),
                CODE,
                theme.weak_text,
            ),
            (Column::Text, Some(label)) => plain(
                format!("; {:.LONGEST_TEXT$}", names::demangled(label)),
                CODE,
                theme.strong_text,
            ),
            (Column::Text, None) => {
                let text = text_of(instruction);
                let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
                operands::mark(ui, theme, self.document, self.row, cell);
                let cell = self.show_if_spill(ui, cell);
                code_in(
                    ui,
                    theme,
                    cell,
                    text,
                    isa_words(text),
                    listing.costs[self.row].cost.hits == 0,
                );
            }
            (Column::Source, None) => plain(
                names::short_source(&instruction.source).to_owned(),
                CAPTION,
                theme.weak_text,
            ),
            (Column::Live, Some(_)) => {}
            (Column::Live, None) => self.show_live(ui, cell),
            (Column::Bar, _) => self.show_bar(ui, cell.shrink2(vec2(0.0, 5.0))),
            _ => match listing.figure(&self.document.thread.details.isa, self.row, column) {
                Some(0) => plain(
                    "0".to_owned(),
                    CODE,
                    theme.weak_text.over(theme.background, 0.55),
                ),
                Some(figure) => plain(
                    format::grouped(figure),
                    CODE,
                    if column == Column::Charged {
                        theme.warning
                    } else {
                        theme.text
                    },
                ),
                None => {}
            },
        }
    }

    /// Returns the room that is left.
    fn show_if_spill(&self, ui: &Ui, cell: Rect) -> Rect {
        if !self.document.registers.is_spill(self.row) {
            return cell;
        }
        let width = text_in(ui, cell, Align::Max, "spill", CAPTION, self.theme.error);
        cell.with_max_x(cell.right() - width - SMALL)
    }

    /// The bars of all rows make a curve.
    fn show_live(&self, ui: &Ui, cell: Rect) {
        let live = &self.document.listing.live;
        let peak = self.document.registers.peak_row.map_or(0, |row| live[row]);
        let share = (live[self.row] as f32 / peak.max(1) as f32).min(1.0);
        ui.painter().rect_filled(
            cell.with_min_x(cell.right() - share * cell.width()),
            0,
            self.theme.accent.with_alpha(0.14),
        );
        let color = if live[self.row] == peak {
            self.theme.warning
        } else {
            self.theme.weak_text
        };
        text_in(
            ui,
            cell,
            Align::Max,
            live[self.row].to_string(),
            CODE,
            color,
        );
    }

    fn show_bar(&self, ui: &Ui, room: Rect) {
        let listing = &self.document.listing;
        let mut left = room.left();
        let cost = listing.costs[self.row].cost;
        for (cycles, (_, color)) in [cost.issue(), cost.stall.min(cost.latency), cost.idle]
            .into_iter()
            .zip(part_colors(self.theme))
        {
            let width = room.width() * cycles as f32 / listing.longest_bar.max(1) as f32;
            // A line that ran at all shows.
            let width = if cycles > 0 && left == room.left() {
                width.max(1.0)
            } else {
                width
            };
            ui.painter()
                .rect_filled(room.with_min_x(left).with_max_x(left + width), 0, color);
            left += width;
        }
    }

    fn describe(&self, ui: &mut Ui) {
        let document = self.document;
        let instruction = self.instruction();
        let listing = &document.listing;
        let mut card = Card::new(ui, self.theme, document);
        let cost = listing.costs[self.row].cost;
        card.title(RichText::new(format!("{:.LONGEST_TEXT$}", text_of(instruction))).monospace());
        if let Some(sampled) = &instruction.samples {
            card.fact(
                "Samples",
                &format::share_of(sampled.count(), listing.total_latency),
            );
            for ((reason, _), &count) in REASONS
                .iter()
                .zip(&sampled.reasons)
                .filter(|(_, count)| **count > 0)
            {
                card.fact(reason, &format::share_of(count, sampled.count()));
            }
        } else if cost.hits > 0 {
            card.fact(
                "Latency",
                &format::share_of(cost.latency, listing.total_latency),
            );
            if matches!(listing.options.mode, CostMode::Sum | CostMode::WaveSum) {
                card.fact(
                    "For each hit",
                    &format!("{:.1} cyc", cost.latency as f64 / cost.hits as f64),
                );
            }
        }
        if let Some(&hidden) = listing.hidden.get(self.row).filter(|_| cost.hits > 0) {
            card.fact(
                "Not hidden",
                &format::grouped((cost.latency + cost.idle).saturating_sub(hidden)),
            );
        }
        if let Some(memory) = listing.memory.get(&instruction.line) {
            card.fact(
                "Memory latency",
                &format!("{:.0} ± {:.0} cyc", memory.mean, memory.error),
            );
            card.fact(
                "Its deviation",
                &format!(
                    "{:.0} cyc over {}",
                    memory.deviation,
                    format::counted(memory.count as u64, "run")
                ),
            );
            card.fact(
                "Their issue, stall",
                &format!("{:.1}, {:.1} cyc", memory.mean_issue, memory.mean_stall),
            );
        }
        if let Some(live) = document.registers.live.get(self.row) {
            card.fact("Live", &live.in_words());
        }
        for (depth, &place) in document.sources.frames(self.row).iter().enumerate() {
            card.fact(
                if depth == 0 { "Source" } else { "inlined at" },
                &document.sources.describe(place),
            );
        }
    }
}
