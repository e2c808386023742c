//! Turning the pointer's doings on plots, Hotspot and the flame graph into commands.

use egui::{CursorIcon, Pos2, Rect, Ui};

use super::canvas::px_of;
use super::intents::Intents;
use super::placement::Placement;
use super::timeline_input::{grip, interact, resting_pointer};
use crate::analysis::thread::flame::FrameKind;
use crate::state::thread::{
    AxisKind, Document, SelectionCommand, ValueRange, ViewKind, ViewOptions,
};
use crate::state::{State, TimelineCommand};
use crate::trace::Span;
use crate::view::PlotScene;

/// The wheel's points that double the zoom.
pub const ZOOM_POINTS: f32 = 200.0;

/// A drag that covers fewer points along an axis leaves that axis as it is.
const SMALLEST_AREA: f32 = 8.0;

/// Returns where the pointer rests, and the area that a drag is choosing.
pub fn read_plot(
    ui: &Ui,
    state: &State,
    document: &Document,
    placement: &Placement,
    intents: &mut Intents,
) -> (Option<Pos2>, Option<Rect>) {
    let view = placement.view;
    let scale = placement.pixels_per_point;
    let canvas = placement.canvas;
    let Some(scene) = PlotScene::of(document, view, placement.time_area(state, document)) else {
        return (None, None);
    };
    let response = interact(ui, placement.body.union(placement.ruler), "Plot");
    let time_at = |position: Pos2| {
        scene
            .time_area
            .scale()
            .nearest_tick(canvas.x_range().clamp(position.x) * scale)
    };
    // How high a point lies in the band that `origin` is in, from 0 to 1.
    let height = |origin: Pos2, position: Pos2| {
        scene.band_near(origin.y * scale).map_or(0.5, |band| {
            f64::from((band.bottom - position.y * scale) / band.height().max(1.0))
        })
    };
    let mut values = scene.values;
    let mut area = None;

    if let Some(pointer) = ui
        .ctx()
        .pointer_hover_pos()
        .filter(|_| response.contains_pointer())
    {
        let scroll = ui.input(|input| input.smooth_scroll_delta);
        let pinch = ui.input(|input| input.zoom_delta());
        // As on a timeline, where Ctrl zooms time and Alt the height of the rows.
        let is_of_values = ui.input(|input| input.modifiers.alt);
        let factor = f64::from((scroll.y / ZOOM_POINTS).exp2() * pinch);
        if factor != 1.0 && is_of_values {
            values = values.zoomed(height(pointer, pointer).clamp(0.0, 1.0), factor);
        } else if factor != 1.0 {
            intents.send_to(
                view,
                TimelineCommand::Zoom {
                    anchor: placement.zoom_anchor(ui),
                    factor,
                },
            );
        }
        if scroll.x != 0.0 {
            intents.send_to(
                view,
                TimelineCommand::Pan(f64::from(-scroll.x / canvas.width())),
            );
        }
    }
    let start = |origin: Pos2| {
        (
            origin,
            origin,
            ui.input(|input| input.pointer.primary_down()),
        )
    };
    if let Some(((origin, previous, chooses), pointer)) = grip(&response, start) {
        let covered = Rect::from_two_pos(origin, pointer).intersect(canvas);
        if !chooses {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
            intents.send_to(
                view,
                TimelineCommand::Drag(f64::from((previous.x - pointer.x) / canvas.width())),
            );
            let lowered = height(origin, previous) - height(origin, pointer);
            values = values.part(lowered, 1.0 + lowered);
            ui.ctx()
                .data_mut(|data| data.insert_temp(response.id, Some((origin, pointer, chooses))));
        } else if response.dragged() {
            area = Some(if covered.height() < SMALLEST_AREA {
                Rect::from_x_y_ranges(covered.x_range(), canvas.y_range())
            } else {
                covered
            });
        } else {
            if covered.width() >= SMALLEST_AREA {
                intents.send_to(
                    view,
                    TimelineCommand::ZoomTo(Span::between(time_at(origin), time_at(pointer))),
                );
            }
            if covered.height() >= SMALLEST_AREA {
                values = values.part(
                    height(origin, origin).clamp(0.0, 1.0),
                    height(origin, pointer).clamp(0.0, 1.0),
                );
            }
        }
    }
    if let Some(pointer) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked())
    {
        if ui.input(|input| input.modifiers.command) {
            values = ValueRange::WHOLE;
            intents.send_to(view, TimelineCommand::ResetZoom);
        } else if document.stack.axis_of(view) != AxisKind::Waves {
            intents.send_to(
                ViewKind::ComputeUnit,
                TimelineCommand::CentreOn(time_at(pointer)),
            );
        }
    }
    if let Some(index) = view.plot_index().filter(|_| values != scene.values) {
        intents.change_options(document, |options| options.values[index] = values);
    }
    (resting_pointer(&response), area)
}

/// For Hotspot and the flame graph. Returns where the pointer rests.
pub fn read_chart(
    ui: &Ui,
    state: &State,
    document: &Document,
    placement: &Placement,
    intents: &mut Intents,
) -> Option<Pos2> {
    let response = interact(ui, placement.body, "Chart");
    let click = response
        .interact_pointer_pos()
        .filter(|_| response.clicked());
    match click.map(|pointer| px_of(pointer, placement.pixels_per_point)) {
        Some(point) if placement.view == ViewKind::Hotspot => {
            if let Some(bin) = placement
                .hotspot(state, document)
                .pick(point)
                .map(|index| &document.bins[index])
            {
                intents.send(SelectionCommand::MarkLines {
                    first: bin.first_line,
                    last: bin.last_line,
                });
            }
        }
        Some(point) => {
            let scene = placement.flame(state, document)?;
            let index = scene.pick(point).unwrap_or(0);
            match scene.flame.0[index].kind {
                FrameKind::Instruction(row) => {
                    intents.send(SelectionCommand::RevealLine(
                        document.thread.details.isa.rows()[row].line,
                    ));
                    return None;
                }
                FrameKind::SourceLine(place) => intents.send(SelectionCommand::ShowSource(place)),
                _ => {}
            }
            intents.send(ViewOptions {
                flame_root: index,
                ..document.options.clone()
            });
        }
        None => {}
    }
    resting_pointer(&response)
}
