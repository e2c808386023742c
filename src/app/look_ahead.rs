//! Preparing between frames what later ones will read.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use crate::trace::{Buckets, Stretch, TimedTrace, lock};

#[derive(Default)]
pub struct LookAhead {
    /// Those that no thread has taken yet.
    waiting: Arc<Mutex<Vec<Stretch>>>,
}

impl LookAhead {
    /// It runs on the frames' own threads, so that none of those is ever put off its core in the
    /// middle of a row.
    pub fn start(&mut self, trace: &TimedTrace, stretches: Vec<Stretch>) {
        // The window's thread needs a core too.
        let threads = (rayon::current_num_threads() - 1)
            .max(1)
            .min(stretches.len());
        self.waiting = Arc::new(Mutex::new(stretches));
        for _ in 0..threads {
            let trace = trace.clone();
            let waiting = Arc::clone(&self.waiting);
            let prepare = move || {
                let mut room = Buckets::default();
                for stretch in std::iter::from_fn(|| lock(&waiting).pop()) {
                    trace.trace().prepare(stretch, &mut room);
                }
            };
            // Nobody waits for this work, so a fault in it would end the process.
            rayon::spawn(move || _ = catch_unwind(AssertUnwindSafe(prepare)));
        }
    }

    /// Each thread is free once it has finished the row that it is on.
    pub fn stop(&self) {
        lock(&self.waiting).clear();
    }
}
