//! Comparison: a workload against another, or one kernel against another.

use egui::{Sense, Ui};

use crate::analysis::diff::Comparison;
use crate::panels::common::comparison::{edit_pairs, show_headline};
use crate::state::profile::{Baseline, COMPARISON, ComparisonKey, ProfileCommand, ProfileDocument};
use crate::state::{Asking, Availability, Memo, PanelInfo, TabGroup};
use crate::ui::widgets::{TablePicker, answer_of, explain, header, notice};
use crate::ui::{Panel, PanelContext};

const HOW_TO_COMPARE: &str = "Choose a workload or a kernel after \"Compared with\" above, or another profile with File > Compare With…";

#[derive(Default)]
pub struct ComparisonPanel {
    comparison: Memo<ComparisonKey, Option<Result<Comparison, String>>>,
    typed_pair: String,
    tables: TablePicker,
}

impl Panel for ComparisonPanel {
    type Document = ProfileDocument;
    const INFO: PanelInfo = PanelInfo {
        id: COMPARISON,
        title: "Comparison",
        meaning: "The metrics that changed most against the baseline",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    fn availability(_: &ProfileDocument) -> Availability {
        Availability::OnRequest
    }

    fn ask(&mut self, document: &ProfileDocument, asking: &mut Asking<'_>) {
        let view = document.view.clone();
        asking.ask(&mut self.comparison, view.comparison_key(), move |_, _| {
            Some(view.matching()?.map(|matching| matching.compare()))
        });
    }

    fn show(&mut self, ui: &mut Ui, document: &ProfileDocument, context: &mut PanelContext<'_>) {
        let view = &document.view;
        let mut pairs = view.pairs.clone();
        let controls = |ui: &mut Ui| {
            if matches!(view.baseline, Baseline::Workload(_)) {
                edit_pairs(ui, &mut pairs, &mut self.typed_pair);
            }
        };
        match answer_of(ui, &self.comparison) {
            None => {}
            Some(None) => explain(ui, "Nothing to compare", HOW_TO_COMPARE),
            Some(Some(Err(fault))) => {
                header(ui, context.theme, controls);
                notice(ui, context.theme, fault, Sense::hover());
            }
            Some(Some(Ok(comparison))) => {
                show_headline(ui, context.theme, comparison, controls);
                self.tables.show(
                    ui,
                    comparison.tables.iter().rev(),
                    self.comparison.generation,
                    context,
                );
            }
        }
        if pairs != view.pairs {
            context.send(ProfileCommand::SetPairs(pairs));
        }
    }
}
