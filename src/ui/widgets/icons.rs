//! Small pictures that the fonts lack, and buttons that show them.

use std::f32::consts::TAU;

use egui::{Id, Painter, Pos2, Rect, Response, Role, Sense, Stroke, Ui, Vec2, vec2};

use super::controls::named;
use super::keyboard;
use crate::draw::{Color, Theme};

#[derive(Clone, Copy)]
pub enum Icon {
    Eye { is_open: bool },
    Gear,
    Grip,
    Chevron { is_open: bool },
}

impl Icon {
    pub fn paint(self, painter: &Painter, centre: Pos2, color: Color) {
        let stroke = Stroke::new(1.1, color);
        let line = |points: &[Vec2]| {
            painter.line(points.iter().map(|&point| centre + point).collect(), stroke);
        };
        match self {
            Self::Eye { is_open } => {
                let lid = |side: f32| {
                    [-6.0, -4.0, -2.0, 0.0, 2.0, 4.0, 6.0]
                        .map(|x: f32| vec2(x, side * (3.6 - x * x / 10.0)))
                };
                line(&[lid(1.0), lid(-1.0).map(|point| point * vec2(-1.0, 1.0))].concat());
                if is_open {
                    painter.circle_filled(centre, 1.7, color);
                } else {
                    line(&[vec2(-4.5, 4.5), vec2(4.5, -4.5)]);
                }
            }
            Self::Gear => {
                painter.circle_stroke(centre, 3.1, Stroke::new(1.8, color));
                for direction in (0..8).map(|tooth| Vec2::angled(TAU * tooth as f32 / 8.0)) {
                    painter.line_segment(
                        [centre + 3.6 * direction, centre + 5.6 * direction],
                        Stroke::new(1.9, color),
                    );
                }
            }
            Self::Grip => {
                for dot in [-2.0, 2.0]
                    .into_iter()
                    .flat_map(|x| [-4.0, 0.0, 4.0].map(|y| vec2(x, y)))
                {
                    painter.rect_filled(
                        Rect::from_center_size((centre + dot).round(), vec2(2.0, 2.0)),
                        0,
                        color,
                    );
                }
            }
            Self::Chevron { is_open } => {
                line(
                    &[vec2(-3.0, -1.5), vec2(0.0, 1.5), vec2(3.0, -1.5)]
                        .map(|point| if is_open { point } else { point.yx() }),
                );
            }
        }
    }

    /// Faint until the pointer is on it. A grip is dragged, and any other is clicked.
    pub fn button(self, ui: &Ui, theme: &Theme, rect: Rect, id: Id, name: &str) -> Response {
        let sense = if matches!(self, Self::Grip) {
            Sense::DRAG
        } else {
            Sense::click()
        };
        self.show(ui, theme, ui.interact(rect, id, sense), name)
    }

    pub fn button_in_row(
        self,
        ui: &Ui,
        theme: &Theme,
        rect: Rect,
        row: &Response,
        name: &str,
    ) -> Response {
        let id = row.id.with("button");
        self.show(
            ui,
            theme,
            ui.interact(rect, id, keyboard::sense_in_row(row, id)),
            name,
        )
    }

    fn show(self, ui: &Ui, theme: &Theme, response: Response, name: &str) -> Response {
        let color = if response.hovered() {
            theme.strong_text
        } else {
            theme.weak_text.over(theme.background, 0.65)
        };
        self.paint(ui.painter(), response.rect.center(), color);
        named(response, Role::Button, name)
    }
}
