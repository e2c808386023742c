//! The system timeline's place in the window, what the pointer does on it, and painting it.

use egui::{CursorIcon, PointerButton, Pos2, Rangef, Rect, Response, Sense, Ui, vec2};

use super::SystemWindow;
use crate::draw::DrawList;
use crate::gpu::CanvasId;
use crate::state::system::{RangeFilter, SystemCommand, SystemDocument};
use crate::state::{State, TimelineCommand};
use crate::trace::{Span, Time};
use crate::ui::annotations::PinArea;
use crate::ui::canvas::{add_canvas, px_from_points, px_of};
use crate::ui::dialogs::show_warning_notices;
use crate::ui::intents::Intents;
use crate::ui::placement::zoom_anchor;
use crate::ui::plot_input::ZOOM_POINTS;
use crate::ui::style::SMALL;
use crate::ui::thread::views_pane::{DENSITY_HEIGHT, RULER_HEIGHT};
use crate::ui::timeline_input::{grip, interact, read_density, resting_pointer};
use crate::ui::widgets::{
    SCROLLBAR_WIDTH, Scrolled, band, header, notice, scrollbar, show_at_pointer,
};
use crate::view::{DensityStrip, SystemScene, TimeArea};

const DESCRIPTION_WIDTH: f32 = 250.0;

/// In points.
pub struct SystemPlacement {
    pub strip: Rect,
    ruler: Rect,
    /// The descriptions, and `canvas` beside them.
    pub body: Rect,
    pub canvas: Rect,
    pixels_per_point: f32,
    /// Where the pointer rests, if a tooltip is in order.
    hover: Option<Pos2>,
}

#[derive(Clone, Copy)]
enum Drag {
    /// With where the pointer was last.
    Pan(Pos2),
    Measure(Time),
    Range(Time),
}

impl SystemWindow<'_> {
    pub(super) fn show_timeline(
        self,
        ui: &mut Ui,
        intents: &mut Intents,
    ) -> Option<SystemPlacement> {
        ui.spacing_mut().item_spacing.y = 0.0;
        header(ui, self.theme, |ui| self.show_toolbar(ui, intents));
        show_warning_notices(ui, self.state, intents);
        for caveat in &self.document.caveats {
            notice(ui, self.theme, caveat, Sense::hover());
        }
        let [strip, ruler] = [DENSITY_HEIGHT, RULER_HEIGHT].map(|height| band(ui, height));
        let room = ui.available_rect_before_wrap();
        let body = Rect::from_min_max(room.min, room.max - vec2(SCROLLBAR_WIDTH, SCROLLBAR_WIDTH));
        let canvas =
            body.with_min_x(body.left() + DESCRIPTION_WIDTH.min(body.width() * 0.35).round());
        if canvas.size().min_elem() < 8.0 {
            return None;
        }
        let [strip, ruler] = [strip, ruler].map(|rect| rect.with_max_x(body.right()));
        let mut placement = SystemPlacement {
            strip,
            ruler,
            body,
            canvas,
            pixels_per_point: ui.pixels_per_point(),
            hover: None,
        };
        let dragged = read_density(
            ui,
            placement.time_area(self.state, self.document, strip),
            strip.with_min_x(canvas.left()),
        );
        dragged
            .into_iter()
            .for_each(|command| intents.send(command));
        self.show_scrollbars(ui, room, canvas, intents);
        let response = interact(ui, canvas.with_min_y(ruler.top()), "Timeline");
        self.read_wheel(ui, &placement, &response, intents);
        self.read_buttons(ui, &placement, &response, intents);
        placement.hover = resting_pointer(&response);
        Some(placement)
    }

    fn show_scrollbars(self, ui: &Ui, room: Rect, canvas: Rect, intents: &mut Intents) {
        let tracks = &self.document.tracks;
        let axis = &self.document.axis;
        let height = f64::from(canvas.height());
        if height != tracks.view_height() {
            intents.send(TimelineCommand::Resize { height });
        }
        let down = Scrolled {
            offset: tracks.scroll(),
            in_view: height,
            total: tracks.total_height(),
        };
        let track = Rect::from_x_y_ranges(canvas.right()..=room.right(), canvas.y_range());
        if let Some(offset) = scrollbar(ui, self.theme, "Scroll the tracks", track, down) {
            intents.send(TimelineCommand::Scroll(offset - down.offset));
        }
        let across = Scrolled {
            offset: -axis.shown.ticks_to(axis.bounds.start),
            in_view: axis.shown.length(),
            total: axis.bounds.length().as_f64(),
        };
        // The edge of the panel below takes the last points for its splitter.
        let track = Rect::from_x_y_ranges(
            canvas.x_range(),
            canvas.bottom() - 2.0..=room.bottom() - 2.0,
        );
        if let Some(offset) = scrollbar(ui, self.theme, "Scroll the time", track, across) {
            intents.send(TimelineCommand::Drag(
                (offset - across.offset) / across.in_view,
            ));
        }
    }

    fn read_wheel(
        self,
        ui: &Ui,
        placement: &SystemPlacement,
        response: &Response,
        intents: &mut Intents,
    ) {
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        if response.contains_pointer() {
            let factor = f64::from((scroll.y / ZOOM_POINTS).exp2() * pinch);
            if factor != 1.0 {
                intents.send(TimelineCommand::Zoom {
                    anchor: zoom_anchor(ui, placement.canvas.with_min_y(placement.ruler.top())),
                    factor,
                });
            }
            if scroll.x != 0.0 {
                intents.send(TimelineCommand::Pan(f64::from(
                    -scroll.x / placement.canvas.width(),
                )));
            }
        } else if scroll.y != 0.0 && ui.rect_contains_pointer(placement.descriptions()) {
            intents.send(TimelineCommand::Scroll(f64::from(-scroll.y)));
        }
    }

    fn read_buttons(
        self,
        ui: &Ui,
        placement: &SystemPlacement,
        response: &Response,
        intents: &mut Intents,
    ) {
        let canvas = placement.canvas;
        let scale = placement
            .time_area(self.state, self.document, placement.body)
            .scale();
        let time_at = |position: Pos2| {
            scale.nearest_tick(canvas.x_range().clamp(position.x) * placement.pixels_per_point)
        };
        let (modifiers, is_secondary) =
            ui.input(|input| (input.modifiers, input.pointer.secondary_down()));
        let start = |origin: Pos2| {
            if is_secondary {
                Drag::Measure(time_at(origin))
            } else if modifiers.shift {
                Drag::Range(time_at(origin))
            } else {
                Drag::Pan(origin)
            }
        };
        match grip(response, start) {
            Some((Drag::Measure(from), pointer)) => {
                intents.send(TimelineCommand::Measure(from, time_at(pointer)))
            }
            Some((Drag::Range(from), pointer)) => intents.send(SystemCommand::SetRange(Some(
                Span::between(from, time_at(pointer)),
            ))),
            Some((Drag::Pan(previous), pointer)) => {
                ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
                intents.send(TimelineCommand::Drag(f64::from(
                    (previous.x - pointer.x) / canvas.width(),
                )));
                intents.send(TimelineCommand::Scroll(f64::from(previous.y - pointer.y)));
                ui.ctx()
                    .data_mut(|data| data.insert_temp(response.id, Some(Drag::Pan(pointer))));
            }
            None => {}
        }
        if response.clicked_by(PointerButton::Secondary) {
            intents.send(TimelineCommand::ClearMeasure);
        }
        let Some(pointer) = response
            .interact_pointer_pos()
            .filter(|_| response.clicked())
        else {
            return;
        };
        let scene = placement.scene(self.state, self.document);
        let picked = scene
            .scene
            .pick_for_click(px_of(pointer, placement.pixels_per_point))
            .and_then(|pick| scene.event_of(&pick));
        match picked {
            _ if response.double_clicked() => {
                intents.send(SystemCommand::MarkRange(time_at(pointer)))
            }
            Some(event) => intents.send(SystemCommand::ToggleEvent {
                event: event.id,
                keeps_others: modifiers.command,
            }),
            None if modifiers.command => {}
            None => intents.send(SystemCommand::DeselectEvents),
        }
    }
}

impl SystemPlacement {
    pub fn descriptions(&self) -> Rect {
        self.body.with_max_x(self.canvas.left())
    }

    /// For `body` or `strip`.
    pub fn time_area<'a>(
        &self,
        state: &State,
        document: &'a SystemDocument,
        area: Rect,
    ) -> TimeArea<'a> {
        let area = px_from_points(area, self.pixels_per_point);
        let gutter = self.descriptions().width();
        TimeArea::of_system(
            document,
            state.settings.theme.theme(),
            area,
            gutter,
            self.pixels_per_point,
        )
    }

    pub fn scene<'a>(&self, state: &State, document: &'a SystemDocument) -> SystemScene<'a> {
        SystemScene::new(
            document,
            self.time_area(state, document, self.body),
            state.draws_every_event,
        )
    }

    pub(in crate::ui) fn pin_area(&self, state: &State, document: &SystemDocument) -> PinArea {
        let y = |points: f64| self.body.top() + points as f32;
        let rows = document.tracks.in_view().map(|it| {
            (
                document.system.track(it.id).key.clone(),
                Rangef::new(y(it.top), y(it.bottom)),
            )
        });
        PinArea {
            view: None,
            canvas: self.canvas,
            scale: self.time_area(state, document, self.body).scale(),
            rows: rows.collect(),
        }
    }

    /// Returns the number of quads.
    pub(in crate::ui) fn paint(&self, ui: &mut Ui, state: &State, intents: &mut Intents) -> usize {
        // A command of this frame may have switched to another trace, which the next frame lays
        // out.
        let Some(document) = state
            .system()
            .filter(|it| it.tracks.view_height() == f64::from(self.body.height()))
        else {
            ui.ctx().request_discard("the trace changed");
            return 0;
        };
        let parts = SystemWindow {
            state,
            theme: state.settings.theme.theme(),
            document,
        };
        let scene = self.scene(state, document);
        let pointer = self.hover.map(|it| px_of(it, self.pixels_per_point));
        let [mut density, mut ruler, mut body]: [DrawList; 3] = Default::default();
        let strip = self.time_area(state, document, self.strip);
        // This thread does the text while the pool works on the pictures.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| body = scene.draw(pointer));
            scope.spawn(|_| {
                density = draw_density(strip, document);
                ruler = scene
                    .scene
                    .draw_ruler(px_from_points(self.ruler, self.pixels_per_point));
            });
            parts.show_descriptions(ui, self, intents);
            if let Some(content) = pointer.and_then(|pointer| parts.tooltip(&scene, pointer)) {
                show_at_pointer(ui, egui::Id::unique("system pick"), content);
            }
        });
        let lists = [
            (self.strip.expand2(vec2(SMALL, 0.0)), density),
            (self.ruler, ruler),
            (self.canvas, body),
        ];
        lists
            .into_iter()
            .enumerate()
            .map(|(index, (rect, list))| {
                add_canvas(ui.painter(), CanvasId("system", index), rect, list)
            })
            .sum()
    }
}

fn draw_density(time_area: TimeArea<'_>, document: &SystemDocument) -> DrawList {
    let strip = DensityStrip::new(time_area);
    let range = document
        .range
        .span()
        .map_or(RangeFilter::None, RangeFilter::Set);
    let mut list = strip.draw("Events of the shown tracks");
    time_area.draw_range(range, None, &strip.scale, &mut list);
    list
}
