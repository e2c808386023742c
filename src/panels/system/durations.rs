//! How the durations of one name are spread.

use egui::{Align, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use crate::analysis::system::Histogram;
use crate::state::system::SystemCommand;
use crate::text::format::{self, exact_nanoseconds};
use crate::text::names::clipped;
use crate::trace::Ticks;
use crate::ui::system::SystemView;
use crate::ui::widgets::{band, text_in};
use crate::ui::{BODY, CAPTION, Intents, LARGE, MEDIUM};
use crate::view::event_color;

pub fn time(nanoseconds: f64) -> String {
    format::seconds(nanoseconds * 1e-9)
}

pub fn show_histogram(
    view: SystemView<'_>,
    ui: &mut Ui,
    Histogram { group, edges, bins }: &Histogram,
    intents: &mut Intents,
) {
    let theme = view.theme;
    let name = clipped(
        view.document
            .short_name(group.first.name, group.first.class),
        200,
    );
    ui.set_width((ui.available_width() - MEDIUM).max(0.0));
    ui.add_space(MEDIUM);
    ui.add(
        egui::Label::new(RichText::new(format!("Durations of {name}")).color(theme.strong_text))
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
    let color = event_color(theme, view.document, group.first.name);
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
