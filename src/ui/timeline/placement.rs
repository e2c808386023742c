//! Where the canvas of one panel lies.

use egui::{Painter, Pos2, Rect, Ui};

use crate::state::{Axis, PanelId, Scroll, State, TimelineCommand};
use crate::trace::Time;
use crate::ui::canvas::{px_from_points, px_of};
use crate::ui::panel::PanelContext;
use crate::ui::widgets::{SCROLLBAR_WIDTH, band, scrollbar, show_at_pointer};
use crate::view::TimeArea;

const RULER_HEIGHT: f32 = 22.0;
const SMALLEST_CANVAS: f32 = 8.0;

/// In points.
pub struct Placement {
    pub panel: PanelId,
    /// Of no height where the ruler of a panel above serves.
    pub ruler: Rect,
    /// The names on the left, and `canvas` beside them.
    pub body: Rect,
    pub canvas: Rect,
    gutter: f32,
    pub pixels_per_point: f32,
    /// Where the pointer rests, if a tooltip is in order.
    pub hover: Option<Pos2>,
    pub painter: Painter,
}

impl Placement {
    /// `None` if the gutter leaves no room for a canvas.
    pub fn new(ui: &Ui, panel: PanelId, body: Rect, gutter: f32) -> Option<Self> {
        let canvas = body.with_min_x(body.left() + gutter);
        (canvas.size().min_elem() >= SMALLEST_CANVAS).then(|| Self {
            panel,
            ruler: body.with_max_y(body.top()),
            body,
            canvas,
            gutter,
            pixels_per_point: ui.pixels_per_point(),
            hover: None,
            painter: ui.painter().clone(),
        })
    }

    /// Fills the rest of `ui` with a ruler, a canvas and a scrollbar for the rows. With
    /// `scrolls_time`, another scrollbar lies below the canvas.
    pub fn over_time(
        ui: &mut Ui,
        context: &mut PanelContext<'_>,
        scrolls_time: bool,
    ) -> Option<Self> {
        let document = context.state.document()?;
        let panel = context.info.id;
        let axis = document.stack().time_view(panel)?.axis;
        let has_ruler = context.layout.ruler_above != Some(axis);
        context.layout.ruler_above = Some(axis);
        let ruler = band(ui, if has_ruler { RULER_HEIGHT } else { 0.0 });
        let room = ui.available_rect_before_wrap();
        let below = if scrolls_time { SCROLLBAR_WIDTH } else { 0.0 };
        let body = Rect::from_min_max(room.min, room.max - egui::vec2(SCROLLBAR_WIDTH, below));
        let mut placement = Self::new(ui, panel, body, context.layout.gutter)?;
        placement.ruler = ruler.with_max_x(body.right());
        if let Some(scroll) = document.scroll_of_rows(panel) {
            placement.scroll_rows(ui, scroll, context);
        }
        if scrolls_time {
            placement.scroll_time(ui, document.axis_of(panel)?, context);
        }
        Some(placement)
    }

    fn scroll_rows(&self, ui: &Ui, scroll: Scroll, context: &mut PanelContext<'_>) {
        let height = f64::from(self.body.height());
        if height != scroll.in_view {
            context.navigate(TimelineCommand::Resize { height });
        }
        let track = self
            .body
            .with_min_x(self.body.right())
            .with_max_x(self.body.right() + SCROLLBAR_WIDTH);
        if let Some(top) = scrollbar(
            ui,
            context.theme,
            "Scroll the rows",
            track,
            Scroll {
                in_view: height,
                ..scroll
            },
        ) {
            context.navigate(TimelineCommand::Scroll(top - scroll.top));
        }
    }

    fn scroll_time(&self, ui: &Ui, axis: &Axis, context: &mut PanelContext<'_>) {
        let scroll = Scroll {
            top: -axis.shown.ticks_to(axis.bounds.start),
            in_view: axis.shown.length(),
            total: axis.bounds.length().as_f64(),
        };
        // The edge of the pane below takes the last points for its splitter.
        let top = self.canvas.bottom() - 2.0;
        let track = self
            .canvas
            .with_min_y(top)
            .with_max_y(top + SCROLLBAR_WIDTH);
        if let Some(start) = scrollbar(ui, context.theme, "Scroll the time", track, scroll) {
            context.navigate(TimelineCommand::Drag((start - scroll.top) / scroll.in_view));
        }
    }

    /// `body`, in pixels.
    pub fn area(&self) -> crate::draw::Rect {
        px_from_points(self.body, self.pixels_per_point)
    }

    /// `hover`, in pixels.
    pub fn hovered_px(&self) -> Option<[f32; 2]> {
        self.hover.map(|point| px_of(point, self.pixels_per_point))
    }

    pub fn show_tooltip(&self, ui: &Ui, content: impl FnOnce(&mut Ui)) {
        show_at_pointer(ui, egui::Id::unique(("pick", self.panel)), content);
    }

    /// `None` for a panel that does not show time.
    pub fn time_area<'a>(&self, state: &'a State) -> Option<TimeArea<'a>> {
        let axis = state.document()?.stack().time_view(self.panel)?.axis;
        let theme = state.settings.theme.theme();
        Some(TimeArea::of(
            state.timeline()?,
            axis,
            theme,
            self.area(),
            self.gutter,
            self.pixels_per_point,
        ))
    }

    /// The tick nearest to a point, which may lie beside the canvas.
    pub fn time_at(&self, time_area: &TimeArea<'_>, point: Pos2) -> Time {
        time_area
            .scale()
            .nearest_tick(self.canvas.x_range().clamp(point.x) * self.pixels_per_point)
    }

    /// Where a zoom holds still, as a fraction of the width: at the pointer, or else in the middle.
    pub fn zoom_anchor(&self, ui: &Ui) -> f64 {
        let canvas = self.canvas.with_min_y(self.ruler.top());
        let pointer = ui
            .ctx()
            .pointer_hover_pos()
            .filter(|&pointer| canvas.contains(pointer));
        pointer.map_or(0.5, |pointer| {
            f64::from((pointer.x - canvas.left()) / canvas.width())
        })
    }

    /// Points to the right as a fraction of the canvas's width.
    pub fn widths(&self, points: f32) -> f64 {
        f64::from(points / self.canvas.width())
    }
}
