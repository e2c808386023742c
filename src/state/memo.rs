//! The answer to a question that takes too long for a frame.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock};

use super::settings::Settings;
use crate::trace::Progress;

/// Computes an answer, on any thread.
pub type Work = Box<dyn FnOnce() + Send + Sync>;

struct Running<A> {
    /// It is set to `None` if the work panics.
    answer: Arc<OnceLock<Option<Arc<A>>>>,
    progress: Arc<Progress>,
}

impl<A> Drop for Running<A> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// Keeps its latest answer until the next is there. Asking anew cancels the work before, and drops
/// its result.
pub struct Memo<Q, A> {
    question: Option<Q>,
    running: Option<Running<A>>,
    latest: Option<Arc<A>>,
    /// Counts the answers, so that what is made from one can tell when to be made again.
    pub generation: u64,
    /// That of the document which was asked.
    edition: u64,
}

impl<Q, A> Default for Memo<Q, A> {
    fn default() -> Self {
        Self {
            question: None,
            running: None,
            latest: None,
            generation: 0,
            edition: 0,
        }
    }
}

impl<Q: Clone + PartialEq + Send + Sync + 'static, A: Send + Sync + 'static> Memo<Q, A> {
    /// It answers an earlier question while [`Self::is_running`].
    pub fn latest(&self) -> Option<&A> {
        self.latest.as_deref()
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether the work on the latest question ended without an answer.
    pub fn has_failed(&self) -> bool {
        self.question.is_some() && self.running.is_none() && self.latest.is_none()
    }

    /// Cancels its work, and drops its answer.
    pub fn forget(&mut self) {
        *self = Self {
            generation: self.generation,
            edition: self.edition,
            ..Self::default()
        };
    }

    /// Returns the work to run, unless this question was the latest already.
    pub(super) fn ask(
        &mut self,
        question: Q,
        answer: impl FnOnce(&Q, &Arc<Progress>) -> A + Send + Sync + 'static,
    ) -> Option<Work> {
        if self.question.as_ref() == Some(&question) {
            return None;
        }
        let running = Running {
            answer: Arc::default(),
            progress: Arc::default(),
        };
        let slot = Arc::clone(&running.answer);
        let progress = Arc::clone(&running.progress);
        self.question = Some(question.clone());
        self.running = Some(running);
        Some(Box::new(move || {
            match catch_unwind(AssertUnwindSafe(|| answer(&question, &progress))) {
                Ok(answer) => {
                    slot.get_or_init(|| Some(Arc::new(answer)));
                }
                Err(panic) => {
                    slot.get_or_init(|| None);
                    resume_unwind(panic);
                }
            }
        }))
    }

    /// Takes the answer over if its work has ended.
    pub(super) fn collect(&mut self) {
        if let Some(running) = self
            .running
            .take_if(|running| running.answer.get().is_some())
        {
            self.latest = running.answer.get().cloned().flatten();
            self.generation += 1;
        }
    }
}

/// Collects the work that panels ask for.
pub struct Asking<'a> {
    pub settings: &'a Settings,
    /// That of the document.
    edition: u64,
    pub works: Vec<Work>,
}

impl<'a> Asking<'a> {
    pub fn new(settings: &'a Settings, edition: u64) -> Self {
        Self {
            settings,
            edition,
            works: Vec::new(),
        }
    }

    /// Has `answer` worked out in the background, unless this question was the latest already.
    pub fn ask<Q: Clone + PartialEq + Send + Sync + 'static, A: Send + Sync + 'static>(
        &mut self,
        memo: &mut Memo<Q, A>,
        question: Q,
        answer: impl FnOnce(&Q, &Arc<Progress>) -> A + Send + Sync + 'static,
    ) {
        self.collect(memo);
        self.works.extend(memo.ask(question, answer));
    }

    /// For an answer that is so quick that it can show in the next frame.
    pub fn ask_at_once<Q: Clone + PartialEq + Send + Sync + 'static, A: Send + Sync + 'static>(
        &self,
        memo: &mut Memo<Q, A>,
        question: Q,
        answer: impl FnOnce(&Q, &Arc<Progress>) -> A + Send + Sync + 'static,
    ) {
        self.collect(memo);
        if let Some(work) = memo.ask(question, answer) {
            work();
            memo.collect();
        }
    }

    /// Brings a memo up to date without asking it anything new.
    pub fn collect<Q: Clone + PartialEq + Send + Sync + 'static, A: Send + Sync + 'static>(
        &self,
        memo: &mut Memo<Q, A>,
    ) {
        if memo.edition != self.edition {
            memo.edition = self.edition;
            memo.forget();
        }
        memo.collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_panics_ends_the_wait_and_drops_the_stale_answer() {
        let mut memo = Memo::<u8, u8>::default();
        memo.ask(1, |_, _| 10).unwrap()();
        memo.collect();
        assert_eq!(memo.latest(), Some(&10));

        let work = memo.ask(2, |_, _| panic!("planted")).unwrap();
        assert!(catch_unwind(AssertUnwindSafe(work)).is_err());
        memo.collect();
        assert!(!memo.is_running() && memo.has_failed());
        assert_eq!(memo.latest(), None);
    }
}
