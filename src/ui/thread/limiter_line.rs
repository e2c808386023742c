//! The line above the panels that names what limits the kernel.

use egui::{Align, Sense, Ui, WidgetInfo, vec2};

use crate::draw::Theme;
use crate::state::thread::{FINDINGS, ThreadDocument};
use crate::state::{Command, StackCommand};
use crate::ui::intents::Intents;
use crate::ui::style::{BODY, MEDIUM, SMALL};
use crate::ui::widgets::{band, text_in};

const HEIGHT: f32 = 26.0;

/// It has its height before the verdict is there, so that nothing moves then.
pub fn show(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    if document.thread.token_count() == 0 {
        return;
    }
    let rect = band(ui, HEIGHT);
    let mut room = rect.shrink2(vec2(MEDIUM, 0.0));
    ui.painter()
        .hline(rect.x_range(), rect.bottom() - 0.5, (1.0, theme.line));
    let Some(Some(verdict)) = document.limiter.latest() else {
        let text = if document.limiter.is_running() {
            "Looking for the limiter…"
        } else {
            "The trace cannot tell what limits this kernel."
        };
        text_in(ui, room, Align::Min, text, BODY, theme.weak_text);
        return;
    };
    let response = ui.interact(rect, ui.scope_id().with("limiter"), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, verdict.headline()));
    let color = if response.hovered() || response.has_focus() {
        theme.accent
    } else {
        theme.strong_text
    };
    room.min.x += text_in(
        ui,
        room,
        Align::Min,
        format!("{}:", verdict.title),
        BODY,
        color,
    ) + SMALL;
    text_in(
        ui,
        room,
        Align::Min,
        format!("{}. {}", verdict.proof, verdict.room),
        BODY,
        theme.text,
    );
    let response = response.on_hover_ui(|ui| {
        ui.label(verdict.headline());
        ui.weak(format!(
            "{} This is of the whole trace. Click for the findings.",
            verdict.details
        ));
    });
    if response
        .on_hover_cursor(egui::CursorIcon::PointingHand)
        .clicked()
    {
        intents.send(StackCommand::Show(FINDINGS));
        if let Some(spot) = verdict.spot {
            intents.send(Command::GoTo(spot));
        }
    }
}
