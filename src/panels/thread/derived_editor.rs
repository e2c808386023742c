//! The editor of derived counters.

use egui::{Label, RichText, ScrollArea, TextEdit, Ui, WidgetInfo};

use crate::analysis::thread::derived::{BUILT_IN, Fault};
use crate::analysis::thread::plot::Plot;
use crate::state::{Command, State};
use crate::ui::{Intents, MEDIUM};

const EXAMPLE: &str = "busy := sum[BUSY_CU_CYCLES, axis=[SE,CU]]";
const HELP: &str = "One `name := expression` a line, over counters without their SQ_. Values have the axes XCC, SE, CU \
    and TIME. sum[x, axis=…], mean, min and max reduce them; select[x, i], remove[x, i], delta[x] and linear(n) work \
    along one. A name that starts with _ is not plotted.";

/// The characters shown on each side of a fault.
const CONTEXT: usize = 40;

/// Says whether the dialog is done.
pub fn show(ui: &mut Ui, state: &State, plot: Option<&Plot>, intents: &mut Intents) -> bool {
    let theme = state.settings.theme.theme();
    let mut text = state.settings.derived_counters.clone();
    ui.heading("Derived counters");
    ui.add(Label::new(RichText::new(HELP).weak()).wrap());
    ui.add_space(MEDIUM);
    ScrollArea::vertical().show(ui, |ui| {
        let editor = TextEdit::multiline(&mut text)
            .code_editor()
            .desired_width(f32::INFINITY)
            .desired_rows(7);
        let response = ui.add(editor.hint_text(EXAMPLE));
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
        } in plot.iter().flat_map(|plot| &plot.faults)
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
                Label::new(RichText::new(BUILT_IN).monospace().weak())
                    .selectable(true)
                    .wrap(),
            );
        });
    });
    if text != state.settings.derived_counters {
        intents.send(Command::SetDerivedCounters(text));
    }
    ui.add_space(MEDIUM);
    ui.button("Close").clicked()
}
