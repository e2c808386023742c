//! Findings as cards, and the time of each GPU as a bar.

use egui::{Align, Frame, Label, Margin, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use crate::analysis::report::{Finding, GpuTime, Report};
use crate::draw::Theme;
use crate::state::InquiryCommand;
use crate::text::format::{nanoseconds, percent};
use crate::trace::system::Domain;
use crate::ui::controls::named;
use crate::ui::intents::Intents;
use crate::ui::style::{BODY, CAPTION, MEDIUM, ROW, SMALL};
use crate::ui::widgets::{band, chip_label, hint, section_title, text_in};
use crate::view::domain_color;

const SHARE_WIDTH: f32 = 52.0;

pub fn show_findings(ui: &mut Ui, theme: &Theme, report: &Report, intents: &mut Intents) {
    for finding in &report.findings {
        let card = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
            let is_lit = ui.response().hovered() || ui.response().has_focus();
            let frame = Frame::NONE
                .corner_radius(4)
                .inner_margin(Margin::symmetric(SMALL as i8, 6));
            if is_lit {
                frame.fill(theme.raised.into())
            } else {
                frame
            }
            .show(ui, |ui| show_card(ui, theme, finding));
        });
        card.response.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("Go to: {}", finding.title))
        });
        if card
            .response
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .clicked()
        {
            finding
                .spot
                .into_iter()
                .for_each(|spot| intents.send(InquiryCommand::GoTo(spot)));
        }
    }
    hint(ui, report.closing());
}

fn show_card(ui: &mut Ui, theme: &Theme, finding: &Finding) {
    ui.set_width(ui.available_width());
    ui.horizontal_top(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(SHARE_WIDTH, ROW + SMALL), Sense::hover());
        let (figure, bar) = rect
            .with_max_x(rect.right() - MEDIUM)
            .split_top_bottom_at_y(rect.bottom() - 3.0);
        text_in(
            ui,
            figure.translate(vec2(0.0, -2.0)),
            Align::Max,
            format!("{:.0}%", 100.0 * finding.share),
            egui::FontId::proportional(16.0),
            theme.strong_text,
        );
        ui.painter().rect_filled(bar, 1, theme.line);
        ui.painter().rect_filled(
            bar.with_max_x(bar.left() + bar.width() * finding.share as f32),
            1,
            theme.warning,
        );
        ui.vertical(|ui| {
            for (text, color) in [
                (&*finding.title, theme.strong_text),
                (&finding.evidence, theme.weak_text),
                (finding.advice, theme.accent),
            ] {
                ui.add(Label::new(RichText::new(text).color(color)).wrap());
            }
        });
    });
}

pub fn show_gpus(ui: &mut Ui, theme: &Theme, gpus: &[GpuTime]) {
    let [compute, communication, copies] = [Domain::Kernel, Domain::Collective, Domain::Copy]
        .map(|domain| domain_color(theme, domain));
    let parts = || {
        GpuTime::PARTS
            .into_iter()
            .zip([compute, communication, copies, theme.line])
    };
    section_title(ui, "Where the time went");
    if gpus.is_empty() {
        return hint(ui, "No GPU works in this range.");
    }
    ui.horizontal_wrapped(|ui| {
        parts().for_each(|(name, color)| chip_label(ui, theme, name, color))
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
