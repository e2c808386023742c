//! A cap on the bytes of input that all threads hold at once.

use std::sync::{Condvar, Mutex, PoisonError};

pub struct Budget {
    limit: u64,
    in_use: Mutex<u64>,
    freed: Condvar,
}

pub struct Reservation<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self {
            limit,
            in_use: Mutex::new(0),
            freed: Condvar::new(),
        }
    }

    /// Waits for room; more than the whole budget is granted when nothing else is held.
    /// The holder must not call into rayon, which could hand its thread a job that waits here.
    pub fn reserve(&self, bytes: u64) -> Reservation<'_> {
        let in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self
            .freed
            .wait_while(in_use, |in_use| *in_use > 0 && *in_use + bytes > self.limit);
        *waited.unwrap_or_else(PoisonError::into_inner) += bytes;
        Reservation {
            budget: self,
            bytes,
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        *self
            .budget
            .in_use
            .lock()
            .unwrap_or_else(PoisonError::into_inner) -= self.bytes;
        self.budget.freed.notify_all();
    }
}
