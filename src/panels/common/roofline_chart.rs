//! A roofline with its legend, which the wheel zooms and a drag pans.

use std::collections::BTreeSet;

use egui::{CursorIcon, Pos2, Response, RichText, Ui, vec2};

use crate::analysis::roofline::{Point, Roofline};
use crate::draw::Theme;
use crate::state::Command;
use crate::text::format::{self, nanoseconds};
use crate::text::names::clipped;
use crate::ui::timeline::{Painting, Placement, Wheel};
use crate::ui::widgets::{
    ListRow, card, card_title, chip, clicked_point, held_drag, hint, interact, quiet_button,
    resting_pointer, toggle,
};
use crate::ui::{MEDIUM, PanelContext, SMALL, px_of};
use crate::view::{LogWindow, RooflineScene, group_color};

#[derive(Default)]
pub struct RooflineChart {
    /// `None` shows everything.
    window: Option<LogWindow>,
    hidden_groups: BTreeSet<usize>,
}

impl RooflineChart {
    /// `options` come first in its header.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        chart: &Roofline,
        context: &mut PanelContext<'_>,
        options: impl FnOnce(&mut Ui),
    ) {
        let theme = context.theme;
        context.header(ui, |ui, _| {
            options(ui);
            for (group, name) in chart.groups.iter().enumerate() {
                if chip(
                    ui,
                    theme,
                    name,
                    group_color(theme, group),
                    !self.hidden_groups.contains(&group),
                )
                .clicked()
                {
                    toggle(&mut self.hidden_groups, group);
                }
            }
            if self.window.is_some() && quiet_button(ui, "Show all").clicked() {
                self.window = None;
            }
            ui.label(RichText::new(&chart.note).small().weak());
        });
        if chart.points.is_empty() && chart.ceilings.is_empty() {
            return hint(ui, "Nothing here has both FLOPs and bytes.");
        }
        let body = ui.available_rect_before_wrap().shrink2(vec2(MEDIUM, SMALL));
        let Some(mut placement) = Placement::new(ui, context.info.id, body, 0.0) else {
            return;
        };
        let response = interact(ui, body, "Chart");
        let scene = self.scene(chart, theme, &placement);
        let clicked = clicked_point(&response)
            .and_then(|at| scene.pick(px_of(at, placement.pixels_per_point)));
        if let Some(spot) = clicked.and_then(|point| chart.points[point].spot) {
            context.send(Command::GoTo(spot));
        }
        self.navigate(ui, &response, &scene, placement.pixels_per_point);
        placement.hover = resting_pointer(&response);
        context.paint_later(placement);
    }

    pub fn paint(&self, ui: &mut Ui, chart: &Roofline, painting: &mut Painting<'_>) {
        let placement = painting.placement;
        let theme = painting.theme;
        let scene = self.scene(chart, theme, placement);
        let hovered = placement.hovered_px().and_then(|at| scene.pick(at));
        painting.draw(
            placement.body,
            || scene.draw(hovered),
            |_| {
                if let Some(point) = hovered {
                    placement.show_tooltip(ui, |ui| describe(ui, theme, &chart.points[point]));
                }
            },
        );
    }

    pub fn scene<'a>(
        &self,
        chart: &'a Roofline,
        theme: &'a Theme,
        placement: &Placement,
    ) -> RooflineScene<'a> {
        RooflineScene::new(
            chart,
            self.window_on(chart),
            &self.hidden_groups,
            theme,
            placement.area(),
            placement.pixels_per_point,
        )
    }

    fn window_on(&self, chart: &Roofline) -> LogWindow {
        self.window.unwrap_or_else(|| LogWindow::around(chart))
    }

    fn navigate(
        &mut self,
        ui: &Ui,
        response: &Response,
        scene: &RooflineScene<'_>,
        pixels_per_point: f32,
    ) {
        let window = self.window_on(scene.chart);
        let plot = scene.plot;
        let fractions = |at: Pos2| {
            let [x, y] = px_of(at, pixels_per_point);
            [
                (x - plot.left) / plot.width(),
                (plot.bottom - y) / plot.height(),
            ]
            .map(f64::from)
        };
        let wheel = Wheel::read(ui);
        let factor = wheel.turn() * wheel.pinch;
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            self.window = Some(window.zoomed(factor, fractions(pointer)));
        }
        if let Some(((held, origin), pointer)) = held_drag(response, |origin| (window, origin)) {
            let [from, to] = [origin, pointer].map(fractions);
            self.window = Some(held.panned([from[0] - to[0], from[1] - to[1]]));
            response.ctx.set_cursor_icon(CursorIcon::Grabbing);
        }
        if response.double_clicked() {
            self.window = None;
        }
    }
}

fn describe(ui: &mut Ui, theme: &Theme, point: &Point) {
    card(ui);
    card_title(ui, theme, RichText::new(clipped(&point.name, 300)));
    let own = [
        ("GPU time", nanoseconds(point.time_ns)),
        ("Rate", format::rate(point.flops_per_s, "FLOP/s")),
        (
            "Intensity",
            format!("{} FLOP/byte", format::three_digits(point.flops_per_byte)),
        ),
    ];
    for (name, figure) in own.iter().chain(&point.facts) {
        ListRow::fact(theme, name, figure).show(ui, theme);
    }
}
