//! What fills the window when there is no timeline to show, and says why.

use std::time::Duration;

use egui::{Label, ProgressBar, RichText, Stroke, StrokeKind, Ui};

use super::open_dialog::{PathBox, show_recent};
use crate::draw::Theme;
use crate::state::{Command, FileCommand, Purpose, State};
use crate::text::format;
use crate::trace::Progress;
use crate::ui::intents::Intents;
use crate::ui::shared_actions::{OPEN_DEMO, OPEN_PROFILE_DEMO, OPEN_TRAINING_DEMO};
use crate::ui::style::{LARGE, MEDIUM};
use crate::ui::widgets::{ListRow, page, section_title};

/// On a software driver, each frame takes its time from the import.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

pub fn show_without_trace(
    ui: &mut Ui,
    state: &State,
    path_box: &mut PathBox,
    is_on_top: bool,
    intents: &mut Intents,
) {
    page(ui, |ui| {
        if let Some((tab, progress)) = state.tab().and_then(|tab| Some((tab, tab.progress()?))) {
            return loading(
                ui,
                state.settings.theme.theme(),
                &tab.title,
                progress,
                intents,
            );
        }
        match state.tab().and_then(|tab| tab.failure.as_ref()) {
            Some(failure) => {
                ui.heading(
                    RichText::new("This could not be opened").color(ui.visuals().error_fg_color),
                );
                ui.add(Label::new(failure).wrap().selectable(true));
                if state
                    .tab()
                    .is_some_and(|tab| tab.project_without_trace.is_some())
                    && ui.button("Locate the trace…").clicked()
                {
                    intents.send(FileCommand::AskForPath(Purpose::Locate));
                }
            }
            None => {
                ui.label(RichText::new("wavelens").size(30.0).strong());
                ui.weak("Open what a ROCm profiler or PyTorch wrote, or drop it on this window.");
            }
        }
        ui.add_space(LARGE);
        if is_on_top {
            path_box.show(ui, state, false, intents);
        }
        show_recent(ui, state, intents);
        section_title(ui, "Demo");
        let theme = state.settings.theme.theme();
        for (name, action) in [
            ("A GEMM on four shader engines", OPEN_DEMO),
            ("A training run on four GPUs", OPEN_TRAINING_DEMO),
            ("The counters of six kernels", OPEN_PROFILE_DEMO),
        ] {
            if (ListRow {
                is_clickable: true,
                ..ListRow::new(theme, name, "synthetic")
            })
            .show(ui, theme)
            .clicked()
            {
                action.perform(state, intents);
            }
        }
    });
}

fn loading(ui: &mut Ui, theme: &Theme, title: &str, progress: &Progress, intents: &mut Intents) {
    ui.add(Label::new(RichText::new(title).heading()).truncate());
    ui.add_space(MEDIUM);
    ui.scope(|ui| {
        ui.visuals_mut().extreme_bg_color = theme.hovered.into();
        ui.add(
            ProgressBar::new(progress.fraction())
                .desired_height(6.0)
                .fill(theme.accent.into()),
        );
    });
    ListRow::new(theme, progress.stage().label(), &format::progress(progress)).show(ui, theme);
    ui.add_space(MEDIUM);
    if ui.button("Cancel").clicked() {
        intents.send(Command::CancelLoading);
    }
    ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
}

pub fn show_drop_hint(ui: &Ui, theme: &Theme) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = ui.ctx().layer_painter(egui::LayerId::new(
            egui::Order::Foreground,
            egui::Id::unique("drop"),
        ));
        let rect = ui.ctx().content_rect().shrink(MEDIUM);
        painter.rect(
            rect,
            8,
            theme.background.with_alpha(0.85),
            Stroke::new(2.0, theme.accent),
            StrokeKind::Inside,
        );
        painter.text(
            rect.center(),
            egui::Align2::CENTER_CENTER,
            "Drop to open",
            egui::FontId::proportional(22.0),
            theme.accent.into(),
        );
    }
}
