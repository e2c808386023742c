//! The side panel's sections on what is selected: search, the token, its waits, and the history.

use egui::Ui;

use super::isa_row::text_of;
use super::tooltip;
use crate::analysis::thread::token_facts;
use crate::analysis::thread::waits::{WaitGroup, wait_rows_of_line};
use crate::draw::Theme;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::text::format;
use crate::trace::thread::TokenId;
use crate::ui::intents::Intents;
use crate::ui::style::{CODE, ROW, SMALL};
use crate::ui::widgets::{ListRow, number, search_field, section_title, symbol_button};
use crate::view::thread::token_swatch;

const HISTORY_IN_VIEW: f32 = 5.5;

pub fn search(ui: &mut Ui, document: &ThreadDocument, intents: &mut Intents) {
    let selection = &document.selection;
    let mut text = document.selection.search.clone();
    section_title(ui, "Search the ISA");
    ui.horizontal(|ui| {
        let width = ui.available_width() - 54.0;
        if let Some(is_forward) = search_field(
            ui,
            &mut text,
            "Text to find",
            width,
            !selection.matches.is_empty(),
        ) {
            intents.send(SelectionCommand::NextMatch { is_forward });
        }
    });
    if !selection.search.trim().is_empty() {
        let count = format::counted(selection.matches.len() as u64, "line");
        let current = document
            .selected_row()
            .and_then(|row| selection.matches.binary_search(&row).ok());
        ui.weak(current.map_or(format!("Found in {count}"), |index| {
            format!("{} of {count}", format::grouped(index as u64 + 1))
        }));
    }
    if text != selection.search {
        intents.send(SelectionCommand::Search(text));
    }
}

/// A clickable line of the ISA with a figure.
pub fn instruction_row(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    line: u32,
    figure: &str,
    is_chosen: bool,
) -> egui::Response {
    let isa = &document.thread.details.isa;
    let text = isa.get(line).map_or("", text_of);
    let digits = isa
        .rows()
        .last()
        .map_or(0, |last| last.line.to_string().len());
    let name = format!("{line:>digits$} {text:.200}");
    let fill = is_chosen.then(|| theme.selected(theme.highlight));
    let row = ListRow {
        name_font: CODE,
        fill,
        is_clickable: true,
        ..ListRow::new(theme, &name, figure)
    };
    row.show(ui, theme).on_hover_ui(|ui| {
        ui.monospace(&name);
    })
}

pub fn selected(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    let selection = &document.selection;
    let Some((id, token)) = selection
        .token
        .and_then(|id| Some((id, token_facts(&document.thread, id)?)))
    else {
        return selection
            .line
            .into_iter()
            .for_each(|line| waits_of_line(ui, theme, document, line, intents));
    };
    section_title(ui, "Selected token");
    let text = text_of(token.instruction);
    let swatch = Some(token_swatch(theme, document, token.kind));
    let row = ListRow {
        swatch,
        name_font: CODE,
        is_clickable: true,
        ..ListRow::new(theme, text, "")
    };
    if row
        .show(ui, theme)
        .on_hover_text(format!("{text}\nClick to zoom to it."))
        .clicked()
    {
        intents.send(SelectionCommand::ZoomTo);
    }
    ui.horizontal(|ui| {
        let mut iteration = token.iteration;
        ui.weak("Iteration")
            .on_hover_text("How often the wave ran this line before");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if number(ui, "Go to iteration", &mut iteration, 0..=u32::MAX.into()) {
                intents.send(SelectionCommand::Iteration(iteration));
            }
        });
    });
    tooltip::token_figures(ui, theme, document, &token);
    if let Some(wait) = &selection.wait {
        waited_for(ui, theme, document, id, wait, intents);
    }
}

fn waited_for(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    id: TokenId,
    wait: &WaitGroup,
    intents: &mut Intents,
) {
    section_title(ui, "It waited for");
    for (index, operation) in wait.retired.iter().enumerate() {
        let charged = if index + 1 == wait.retired.len() {
            format!("{} cyc", format::grouped(wait.cycles))
        } else {
            String::new()
        };
        if instruction_row(ui, theme, document, operation.line, &charged, false).clicked() {
            intents.send(SelectionCommand::GoToToken(TokenId {
                ordinal: operation.ordinal,
                ..id
            }));
        }
    }
    match wait.lead {
        Some(lead) => {
            ListRow::fact(
                theme,
                "Last one to the wait",
                &format!("{} cyc", format::grouped(lead.0)),
            )
            .show(ui, theme);
        }
        None => {
            ui.weak("Nothing: it keeps its own stall.");
        }
    }
}

/// Over all waves in scope: the group of a wait, or the waits for an operation.
fn waits_of_line(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    line: u32,
    intents: &mut Intents,
) {
    let rows = document
        .totals
        .latest()
        .map_or(Vec::new(), |totals| wait_rows_of_line(totals, line));
    let Some(first) = rows.first() else { return };
    section_title(
        ui,
        &format!(
            "Line {line} {}",
            if first.wait_line == line {
                "waits for"
            } else {
                "is waited for by"
            }
        ),
    );
    for row in &rows {
        let stall = format!("{} cyc", format::grouped(row.stall));
        let Some(memory_line) = row.memory_line else {
            ListRow::new(
                theme,
                &format!("Nothing, {}", format::counted(row.count, "time")),
                &stall,
            )
            .show(ui, theme);
            continue;
        };
        let other = if row.wait_line == line {
            memory_line
        } else {
            row.wait_line
        };
        let response = instruction_row(
            ui,
            theme,
            document,
            other,
            if row.mean_lead.is_some() { &stall } else { "" },
            false,
        );
        if response
            .on_hover_text(format::counted(row.count, "time"))
            .clicked()
        {
            intents.send(SelectionCommand::RevealLine(other));
        }
        if let Some(lead) = row.mean_lead {
            let figure = format!("{} cyc", format::grouped(lead));
            let fact = ListRow {
                indent: 2.0 * SMALL,
                ..ListRow::fact(theme, "Load to wait, mean", &figure)
            };
            fact.show(ui, theme)
                .on_hover_text("From the start of the last-issued operation to that of the wait");
        }
    }
}

pub fn history(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    let history = &document.selection.history;
    let position = document.selection.history_position;
    if history.is_empty() {
        return;
    }
    ui.horizontal(|ui| {
        ui.vertical(|ui| section_title(ui, "History"));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Max), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding.x = 2.0;
            for (symbol, name, wanted) in [
                ("→", "Forward", position + 1),
                ("←", "Back", position.wrapping_sub(1)),
            ] {
                if symbol_button(ui, symbol, name, wanted < history.len()) {
                    intents.send(SelectionCommand::History(wanted));
                }
            }
        });
    });
    let list = egui::ScrollArea::vertical()
        .id_salt("history")
        .max_height(HISTORY_IN_VIEW * ROW)
        .min_scrolled_height(HISTORY_IN_VIEW * ROW);
    list.show_rows(ui, ROW - 2.0, history.len(), |ui, in_view| {
        for index in in_view.map(|from_latest| history.len() - 1 - from_latest) {
            let thread = &document.thread;
            let id = history[index];
            let Some(token) = thread.token(id) else {
                continue;
            };
            let start = token.start + thread.trace.node(thread.wave(id.wave).0.node).offset
                - thread.details.span.start;
            if instruction_row(
                ui,
                theme,
                document,
                token.name,
                &format!("at {}", format::grouped(start.0)),
                index == position,
            )
            .clicked()
            {
                intents.send(SelectionCommand::History(index));
            }
        }
    });
}
