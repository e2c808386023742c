//! The entries of a legend.

use egui::{Align, Rect, Response, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::text::{MIN_TEXT_WIDTH, text_in};
use crate::draw::{Color, Theme};
use crate::ui::style::{CAPTION, ROW};

const WIDEST_CHIP: f32 = 260.0;

/// An entry of a legend that hides and shows its curve.
pub fn chip(ui: &mut Ui, theme: &Theme, name: &str, color: Color, is_shown: bool) -> Response {
    let response = legend_entry(ui, theme, name, color, is_shown, Sense::click());
    response.widget_info(|| {
        WidgetInfo::selected(egui::Role::Switch, true, is_shown, format!("Curve {name}"))
    });
    response.on_hover_text(format!("{name}\nClick to hide or show it."))
}

pub fn chip_label(ui: &mut Ui, theme: &Theme, name: &str, color: Color) {
    legend_entry(ui, theme, name, color, true, Sense::hover());
}

fn legend_entry(
    ui: &mut Ui,
    theme: &Theme,
    name: &str,
    color: Color,
    is_shown: bool,
    sense: Sense,
) -> Response {
    let width = ui
        .painter()
        .layout_no_wrap(name.to_owned(), CAPTION, color.into())
        .size()
        .x
        .ceil()
        .max(MIN_TEXT_WIDTH);
    let (rect, response) =
        ui.allocate_exact_size(vec2(width.min(WIDEST_CHIP) + 15.0, ROW - 2.0), sense);
    let swatch = Rect::from_center_size(rect.left_center() + vec2(5.0, 0.0), vec2(9.0, 9.0));
    let fill = if is_shown { color } else { theme.background };
    ui.painter().rect(
        swatch,
        2,
        fill,
        Stroke::new(1.0, color),
        egui::StrokeKind::Inside,
    );
    let text_color = if is_shown && sense.senses_click() {
        theme.text
    } else {
        theme.weak_text
    };
    text_in(
        ui,
        rect.with_min_x(rect.left() + 14.0),
        Align::Min,
        name,
        CAPTION,
        text_color,
    );
    response
}
