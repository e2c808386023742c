//! Lines of text: titles, hints, notices and badges.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, FontId, Frame, Label, Margin, Rect, Response, RichText, Sense, Ui, WidgetInfo,
    vec2,
};

use crate::draw::{Color, Theme};
use crate::ui::style::{BODY, CAPTION, LARGE, MEDIUM, ROW, SMALL};

/// Less room would hold only the ellipsis.
pub(super) const MIN_TEXT_WIDTH: f32 = 12.0;

/// Paints one line of text in `rect`, cut with an ellipsis, and returns its width.
pub fn text_in(
    ui: &Ui,
    rect: Rect,
    align: Align,
    text: impl Into<String>,
    font: FontId,
    color: Color,
) -> f32 {
    let mut job = LayoutJob::simple_singleline(text.into(), font, color.into());
    if rect.width() < MIN_TEXT_WIDTH {
        return 0.0;
    }
    job.wrap = TextWrapping::truncate_at_width(rect.width());
    job.break_on_newline = false;
    let galley = ui.painter().layout_job(job);
    let placed = Align2([align, Align::Center]).align_size_within_rect(galley.size(), rect);
    ui.painter()
        .galley(placed.min, galley, egui::Color32::PLACEHOLDER);
    placed.width()
}

/// A line across a pane that the reader must not miss.
pub fn notice(ui: &mut Ui, theme: &Theme, text: &str, sense: Sense) -> Response {
    let frame = Frame::NONE.fill(theme.warning.over(theme.background, 0.1).into());
    let shown = frame
        .inner_margin(Margin::symmetric(MEDIUM as i8, 4))
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(text).small().color(theme.warning)).wrap());
        });
    // With the frame's own id, which takes no focus, it would lose the focus in each frame.
    let response = ui.interact(shown.response.rect, shown.response.id.with("notice"), sense);
    if sense.senses_click() {
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, "Follow the notice"));
    }
    response
}

pub fn section_title(ui: &mut Ui, title: &str) {
    ui.add_space(LARGE - SMALL);
    ui.label(
        RichText::new(title.to_uppercase())
            .size(10.5)
            .extra_letter_spacing(0.6)
            .weak(),
    );
}

pub fn badge(ui: &mut Ui, theme: &Theme, text: &str, color: Color) -> Response {
    let width = ui
        .painter()
        .layout_no_wrap(text.to_owned(), CAPTION, color.into())
        .size()
        .x;
    let (rect, response) =
        ui.allocate_exact_size(vec2(width + 2.0 * MEDIUM, ROW - 2.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Label, true, text));
    ui.painter()
        .rect_filled(rect, 9, color.over(theme.background, 0.16));
    text_in(ui, rect, Align::Center, text, CAPTION, color);
    response
}

pub fn hint(ui: &mut Ui, text: &str) {
    ui.add_space(SMALL);
    // The layout of a column would justify it.
    ui.vertical(|ui| ui.add(Label::new(RichText::new(text).small().weak()).wrap()));
    ui.add_space(SMALL);
}

/// A name as it is where that fits, and else its short form.
pub fn fitting<'a>(ui: &Ui, name: &'a str, short: &'a str, width: f32) -> &'a str {
    let is_too_wide = || {
        ui.painter()
            .layout_no_wrap(name.to_owned(), BODY, egui::Color32::PLACEHOLDER)
            .size()
            .x
            > width
    };
    if short != name && is_too_wide() {
        short
    } else {
        name
    }
}
