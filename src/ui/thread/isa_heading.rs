//! The line above a loop, the prologue or the epilogue, which folds it.

use egui::{Align, Rect, Ui, WidgetInfo, vec2};

use crate::analysis::thread::flow::{SectionKind, lines_in_words};
use crate::draw::Theme;
use crate::state::thread::{Folding, ThreadCommand, ThreadDocument};
use crate::ui::intents::Intents;
use crate::ui::style::{BODY, LARGE, SMALL};
use crate::ui::widgets::{keyboard, text_in};

/// For each loop around it.
const INDENT: f32 = 10.0;

pub fn show(
    ui: &Ui,
    theme: &Theme,
    document: &ThreadDocument,
    index: usize,
    rect: Rect,
    intents: &mut Intents,
) {
    let flow = &document.flow;
    let listing = &document.listing;
    let details = &document.thread.details;
    let section = &flow.sections[index];
    let is_folded = listing.folded.contains(&index);
    let name = format!(
        "{}, {}",
        flow.title_of(section),
        lines_in_words(&details.isa, &section.rows)
    );
    let mut figures = format!("{:.1}%", 100.0 * listing.sections.share_of(index));
    let counts_all_runs = !details.pc_sampling && listing.options.mode.has_hidden();
    if let Some(iterations) = listing
        .sections
        .iterations_in_words(index)
        .filter(|_| counts_all_runs)
    {
        figures += &format!(" · {iterations}");
    }
    let response = keyboard::row(ui, rect, ui.scope_id().with(("section", index)));
    response.widget_info(|| {
        WidgetInfo::selected(
            egui::Role::Button,
            true,
            is_folded,
            format!("{name}: {figures}"),
        )
    });
    let fill = if response.hovered() {
        theme.hovered
    } else {
        theme.raised
    };
    ui.painter()
        .rect_filled(rect.expand2(vec2(SMALL, -1.0)), 3, fill);
    let depth = match section.kind {
        SectionKind::Loop(own) => flow.loops.all[own].depth - 1,
        SectionKind::Phase(_) => 0,
    };
    let mut room = rect.with_min_x(rect.left() + INDENT * depth as f32);
    let title = format!("{} {name}", if is_folded { "▸" } else { "▾" });
    room.min.x += text_in(ui, room, Align::Min, title, BODY, theme.strong_text) + LARGE;
    text_in(ui, room, Align::Min, figures, BODY, theme.text);
    if response
        .on_hover_text("Its share of the latency and idle cycles. Click to fold or unfold it.")
        .clicked()
    {
        intents.send(ThreadCommand::Fold(Folding::Toggle(index)));
    }
}
