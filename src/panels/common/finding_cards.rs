//! Findings, as cards.

use egui::{Align, Frame, Label, Margin, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use crate::analysis::report::{Finding, Report, Verdict};
use crate::draw::Theme;
use crate::state::Command;
use crate::text::format::capitalized;
use crate::ui::widgets::{hint, text_in};
use crate::ui::{Intents, MEDIUM, ROW, SMALL};

const SHARE_WIDTH: f32 = 52.0;

pub fn show_findings(ui: &mut Ui, theme: &Theme, report: &Report, intents: &mut Intents) {
    if let Some(verdict) = &report.limiter {
        show_limiter(ui, theme, verdict);
    }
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
            && let Some(spot) = finding.spot
        {
            intents.send(Command::GoTo(spot));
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
                (&finding.advice, theme.accent),
            ] {
                ui.add(Label::new(RichText::new(text).color(color)).wrap());
            }
        });
    });
}

pub fn show_limiter(ui: &mut Ui, theme: &Theme, verdict: &Verdict) {
    ui.add_space(SMALL);
    ui.label(
        RichText::new(&verdict.title)
            .size(16.0)
            .color(theme.strong_text),
    );
    ui.add(Label::new(format!("{}. {}", capitalized(&verdict.proof), verdict.room)).wrap());
    ui.add(Label::new(RichText::new(&verdict.details).color(theme.weak_text)).wrap());
    ui.add_space(SMALL);
}
