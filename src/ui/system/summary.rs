//! The Summary: names by their total time, and how the durations of one are spread.

use egui::{Align, Rect, RichText, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::SystemWindow;
use crate::analysis::system::{Group, Histogram};
use crate::state::system::SystemCommand;
use crate::text::format::{self, exact_nanoseconds};
use crate::text::names::clipped;
use crate::trace::Ticks;
use crate::trace::system::Domain;
use crate::ui::intents::Intents;
use crate::ui::style::{BODY, CAPTION, LARGE, MEDIUM, ROW, SMALL};
use crate::ui::widgets::{ListRow, band, hint, section_title, text_in};
use crate::view::event_color;

const TITLES: [&str; 2] = [
    "GPU work, by total time",
    "Calls and markers, by total time",
];

fn time(nanoseconds: f64) -> String {
    format::seconds(nanoseconds * 1e-9)
}

impl SystemWindow<'_> {
    pub(super) fn show_summary(self, ui: &mut Ui, intents: &mut Intents) {
        let room = ui.available_rect_before_wrap();
        let answers = &self.document.answers;
        let mut column = |index: usize| {
            let [left, right] = [index, index + 1]
                .map(|edge| (room.left() + room.width() * edge as f32 / 3.0).round());
            let mut ui = ui.new_child(
                UiBuilder::new()
                    .id_salt(index)
                    .max_rect(room.with_min_x(left + 12.0).with_max_x(right - SMALL)),
            );
            ui.spacing_mut().item_spacing.y = 2.0;
            ui
        };
        let ranking = match answers.ranking.latest() {
            Some(Ok(ranking)) => ranking,
            Some(Err(message)) => return hint(&mut column(0), message),
            None => return,
        };
        let chosen = self.document.ranked_group();
        for (index, groups) in ranking.0.iter().enumerate() {
            let mut ui = column(index);
            section_title(&mut ui, TITLES[index]);
            if groups.is_empty() {
                hint(&mut ui, "None.");
            }
            ScrollArea::vertical().auto_shrink(false).show_rows(
                &mut ui,
                ROW - 2.0,
                groups.len(),
                |ui, in_view| {
                    ui.set_width((ui.available_width() - MEDIUM).max(0.0));
                    groups[in_view].iter().for_each(|group| {
                        self.show_rank(ui, group, groups[0].total, Some(group) == chosen, intents)
                    });
                },
            );
        }
        if let Some(histogram) = answers.histogram.latest().filter(|_| chosen.is_some()) {
            self.show_histogram(&mut column(2), histogram, intents);
        }
    }

    fn show_rank(
        self,
        ui: &mut Ui,
        group: &Group,
        most: i128,
        is_chosen: bool,
        intents: &mut Intents,
    ) {
        let theme = self.theme;
        let first = group.first;
        let name = clipped(self.document.short_name(first.name, first.class), 200);
        let figure = format!(
            "{}× · {}",
            format::grouped(group.count),
            time(group.total as f64)
        );
        let row = ListRow {
            swatch: Some(event_color(theme, self.document, first.name)),
            bar: (ui.available_width() > 380.0).then_some(group.total as f32 / most.max(1) as f32),
            fill: is_chosen.then(|| theme.selected(theme.accent)),
            is_clickable: true,
            ..ListRow::new(theme, &name, &figure)
        };
        let response = row.show(ui, theme).on_hover_ui(|ui| {
            ui.label(clipped(self.document.full_name(first.name), 800));
            ui.weak(format!(
                "{:.1}% of the time of the domain {}",
                group.percent,
                Domain::from_class(first.class).name()
            ));
        });
        if response.clicked() {
            intents.change_system(self.document, |options| {
                options.ranked = Some((first.name, first.class))
            });
        }
    }

    fn show_histogram(
        self,
        ui: &mut Ui,
        Histogram { group, edges, bins }: &Histogram,
        intents: &mut Intents,
    ) {
        let theme = self.theme;
        let name = clipped(
            self.document
                .short_name(group.first.name, group.first.class),
            200,
        );
        ui.set_width((ui.available_width() - MEDIUM).max(0.0));
        ui.add_space(MEDIUM);
        ui.add(
            egui::Label::new(
                RichText::new(format!("Durations of {name}")).color(theme.strong_text),
            )
            .truncate(),
        );
        let mean = time(group.total as f64 / group.count as f64);
        let deviation = group
            .deviation()
            .map(|deviation| format!(", deviation {}", time(deviation)));
        let figures = format!(
            "{}, mean {mean}{}",
            format::counted(group.count, "call"),
            deviation.unwrap_or_default()
        );
        ui.add(egui::Label::new(RichText::new(figures).small().weak()).truncate());
        if !group.has_extremes {
            return;
        }
        let room = band(ui, ui.available_height().max(0.0));
        let (plot, axis) = room
            .with_min_y(room.top() + MEDIUM)
            .split_top_bottom_at_y(room.bottom() - LARGE - MEDIUM);
        let most = bins.iter().map(|bin| bin.count).fold(1, u64::max);
        let color = event_color(theme, self.document, group.first.name);
        for (index, bin) in bins.iter().enumerate() {
            let [left, right] = [index, index + 1]
                .map(|edge| (plot.left() + plot.width() * edge as f32 / bins.len() as f32).round());
            let column = Rect::from_x_y_ranges(left..=right - 1.0, plot.y_range());
            let Some(longest) = bin.longest else { continue };
            let response = ui.interact(column, ui.scope_id().with(index), Sense::CLICK);
            let words = || {
                let [from, to] =
                    [edges[index], edges[index + 1] - 1].map(|edge| exact_nanoseconds(Ticks(edge)));
                format!("{} of {from} to {to}", format::counted(bin.count, "call"))
            };
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, words()));
            let height = (plot.height() * bin.count as f32 / most as f32).max(2.0);
            ui.painter().rect_filled(
                column.with_min_y(plot.bottom() - height),
                0,
                if response.hovered() {
                    theme.strong_text
                } else {
                    color
                },
            );
            let tooltip = |ui: &mut Ui| {
                ui.label(words());
                ui.weak("Click to go to the longest of them.");
            };
            if response.on_hover_ui(tooltip).clicked() {
                intents.send(SystemCommand::GoToEvent(longest.id));
            }
        }
        ui.painter()
            .hline(plot.x_range(), plot.bottom() + 0.5, (1.0, theme.line));
        let axis = axis.shrink2(vec2(0.0, 2.0));
        text_in(
            ui,
            axis,
            Align::Min,
            time(group.least as f64),
            BODY,
            theme.text,
        );
        text_in(
            ui,
            axis,
            Align::Center,
            "logarithmic",
            CAPTION,
            theme.weak_text,
        );
        text_in(
            ui,
            axis,
            Align::Max,
            time(group.most as f64),
            BODY,
            theme.text,
        );
    }
}
