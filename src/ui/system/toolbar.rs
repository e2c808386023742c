//! The line above a system timeline: the run, the view, flows, the range and the search.

use egui::{Align, Layout, Popup, RichText, ScrollArea, Ui, vec2};

use super::SystemView;
use super::actions::{OPEN_METRICS, TOGGLE_FLOWS};
use crate::analysis::system::Matches;
use crate::state::system::SystemCommand;
use crate::state::{Command, RangeFilter};
use crate::text::format::{self, exact_nanoseconds};
use crate::text::names::{self, clipped};
use crate::trace::Clock;
use crate::trace::system::{Track, TrackKind, TrackRole};
use crate::ui::intents::Intents;
use crate::ui::shared_actions::RESET_ZOOM;
use crate::ui::style::{LARGE, ROW, SMALL};
use crate::ui::widgets::{ListRow, choice, hint, quiet_button, search_field, symbol_button};

const RUNS_WIDTH: f32 = 200.0;
const SEARCH_WIDTH: f32 = 350.0;

impl SystemView<'_> {
    pub fn show_toolbar(self, ui: &mut Ui, intents: &mut Intents) {
        let options = &self.document.options;
        ui.spacing_mut().item_spacing.x = SMALL;
        self.show_runs(ui, intents);
        RESET_ZOOM.button(ui, "Reset View", self.state, intents);
        ui.add_space(SMALL);
        if ui
            .selectable_label(!options.hides_flows, "Flows")
            .on_hover_text(TOGGLE_FLOWS.hint(ui.ctx()))
            .clicked()
        {
            TOGGLE_FLOWS.perform(self.state, intents);
        }
        for (text, chains, meaning) in [
            ("Fan", false, "From the call to each piece of its work"),
            ("Chain", true, "From each linked event to the next"),
        ] {
            let button = egui::Button::selectable(options.chains_flows == chains, text);
            if ui
                .add_enabled(!options.hides_flows, button)
                .on_hover_text(meaning)
                .clicked()
            {
                intents.change_system(self.document, |options| options.chains_flows = chains);
            }
        }
        self.show_python_switch(ui, intents);
        self.show_links(ui, intents);
        if self.document.has_dispatch_counters {
            OPEN_METRICS.button(ui, "Metrics", self.state, intents);
        }
        ui.add_space(LARGE);
        let size = vec2(
            SEARCH_WIDTH.min(ui.available_width()).max(0.0),
            ui.available_height(),
        );
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            self.show_search(ui, intents)
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            self.show_range(ui, intents)
        });
    }

    fn show_runs(self, ui: &mut Ui, intents: &mut Intents) {
        let document = self.document;
        if document.choices.is_empty() {
            return;
        }
        let is_comparison = document.is_comparison();
        ui.add_space(SMALL);
        ui.weak(if is_comparison {
            "Tabs show"
        } else {
            "Showing"
        });
        let name = |choice| document.system.name_of_choice(choice);
        if let Some(chosen) = choice(
            ui,
            "Run",
            RUNS_WIDTH,
            document.choice,
            || document.choices.clone(),
            name,
        ) {
            intents.send(SystemCommand::ChooseRun(chosen));
        }
    }

    fn show_python_switch(self, ui: &mut Ui, intents: &mut Intents) {
        let document = self.document;
        if !document.has_operators {
            return;
        }
        let with = |is_wanted: fn(&Track) -> bool| {
            Vec::from_iter(
                document
                    .system
                    .tracks()
                    .filter(|(_, track)| is_wanted(track))
                    .map(|(id, _)| id),
            )
        };
        let folded = with(|track| track.kind() == TrackKind::FoldedThread);
        let Some(&first) = folded.first() else {
            return;
        };
        let is_unfolded = document.tracks.style(first).is_hidden;
        if ui
            .selectable_label(is_unfolded, "Python frames")
            .on_hover_text("Show them in each thread")
            .clicked()
        {
            intents.send(SystemCommand::ShowTracks(
                with(|track| track.role == TrackRole::WithPython),
                !is_unfolded,
            ));
            intents.send(SystemCommand::ShowTracks(folded, is_unfolded));
        }
    }

    fn show_links(self, ui: &mut Ui, intents: &mut Intents) {
        let links = &self.document.links;
        if links.is_empty() {
            return;
        }
        let button = quiet_button(
            ui,
            RichText::new(format::counted(links.len() as u64, "thread trace"))
                .color(self.theme.accent),
        );
        Popup::menu(&button.on_hover_text("Their kernels have a flag on the timeline")).show(
            |ui| {
                ui.set_width(440.0);
                ScrollArea::vertical()
                    .max_height(16.0 * ROW)
                    .show(ui, |ui| {
                        for (position, link) in links.iter().enumerate() {
                            let name = clipped(&names::short(&link.kernel), 200);
                            let place = link
                                .dispatch_id
                                .map_or("no dispatch fits it".to_owned(), |id| {
                                    format!("dispatch {id}")
                                });
                            let row = ListRow {
                                is_clickable: true,
                                ..ListRow::new(self.theme, &name, &place)
                            };
                            if row
                                .show(ui, self.theme)
                                .on_hover_text(link.path.display().to_string())
                                .clicked()
                            {
                                intents.send(
                                    link.event.map_or(Command::FollowLink(position), |id| {
                                        SystemCommand::GoToEvent(id).into()
                                    }),
                                );
                            }
                        }
                    });
            },
        );
    }

    fn show_range(self, ui: &mut Ui, intents: &mut Intents) {
        let origin = self.document.system.details.span.start;
        let text = match self.document.range {
            RangeFilter::None => return,
            RangeFilter::Started(_) => "Double-click again to end the range".to_owned(),
            RangeFilter::Set(span) => format!(
                "Range of {} from {}",
                format::duration(span.length(), Clock::Nanoseconds),
                exact_nanoseconds(span.start - origin)
            ),
        };
        if symbol_button(ui, "×", "Clear the time range", true) {
            intents.send(SystemCommand::SetRange(None));
        }
        ui.add(egui::Label::new(RichText::new(text).color(self.theme.highlight)).truncate());
    }

    fn show_search(self, ui: &mut Ui, intents: &mut Intents) {
        let matches = self.document.matches();
        let mut text = self.document.options.search.clone();
        let width = (ui.available_width() - 170.0).max(60.0);
        if let Some(is_forward) = search_field(
            ui,
            &mut text,
            "Search by name",
            width,
            matches.is_some_and(|it| it.count > 0),
        ) {
            intents.send(SystemCommand::NextMatch { is_forward });
        }
        if text != self.document.options.search {
            intents.change_system(self.document, |options| options.search = text);
        }
        if self.document.is_searching() {
            ui.weak("Searching…");
        } else if let Some(matches) = matches {
            let selected = self
                .document
                .details()
                .map(|details| (details.event.span.start, details.event.id));
            let position = selected.and_then(|own| {
                matches
                    .first
                    .binary_search_by_key(&own, |row| (row.start, row.id))
                    .ok()
            });
            let count = format!(
                "{} match{}",
                format::grouped(matches.count),
                if matches.count == 1 { "" } else { "es" }
            );
            let button = quiet_button(
                ui,
                position.map_or(count.clone(), |at| {
                    format!("{} of {count}", format::grouped(at as u64 + 1))
                }),
            );
            Popup::menu(&button.on_hover_text("Click to list them"))
                .show(|ui| self.list_matches(ui, matches, intents));
        }
    }

    fn list_matches(self, ui: &mut Ui, matches: &Matches, intents: &mut Intents) {
        let system = &self.document.system;
        ui.set_width(520.0);
        ui.spacing_mut().item_spacing.y = 2.0;
        ScrollArea::vertical().max_height(16.0 * ROW).show_rows(
            ui,
            ROW - 2.0,
            matches.first.len(),
            |ui, in_view| {
                for row in &matches.first[in_view] {
                    let name = clipped(self.document.short_name(row.name, row.class), 200);
                    let place = format!(
                        "{} at {}",
                        system.track(row.id.track).name,
                        exact_nanoseconds(row.start - system.details.span.start)
                    );
                    if (ListRow {
                        is_clickable: true,
                        ..ListRow::new(self.theme, &name, &place)
                    })
                    .show(ui, self.theme)
                    .clicked()
                    {
                        intents.send(SystemCommand::GoToEvent(row.id));
                    }
                }
            },
        );
        if matches.count == 0 {
            hint(ui, "No event's name holds this text.");
        } else if matches.count > matches.first.len() as u64 {
            hint(
                ui,
                &format!(
                    "These are the first {}. F3 steps through all.",
                    format::grouped(matches.first.len() as u64)
                ),
            );
        }
    }
}
