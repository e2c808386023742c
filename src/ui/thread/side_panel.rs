//! The side bar of a thread trace: its facts, its costliest lines, and the legend.

use super::operands;
use std::cmp::Reverse;

use egui::Ui;

use super::{selection_panel, wave_picker};
use crate::draw::Theme;
use crate::state::OfferedPanel;
use crate::state::thread::{COMPUTE_UNIT, SelectionCommand, ThreadDocument};
use crate::text::{format, names};
use crate::trace::thread::{Alignment, TokenType, WaveState, kernel_class};
use crate::ui::intents::Intents;
use crate::ui::widgets::{ListRow, section_title};
use crate::view::thread::{kernel_color, state_color, token_color, token_swatch};

/// The panels that colour waves by their kernel, or count them.
const KERNEL_PANELS: [&str; 3] = ["global", "dispatches", "occupancy"];

pub fn show(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    if !document.thread.details.pc_sampling {
        facts(ui, theme, document);
    }
    ui.scope(|ui| wave_picker::show(ui, theme, document, intents));

    if !document.thread.details.isa.rows().is_empty() {
        selection_panel::search(ui, document, intents);
        costliest_lines(ui, theme, document, intents);
    }
    // What comes and goes has ids of its own, so that a field below it keeps the keyboard.
    ui.push_id("operand", |ui| operands::list(ui, theme, document, intents));
    ui.push_id("selected", |ui| {
        selection_panel::selected(ui, theme, document, intents)
    });
    ui.push_id("history", |ui| {
        selection_panel::history(ui, theme, document, intents)
    });
    let is_of_kernels = |panel: &OfferedPanel| KERNEL_PANELS.contains(&panel.info.id.0);
    if document.thread.token_count() > 0 && !document.stack.open().all(is_of_kernels) {
        token_legend(ui, theme, document);
    }
    if document.stack.open().any(is_of_kernels) {
        kernel_legend(ui, theme, document);
    }
}

fn facts(ui: &mut Ui, theme: &Theme, document: &ThreadDocument) {
    let thread = &document.thread;
    let details = &document.thread.details;
    section_title(ui, "Trace");
    if let Some((id, kernel)) = details
        .kernels
        .iter()
        .min_by_key(|(_, kernel)| Reverse(kernel.waves))
    {
        let row = ListRow {
            name_color: theme.strong_text,
            ..ListRow::new(theme, &document.short_kernel_names[id], "")
        };
        kernel_name_row(ui, theme, row, &kernel.name);
    }
    let mut fact = |name: &str, figure: String, meaning: &str| {
        ListRow::fact(theme, name, &figure)
            .show(ui, theme)
            .on_hover_text(meaning);
    };
    fact(
        "GPU",
        details.isa.target.describe(),
        "As far as the capture names it",
    );
    if let Some(hz) = details.shader_hz {
        fact(
            "Clock",
            format!("{:.2} GHz", hz / 1e9),
            "The mean shader clock",
        );
    }
    if !details.span.is_empty() {
        let length = format::cycles_and_time(thread.length(), details.shader_hz);
        fact(
            if details.alignment.caveat().is_some() {
                "Longest engine"
            } else {
                "Length"
            },
            length,
            "From the first wave's start to the last one's end, on any CU",
        );
        let traced = thread.wave_count();
        let all = thread.occupancy_wave_count();
        let of_all = if all >= traced.into() {
            format!(" of {}", format::grouped(all))
        } else {
            String::new()
        };
        let waves = format!("{}{of_all}", format::grouped(traced));
        fact(
            "Traced waves",
            waves,
            "Instructions are traced on one CU of each engine; starts and ends on all of them",
        );
    }
    match details.alignment {
        Alignment::NotNeeded => {}
        Alignment::Offsets(_) => fact(
            "Engine clocks",
            "aligned".to_owned(),
            "Aligned by the clock pairs of realtime.json",
        ),
        _ => fact(
            "Engine clocks",
            "not aligned".to_owned(),
            "Each shader engine counts cycles from its own origin",
        ),
    }
}

fn kernel_name_row(ui: &mut Ui, theme: &Theme, row: ListRow<'_>, name: &str) {
    let response = ListRow {
        is_clickable: true,
        ..row
    }
    .show(ui, theme)
    .on_hover_ui(|ui| {
        ui.label(names::demangled(name));
        ui.weak("Click to copy.");
    });
    if response.clicked() {
        response.ctx.copy_text(names::demangled(name));
    }
}

/// Who launched the target wave, where its file says so.
fn costliest_lines(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    let listing = &document.listing;
    if !listing.costliest.is_empty() {
        section_title(ui, "Costliest lines");
    }
    for &row in &listing.costliest {
        let line = document.thread.details.isa.rows()[row].line;
        let latency = listing.costs[row].cost.latency;
        let share = format::percent(latency, listing.total_latency);
        let is_selected = document.selection.line == Some(line);
        let response =
            selection_panel::instruction_row(ui, theme, document, line, &share, is_selected);
        if response
            .on_hover_text(format!(
                "{} {}, {share} of all",
                format::grouped(latency),
                document.cost_words()[1]
            ))
            .clicked()
        {
            intents.send(SelectionCommand::RevealLine(line));
        }
    }
}

fn token_legend(ui: &mut Ui, theme: &Theme, document: &ThreadDocument) {
    let details = &document.thread.details;
    let mut counts: Vec<(TokenType, u64)> = TokenType::ALL
        .into_iter()
        .zip(details.tokens_by_class)
        .collect();
    counts[TokenType::None as usize].1 += details.tokens_of_unknown_type.values().sum::<u64>();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let entry = |ui: &mut Ui, color, name: &str, figure: &str, meaning: &str| {
        ListRow {
            swatch: Some(color),
            ..ListRow::new(theme, name, figure)
        }
        .show(ui, theme)
        .on_hover_text(meaning);
    };
    section_title(ui, "Tokens");
    for &(kind, count) in counts.iter().filter(|(_, count)| *count > 0) {
        entry(
            ui,
            token_swatch(theme, document, kind),
            kind.name(),
            &format::grouped(count),
            kind.meaning(),
        );
    }
    if !document.stack.is_shown(COMPUTE_UNIT) {
        return;
    }
    if details.records_stall {
        let meaning = "The part of a token before its pipe accepts it. Zoomed out, a pixel is dimmed from the top by its stalled share";
        entry(
            ui,
            theme.stalled(token_color(theme, counts[0].0)),
            "Dimmed: stalled",
            "",
            meaning,
        );
    }
    section_title(ui, "Wave state, below each row");
    for &state in &WaveState::ALL[1..] {
        entry(
            ui,
            state_color(theme, state),
            state.name(),
            "",
            state.meaning(),
        );
    }
}

fn kernel_legend(ui: &mut Ui, theme: &Theme, document: &ThreadDocument) {
    if !document.thread.details.kernels.is_empty() {
        section_title(ui, "Kernels");
    }
    for (id, kernel) in &document.thread.details.kernels {
        let swatch = Some(kernel_color(theme, kernel_class(*id)));
        let waves = format::counted(kernel.waves, "wave");
        let row = ListRow {
            swatch,
            ..ListRow::new(theme, &document.short_kernel_names[id], &waves)
        };
        kernel_name_row(ui, theme, row, &kernel.name);
    }
}
