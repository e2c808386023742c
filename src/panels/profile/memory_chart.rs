//! Memory Chart: the traffic on each link from the waves to HBM.

use egui::{Align, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use super::speed_of_light::lead_to_metrics;
use crate::analysis::profile::Readings;
use crate::analysis::profile::memory_chart::{LINKS, Link, Station, fullest_link};
use crate::state::profile::ProfileDocument;
use crate::state::{PanelId, PanelInfo, TabGroup};
use crate::ui::widgets::text_in;
use crate::ui::{BODY, CAPTION, LARGE, MEDIUM, Panel, PanelContext, ROW, SMALL};

/// In points. A smaller pane scrolls, and a larger one has a margin.
const LEAST_SIZE: [f32; 2] = [1080.0, 360.0];
const GREATEST_SIZE: [f32; 2] = [1700.0, 620.0];
const COLUMNS: f32 = 5.0;
const ROWS: f32 = 4.0;
/// The share of a column's width that its box takes. Links run through the rest.
const BOX_SHARE: f32 = 0.6;
const LINE: f32 = 16.0;
const THICKEST_LINK: f32 = 10.0;

#[derive(Default)]
pub struct MemoryChartPanel;

impl Panel for MemoryChartPanel {
    type Document = ProfileDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("memory-chart"),
        title: "Memory Chart",
        meaning: "The traffic on each link from the waves to HBM. The fullest link is marked",
        group: Some(TabGroup::HowBusy),
        time: None,
    };

    fn show(&mut self, ui: &mut Ui, document: &ProfileDocument, context: &mut PanelContext<'_>) {
        context.header(ui, |ui, context| context.show_meaning(ui));
        let view = &document.view;
        let readings = view.metrics.read(view.subject, view.per);
        let pane = ui.available_size() - vec2(2.0, 2.0) * LARGE;
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let size = pane.clamp(LEAST_SIZE.into(), GREATEST_SIZE.into());
            let (_, room) = ui.allocate_space(size.max(pane) + vec2(2.0, 2.0) * LARGE);
            let chart = Chart {
                area: Rect::from_center_size(room.center(), size),
                readings: &readings,
            };
            let fullest = fullest_link(&readings);
            for (position, link) in LINKS.iter().enumerate() {
                chart.show_link(ui, link, Some(position) == fullest, context);
            }
            for station in Station::ALL {
                chart.show_station(ui, station, context);
            }
        });
    }
}

struct Chart<'a> {
    area: Rect,
    readings: &'a Readings<'a>,
}

impl Chart<'_> {
    fn rect_of(&self, station: Station) -> Rect {
        // Its column, its first row, and the row after its last.
        let [column, top, bottom] = match station {
            Station::Waves => [0.0, 0.0, 4.0],
            Station::Lds => [1.0, 0.0, 1.0],
            Station::VectorCache => [1.0, 1.0, 2.0],
            Station::ScalarCache => [1.0, 2.0, 3.0],
            Station::InstructionCache => [1.0, 3.0, 4.0],
            Station::L2 => [2.0, 1.0, 4.0],
            Station::Fabric => [3.0, 2.0, 3.0],
            Station::Hbm => [4.0, 2.0, 3.0],
        };
        let cell = vec2(
            self.area.width() / (COLUMNS - 1.0 + BOX_SHARE),
            self.area.height() / ROWS,
        );
        let corner = |column: f32, row: f32| (self.area.min + cell * vec2(column, row)).round();
        Rect::from_min_max(corner(column, top), corner(column + BOX_SHARE, bottom))
            .shrink2(vec2(0.0, MEDIUM))
    }

    fn words_for(&self, metric: &str) -> String {
        self.readings.in_words(metric).unwrap_or("-".to_owned())
    }

    /// Makes a place a button that leads to the metric.
    fn lead(&self, ui: &Ui, rect: Rect, metric: &str, label: &str, context: &mut PanelContext<'_>) {
        if let Some(metric) = self.readings.metrics.find(metric) {
            let response = ui.interact(rect, ui.scope_id().with(&metric.name), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, label));
            lead_to_metrics(response, metric, self.readings, context);
        }
    }

    fn show_station(&self, ui: &Ui, station: Station, context: &mut PanelContext<'_>) {
        let theme = context.theme;
        let rect = self.rect_of(station);
        ui.painter().rect(
            rect,
            6,
            theme.raised,
            Stroke::new(1.0, theme.line),
            StrokeKind::Inside,
        );
        let figures = station.figures();
        let height = ROW + figures.len() as f32 * LINE;
        let mut line = Rect::from_min_size(
            pos2(
                rect.left() + MEDIUM,
                (rect.center().y - height / 2.0).round(),
            ),
            vec2(rect.width() - 2.0 * MEDIUM, ROW),
        );
        text_in(
            ui,
            line,
            Align::Min,
            station.name(),
            BODY,
            theme.strong_text,
        );
        for &(label, metric) in figures {
            line = line
                .with_min_y(line.bottom())
                .with_max_y(line.bottom() + LINE);
            let words = self.words_for(metric);
            self.lead(
                ui,
                line,
                metric,
                &format!("{}: {label} {words}", station.name()),
                context,
            );
            let taken = text_in(ui, line, Align::Max, words, CAPTION, theme.text);
            text_in(
                ui,
                line.with_max_x(line.right() - taken - SMALL),
                Align::Min,
                label,
                CAPTION,
                theme.weak_text,
            );
        }
    }

    fn show_link(&self, ui: &Ui, link: &Link, is_fullest: bool, context: &mut PanelContext<'_>) {
        let theme = context.theme;
        let from = self.rect_of(link.from);
        let to = self.rect_of(link.to);
        let y = if from.height() < to.height() {
            from.center().y
        } else {
            to.center().y
        };
        let share = self.readings.share(link.metric);
        let has_traffic = self
            .readings
            .value(link.metric)
            .is_some_and(|rate| rate > 0.0);
        let color = match (is_fullest, has_traffic) {
            (true, _) => theme.warning,
            (false, true) => theme.accent,
            (false, false) => theme.line,
        };
        let thickness = 1.0 + (THICKEST_LINK - 1.0) * share.unwrap_or(0.0).clamp(0.0, 1.0) as f32;
        let bar = Rect::from_x_y_ranges(
            from.right()..=to.left(),
            y - thickness / 2.0..=y + thickness / 2.0,
        );
        ui.painter().rect_filled(bar, 0, color);
        let row = |number: f32| {
            let centre = y + number * LINE + number.signum() * THICKEST_LINK / 2.0;
            bar.with_min_y(centre - LINE / 2.0)
                .with_max_y(centre + LINE / 2.0)
        };
        let traffic = self.words_for(link.metric);
        let of_peak = share
            .map(|share| format!("{:.0}% of its peak", 100.0 * share))
            .unwrap_or_default();
        let mark = if is_fullest { ", the fullest" } else { "" };
        let label = format!(
            "{} to {}: {traffic} {of_peak}{mark}",
            link.from.name(),
            link.to.name()
        );
        self.lead(ui, row(-0.5).union(row(0.5)), link.metric, &label, context);
        let text_color = if is_fullest {
            theme.warning
        } else {
            theme.text
        };
        text_in(ui, row(-0.5), Align::Center, traffic, BODY, text_color);
        text_in(ui, row(0.5), Align::Center, of_peak, CAPTION, text_color);
        for (&(label, metric), number) in link.parts.iter().zip(1_u8..) {
            let text = format!("{} {label}", self.words_for(metric));
            text_in(
                ui,
                row(f32::from(number) + 0.5),
                Align::Center,
                text,
                CAPTION,
                theme.weak_text,
            );
        }
    }
}
