//! What fills the window when there is no timeline to show, and says why.

use std::time::Duration;

use egui::{
    Align, Label, Layout, ProgressBar, Rect, RichText, Stroke, StrokeKind, Ui, UiBuilder, pos2,
};

use super::actions::Action;
use super::intents::Intents;
use super::open_dialog::{PathBox, show_recent};
use super::style::{LARGE, MEDIUM};
use super::widgets::{ListRow, section_title};
use crate::analysis::thread::counters::HOW_TO_RECORD_COUNTERS;
use crate::draw::Theme;
use crate::state::thread::{Document, ViewKind};
use crate::state::{Command, FileCommand, Purpose, State};
use crate::trace::Progress;

const PAGE_WIDTH: f32 = 560.0;
/// On a software driver, each frame takes its time from the import.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

pub const NO_WORK_ON_TARGET_CU: &str = "No instructions were traced: the target CU got no work. Record again with \
    --att-target-cu set to a CU that Global View shows as busy, or with a larger grid.";

pub const NO_DEBUG_INFORMATION: &str = "The kernel was built without debug information. Compile it with -g or \
    -gline-tables-only (Triton adds it unless TRITON_DISABLE_LINE_INFO is set), and record again.";

fn page(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let room = ui.available_rect_before_wrap();
    let width = PAGE_WIDTH.min(room.width() - 2.0 * LARGE).max(1.0);
    let corner = pos2(
        room.center().x - width / 2.0,
        room.top() + room.height() * 0.2,
    )
    .round();
    let column = Rect::from_min_max(corner, pos2(corner.x + width, room.bottom()));
    ui.scope_builder(
        UiBuilder::new()
            .max_rect(column)
            .layout(Layout::top_down(Align::Min)),
        content,
    );
}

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
                if state.tab().is_some_and(|tab| tab.orphan.is_some())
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
            ("A GEMM on four shader engines", Action::OpenDemo),
            ("A training run on four GPUs", Action::OpenTrainingDemo),
        ] {
            if (ListRow {
                is_clickable: true,
                ..ListRow::new(theme, name, "synthetic")
            })
            .show(ui, theme)
            .clicked()
            {
                action.perform(state, 0.5, intents);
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
    ListRow::new(
        theme,
        progress.stage().label(),
        &format!("{:.0}%", 100.0 * progress.fraction()),
    )
    .show(ui, theme);
    ui.add_space(MEDIUM);
    if ui.button("Cancel").clicked() {
        intents.send(Command::CancelLoading);
    }
    ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
}

pub fn show_empty_view(ui: &mut Ui, document: &Document, view: ViewKind) {
    let thread = &document.thread;
    let details = &document.thread.details;
    let (title, explanation) = match view {
        ViewKind::Counters => ("No counters", HOW_TO_RECORD_COUNTERS),
        ViewKind::Global | ViewKind::Occupancy | ViewKind::Dispatches
            if details.listed_waves > 0 =>
        {
            (
                "No occupancy",
                "This view shows occupancy.json, which is missing from the folder or holds no waves.",
            )
        }
        _ if details.listed_waves > 0 => (
            "No traced waves",
            "None of the wave files could be read, or they hold no tokens. The warnings say why.",
        ),
        _ if thread.target_cu_got_no_work() => ("No traced waves", NO_WORK_ON_TARGET_CU),
        _ => (
            "This trace is empty",
            "It has neither waves nor occupancy: the kernel did not run on the traced engines, or decoding failed. \
             Check rocprofv3's output, --kernel-include-regex and --att-shader-engine-mask.",
        ),
    };
    explain(ui, title, explanation);
}

pub fn explain(ui: &mut Ui, title: &str, explanation: &str) {
    page(ui, |ui| {
        ui.spacing_mut().item_spacing.y = MEDIUM;
        ui.heading(title);
        ui.add(
            Label::new(RichText::new(explanation).weak())
                .wrap()
                .selectable(true),
        );
    });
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
