//! Two runs against each other.

use egui::{Label, RichText, Sense, Ui};

use super::{Pane, padded};
use crate::state::InquiryCommand;
use crate::text::names::{clipped, short};
use crate::ui::controls::{choice, text_field};
use crate::ui::intents::Intents;
use crate::ui::style::MEDIUM;
use crate::ui::widgets::{header, hint, notice, quiet_button};

impl Pane<'_> {
    pub(super) fn show_comparison(self, ui: &mut Ui, intents: &mut Intents) {
        let inquiry = self.inquiry;
        let answer = self.inquiry.comparison.latest();
        let with_pair = |pair: String| {
            InquiryCommand::SetPairs(inquiry.pairs.iter().cloned().chain([pair]).collect())
        };
        let Some(answer) = answer else {
            let text = if inquiry.comparison.is_running() {
                "Working it out…"
            } else if inquiry.comparison.has_failed() {
                super::FAILED
            } else {
                "Choose File > Compare With… to hold another run against this one."
            };
            return padded(ui, |ui| hint(ui, text));
        };
        header(ui, self.theme, |ui| {
            ui.add_space(MEDIUM);
            answer.iter().for_each(|it| {
                drop(
                    ui.add(
                        Label::new(RichText::new(&it.headline).color(self.theme.strong_text))
                            .truncate(),
                    ),
                )
            });
            let Some(sides) = self
                .content
                .system()
                .map(|document| &document.system.details.header.sides)
            else {
                return;
            };
            let name = |side: usize| {
                sides
                    .get(side)
                    .map_or(String::new(), |(name, _)| name.clone())
            };
            if sides.len() > 2
                && let Some(side) = choice(
                    ui,
                    "The run B",
                    160.0,
                    inquiry.compared_side(),
                    || 1..sides.len(),
                    name,
                )
            {
                intents.send(InquiryCommand::CompareWith(side));
            }
            let mut typed: String = ui
                .data_mut(|data| data.remove_temp(self.id))
                .unwrap_or_default();
            let field = text_field(
                ui,
                "Pair two names",
                "Pair two names: old=new",
                180.0,
                &mut typed,
            );
            if field.lost_focus()
                && ui.input(|input| input.key_pressed(egui::Key::Enter))
                && !typed.is_empty()
            {
                intents.send(with_pair(std::mem::take(&mut typed)));
            }
            ui.data_mut(|data| data.insert_temp(self.id, typed));
            if let Some((_, earlier)) = inquiry.pairs.split_last()
                && quiet_button(ui, "Undo the last pair").clicked()
            {
                intents.send(InquiryCommand::SetPairs(earlier.into()));
            }
        });
        match answer {
            Err(fault) => drop(notice(ui, self.theme, fault, Sense::hover())),
            Ok(comparison) => {
                if let Some(doubt) = comparison.doubt_in_words() {
                    notice(ui, self.theme, &doubt, Sense::hover());
                }
                if let Some([went, came]) = comparison.suggested.first() {
                    let [of_a, of_b] = [went, came].map(|name| clipped(&short(name), 70));
                    let text =
                        format!("{of_a} went, and the like {of_b} came. Click to pair them.");
                    if notice(ui, self.theme, &text, Sense::click())
                        .on_hover_cursor(egui::CursorIcon::PointingHand)
                        .clicked()
                        && !inquiry.comparison.is_running()
                    {
                        intents.send(with_pair(format!("{went}={came}")));
                    }
                }
                self.show_tables(
                    ui,
                    &comparison.tables,
                    self.id.with(inquiry.comparison.generation),
                    intents,
                );
            }
        }
    }
}
