//! Turning the pointer's doings on the timeline into commands.

use egui::{CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Ui, WidgetInfo};

use super::canvas::px_of;
use super::intents::Intents;
use super::placement::Placement;
use crate::state::thread::{Document, DocumentCommand, SelectionCommand, ViewKind};
use crate::state::{State, TimelineCommand};
use crate::text::format;
use crate::trace::{Span, Ticks, Time};
use crate::view::{DensityStrip, Pick, Scene, TimeArea};

/// The wheel's points that double the height of rows.
const ROW_ZOOM_POINTS: f32 = 200.0;

/// How near an edge of the visible range the pointer grabs that edge, in points.
const EDGE_REACH: f32 = 5.0;

/// Left to the splitters around a pane.
pub const SPLITTER_REACH: f32 = 3.0;

pub fn interact(ui: &Ui, rect: Rect, name: &str) -> Response {
    let response = ui.interact(
        rect.shrink(SPLITTER_REACH),
        ui.scope_id().with(name),
        Sense::CLICK | Sense::DRAG,
    );
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, name));
    response
}

/// Gives a drag what it learned at its start, on every frame of it and on the one that ends it.
/// Anchoring a drag there keeps it exact however few frames it spans.
pub fn grip<T: Clone + Send + Sync + 'static>(
    response: &Response,
    at_start: impl FnOnce(Pos2) -> T,
) -> Option<(T, Pos2)> {
    let context = &response.ctx;
    let pointer = context.pointer_latest_pos()?;
    if let Some(origin) = context.input(|input| {
        input
            .pointer
            .press_origin()
            .filter(|_| input.pointer.any_pressed())
    }) {
        let held = response.rect.contains(origin).then(|| at_start(origin));
        context.data_mut(|data| data.insert_temp(response.id, held));
    }
    let held = context
        .data(|data| data.get_temp::<Option<T>>(response.id))
        .flatten()?;
    (response.dragged() || response.drag_stopped()).then_some((held, pointer))
}

/// Where the pointer rests, if a tooltip is in order.
pub fn resting_pointer(response: &Response) -> Option<Pos2> {
    response
        .hover_pos()
        .filter(|_| !response.ctx.input(|input| input.pointer.any_down()))
}

/// Returns where the pointer rests.
pub fn read_rows(
    ui: &Ui,
    state: &State,
    document: &Document,
    placement: &Placement,
    intents: &mut Intents,
) -> Option<Pos2> {
    let response = interact(ui, placement.body.union(placement.ruler), "Timeline");
    let view = placement.view;
    let time_area = placement.time_area(state, document);
    let scale = time_area.scale();
    let canvas = time_area.canvas();
    let time_at = |position: Pos2| {
        scale.nearest_tick(
            (position.x * time_area.pixels_per_point).clamp(canvas.left, canvas.right),
        )
    };
    if response.contains_pointer() {
        read_wheel(ui, placement, intents);
    }

    let start = |origin: Pos2| {
        (
            time_at(origin),
            origin,
            ui.input(|input| input.pointer.secondary_down()),
        )
    };
    if let Some(((from, previous, measures), pointer)) = grip(&response, start) {
        if measures {
            intents.send_to(view, TimelineCommand::Measure(from, time_at(pointer)));
        } else {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
            intents.send_to(
                view,
                TimelineCommand::Drag(f64::from(
                    (previous.x - pointer.x) / placement.canvas.width(),
                )),
            );
            intents.send_to(
                view,
                TimelineCommand::Scroll(f64::from(previous.y - pointer.y)),
            );
            ui.ctx()
                .data_mut(|data| data.insert_temp(response.id, Some((from, pointer, measures))));
        }
    }
    if response.clicked_by(PointerButton::Secondary) {
        intents.send_to(view, TimelineCommand::ClearMeasure);
    }
    if let Some(pointer) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked())
    {
        let scene = placement.scene(state, document);
        let pick = scene.pick_for_click(px_of(pointer, scene.pixels_per_point));
        read_click(
            &scene,
            document,
            view,
            pick,
            response.double_clicked(),
            intents,
        );
    }
    resting_pointer(&response)
}

fn read_wheel(ui: &Ui, placement: &Placement, intents: &mut Intents) {
    let view = placement.view;
    let (scroll, zoom, changes_rows) = ui.input(|input| {
        (
            input.smooth_scroll_delta,
            input.zoom_delta(),
            input.modifiers.alt,
        )
    });
    if zoom != 1.0 {
        intents.send_to(
            view,
            TimelineCommand::Zoom {
                anchor: placement.zoom_anchor(ui),
                factor: zoom.into(),
            },
        );
    }
    if scroll.x != 0.0 {
        intents.send_to(
            view,
            TimelineCommand::Pan(f64::from(-scroll.x / placement.canvas.width())),
        );
    }
    if scroll.y != 0.0 && changes_rows {
        let anchor = ui
            .ctx()
            .pointer_hover_pos()
            .map_or(0.0, |pointer| (pointer.y - placement.body.top()).max(0.0));
        intents.send_to(
            view,
            TimelineCommand::ZoomRows {
                anchor: anchor.into(),
                factor: (scroll.y / ROW_ZOOM_POINTS).exp2().into(),
            },
        );
    } else if scroll.y != 0.0 {
        intents.send_to(view, TimelineCommand::Scroll(f64::from(-scroll.y)));
    }
}

fn read_click(
    scene: &Scene<'_>,
    document: &Document,
    view: ViewKind,
    pick: Option<Pick>,
    is_double: bool,
    intents: &mut Intents,
) {
    let (lane, found) = match pick {
        Some(Pick::Name(node) | Pick::Aggregate { node, .. })
            if !scene.trace.node(node).children.is_empty() =>
        {
            return intents.send_to(view, TimelineCommand::ToggleGroup(node));
        }
        Some(Pick::Name(_) | Pick::Companion { .. }) => return,
        Some(Pick::Event {
            lane,
            ordinal,
            event,
        }) => (lane, Some((ordinal, event))),
        Some(Pick::Aggregate { node, span, .. }) => (node, scene.main_event(node, span)),
        None => return intents.send(SelectionCommand::Clear),
    };
    let Some((ordinal, event)) = found else {
        return;
    };
    if let Some(token) = document.thread.token_at(lane, ordinal) {
        intents.send(SelectionCommand::Token(token));
    } else if let Some(wave) = document
        .thread
        .traced_wave(lane, &event)
        .filter(|_| !scene.trace.node(lane).holds_marks)
    {
        intents.send(DocumentCommand::SetTarget(wave));
    }
    if is_double {
        let span = event.footprint() + scene.trace.node(lane).offset;
        intents.send_to(
            view,
            TimelineCommand::ZoomTo(span.with_margin(Ticks(span.length().0 / 2 + 20))),
        );
    }
}

/// What a drag in the density strip holds on to.
#[derive(Clone, Copy)]
enum Hold {
    /// The visible range, this far right of its start.
    Window { grabbed: Ticks, length: Ticks },
    /// One end of a range whose other end stays here.
    End { fixed: Time },
}

pub fn read_density(ui: &Ui, time_area: TimeArea<'_>, canvas: Rect) -> Option<TimelineCommand> {
    let strip = DensityStrip::new(time_area);
    let response = interact(
        ui,
        canvas.expand2(egui::vec2(EDGE_REACH + SPLITTER_REACH, 0.0)),
        "Density strip",
    );
    let window = strip.window();
    let shown = time_area.axis.shown.span();
    let bounds = time_area.axis.bounds;
    let time_at = |position: Pos2| {
        strip
            .scale
            .time_from_px(position.x * time_area.pixels_per_point)
    };
    let hold_at = |position: Pos2| {
        let x = position.x * time_area.pixels_per_point;
        let reach = EDGE_REACH * time_area.pixels_per_point;
        // A narrow range has no room for grips inside it, and a whole one cannot move.
        let inner_reach = reach.min((window.width() - 2.0 * reach).max(0.0) / 4.0);
        match x {
            _ if (window.left - reach..window.left + inner_reach).contains(&x) => {
                Hold::End { fixed: shown.end }
            }
            _ if (window.right - inner_reach..window.right + reach).contains(&x) => {
                Hold::End { fixed: shown.start }
            }
            _ if (window.left..window.right).contains(&x) && shown != bounds => Hold::Window {
                grabbed: time_at(position) - shown.start,
                length: shown.length(),
            },
            _ => Hold::End {
                fixed: time_at(position),
            },
        }
    };
    if let Some((hold, pointer)) = grip(&response, hold_at) {
        let time = time_at(pointer);
        return Some(TimelineCommand::JumpTo(match hold {
            Hold::Window { grabbed, length } => Span::new(time - grabbed, time - grabbed + length),
            Hold::End { fixed } => Span::between(fixed, time).intersection(bounds),
        }));
    } else if let Some(pointer) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked())
    {
        return Some(TimelineCommand::CentreOn(time_at(pointer)));
    } else if let Some(pointer) = response.hover_pos() {
        ui.ctx().set_cursor_icon(match hold_at(pointer) {
            Hold::Window { .. } => CursorIcon::Grab,
            Hold::End { fixed } if fixed == time_at(pointer) => CursorIcon::Crosshair,
            Hold::End { .. } => CursorIcon::ResizeHorizontal,
        });
        if let Some((span, count)) = strip.bin_at(pointer.x * time_area.pixels_per_point) {
            let [length, start] = [span.length(), span.start - time_area.origin]
                .map(|it| format::duration(it, time_area.clock));
            response.on_hover_text_at_pointer(format!(
                "{} in the {length} from {start}",
                format::counted(count, "start")
            ));
        }
    }
    None
}
