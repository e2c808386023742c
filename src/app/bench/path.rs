//! The benchmark's input: a zoom from the whole trace down to single events and back, with pans,
//! scrolls and a moving pointer all the way. It reaches the window as a user's events would.

use std::f32::consts::TAU;

use egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, TouchPhase, vec2};

use super::kinds;
use crate::app::session::Session;
use crate::state::{Command, State, TimelineCommand};
use crate::trace::Clock;

/// At the deepest zoom a token of four cycles is about 30 pixels wide.
const CLOSEST_VIEW_CYCLES: f64 = 200.0;
/// And a call of 14 µs about 100.
const CLOSEST_VIEW_NS: f64 = 200_000.0;

/// The share of the frames that zoom in. As many zoom out, and those between stay at the deepest
/// zoom.
const ZOOMING_SHARE: f64 = 0.45;

const PAN_POINTS: f32 = 7.0;

#[derive(Clone, Copy)]
pub struct Path {
    /// At least one.
    pub frames: usize,
    /// The length of the view throughout, in place of the zoom.
    pub held_ticks: Option<u64>,
}

impl Path {
    /// Scrolls by a command, where wheel events over the timeline cannot. The list of instructions
    /// passes by once, so in a long one every frame has new text to lay out.
    pub fn scroll(&self, frame: usize, state: &State) -> Command {
        let of_code = kinds::scroll_code(state, frame as f64 / self.frames as f64);
        of_code
            .unwrap_or_else(|| TimelineCommand::Scroll(self.points_to_scroll(frame, state)).into())
    }

    fn along(&self, frame: usize) -> f64 {
        (frame + 1) as f64 / self.frames as f64
    }

    /// Every row passes through the view twice, going down and coming up.
    fn points_to_scroll(&self, frame: usize, state: &State) -> f64 {
        let scroll = state
            .document()
            .and_then(|document| document.scroll_of_rows(document.stack().time_panel()?));
        let share = 1.0 - (2.0 * self.along(frame) - 1.0).abs();
        scroll.map_or(0.0, |scroll| {
            share * (scroll.total - scroll.in_view).max(0.0) - scroll.top
        })
    }

    pub fn events(&self, frame: usize, session: &Session) -> Vec<Event> {
        let state = &session.state;
        let layout = &session.shell.layout;
        // A view of lists has no canvas. Its first rows lie this far below the strip.
        let lists = layout.strip.as_ref().map(|strip| {
            strip
                .body
                .translate(vec2(0.0, 150.0))
                .expand2(vec2(0.0, 40.0))
        });
        let focused = layout.focused(state);
        let canvas = focused.map(|placement| placement.canvas).or(lists);
        let axis = state.document().and_then(|document| document.axis());
        let (Some(timeline), Some(axis), Some(canvas)) = (state.timeline(), axis, canvas) else {
            return Vec::new();
        };
        let along = self.along(frame);
        let depth = (along.min(1.0 - along) / ZOOMING_SHARE).min(1.0);
        let whole = axis.bounds.length().as_f64();
        let closest = if timeline.trace().trace().clock() == Clock::Nanoseconds {
            CLOSEST_VIEW_NS
        } else {
            CLOSEST_VIEW_CYCLES
        };
        let length = match self.held_ticks {
            Some(ticks) => whole.min(ticks as f64),
            None => whole * (closest / whole).powf(depth),
        };
        let is_over_rows = focused.is_some_and(|placement| placement.time_area(state).is_some());
        let scrolled = if is_over_rows && kinds::wheel_scrolls_rows(state) {
            -self.points_to_scroll(frame, state)
        } else {
            0.0
        };
        let oscillate = |turns: f32| (along as f32 * turns * TAU).sin();
        let pointer = canvas.lerp_inside(vec2(
            0.45 + 0.1 * oscillate(7.0),
            0.5 + 0.45 * oscillate(11.0),
        ));
        let wheel = |phase, delta| Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta,
            phase,
            source: MouseWheelSource::Trackpad,
            modifiers: Modifiers::NONE,
        };
        vec![
            Event::PointerMoved(pointer),
            Event::Zoom((axis.target.length() / length) as f32),
            wheel(TouchPhase::Start, egui::Vec2::ZERO),
            wheel(
                TouchPhase::Move,
                vec2(PAN_POINTS * oscillate(5.0), scrolled as f32),
            ),
        ]
    }
}
