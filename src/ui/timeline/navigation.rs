//! Zooming, panning and measuring with the pointer.

use egui::{CursorIcon, PointerButton, Pos2, Response, Ui};

use super::placement::Placement;
use crate::state::TimelineCommand;
use crate::trace::{Span, Time};
use crate::ui::panel::PanelContext;
use crate::ui::widgets::{held_drag, hold};

/// The wheel's points that double a zoom.
const ZOOM_POINTS: f32 = 200.0;

/// What the wheel and a pinch did in this frame.
#[derive(Clone, Copy)]
pub struct Wheel {
    pub scroll: egui::Vec2,
    /// The factor of a pinch, or of Ctrl+wheel.
    pub pinch: f64,
    pub holds_alt: bool,
}

impl Wheel {
    pub fn read(ui: &Ui) -> Self {
        ui.input(|input| Self {
            scroll: input.smooth_scroll_delta,
            pinch: input.zoom_delta().into(),
            holds_alt: input.modifiers.alt,
        })
    }

    /// The factor of a zoom, where the wheel itself zooms.
    pub fn turn(self) -> f64 {
        (self.scroll.y / ZOOM_POINTS).exp2().into()
    }
}

#[derive(Clone, Copy)]
enum Drag {
    /// With where the pointer was last.
    Pan(Pos2),
    Measure(Time),
    Range(Time),
}

impl Placement {
    /// Zooms time by `factor`, and pans as far as the wheel went sideways.
    pub fn zoom_and_pan(&self, ui: &Ui, wheel: Wheel, factor: f64, context: &mut PanelContext<'_>) {
        if factor != 1.0 {
            context.navigate(TimelineCommand::Zoom {
                anchor: self.zoom_anchor(ui),
                factor,
            });
        }
        if wheel.scroll.x != 0.0 {
            context.navigate(TimelineCommand::Pan(self.widths(-wheel.scroll.x)));
        }
    }

    /// A drag pans and scrolls, and a right drag measures. With `marks_range`, Shift+drag does that.
    pub fn read_drags(
        &self,
        response: &Response,
        marks_range: bool,
        context: &mut PanelContext<'_>,
    ) {
        let Some(time_area) = self.time_area(context.state) else {
            return;
        };
        let time_at = |point| self.time_at(&time_area, point);
        let start = |origin| {
            if response.ctx.input(|input| input.pointer.secondary_down()) {
                Drag::Measure(time_at(origin))
            } else if marks_range && response.ctx.input(|input| input.modifiers.shift) {
                Drag::Range(time_at(origin))
            } else {
                Drag::Pan(origin)
            }
        };
        match held_drag(response, start) {
            Some((Drag::Measure(from), pointer)) => {
                context.navigate(TimelineCommand::Measure(from, time_at(pointer)))
            }
            Some((Drag::Range(from), pointer)) => context.navigate(TimelineCommand::SetRange(
                Span::between(from, time_at(pointer)),
            )),
            Some((Drag::Pan(previous), pointer)) => {
                response.ctx.set_cursor_icon(CursorIcon::Grabbing);
                context.navigate(TimelineCommand::Drag(self.widths(previous.x - pointer.x)));
                context.navigate(TimelineCommand::Scroll(f64::from(previous.y - pointer.y)));
                hold(response, Drag::Pan(pointer));
            }
            None => {}
        }
        if response.clicked_by(PointerButton::Secondary) {
            context.navigate(TimelineCommand::ClearMeasure);
        }
    }
}
