//! The editor of the formulas that a user adds.

use egui::{Label, RichText, ScrollArea, TextEdit, Ui, WidgetInfo};

use crate::analysis::expression::Fault;
use crate::draw::Theme;
use crate::ui::MEDIUM;

/// The characters shown on each side of a fault.
const CONTEXT: usize = 40;

pub struct FormulaEditor<'a> {
    pub title: &'a str,
    pub help: &'a str,
    pub example: &'a str,
    pub built_in: &'a str,
    pub faults: &'a [Fault],
}

impl FormulaEditor<'_> {
    /// Says whether the dialog is done.
    pub fn show(&self, ui: &mut Ui, theme: &Theme, text: &mut String) -> bool {
        ui.heading(self.title);
        ui.add(Label::new(RichText::new(self.help).weak()).wrap());
        ui.add_space(MEDIUM);
        ScrollArea::vertical().show(ui, |ui| {
            let editor = TextEdit::multiline(text)
                .code_editor()
                .desired_width(f32::INFINITY)
                .desired_rows(7);
            let response = ui.add(editor.hint_text(self.example));
            response.widget_info(|| {
                WidgetInfo::labeled(egui::Role::MultilineTextInput, true, "Definitions")
            });
            if ui.memory(|memory| memory.focused().is_none()) {
                response.request_focus();
            }
            for Fault {
                line,
                column,
                message,
            } in self.faults
            {
                ui.colored_label(
                    theme.error,
                    format!("Line {line}, column {column}: {message}."),
                );
                let skipped = column.saturating_sub(CONTEXT + 1);
                let part = text
                    .lines()
                    .nth(line - 1)
                    .unwrap_or_default()
                    .chars()
                    .skip(skipped)
                    .take(2 * CONTEXT);
                let part: String = part
                    .map(|letter| if letter == '\t' { ' ' } else { letter })
                    .collect();
                ui.add(
                    Label::new(
                        RichText::new(format!("{part}\n{:>1$}", "^", column - skipped)).monospace(),
                    )
                    .extend(),
                );
            }
            ui.collapsing("Built in, where the trace has their counters", |ui| {
                ui.add(
                    Label::new(RichText::new(self.built_in).monospace().weak())
                        .selectable(true)
                        .wrap(),
                );
            });
        });
        ui.add_space(MEDIUM);
        ui.button("Close").clicked()
    }
}
