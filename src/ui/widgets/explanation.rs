//! What stands in for a pane that has nothing to show.

use egui::{Align, Label, Layout, Rect, RichText, Ui, UiBuilder, pos2};

use super::controls::named;
use super::layout::padded;
use super::text::{hint, text_in};
use crate::draw::Theme;
use crate::state::Memo;
use crate::ui::style::{CAPTION, LARGE, MEDIUM};

const PAGE_WIDTH: f32 = 560.0;

/// A column of text in the middle of a pane.
pub fn page(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let room = ui.available_rect_before_wrap();
    let width = PAGE_WIDTH.min(room.width() - 2.0 * LARGE).max(1.0);
    let corner = pos2(
        room.center().x - width / 2.0,
        room.top() + room.height() * 0.2,
    )
    .round();
    let column = Rect::from_min_max(corner, pos2(corner.x + width, room.bottom()));
    ui.scope_builder(
        UiBuilder::new()
            .max_rect(column)
            .layout(Layout::top_down(Align::Min)),
        content,
    );
}

pub fn explain(ui: &mut Ui, title: &str, explanation: &str) {
    page(ui, |ui| {
        ui.spacing_mut().item_spacing.y = MEDIUM;
        ui.heading(title);
        ui.add(
            Label::new(RichText::new(explanation).weak())
                .wrap()
                .selectable(true),
        );
    });
}

pub const FOLDED_HEIGHT: f32 = 24.0;

/// An empty pane among others, as one line that says how to fill it.
pub fn folded_pane(ui: &Ui, theme: &Theme, rect: Rect, title: &str, advice: &str) {
    ui.painter().rect_filled(rect, 0, theme.raised);
    let mut room = rect.shrink2(egui::vec2(MEDIUM, 0.0));
    room.min.x += text_in(ui, room, Align::Min, title, CAPTION, theme.text) + MEDIUM;
    text_in(ui, room, Align::Min, advice, CAPTION, theme.weak_text);
    let response = ui.interact(rect, ui.scope_id().with(title), egui::Sense::hover());
    named(response, egui::Role::Label, &format!("{title}. {advice}"));
}

/// The latest answer of a memo. Until there is one, this says why not.
pub fn answer_of<'a, Q, A>(ui: &mut Ui, memo: &'a Memo<Q, A>) -> Option<&'a A>
where
    Q: Clone + PartialEq + Send + Sync + 'static,
    A: Send + Sync + 'static,
{
    if memo.latest().is_none() {
        let text = if memo.has_failed() {
            "This could not be worked out."
        } else {
            "Working it out…"
        };
        padded(ui, |ui| hint(ui, text));
    } else if memo.is_running() {
        ui.multiply_opacity(0.5);
    }
    memo.latest()
}
