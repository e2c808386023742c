//! PC Samples, for a folder that holds nothing else.

use std::sync::Arc;

use egui::Ui;

use crate::analysis::report::Report;
use crate::analysis::system::sampled_code::ranking_of_code;
use crate::analysis::system::samples::{By, ISSUED, Ranked};
use crate::analysis::thread::report::report;
use crate::panels::common::finding_cards::show_findings;
use crate::panels::system::sample_shares::{NO_PC_SAMPLES, show_share, show_stalls};
use crate::state::thread::ThreadDocument;
use crate::state::{Asking, Availability, Memo, PanelId, PanelInfo, TabGroup};
use crate::text::distinct;
use crate::trace::thread::Subset;
use crate::ui::widgets::{answer_of, hint, padded, section_title, two_columns};
use crate::ui::{Panel, PanelContext};

struct Answer {
    report: Report,
    kernels: Vec<Ranked>,
    /// One for each of `kernels`.
    kernel_names: Vec<String>,
    /// Issued, and each reason to stall.
    states: Vec<Ranked>,
}

#[derive(Default)]
pub struct SamplesPanel {
    answer: Memo<(), Answer>,
}

impl Panel for SamplesPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("samples"),
        title: "PC Samples",
        meaning: "Which kernels the samples fell in, and why their waves stood still",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        if document.thread.details.pc_sampling {
            Availability::Ready
        } else {
            NO_PC_SAMPLES
        }
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let thread = Arc::clone(&document.thread);
        asking.ask(&mut self.answer, (), move |(), progress| {
            let kernels = ranking_of_code(&thread.details.isa, By::Kernel);
            let names = Vec::from_iter(kernels.iter().map(|kernel| kernel.name.as_str()));
            Answer {
                report: report(&thread, Subset::ALL, progress),
                kernel_names: distinct::kernel_names(&names),
                kernels,
                states: ranking_of_code(&thread.details.isa, By::Stall),
            }
        });
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        let Some(answer) = answer_of(ui, &self.answer) else {
            return;
        };
        let theme = context.theme;
        let [mut left, mut right] = two_columns(ui, theme, 0.5);
        padded(&mut left, |ui| {
            section_title(ui, "Findings");
            show_findings(ui, theme, &answer.report, context.intents);
            section_title(ui, "Kernels");
            for (kernel, name) in answer.kernels.iter().zip(&answer.kernel_names) {
                show_share(
                    ui,
                    theme,
                    name,
                    [kernel.samples, document.listing.total_latency],
                    theme.accent,
                );
            }
            hint(
                ui,
                "A count is a share of the waves' time, not of executions. There are no waves to follow, so there is no timeline.",
            );
        });
        let issued = answer
            .states
            .iter()
            .find(|state| state.name == ISSUED)
            .map_or(0, |state| state.samples);
        let reasons = Vec::from_iter(answer.states.iter().filter(|state| state.name != ISSUED));
        padded(&mut right, |ui| show_stalls(ui, theme, issued, &reasons));
    }
}
