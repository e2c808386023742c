//! Asking for the study that Findings, Steps, Operators and their like each show a part of.

use std::sync::Arc;

use crate::analysis::system::breakdown::Scope;
use crate::analysis::system::report::Study;
use crate::state::system::SystemDocument;
use crate::state::{Asking, Memo};

pub type StudyMemo = Memo<Scope, Arc<Study>>;

pub fn ask_for_study(memo: &mut StudyMemo, document: &SystemDocument, asking: &mut Asking<'_>) {
    let system = Arc::clone(&document.counted);
    let kept = Arc::clone(&document.study);
    asking.ask(memo, document.scope(), move |scope, progress| {
        kept.of(&system, scope, progress)
    });
}
