//! Findings: why the kernels of a profile are slow.

use egui::{Key, Ui};

use super::speed_of_light::{show_units, show_verdict};
use crate::analysis::profile::report::report;
use crate::analysis::report::Report;
use crate::panels::common::finding_cards::show_findings;
use crate::state::profile::ProfileDocument;
use crate::state::{Asking, Memo, PanelId, PanelInfo, TabGroup};
use crate::trace::profile::Subject;
use crate::ui::widgets::{answer_of, padded, two_columns};
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct FindingsPanel {
    report: Memo<(), Report>,
}

impl Panel for FindingsPanel {
    type Document = ProfileDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("findings"),
        title: "Findings",
        meaning: "Why these kernels are slow, the largest cause first",
        group: Some(TabGroup::WhySlow),
        time: None,
    };
    const KEYS: &'static [Key] = &[Key::I];

    fn ask(&mut self, document: &ProfileDocument, asking: &mut Asking<'_>) {
        let metrics = document.view.metrics.clone();
        asking.ask(&mut self.report, (), move |(), _| {
            let mut report = report(&metrics, Subject::default());
            // That of the chosen kernel stands beside the findings.
            report.limiter = None;
            report
        });
    }

    fn show(&mut self, ui: &mut Ui, document: &ProfileDocument, context: &mut PanelContext<'_>) {
        let Some(report) = answer_of(ui, &self.report) else {
            return;
        };
        let view = &document.view;
        let readings = view.metrics.read(view.subject, view.per);
        let [mut left, mut right] = two_columns(ui, context.theme, 0.58);
        padded(&mut left, |ui| {
            show_findings(ui, context.theme, report, context.intents)
        });
        padded(&mut right, |ui| {
            show_verdict(ui, context.theme, &readings);
            show_units(ui, &readings, context);
        });
    }
}
