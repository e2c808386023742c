//! A line of a list.

use egui::{Align, FontId, Rect, Response, Sense, Ui, WidgetInfo, vec2};

use super::text::text_in;
use crate::draw::{Color, Theme};
use crate::ui::style::{BODY, MEDIUM, ROW, SMALL};

const WIDEST_BAR: f32 = 160.0;

const MIN_NAME_WIDTH: f32 = 56.0;

/// A line of a list: a colour, a name that gives way, and a figure that does not.
pub struct ListRow<'a> {
    pub swatch: Option<Color>,
    pub name: &'a str,
    pub name_font: FontId,
    pub name_color: Color,
    pub figure: &'a str,
    pub fill: Option<Color>,
    /// The length of a bar after the figure, from 0 to 1.
    pub bar: Option<f32>,
    pub indent: f32,
    pub is_clickable: bool,
}

impl<'a> ListRow<'a> {
    pub fn new(theme: &Theme, name: &'a str, figure: &'a str) -> Self {
        Self {
            swatch: None,
            name,
            name_font: BODY,
            name_color: theme.text,
            figure,
            fill: None,
            bar: None,
            indent: 0.0,
            is_clickable: false,
        }
    }

    /// A named fact, in which the figure is what matters.
    pub fn fact(theme: &Theme, name: &'a str, figure: &'a str) -> Self {
        Self {
            name_color: theme.weak_text,
            ..Self::new(theme, name, figure)
        }
    }

    pub fn show(self, ui: &mut Ui, theme: &Theme) -> Response {
        let sense = if self.is_clickable {
            Sense::click()
        } else {
            Sense::hover()
        };
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW - 2.0), sense);
        let role = if self.is_clickable {
            egui::Role::Button
        } else {
            egui::Role::Label
        };
        response.widget_info(|| {
            WidgetInfo::labeled(
                role,
                true,
                format!("{} {}", self.name, self.figure).trim_end(),
            )
        });
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        let is_lit = self.is_clickable && (response.hovered() || response.has_focus());
        if let Some(fill) = self.fill.or(is_lit.then_some(theme.hovered)) {
            ui.painter()
                .rect_filled(rect.expand2(vec2(SMALL, 1.0)), 4, fill);
        }
        let mut room = rect.with_min_x(rect.left() + self.indent);
        if let Some(share) = self.bar {
            let track;
            (room, track) =
                room.split_left_right_at_x(room.right() - (rect.width() * 0.25).min(WIDEST_BAR));
            let track = track
                .shrink2(vec2(0.0, 4.0))
                .with_min_x(track.left() + MEDIUM);
            let width = if share > 0.0 {
                (track.width() * share).max(1.0)
            } else {
                0.0
            };
            ui.painter().rect_filled(
                track.with_max_x(track.left() + width),
                1,
                self.swatch.unwrap_or(theme.warning),
            );
        }
        if let Some(color) = self.swatch {
            ui.painter().rect_filled(
                Rect::from_center_size(rect.left_center() + vec2(5.0, 0.0), vec2(10.0, 10.0)),
                2,
                color,
            );
            room.min.x += 10.0 + MEDIUM;
        }
        let figure_color = if self.name_color == theme.text {
            theme.weak_text
        } else {
            theme.text
        };
        room.max.x -= text_in(
            ui,
            room.with_min_x(room.left() + MIN_NAME_WIDTH),
            Align::Max,
            self.figure,
            BODY,
            figure_color,
        ) + MEDIUM;
        text_in(
            ui,
            room,
            Align::Min,
            self.name,
            self.name_font,
            self.name_color,
        );
        response
    }
}
