//! Comparison: a thread trace against its baseline.

use std::sync::Arc;

use egui::Ui;

use crate::analysis::diff::Comparison;
use crate::analysis::thread::diff::compare_threads;
use crate::panels::common::comparison::{NOTHING_TO_COMPARE, show_headline};
use crate::state::thread::ThreadDocument;
use crate::state::{Asking, Availability, Memo, PanelInfo, TabGroup};
use crate::trace::thread::Subset;
use crate::ui::widgets::{TablePicker, answer_of};
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct ComparisonPanel {
    comparison: Memo<(), Comparison>,
    tables: TablePicker,
}

impl Panel for ComparisonPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: crate::state::thread::COMPARISON,
        title: "Comparison",
        meaning: "This trace, as B, against the one that it is compared with",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        if document.baseline.is_some() {
            Availability::OnRequest
        } else {
            NOTHING_TO_COMPARE
        }
    }

    /// A range of one trace means nothing in the other, so both count whole.
    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let Some(baseline) = document.baseline.clone() else {
            return;
        };
        let thread = Arc::clone(&document.thread);
        asking.ask(&mut self.comparison, (), move |(), progress| {
            compare_threads([(&baseline, Subset::ALL), (&thread, Subset::ALL)], progress)
        });
    }

    fn show(&mut self, ui: &mut Ui, _: &ThreadDocument, context: &mut PanelContext<'_>) {
        let Some(comparison) = answer_of(ui, &self.comparison) else {
            return;
        };
        show_headline(ui, context.theme, comparison, |_| {});
        self.tables
            .show(ui, &comparison.tables, self.comparison.generation, context);
    }
}
