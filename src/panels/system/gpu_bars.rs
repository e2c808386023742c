//! The time of each GPU, as a bar.

use egui::{Align, Role, Sense, Ui};

use crate::analysis::report::GpuTime;
use crate::draw::{Color, Theme};
use crate::text::format::{nanoseconds, percent};
use crate::trace::system::Domain;
use crate::ui::widgets::{band, chip_label, hint, named, section_title, text_in};
use crate::ui::{BODY, CAPTION, MEDIUM, ROW, SMALL};
use crate::view::domain_color;

/// By [`GpuTime::PARTS`].
pub fn part_colors(theme: &Theme) -> [Color; 4] {
    let [compute, communication, copies] = [Domain::Kernel, Domain::Collective, Domain::Copy]
        .map(|domain| domain_color(theme, domain));
    [compute, communication, copies, theme.line]
}

pub fn show_gpus(ui: &mut Ui, theme: &Theme, gpus: &[GpuTime]) {
    let parts = || GpuTime::PARTS.into_iter().zip(part_colors(theme));
    section_title(ui, "Where the time went");
    if gpus.is_empty() {
        return hint(ui, "No GPU works in this range.");
    }
    ui.horizontal_wrapped(|ui| {
        for (name, color) in parts() {
            chip_label(ui, theme, name, color);
        }
    });
    for (nth, gpu) in gpus.iter().enumerate() {
        let rect = band(ui, 2.0 * ROW);
        let whole = gpu.length().max(1);
        if !ui.is_rect_visible(rect) {
            continue;
        }
        let (line, bar) = rect.split_top_bottom_at_y(rect.top() + ROW + 2.0);
        let share = |ticks: i64| percent(ticks.cast_unsigned(), whole.cast_unsigned());
        let taken = text_in(
            ui,
            line,
            Align::Max,
            match gpu.unknown {
                0 => format!("{} idle of {}", share(gpu.parts[3]), nanoseconds(whole)),
                unknown => format!(
                    "{} idle and {} unknown of {}",
                    share(gpu.parts[3] - unknown),
                    share(unknown),
                    nanoseconds(whole)
                ),
            },
            CAPTION,
            theme.weak_text,
        );
        text_in(
            ui,
            line.with_max_x(line.right() - taken - MEDIUM),
            Align::Min,
            &gpu.agent,
            BODY,
            theme.text,
        );
        let mut left = bar.left();
        for ((_, color), ticks) in parts().zip(gpu.parts) {
            let right = left + bar.width() * (ticks as f64 / whole as f64) as f32;
            ui.painter().rect_filled(
                bar.with_min_x(left)
                    .with_max_x(right)
                    .with_max_y(bar.bottom() - SMALL),
                0,
                color,
            );
            left = right;
        }
        let words = Vec::from_iter(
            parts()
                .zip(gpu.parts)
                .map(|((name, _), ticks)| format!("{name} {}", share(ticks))),
        )
        .join(", ");
        named(
            ui.interact(rect, ui.scope_id().with(("gpu", nth)), Sense::hover()),
            Role::Label,
            &format!("{}: {words}", gpu.agent),
        );
    }
}
