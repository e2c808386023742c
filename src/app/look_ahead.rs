//! Preparing between frames what later ones will read.

use std::sync::Arc;

use rayon::prelude::*;

use super::pools::AHEAD_POOL;
use crate::trace::{AnyTrace, Buckets, Stretch};

#[derive(Default)]
pub struct LookAhead {
    /// Shared with the work that runs.
    running: Arc<()>,
}

impl LookAhead {
    /// Does nothing while earlier work runs. The next frame asks again.
    pub fn start(&self, trace: AnyTrace, stretches: Vec<Stretch>) {
        if stretches.is_empty() || Arc::strong_count(&self.running) > 1 {
            return;
        }
        let running = Arc::clone(&self.running);
        AHEAD_POOL.spawn(move || {
            stretches.into_par_iter().for_each_init(Buckets::default, |room, stretch| {
                // A frame's thread that has woken on this core would otherwise wait for milliseconds.
                std::thread::yield_now();
                trace.trace().prepare(stretch, room);
            });
            drop(running);
        });
    }
}
