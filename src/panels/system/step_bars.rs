//! The steps as columns, each split into compute, communication, copies and idle time.

use egui::{Align, Rect, Sense, Ui, vec2};

use super::gpu_bars::part_colors;
use crate::analysis::report::GpuTime;
use crate::analysis::system::steps::Step;
use crate::draw::Theme;
use crate::text::format::nanoseconds;
use crate::trace::system::SystemTrace;
use crate::ui::widgets::{ListRow, card, card_title, chip_label, header, show_at_pointer, text_in};
use crate::ui::{CAPTION, LARGE, MEDIUM, ROW};

/// In points. Where there are more steps than fit, a column shows the longest of several.
const NARROWEST: f32 = 2.0;
const WIDEST: f32 = 72.0;

/// Returns the position of the step that was clicked.
pub fn show_step_bars(
    ui: &mut Ui,
    theme: &Theme,
    system: &SystemTrace,
    steps: &[Step],
) -> Option<usize> {
    let colors = part_colors(theme);
    header(ui, theme, |ui| {
        ui.add_space(MEDIUM);
        for (name, color) in GpuTime::PARTS.into_iter().zip(colors) {
            chip_label(ui, theme, name, color);
        }
    });
    let room = ui.available_rect_before_wrap().shrink2(vec2(LARGE, MEDIUM));
    let plot = room
        .with_min_y(room.top() + ROW)
        .with_max_y(room.bottom() - ROW);
    if !plot.is_positive() {
        return None;
    }
    let response = ui.interact(room, ui.scope_id().with("steps"), Sense::click());
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Steps as columns"));
    let sharing = steps
        .len()
        .div_ceil(((plot.width() / NARROWEST) as usize).max(1));
    let width = (plot.width() / steps.len().div_ceil(sharing) as f32).min(WIDEST);
    let longest = steps.iter().map(Step::length).max()?.max(1);
    let is_by_rank = steps.iter().any(|step| step.source != steps[0].source);
    let mut hovered = None;
    for (column, first) in (0..steps.len()).step_by(sharing).enumerate() {
        let position = (first..steps.len().min(first + sharing))
            .max_by_key(|&position| steps[position].length())?;
        let step = &steps[position];
        let left = plot.left() + column as f32 * width;
        let slot = room.with_min_x(left).with_max_x(left + width);
        if response
            .hover_pos()
            .is_some_and(|pointer| slot.contains(pointer))
        {
            hovered = Some(position);
            ui.painter().rect_filled(slot, 2, theme.raised);
        }
        let bar = slot.shrink2(vec2((width * 0.12).floor(), 0.0));
        let mut bottom = plot.bottom();
        for (time, color) in step.parts().into_iter().zip(colors) {
            let top = bottom - plot.height() * (time as f64 / longest as f64) as f32;
            let color = if step.is_steady() {
                color
            } else {
                color.over(theme.background, 0.4)
            };
            ui.painter()
                .rect_filled(Rect::from_x_y_ranges(bar.x_range(), top..=bottom), 0, color);
            bottom = top;
        }
        if width >= 46.0 {
            let figure = if step.is_steady() {
                nanoseconds(step.length())
            } else {
                step.status.name().to_owned()
            };
            let name = if is_by_rank {
                step.owner(system)
            } else {
                step.title()
            };
            text_in(
                ui,
                slot.with_min_y(bottom - ROW).with_max_y(bottom),
                Align::Center,
                figure,
                CAPTION,
                theme.text,
            );
            text_in(
                ui,
                slot.with_min_y(plot.bottom()),
                Align::Center,
                name,
                CAPTION,
                theme.weak_text,
            );
        }
    }
    if width < 46.0 {
        let scale = format!(
            "The longest takes {}. Faint ones are not steady.",
            nanoseconds(longest)
        );
        text_in(
            ui,
            room.with_max_y(plot.top()),
            Align::Min,
            scale,
            CAPTION,
            theme.weak_text,
        );
    }
    let position = hovered?;
    show_at_pointer(ui, response.id.with("step"), |ui| {
        describe_step(ui, theme, system, &steps[position])
    });
    response.clicked().then_some(position)
}

pub fn describe_step(ui: &mut Ui, theme: &Theme, system: &SystemTrace, step: &Step) {
    card(ui);
    card_title(
        ui,
        theme,
        format!("{} · {}", step.title(), step.owner(system)).into(),
    );
    let mut facts = vec![("Status", step.status.name().to_owned())];
    facts.extend(
        step.host
            .map(|host| ("On the host", nanoseconds(host.length().0))),
    );
    if step.pieces > 0 {
        facts.push(("On the GPU", nanoseconds(step.length())));
        facts.extend(
            GpuTime::PARTS
                .into_iter()
                .zip(step.parts().map(nanoseconds)),
        );
    }
    for (name, figure) in facts {
        ListRow::fact(theme, name, &figure).show(ui, theme);
    }
}
