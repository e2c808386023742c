//! What the panels with curves over time share.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{CursorIcon, Pos2, Rect, Response, RichText, Stroke, StrokeKind, Ui};

use super::readout::readout;
use crate::analysis::thread::plot::{Plot, PlotKind, plot};
use crate::state::thread::{COMPUTE_UNIT, ThreadDocument, WAVE_AXIS};
use crate::state::{Asking, Memo, PanelId, TimelineCommand};
use crate::trace::thread::Scope;
use crate::trace::{Span, Time};
use crate::ui::PanelContext;
use crate::ui::timeline::{Painting, Placement, Wheel};
use crate::ui::widgets::{chip, clicked_point, held_drag, hold, interact, resting_pointer, toggle};
use crate::view::thread::{PlotScene, hue_color};
use crate::view::{TimeArea, ValueRange};

/// A drag that covers fewer points along an axis leaves that axis as it is.
const SMALLEST_AREA: f32 = 8.0;
const ADDS_UNALIGNED_ENGINES: &str = "Curves that add engines up mix clocks that are not aligned, so their shape is \
    that of no real moment. Choose Engine in the side panel for a true one.";

#[derive(Default)]
pub struct Curves {
    plot: Memo<(Scope, PlotKind), Plot>,
    /// By name.
    pub hidden: BTreeSet<String>,
    pub values: ValueRange,
    /// What a drag has covered so far.
    chosen_area: Option<Rect>,
}

#[derive(Clone, Copy)]
enum Drag {
    /// Chooses an area to zoom to, from this corner.
    Choose(Pos2),
    Pan {
        origin: Pos2,
        previous: Pos2,
    },
}

impl Curves {
    pub fn plot(&self) -> Option<&Plot> {
        self.plot.latest()
    }

    pub fn ask(&mut self, document: &ThreadDocument, subject: PlotKind, asking: &mut Asking<'_>) {
        let thread = Arc::clone(&document.thread);
        asking.ask(
            &mut self.plot,
            (document.scope(), subject),
            move |(scope, subject), progress| plot(&thread, *scope, subject, progress),
        );
    }

    /// `None` until the curves have been worked out.
    pub fn scene<'a>(
        &'a self,
        document: &'a ThreadDocument,
        panel: PanelId,
        time_area: TimeArea<'a>,
    ) -> Option<PlotScene<'a>> {
        let is_apart = document.axis_id_of(panel) != WAVE_AXIS && document.target.is_some();
        Some(PlotScene {
            time_area,
            trace: &document.thread.trace,
            plot: self.plot()?,
            hidden: &self.hidden,
            values: self.values,
            highlighted: is_apart.then(|| document.axis(WAVE_AXIS).shown.span()),
        })
    }

    /// A header with the legend, and the plot below it.
    pub fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        context.header(ui, |ui, context| self.show_legend(ui, document, context));
        self.show_plot(ui, document, context);
    }

    pub fn show_legend(
        &mut self,
        ui: &mut Ui,
        document: &ThreadDocument,
        context: &PanelContext<'_>,
    ) {
        let theme = context.theme;
        let bands = self.plot.latest().into_iter().flat_map(|plot| &plot.bands);
        for series in bands.flat_map(|band| &band.series) {
            let is_shown = !self.hidden.contains(&series.name);
            if chip(
                ui,
                theme,
                &series.name,
                hue_color(theme, series.hue),
                is_shown,
            )
            .clicked()
            {
                toggle(&mut self.hidden, series.name.clone());
            }
        }
        context.show_if_updating(ui, self.plot.is_running());
        let are_unaligned = document.thread.details.alignment.caveat().is_some();
        if are_unaligned && self.plot().is_some_and(|plot| plot.adds_engines) {
            ui.label(
                RichText::new(ADDS_UNALIGNED_ENGINES)
                    .small()
                    .color(theme.warning),
            );
        }
    }

    pub fn show_plot(
        &mut self,
        ui: &mut Ui,
        document: &ThreadDocument,
        context: &mut PanelContext<'_>,
    ) {
        let Some(mut placement) = Placement::over_time(ui, context, false) else {
            return;
        };
        let time_area = placement.time_area(context.state);
        if let Some(scene) =
            time_area.and_then(|time_area| self.scene(document, placement.panel, time_area))
        {
            let response = interact(ui, placement.body.union(placement.ruler), "Plot");
            let mut input = PlotInput {
                placement: &placement,
                scene: &scene,
                values: self.values,
                chosen_area: None,
            };
            input.read_wheel(ui, &response, context);
            input.read_drag(&response, context);
            input.read_click(&response, document, context);
            let PlotInput {
                values,
                chosen_area,
                ..
            } = input;
            self.values = values;
            self.chosen_area = chosen_area;
            placement.hover = resting_pointer(&response);
        }
        context.paint_later(placement);
    }

    pub fn paint(&self, ui: &Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        let placement = painting.placement;
        let theme = painting.theme;
        let Some(time_area) = placement.time_area(painting.state) else {
            return;
        };
        let Some(scene) = self.scene(document, placement.panel, time_area) else {
            return;
        };
        painting.draw(
            placement.body,
            || scene.draw(),
            |_| {
                if let Some([x, _]) = placement
                    .hovered_px()
                    .filter(|&point| time_area.canvas().contains(point))
                {
                    placement.show_tooltip(ui, |ui| readout(ui, &time_area, &scene.read_out(x)));
                }
            },
        );
        if let Some(area) = self.chosen_area {
            placement.painter.rect(
                area,
                0,
                theme.accent.with_alpha(0.15),
                Stroke::new(1.0, theme.accent),
                StrokeKind::Inside,
            );
        } else if let Some(pointer) = placement
            .hover
            .filter(|&point| placement.canvas.contains(point))
        {
            placement.painter.vline(
                pointer.x.floor() + 0.5,
                placement.canvas.y_range(),
                (1.0, theme.weak_text),
            );
        }
    }
}

/// What the pointer does to a plot in one frame.
struct PlotInput<'a> {
    placement: &'a Placement,
    scene: &'a PlotScene<'a>,
    values: ValueRange,
    chosen_area: Option<Rect>,
}

impl PlotInput<'_> {
    /// How high a point lies in the band that `origin` is in: 0 at its foot, and 1 at its top.
    fn height(&self, origin: Pos2, point: Pos2) -> f64 {
        let scale = self.placement.pixels_per_point;
        let band = self.scene.band_near(origin.y * scale);
        band.map_or(0.5, |band| {
            f64::from((band.bottom - point.y * scale) / band.height().max(1.0))
        })
    }

    fn time_at(&self, point: Pos2) -> Time {
        self.placement.time_at(&self.scene.time_area, point)
    }

    /// As on a timeline, where Ctrl zooms time and Alt the height of the rows.
    fn read_wheel(&mut self, ui: &Ui, response: &Response, context: &mut PanelContext<'_>) {
        let Some(pointer) = ui
            .ctx()
            .pointer_hover_pos()
            .filter(|_| response.contains_pointer())
        else {
            return;
        };
        let wheel = Wheel::read(ui);
        let factor = wheel.turn() * wheel.pinch;
        if wheel.holds_alt && factor != 1.0 {
            self.values = self
                .values
                .zoomed(self.height(pointer, pointer).clamp(0.0, 1.0), factor);
        } else {
            self.placement.zoom_and_pan(ui, wheel, factor, context);
        }
    }

    fn read_drag(&mut self, response: &Response, context: &mut PanelContext<'_>) {
        let start = |origin| {
            if response.ctx.input(|input| input.pointer.primary_down()) {
                Drag::Choose(origin)
            } else {
                Drag::Pan {
                    origin,
                    previous: origin,
                }
            }
        };
        match held_drag(response, start) {
            Some((Drag::Pan { origin, previous }, pointer)) => {
                response.ctx.set_cursor_icon(CursorIcon::Grabbing);
                context.navigate(TimelineCommand::Drag(
                    self.placement.widths(previous.x - pointer.x),
                ));
                let lowered = self.height(origin, previous) - self.height(origin, pointer);
                self.values = self.values.part(lowered, 1.0 + lowered);
                hold(
                    response,
                    Drag::Pan {
                        origin,
                        previous: pointer,
                    },
                );
            }
            Some((Drag::Choose(origin), pointer)) => {
                self.choose(origin, pointer, response.dragged(), context)
            }
            None => {}
        }
    }

    /// Zooms to the area between two corners once it is no longer `is_held`.
    fn choose(
        &mut self,
        origin: Pos2,
        pointer: Pos2,
        is_held: bool,
        context: &mut PanelContext<'_>,
    ) {
        let canvas = self.placement.canvas;
        let covered = Rect::from_two_pos(origin, pointer).intersect(canvas);
        let zooms_values = covered.height() >= SMALLEST_AREA;
        if is_held {
            let heights = if zooms_values {
                covered.y_range()
            } else {
                canvas.y_range()
            };
            self.chosen_area = Some(Rect::from_x_y_ranges(covered.x_range(), heights));
            return;
        }
        if covered.width() >= SMALLEST_AREA {
            context.navigate(TimelineCommand::ZoomTo(Span::between(
                self.time_at(origin),
                self.time_at(pointer),
            )));
        }
        if zooms_values {
            let [from, to] =
                [origin, pointer].map(|corner| self.height(origin, corner).clamp(0.0, 1.0));
            self.values = self.values.part(from, to);
        }
    }

    fn read_click(
        &mut self,
        response: &Response,
        document: &ThreadDocument,
        context: &mut PanelContext<'_>,
    ) {
        let Some(point) = clicked_point(response) else {
            return;
        };
        if response.ctx.input(|input| input.modifiers.command) {
            self.values = ValueRange::WHOLE;
            context.navigate(TimelineCommand::ResetZoom);
        } else if document.axis_id_of(self.placement.panel) != WAVE_AXIS {
            context
                .intents
                .send_to(COMPUTE_UNIT, TimelineCommand::CentreOn(self.time_at(point)));
        }
    }
}
