//! The density strip above a timeline, and moving the view in it.

use egui::{CursorIcon, Pos2, Rect, Ui};

use super::layout::Layout;
use super::placement::Placement;
use crate::state::{Document, State, TimelineCommand};
use crate::text::format;
use crate::trace::{Span, Ticks, Time};
use crate::ui::intents::Intents;
use crate::ui::widgets::{SCROLLBAR_WIDTH, SPLITTER_REACH, band, held_drag, interact};
use crate::view::{DensityStrip, TimeArea};

pub const DENSITY_HEIGHT: f32 = 42.0;
/// How near an edge of the visible range the pointer grabs that edge, in points.
const EDGE_REACH: f32 = 5.0;

/// Takes the next band of `ui`.
pub fn show_strip(ui: &mut Ui, state: &State, layout: &mut Layout, intents: &mut Intents) {
    let Some(stack) = state.timeline().and(state.document()).map(Document::stack) else {
        return;
    };
    let rect = band(ui, DENSITY_HEIGHT);
    let Some(panel) = stack.strip_panel().filter(|&panel| stack.is_ready(panel)) else {
        return;
    };
    let body = rect.with_max_x(rect.right() - SCROLLBAR_WIDTH);
    layout.strip = Placement::new(ui, panel, body, layout.gutter);
    if let Some(strip) = &layout.strip
        && let Some(time_area) = strip.time_area(state)
        && let Some(command) = read_density(ui, time_area, strip.canvas)
    {
        intents.send_to(panel, command);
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

fn read_density(ui: &Ui, time_area: TimeArea<'_>, canvas: Rect) -> Option<TimelineCommand> {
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
    if let Some((hold, pointer)) = held_drag(&response, hold_at) {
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
