//! Annotations: the list of a trace's notes.

use egui::{Align, Frame, Margin, ScrollArea, Ui, vec2};

use crate::state::{
    Annotation, Availability, Document, Emptiness, PanelId, PanelInfo, ProjectCommand, TabGroup,
};
use crate::text::format;
use crate::text::names::clipped;
use crate::trace::TimedTrace;
use crate::ui::widgets::{Icon, ListRow, hint, symbol_button};
use crate::ui::{LARGE, MEDIUM, Panel, PanelContext, ROW};

#[derive(Default)]
pub struct AnnotationsPanel;

impl Panel for AnnotationsPanel {
    type Document = dyn Document;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("annotations"),
        title: "Annotations",
        meaning: "Your notes on this trace",
        group: Some(TabGroup::Data),
        time: None,
    };

    fn availability(document: &dyn Document) -> Availability {
        match document.timeline() {
            Some(_) => Availability::OnRequest,
            None => Availability::Unlisted(Emptiness {
                title: "No annotations",
                advice: "An annotation is pinned to a time, and this document has none.",
            }),
        }
    }

    fn show(&mut self, ui: &mut Ui, document: &dyn Document, context: &mut PanelContext<'_>) {
        let (Some(tab), Some(timeline)) = (context.state.tab(), document.timeline()) else {
            return;
        };
        let trace = timeline.trace();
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
                        for note in &notes[in_view] {
                            let size = vec2(ui.available_width(), ROW);
                            ui.allocate_ui_with_layout(
                                size,
                                egui::Layout::left_to_right(Align::Center),
                                |ui| show_note(ui, note, &trace, context),
                            );
                        }
                    },
                );
            });
    }
}

fn show_note(ui: &mut Ui, note: &Annotation, trace: &TimedTrace, context: &mut PanelContext<'_>) {
    let theme = context.theme;
    let title = clipped(&note.title, 80);
    ui.spacing_mut().button_padding.x = 2.0;
    let (id, rect) = ui.allocate_space(vec2(18.0, 18.0));
    let verb = if note.is_hidden { "Show" } else { "Hide" };
    let eye = Icon::Eye {
        is_open: !note.is_hidden,
    };
    if eye
        .button(ui, theme, rect, id, &format!("{verb} {title}"))
        .clicked()
    {
        context.send(ProjectCommand::Edit(Box::new(Annotation {
            is_hidden: !note.is_hidden,
            ..note.clone()
        })));
    }
    if symbol_button(ui, "×", &format!("Delete {title}"), true) {
        context.send(ProjectCommand::Delete(note.id));
    }
    let text = clipped(&note.text, 300).replace('\n', " ");
    let name = if text.is_empty() {
        title
    } else {
        format!("{title}: {text}")
    };
    let time = format!(
        "at {}",
        format::duration(note.pin.time - trace.span().start, trace.trace().clock())
    );
    let row = ListRow {
        is_clickable: true,
        ..ListRow::new(theme, &name, &time)
    };
    if row.show(ui, theme).clicked() {
        context.send(ProjectCommand::Reveal(note.id));
    }
}
