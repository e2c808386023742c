//! The latest study of a system trace, which several panels show parts of.

use std::sync::{Arc, Mutex};

use crate::analysis::system::breakdown::Scope;
use crate::analysis::system::report::Study;
use crate::trace::system::SystemTrace;
use crate::trace::{Progress, lock};

#[derive(Default)]
pub struct KeptStudy(Mutex<Option<(Scope, Arc<Study>)>>);

impl KeptStudy {
    /// Works it out unless the latest one is of this scope. `system` must always be the same.
    pub fn of(&self, system: &SystemTrace, scope: &Scope, progress: &Progress) -> Arc<Study> {
        if let Some((kept_scope, kept)) = &*lock(&self.0)
            && kept_scope == scope
        {
            return Arc::clone(kept);
        }
        // The lock is not held meanwhile, as the pool may run another caller on this very thread.
        let study = Arc::new(Study::of(system, scope, progress));
        if !progress.is_cancelled() {
            *lock(&self.0) = Some((scope.clone(), Arc::clone(&study)));
        }
        study
    }
}
