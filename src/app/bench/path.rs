//! The benchmark's input: a zoom from the whole trace down to single events and back, with pans,
//! scrolls and a moving pointer all the way. It reaches the window as a user's events would.

use std::f32::consts::TAU;

use egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, TouchPhase, vec2};

use crate::app::session::Session;
use crate::state::{DocumentCommand, List};

/// At the deepest zoom a token of four cycles is about 30 pixels wide.
const CLOSEST_VIEW_TICKS: f64 = 200.0;

/// The share of the frames that zoom in. As many zoom out, and those between stay at the deepest zoom.
const ZOOMING_SHARE: f64 = 0.45;

const PAN_POINTS: f32 = 7.0;

pub struct Path {
    frames: usize,
}

impl Path {
    pub fn new(frames: usize) -> Self {
        Self { frames }
    }

    /// The list of instructions passes by once, so in a long one every frame has new text to lay out.
    pub fn isa_scroll(&self, frame: usize, session: &Session) -> DocumentCommand {
        let rows = session.state.document().map_or(0.0, |document| document.listing.scroll.total);
        DocumentCommand::Scroll(List::Instructions, rows * frame as f64 / self.frames as f64)
    }

    pub fn events(&self, frame: usize, session: &Session) -> Vec<Event> {
        let (Some(document), Some(strip)) = (session.state.document(), &session.shell.layout.strip) else {
            return Vec::new();
        };
        // A view of lists has no canvas. Its first rows lie this far below the strip.
        let lists = || strip.body.translate(vec2(0.0, 150.0)).expand2(vec2(0.0, 40.0));
        let canvas = session.shell.placement(&session.state).map_or_else(lists, |placement| placement.canvas);
        let (timeline, along) = (document.timeline(), (frame + 1) as f64 / self.frames as f64);
        let depth = (along.min(1.0 - along) / ZOOMING_SHARE).min(1.0);
        let whole = timeline.bounds.length().as_f64();
        let length = whole * (CLOSEST_VIEW_TICKS / whole).powf(depth);

        // Every row passes through the view twice, going down and coming up.
        let rows = timeline.rows;
        let scroll = (1.0 - (2.0 * along - 1.0).abs()) * (rows.total_height() - rows.view_height()).max(0.0);
        let scrolled = if document.view.has_rows() { rows.scroll() - scroll } else { 0.0 };
        let swing = |turns: f32| (along as f32 * turns * TAU).sin();
        let pointer = canvas.lerp_inside(vec2(0.45 + 0.1 * swing(7.0), 0.5 + 0.45 * swing(11.0)));
        let wheel = |phase, delta| Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta,
            phase,
            source: MouseWheelSource::Trackpad,
            modifiers: Modifiers::NONE,
        };
        vec![
            Event::PointerMoved(pointer),
            Event::Zoom((timeline.target.length() / length) as f32),
            wheel(TouchPhase::Start, egui::Vec2::ZERO),
            wheel(TouchPhase::Move, vec2(PAN_POINTS * swing(5.0), scrolled as f32)),
        ]
    }
}
