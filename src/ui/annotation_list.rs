//! The list of a trace's annotations.

use egui::{Align, Frame, Margin, ScrollArea, Ui, vec2};

use super::controls::symbol_button;
use super::icons::Icon;
use super::intents::Intents;
use super::style::{LARGE, MEDIUM, ROW};
use super::widgets::{ListRow, hint};
use crate::state::{Annotation, ProjectCommand, State};
use crate::text::format;
use crate::text::names::clipped;

pub fn show(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let (Some(tab), Some(trace)) = (state.tab(), state.content().map(|content| content.trace()))
    else {
        return;
    };
    let theme = state.settings.theme.theme();
    let mut notes = Vec::from_iter(&tab.project.notes.annotations);
    notes.sort_by_key(|note| note.pin.time);
    Frame::NONE
        .inner_margin(Margin::symmetric(LARGE as i8, MEDIUM as i8))
        .show(ui, |ui| {
            if notes.is_empty() {
                return hint(
                    ui,
                    "No annotations yet. Point at the timeline and press N, or click Add note.",
                );
            }
            ui.spacing_mut().item_spacing = vec2(MEDIUM, 2.0);
            ScrollArea::vertical().auto_shrink(false).show_rows(
                ui,
                ROW,
                notes.len(),
                |ui, in_view| {
                    for &note in &notes[in_view] {
                        ui.allocate_ui_with_layout(
                            vec2(ui.available_width(), ROW),
                            egui::Layout::left_to_right(Align::Center),
                            |ui| {
                                ui.spacing_mut().button_padding.x = 2.0;
                                let title = clipped(&note.title, 80);
                                let (id, rect) = ui.allocate_space(vec2(18.0, 18.0));
                                let name = format!(
                                    "{} {title}",
                                    if note.is_hidden { "Show" } else { "Hide" }
                                );
                                if (Icon::Eye {
                                    is_open: !note.is_hidden,
                                })
                                .button(ui, theme, rect, id, &name)
                                .clicked()
                                {
                                    intents.send(ProjectCommand::Edit(Box::new(Annotation {
                                        is_hidden: !note.is_hidden,
                                        ..note.clone()
                                    })));
                                }
                                if symbol_button(ui, "×", &format!("Delete {title}"), true) {
                                    intents.send(ProjectCommand::Delete(note.id));
                                }
                                let name = format!(
                                    "{title}{}{}",
                                    if note.text.is_empty() { "" } else { ": " },
                                    clipped(&note.text, 300).replace('\n', " ")
                                );
                                let time = format!(
                                    "at {}",
                                    format::duration(
                                        note.pin.time - trace.span().start,
                                        trace.trace().clock()
                                    )
                                );
                                if (ListRow {
                                    is_clickable: true,
                                    ..ListRow::new(theme, &name, &time)
                                })
                                .show(ui, theme)
                                .clicked()
                                {
                                    intents.send(ProjectCommand::Reveal(note.id));
                                }
                            },
                        );
                    }
                },
            );
        });
}
