//! Saying, at the right of the tabs, which run, tracks and times a panel's figures are of.

use egui::{RichText, Ui};

use crate::state::system::SystemDocument;
use crate::text::format::counted;
use crate::ui::{MEDIUM, PanelContext, show_counted_run};

/// `tracks` are how many count, and 0 stands for all.
pub fn show_scope(
    ui: &mut Ui,
    document: &SystemDocument,
    tracks: usize,
    is_updating: bool,
    context: &mut PanelContext<'_>,
) {
    let has_range = document.range.span().is_some();
    ui.add_space(MEDIUM);
    let mut includes = document.options.includes_overlap;
    let hint = "Also count the events that lie partly outside the range, at their whole length";
    if has_range
        && ui
            .checkbox(&mut includes, "Include overlapping")
            .on_hover_text(hint)
            .changed()
    {
        context
            .intents
            .change_system(document, |options| options.includes_overlap = includes);
    }
    let tracks = if tracks == 0 {
        "All tracks".to_owned()
    } else {
        counted(tracks as u64, "selected track")
    };
    let times = if has_range {
        "in the range"
    } else if document.choices.is_empty() {
        "whole trace"
    } else {
        "start to end"
    };
    let text = if is_updating {
        RichText::new("Updating…").color(context.theme.warning)
    } else {
        RichText::new(format!("{tracks}, {times}")).weak()
    };
    ui.add(egui::Label::new(text.small()).truncate());
    show_counted_run(ui, context.theme, document);
}
