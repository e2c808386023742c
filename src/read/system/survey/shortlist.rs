//! The files of a folder that are still to be read.

use super::candidate::Candidate;
use crate::read::system::left_out::{LeftOut, Omission};

/// The files that are still in the running, and those that are not.
#[derive(Default)]
pub(super) struct Shortlist {
    pub(super) candidates: Vec<Candidate>,
    pub(super) left_out: Vec<LeftOut>,
}

impl Shortlist {
    /// Leaves out each candidate for which `reason` gives one.
    pub(super) fn leave_out(
        &mut self,
        omission: Omission,
        reason: impl Fn(&Candidate) -> Option<String>,
    ) {
        self.candidates.retain(|candidate| match reason(candidate) {
            Some(reason) => {
                self.left_out
                    .push(LeftOut::new(candidate.path.clone(), omission, reason));
                false
            }
            None => true,
        });
    }

    /// Leaves some candidates out, unless they are all that there is.
    pub(super) fn prefer_others_to(
        &mut self,
        is_spare: impl Fn(&Candidate) -> bool,
        omission: Omission,
        reason: &str,
    ) {
        if !self.candidates.iter().all(&is_spare) {
            self.leave_out(omission, |candidate| {
                is_spare(candidate).then(|| reason.to_owned())
            });
        }
    }
}
