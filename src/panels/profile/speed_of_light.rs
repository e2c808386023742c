//! Speed of light: each unit's share of its peak, as bars that lead to its metrics.

use egui::{Align, Label, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use crate::analysis::profile::limiter::{UNITS, limiter, why_unknown};
use crate::analysis::profile::{Metric, Readings};
use crate::draw::Theme;
use crate::panels::common::finding_cards::show_limiter;
use crate::state::profile::{ProfileCommand, ProfileDocument};
use crate::state::{PanelId, PanelInfo, TabGroup};

use crate::ui::widgets::{hint, padded, section_title, text_in, two_columns};
use crate::ui::{BODY, MEDIUM, Panel, PanelContext, ROW, SMALL};

const NAME_WIDTH: f32 = 190.0;
const SHARE_WIDTH: f32 = 52.0;
const VALUE_WIDTH: f32 = 165.0;

#[derive(Default)]
pub struct SpeedOfLightPanel;

impl Panel for SpeedOfLightPanel {
    type Document = ProfileDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("speed-of-light"),
        title: "Speed of Light",
        meaning: "Each unit's share of its peak",
        group: Some(TabGroup::HowBusy),
        time: None,
    };

    fn show(&mut self, ui: &mut Ui, document: &ProfileDocument, context: &mut PanelContext<'_>) {
        let view = &document.view;
        let readings = view.metrics.read(view.subject, view.per);
        let [mut left, mut right] = two_columns(ui, context.theme, 0.5);
        padded(&mut left, |ui| {
            show_verdict(ui, context.theme, &readings);
            show_units(ui, &readings, context);
            hint(
                ui,
                "A unit that passes its mark limits the kernel. Cycles include the profiler's own, so short kernels look less busy than they are.",
            );
        });
        padded(&mut right, |ui| {
            for group in view
                .metrics
                .list
                .chunk_by(|left, right| left.group == right.group)
            {
                let with_peaks = Vec::from_iter(
                    group
                        .iter()
                        .filter(|metric| readings.of(metric).peak.is_some()),
                );
                if !with_peaks.is_empty() {
                    section_title(ui, &group[0].group);
                }
                for metric in with_peaks {
                    Bar {
                        name: &metric.name,
                        metric,
                        full_share: None,
                    }
                    .show(ui, &readings, context);
                }
            }
        });
    }
}

pub fn show_verdict(ui: &mut Ui, theme: &Theme, readings: &Readings<'_>) {
    ui.add_space(MEDIUM);
    ui.add(Label::new(RichText::new(readings.metrics.name_of(readings.subject)).weak()).truncate());
    match limiter(readings) {
        Some(limiter) => {
            show_limiter(ui, theme, &limiter.verdict);
            ui.add(Label::new(RichText::new(limiter.advice).color(theme.accent)).wrap());
        }
        None => _ = ui.add(Label::new(why_unknown(readings)).wrap()),
    }
}

pub fn show_units(ui: &mut Ui, readings: &Readings<'_>, context: &mut PanelContext<'_>) {
    section_title(ui, "Of its peak");
    for unit in &UNITS {
        if let Some(metric) = readings.metrics.find(unit.metric) {
            Bar {
                name: unit.name,
                metric,
                full_share: Some(unit.full_share()),
            }
            .show(ui, readings, context);
        }
    }
}

struct Bar<'a> {
    name: &'a str,
    metric: &'a Metric,
    /// Of a unit that can limit a kernel.
    full_share: Option<f64>,
}

impl Bar<'_> {
    fn show(&self, ui: &mut Ui, readings: &Readings<'_>, context: &mut PanelContext<'_>) {
        let theme = context.theme;
        let share = readings.of(self.metric).share();
        let percent = share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share));
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("{} {percent}", self.name))
        });
        if response.hovered() || response.has_focus() {
            ui.painter()
                .rect_filled(rect.expand2(vec2(SMALL, 0.0)), 4, theme.hovered);
        }
        let name_width = if self.full_share.is_some() {
            NAME_WIDTH / 2.0
        } else {
            NAME_WIDTH
        };
        let (name, rest) =
            rect.split_left_right_at_x(rect.left() + name_width.min(rect.width() / 3.0));
        let (rest, value) =
            rest.split_left_right_at_x(rest.right() - VALUE_WIDTH.min(rect.width() / 4.0));
        let (track, figure) = rest.split_left_right_at_x(rest.right() - SHARE_WIDTH);
        text_in(ui, name, Align::Min, self.name, BODY, theme.text);
        text_in(ui, figure, Align::Max, percent, BODY, theme.strong_text);
        let words = readings
            .in_words(&self.metric.name)
            .unwrap_or("no value".to_owned());
        if !words.ends_with('%') {
            text_in(ui, value, Align::Max, words, BODY, theme.weak_text);
        }
        let track = track.shrink2(vec2(SMALL, 5.0));
        let x_of = |share: f64| track.left() + track.width() * share.clamp(0.0, 1.0) as f32;
        ui.painter().rect_filled(track, 2, theme.grid);
        if let Some(share) = share.filter(|&share| share > 0.0) {
            let color = if self.full_share.is_some_and(|full| share >= full) {
                theme.warning
            } else {
                theme.accent
            };
            ui.painter().rect_filled(
                track.with_max_x(x_of(share).max(track.left() + 1.0)),
                2,
                color,
            );
        }
        if let Some(full) = self.full_share {
            ui.painter().vline(
                x_of(full).round() + 0.5,
                track.y_range().expand(2.0),
                (1.0, theme.weak_text),
            );
        }
        lead_to_metrics(response, self.metric, readings, context);
    }
}

/// Gives a widget the metric's meaning as its tooltip, and its group as where a click leads.
pub fn lead_to_metrics(
    response: egui::Response,
    metric: &Metric,
    readings: &Readings<'_>,
    context: &mut PanelContext<'_>,
) {
    let response = response
        .on_hover_cursor(egui::CursorIcon::PointingHand)
        .on_hover_ui_at_pointer(|ui| {
            ui.label(format!("{} {}", metric.meaning, readings.why_empty(metric)));
            ui.label(
                RichText::new(format!("{} := {}", metric.name, metric.formula))
                    .monospace()
                    .weak(),
            );
        });
    if response.clicked() {
        context.send(ProfileCommand::ShowGroup(Some(metric.group.clone())));
    }
}
