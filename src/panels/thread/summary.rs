//! Summary: where the cycles went, how busy each pipe was, and the table of CUs.

use std::sync::Arc;

use egui::{Align, Label, RichText, Sense, Ui, WidgetInfo, vec2};

use super::needs;
use crate::analysis::thread::counters::why_no_activity;
use crate::analysis::thread::limiter::cause::Cause;
use crate::analysis::thread::pipes::{PipeLoad, pipe_caveat};
use crate::analysis::thread::summary::{Activity, Summary, summary};
use crate::draw::Theme;
use crate::isa::{PerPipe, Pipe};
use crate::state::thread::ThreadDocument;
use crate::state::{Asking, Availability, Memo, PanelId, PanelInfo, TabGroup};
use crate::table::Table;
use crate::text::format;
use crate::trace::thread::Subset;
use crate::ui::thread::part_colors;
use crate::ui::widgets::{
    ListRow, TableBrowser, band, chip_label, clipped_child, hint, padded, section_title, text_in,
};
use crate::ui::{BODY, MEDIUM, Panel, PanelContext, ROW, SMALL};
use crate::view::thread::cause_color;

const LEFT_WIDTH: f32 = 420.0;

struct Answer {
    summary: Summary,
    /// `None` without the activity counters.
    units: Option<Table>,
}

#[derive(Default)]
pub struct SummaryPanel {
    answer: Memo<Subset, Answer>,
    browser: TableBrowser,
}

impl Panel for SummaryPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("summary"),
        title: "Summary",
        meaning: "Idle, stall and issue, and how busy each pipe was",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        if needs::counters(document) == Availability::Ready {
            Availability::Ready
        } else {
            needs::tokens(document)
        }
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let thread = Arc::clone(&document.thread);
        asking.ask(
            &mut self.answer,
            document.subset(),
            move |&subset, progress| {
                let summary = summary(&thread, subset, progress);
                let units = summary
                    .activity
                    .as_ref()
                    .map(|activity| activity.table(thread.details.gfxip));
                Answer { summary, units }
            },
        );
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        context.header(ui, |ui, context| {
            context.show_meaning(ui);
            context.show_if_updating(ui, self.answer.is_running());
        });
        let Some(Answer { summary, units }) = self.answer.latest() else {
            return;
        };
        let theme = context.theme;
        let room = ui.available_rect_before_wrap();
        let (left, right) =
            room.split_left_right_at_x(room.left() + LEFT_WIDTH.min(room.width() * 0.45).round());
        padded(&mut clipped_child(ui, "figures", left), |ui| {
            show_split(ui, theme, summary);
            show_modelled_pipes(ui, theme, document, &summary.pipes);
            section_title(ui, "Counters, of busy CU cycles");
            match &summary.activity {
                Some(activity) => show_pipes(ui, theme, activity),
                None => {
                    ui.add(
                        Label::new(RichText::new(why_no_activity(&document.thread)).weak())
                            .wrap()
                            .selectable(true),
                    );
                }
            }
        });
        if let Some(table) = units {
            let ui = &mut clipped_child(ui, "table", right);
            self.browser
                .show(ui, table, self.answer.generation, context, |ui| {
                    ui.weak(table.title);
                });
        }
    }
}

fn show_split(ui: &mut Ui, theme: &Theme, summary: &Summary) {
    let cycles = [summary.issue, summary.stall, summary.idle];
    let total = summary.issue + summary.stall + summary.idle;
    section_title(ui, "Cycles of the traced waves");
    let bar = band(ui, ROW + MEDIUM).shrink2(vec2(0.0, SMALL));
    let mut left = bar.left();
    for (cycles, (name, color)) in cycles.into_iter().zip(part_colors(theme)) {
        let width = bar.width() * cycles as f32 / total.max(1) as f32;
        ui.painter().rect_filled(
            bar.with_min_x(left)
                .with_max_x(left + (width - 1.0).max(0.0)),
            2,
            color,
        );
        left += width;
        ListRow {
            swatch: Some(color),
            ..ListRow::fact(theme, name, &format::share_of(cycles, total))
        }
        .show(ui, theme);
    }
}

fn show_pipes(ui: &mut Ui, theme: &Theme, activity: &Activity) {
    let mean_color = theme.accent;
    let peak_color = theme.accent.over(theme.background, 0.35);
    ui.horizontal(|ui| {
        [("Mean", mean_color), ("Peak", peak_color)]
            .map(|(name, color)| chip_label(ui, theme, name, color))
    });
    for (&(pipe, mean), &(_, peak)) in activity.utilization.0.iter().zip(&activity.peak.0) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
        let words = format!("{pipe}: mean {mean:.2}%, peak {peak:.2}%");
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Label, true, &words));
        response.on_hover_text(&words);
        let track = rect
            .with_min_x(rect.left() + 52.0)
            .with_max_x(rect.right() - 124.0)
            .shrink2(vec2(0.0, 5.0));
        for (percent, color) in [
            (100.0, theme.raised),
            (peak, peak_color),
            (mean, mean_color),
        ] {
            ui.painter().rect_filled(
                track.with_max_x(
                    track
                        .lerp_inside(vec2(percent.min(100.0) as f32 / 100.0, 0.0))
                        .x,
                ),
                2,
                color,
            );
        }
        text_in(ui, rect, Align::Min, pipe, BODY, theme.text);
        text_in(
            ui,
            rect.with_max_x(rect.right() - 60.0),
            Align::Max,
            format!("{mean:.2}%"),
            BODY,
            theme.text,
        );
        text_in(
            ui,
            rect,
            Align::Max,
            format!("{peak:.2}%"),
            BODY,
            theme.weak_text,
        );
    }
    ui.add_space(MEDIUM);
    ListRow::fact(
        theme,
        "Sampled every",
        &format!("{} cyc", format::grouped(activity.period)),
    )
    .show(ui, theme);
    ListRow::fact(
        theme,
        "Busy CU cycles",
        &format::grouped(activity.busy_cycles),
    )
    .show(ui, theme);
}

fn show_modelled_pipes(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    loads: &PerPipe<PipeLoad>,
) {
    if loads[Pipe::Valu].busy_percent.is_none() {
        return;
    }
    section_title(ui, "Pipes, from the instructions");
    for pipe in Pipe::ALL {
        let percent = loads[pipe].busy_percent.unwrap_or(0.0);
        let figure = format!("{percent:.1}% busy");
        let row = ListRow {
            swatch: Some(cause_color(theme, Cause::of_pipe(pipe))),
            bar: Some(percent as f32 / 100.0),
            ..ListRow::fact(theme, pipe.title(), &figure)
        };
        row.show(ui, theme)
            .on_hover_text(format::counted(loads[pipe].instructions, "instruction"));
    }
    if let Some(caveat) = pipe_caveat(&document.thread.details.isa) {
        hint(ui, caveat);
    }
}
