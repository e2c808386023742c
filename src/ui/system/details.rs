//! Event Details, and the lists of facts that Track Details has too.

use egui::{Align, Frame, Label, Margin, RichText, Role, ScrollArea, Ui, WidgetInfo, vec2};

use super::SystemView;
use super::actions::OPEN_WAVES;
use crate::analysis::system::{EventDetails, Section};
use crate::state::system::SystemCommand;
use crate::text::format::{self, exact_nanoseconds};
use crate::text::names::clipped;
use crate::trace::system::{Facts, LocatedEvent};
use crate::trace::{Clock, Span};
use crate::ui::intents::Intents;
use crate::ui::style::{BODY, MEDIUM, ROW};
use crate::ui::widgets::{
    ListRow, header, hint, keyboard, quiet_button, section_title, symbol_button, text_in,
};

const MOST_SHOWN: usize = 12;

/// A longer list would push the other details out of reach.
const MOST_LINKS_ON_TOP: usize = 4;
const WIDEST_NAMES: f32 = 200.0;

pub fn scrolled(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().item_spacing = vec2(MEDIUM, 2.0);
    let margin = Margin {
        left: 12,
        right: 14,
        top: 0,
        bottom: 8,
    };
    ScrollArea::vertical()
        .id_salt(name)
        .auto_shrink(false)
        .show(ui, |ui| Frame::NONE.inner_margin(margin).show(ui, content));
}

impl SystemView<'_> {
    pub(super) fn show_event_details(self, ui: &mut Ui, intents: &mut Intents) {
        let selected = &self.document.selected;
        ui.spacing_mut().item_spacing.y = 0.0;
        header(ui, self.theme, |ui| {
            ui.add_space(MEDIUM);
            ui.label(RichText::new("Event Details").color(self.theme.strong_text));
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                if symbol_button(ui, "×", "Deselect the events", true) {
                    intents.send(SystemCommand::DeselectEvents);
                }
                if quiet_button(ui, "Zoom to").clicked() {
                    intents.send(SystemCommand::ZoomToSelection);
                }
            });
        });
        scrolled(ui, "event", |ui| {
            if let Some(span) = selected
                .iter()
                .map(|it| it.event.span)
                .reduce(Span::hull)
                .filter(|_| selected.len() > 1)
            {
                hint(
                    ui,
                    &format!(
                        "{} events selected, which span {}",
                        selected.len(),
                        exact_nanoseconds(span.length())
                    ),
                );
            }
            if self.document.selected_link().is_some() {
                ui.add_space(MEDIUM);
                let button = ui.button(
                    RichText::new("Open its waves, ISA and source").color(self.theme.accent),
                );
                if button.on_hover_text(OPEN_WAVES.hint(ui.ctx())).clicked() {
                    OPEN_WAVES.perform(self.state, intents);
                }
            }
            for details in selected.iter().rev().take(MOST_SHOWN) {
                ui.push_id(
                    details.event.id.track.0 as u64 ^ details.event.span.start.0.cast_unsigned(),
                    |ui| self.show_event(ui, details, intents),
                );
            }
        });
    }

    fn show_event(self, ui: &mut Ui, details: &EventDetails, intents: &mut Intents) {
        ui.add_space(MEDIUM);
        let title = RichText::new(clipped(
            self.document
                .short_name(details.event.event.name, details.event.event.class),
            200,
        ));
        ui.add(
            Label::new(title.color(self.theme.strong_text))
                .wrap()
                .selectable(true),
        );
        if self
            .document
            .short_name(details.event.event.name, details.event.event.class)
            != details.name
        {
            self.show_facts(ui, &vec![("Full name".to_owned(), details.name.clone())]);
        }
        let linked: Vec<LocatedEvent> = details
            .chain()
            .filter(|other| other.record != details.event.record)
            .copied()
            .collect();
        let title = format::counted(linked.len() as u64, "linked event");
        let is_short = linked.len() <= MOST_LINKS_ON_TOP;
        for (index, section) in details.sections.iter().enumerate() {
            self.show_section(ui, section);
            if index == 0 && is_short {
                self.show_events(ui, &title, &linked, intents);
            }
        }
        self.show_events(ui, "Inside", &details.enclosing, intents);
        if !is_short {
            self.show_events(ui, &title, &linked, intents);
        }
    }

    fn show_events(self, ui: &mut Ui, title: &str, events: &[LocatedEvent], intents: &mut Intents) {
        if !events.is_empty() {
            section_title(ui, title);
        }
        for found in events {
            if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, vec2(1.0, ROW))) {
                ui.allocate_space(vec2(1.0, ROW - 2.0));
                continue;
            }
            let name = clipped(
                self.document
                    .short_name(found.event.name, found.event.class),
                200,
            );
            let length = format::duration(found.span.length(), Clock::Nanoseconds);
            let response = ListRow {
                is_clickable: true,
                ..ListRow::new(self.theme, &name, &length)
            }
            .show(ui, self.theme);
            if response
                .on_hover_text(&self.document.system.track(found.id.track).name)
                .clicked()
            {
                intents.send(SystemCommand::GoToEvent(found.id));
            }
        }
    }

    pub fn show_section(self, ui: &mut Ui, section: &Section) {
        if !section.title.is_empty() {
            section_title(ui, &section.title);
        }
        self.show_facts(ui, &section.facts);
    }

    /// A value can be a page long, so each is cut, and a click copies it.
    pub fn show_facts(self, ui: &mut Ui, facts: &Facts) {
        for (name, value) in facts {
            let (id, rect) = ui.allocate_space(vec2(ui.available_width(), ROW - 2.0));
            let response = keyboard::row(ui, rect, id);
            response
                .widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name} {value}")));
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let (left, right) =
                rect.split_left_right_at_x(rect.left() + (rect.width() * 0.38).min(WIDEST_NAMES));
            text_in(
                ui,
                left.with_max_x(left.right() - MEDIUM),
                Align::Min,
                clipped(name, 100),
                BODY,
                self.theme.weak_text,
            );
            text_in(
                ui,
                right,
                Align::Min,
                clipped(value, 200),
                BODY,
                self.theme.text,
            );
            let whole = |ui: &mut Ui| {
                ui.label(format!("{}: {}", clipped(name, 200), clipped(value, 1200)));
                ui.weak("Click to copy.");
            };
            if response.on_hover_ui(whole).clicked() {
                ui.ctx().copy_text(value.clone());
            }
        }
    }
}
