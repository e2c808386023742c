//! The benchmark's path in a real window.

use std::time::Instant;

use super::path::Path;
use super::{Spread, ms};
use crate::app::headless::{FRAMES_TO_SETTLE, Headless};
use crate::app::session::Session;
use crate::app::window::{Script, WindowError, run_script};

struct Player {
    path: Path,
    /// Counts those in which the window settles too.
    frame: usize,
    input_time: Instant,
    times: Vec<f64>,
}

impl Script for Player {
    fn next_input(&mut self, session: &mut Session) -> Option<Vec<egui::Event>> {
        let Some(frame) = self.frame.checked_sub(FRAMES_TO_SETTLE) else {
            session.finish_jobs();
            return Some(Vec::new());
        };
        if frame == self.path.frames {
            return None;
        }
        let events = self.path.events(frame, session);
        let scroll = self.path.scroll(frame, &session.state);
        self.input_time = Instant::now();
        session.apply(scroll);
        Some(events)
    }

    fn presented(&mut self) {
        if self.frame >= FRAMES_TO_SETTLE {
            self.times.push(ms(self.input_time.elapsed()));
        }
        self.frame += 1;
    }
}

/// Plays over what `headless` shows, in a window of its size.
pub fn presented_ms(headless: Headless, path: Path) -> Result<Spread, WindowError> {
    let mut player = Player {
        path,
        frame: 0,
        input_time: Instant::now(),
        times: Vec::new(),
    };
    run_script(headless, &mut player)?;
    if player.times.len() < path.frames {
        return Err(WindowError::System(
            "it was closed before the end".to_owned(),
        ));
    }
    Ok(Spread::of(player.times))
}
