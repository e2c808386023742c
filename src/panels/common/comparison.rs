//! The headline of a comparison, and any doubt of it.

use crate::analysis::diff::Comparison;
use crate::draw::Theme;
use crate::state::{Availability, Emptiness};
use crate::ui::widgets::{header, notice, quiet_button, text_field};
use crate::ui::{MEDIUM, SMALL};
use egui::{Key, RichText, Ui};

pub const NOTHING_TO_COMPARE: Availability = Availability::Unlisted(Emptiness {
    title: "Nothing to compare",
    advice: "Choose File > Compare With… to hold another run against this one.",
});

/// `controls` follow the headline.
pub fn show_headline(
    ui: &mut Ui,
    theme: &Theme,
    comparison: &Comparison,
    controls: impl FnOnce(&mut Ui),
) {
    header(ui, theme, |ui| {
        ui.add_space(MEDIUM);
        ui.add(
            egui::Label::new(RichText::new(&comparison.headline).color(theme.strong_text))
                .truncate(),
        );
        controls(ui);
    });
    if !comparison.explanation.is_empty() {
        let frame = egui::Frame::NONE
            .inner_margin(egui::Margin::symmetric((MEDIUM + SMALL) as i8, SMALL as i8));
        frame.show(ui, |ui| {
            ui.add(egui::Label::new(comparison.explanation.join(" ")).wrap())
        });
    }
    if let Some(doubt) = comparison.doubt_in_words() {
        notice(ui, theme, &doubt, egui::Sense::hover());
    }
}

/// Each of `pairs` is `NAME_A=NAME_B`.
pub fn edit_pairs(ui: &mut Ui, pairs: &mut Vec<String>, typed: &mut String) {
    let field = text_field(
        ui,
        "Pair two names",
        "Pair two names: old=new",
        180.0,
        typed,
    );
    if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !typed.is_empty() {
        pairs.push(std::mem::take(typed));
    }
    if !pairs.is_empty() && quiet_button(ui, "Undo the last pair").clicked() {
        pairs.pop();
    }
}
