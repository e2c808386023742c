//! The choice of dispatch, the facts of the trace, its costliest lines, and the legend.

use std::cmp::Reverse;

use egui::{Frame, Margin, ScrollArea, Ui};

use super::actions::Intents;
use super::style::{CODE, ROW};
use super::tooltip;
use super::widgets::{ListRow, section_title};
use crate::analysis::{format, names, token_facts};
use crate::draw::Theme;
use crate::read::Located;
use crate::state::{Command, Document, DocumentCommand, Tab, ViewKind};
use crate::trace::thread::{Alignment, TokenType, WaveState, kernel_class};
use crate::trace::{Clock, Ticks};
use crate::view::{kernel_color, state_color, token_color, token_swatch};

const DISPATCHES_IN_VIEW: f32 = 6.5;

fn choice_of(tab: &Tab) -> Option<&Located> {
    tab.located.as_ref().filter(|located| located.dispatches.len() > 1)
}

pub fn has_content(tab: &Tab, document: Option<&Document>) -> bool {
    document.is_some() || choice_of(tab).is_some()
}

pub fn show(ui: &mut Ui, theme: &Theme, tab: &Tab, document: Option<&Document>, intents: &mut Intents) {
    let content = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        if let Some(located) = choice_of(tab) {
            dispatches(ui, theme, located, intents);
        }
        let Some(document) = document else { return };
        facts(ui, theme, document);
        if document.view == ViewKind::ComputeUnit && document.thread.token_count() > 0 {
            costliest_lines(ui, theme, document, intents);
            selected_token(ui, theme, document, intents);
            token_legend(ui, theme, document);
        } else {
            kernel_legend(ui, theme, document);
            selected_token(ui, theme, document, intents);
        }
    };
    let margin = Margin { left: 12, right: 12, top: 0, bottom: 12 };
    ScrollArea::vertical()
        .auto_shrink(false)
        .show(ui, |ui| Frame::NONE.inner_margin(margin).show(ui, content));
}

fn dispatches(ui: &mut Ui, theme: &Theme, located: &Located, intents: &mut Intents) {
    section_title(ui, "Dispatches");
    let list = ScrollArea::vertical().id_salt("dispatches").max_height(DISPATCHES_IN_VIEW * ROW);
    list.show_rows(ui, ROW - 2.0, located.dispatches.len(), |ui, in_view| {
        for (index, dispatch) in in_view.clone().zip(&located.dispatches[in_view]) {
            let name = dispatch.number().map_or(dispatch.name.clone(), |number| format!("Dispatch {number}"));
            let agent = dispatch.agent().map_or(String::new(), |agent| format!("agent {agent}"));
            let fill = (index == located.chosen).then(|| theme.selected(theme.accent));
            let row = ListRow { fill, is_clickable: true, ..ListRow::new(theme, &name, &agent) };
            if row.show(ui, theme).on_hover_text(&dispatch.name).clicked() && index != located.chosen {
                intents.send(Command::ChooseDispatch(index));
            }
        }
    });
}

fn facts(ui: &mut Ui, theme: &Theme, document: &Document) {
    let (thread, details) = (&document.thread, &document.thread.details);
    section_title(ui, "Trace");
    if let Some((id, kernel)) = details.kernels.iter().min_by_key(|(_, kernel)| Reverse(kernel.waves)) {
        let row = ListRow {
            name_color: theme.strong_text,
            ..ListRow::new(theme, &document.short_kernel_names[id], "")
        };
        kernel_name_tools(&row.show(ui, theme), &kernel.name);
    }
    let mut fact = |name: &str, figure: String, meaning: &str| {
        drop(ListRow::fact(theme, name, &figure).show(ui, theme).on_hover_text(meaning))
    };
    let rate = details.shader_hz.map_or(String::new(), |hz| format!(" at {:.2} GHz", hz / 1e9));
    fact(
        "GPU",
        format!("gfx{}{rate}", details.gfxip),
        "The GPU's generation, and its mean shader clock where that was recorded",
    );
    if !details.span.is_empty() {
        let length = format::cycles_and_time(thread.length(), details.shader_hz);
        fact(
            if details.alignment.caveat().is_some() { "Longest engine" } else { "Length" },
            length,
            "From the first wave's start to the last one's end, on any CU",
        );
        let (traced, all) = (thread.wave_count(), thread.occupancy_wave_count());
        let of_all =
            if all >= traced.into() { format!(" of {}", format::grouped(all)) } else { String::new() };
        let waves = format!("{}{of_all}", format::grouped(traced));
        fact(
            "Traced waves",
            waves,
            "Instructions are traced on one CU of each engine; starts and ends on all of them",
        );
    }
    match details.alignment {
        Alignment::NotNeeded => {}
        Alignment::Offsets(_) => {
            fact("Engine clocks", "aligned".to_owned(), "Aligned by the clock pairs of realtime.json")
        }
        _ => fact(
            "Engine clocks",
            "not aligned".to_owned(),
            "Each shader engine counts cycles from its own origin",
        ),
    }
}

fn kernel_name_tools(response: &egui::Response, name: &str) {
    let response = response.interact(egui::Sense::CLICK).on_hover_ui(|ui| {
        ui.label(names::demangled(name));
        ui.weak("Click to copy.");
    });
    if response.clicked() {
        response.ctx.copy_text(names::demangled(name));
    }
}

fn costliest_lines(ui: &mut Ui, theme: &Theme, document: &Document, intents: &mut Intents) {
    let details = &document.thread.details;
    section_title(ui, "Costliest lines");
    let digits = document.costliest_lines.iter().max().map_or(0, |line| line.to_string().len());
    for position in document.costliest_lines.iter().filter_map(|&line| details.isa.position_of(line)) {
        let (instruction, latency) =
            (&details.isa.rows()[position], details.totals.by_row(&details.isa)[position].latency);
        let (text, share) = (
            instruction.text.as_deref().unwrap_or("unknown"),
            format::percent(latency, document.total_latency),
        );
        let fill =
            (document.selected_line == Some(instruction.line)).then(|| theme.selected(theme.highlight));
        let name = format!("{:>digits$} {text}", instruction.line);
        let row = ListRow { name_font: CODE, fill, is_clickable: true, ..ListRow::new(theme, &name, &share) };
        let response = row.show(ui, theme).on_hover_ui(|ui| {
            ui.monospace(text);
            let cycles = format::duration(Ticks(latency.cast_signed()), Clock::Cycles);
            ui.weak(format!("Line {}: {cycles}, {share} of the latency of all waves", instruction.line));
        });
        if response.clicked() {
            intents.send(DocumentCommand::RevealLine(instruction.line));
        }
    }
}

fn selected_token(ui: &mut Ui, theme: &Theme, document: &Document, intents: &mut Intents) {
    let Some(token) = document.selected_token.and_then(|id| token_facts(&document.thread, id)) else {
        return;
    };
    section_title(ui, "Selected token");
    let text = token.instruction.text.as_deref().unwrap_or_default();
    let swatch = Some(token_swatch(theme, document, token.kind));
    let row = ListRow { swatch, name_font: CODE, is_clickable: true, ..ListRow::new(theme, text, "") };
    if row.show(ui, theme).on_hover_text(format!("{text}\nClick to zoom to it.")).clicked() {
        intents.send(DocumentCommand::ZoomToSelection);
    }
    tooltip::token_figures(ui, theme, document, &token);
}

fn token_legend(ui: &mut Ui, theme: &Theme, document: &Document) {
    let details = &document.thread.details;
    let mut counts: Vec<(TokenType, u64)> = TokenType::ALL.into_iter().zip(details.tokens_by_class).collect();
    counts[TokenType::None as usize].1 += details.tokens_of_unknown_type.values().sum::<u64>();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let entry = |ui: &mut Ui, color, name: &str, figure: &str, meaning: &str| {
        ListRow { swatch: Some(color), ..ListRow::new(theme, name, figure) }
            .show(ui, theme)
            .on_hover_text(meaning);
    };
    section_title(ui, "Tokens");
    for &(kind, count) in counts.iter().filter(|(_, count)| *count > 0) {
        entry(ui, token_swatch(theme, document, kind), kind.name(), &format::grouped(count), kind.meaning());
    }
    if details.records_stall {
        let meaning = "The part of a token before its pipe accepts it. Zoomed out, a pixel is dimmed from the top by its stalled share";
        entry(ui, theme.stalled(token_color(theme, counts[0].0)), "Dimmed: stalled", "", meaning);
    }
    section_title(ui, "Wave state, below each row");
    for &state in &WaveState::ALL[1..] {
        entry(ui, state_color(theme, state), state.name(), "", state.meaning());
    }
}

fn kernel_legend(ui: &mut Ui, theme: &Theme, document: &Document) {
    if !document.thread.details.kernels.is_empty() {
        section_title(ui, "Kernels");
    }
    for (id, kernel) in &document.thread.details.kernels {
        let (swatch, waves) =
            (Some(kernel_color(theme, kernel_class(*id))), format::counted(kernel.waves, "wave"));
        let row = ListRow { swatch, ..ListRow::new(theme, &document.short_kernel_names[id], &waves) };
        kernel_name_tools(&row.show(ui, theme), &kernel.name);
    }
}
