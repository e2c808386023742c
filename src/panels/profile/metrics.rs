//! Metrics: every figure of the chosen kernel, with its meaning.

use egui::{RichText, Ui};

use crate::analysis::profile::tables::metric_table;
use crate::analysis::profile::{Metrics, Per, built_in_text};
use crate::panels::common::formula_editor::FormulaEditor;
use crate::state::profile::{METRICS, ProfileCommand, ProfileDocument};
use crate::state::{Asking, Command, Memo, PanelInfo, TabGroup};
use crate::table::Table;
use crate::text::format::counted;
use crate::trace::profile::Subject;
use crate::ui::widgets::{TableBrowser, WIDE_DIALOG_WIDTH, choice, modal, quiet_button};
use crate::ui::{MEDIUM, Panel, PanelContext};

const EXAMPLE: &str = "loads_per_mfma := SQ_INSTS_VMEM / SQ_INSTS_MFMA ; loads ; ; Loads for each matrix instruction.";
const HELP: &str = "One `name := formula ; unit ; peak ; meaning` a line, of which only the name and the formula are needed. \
    A formula reads counters, other metrics, and figures such as TIME_NS, DISPATCHES, CUS and MHZ.";

#[derive(Clone, PartialEq)]
struct Question {
    subject: Subject,
    per: Per,
    group: Option<String>,
}

#[derive(Default)]
pub struct MetricsPanel {
    table: Memo<Question, Table>,
    browser: TableBrowser,
    is_editing: bool,
}

impl Panel for MetricsPanel {
    type Document = ProfileDocument;
    const INFO: PanelInfo = PanelInfo {
        id: METRICS,
        title: "Metrics",
        meaning: "Every figure of the chosen kernel, with its meaning",
        group: Some(TabGroup::Data),
        time: None,
    };

    fn ask(&mut self, document: &ProfileDocument, asking: &mut Asking<'_>) {
        let view = &document.view;
        let metrics = view.metrics.clone();
        let question = Question {
            subject: view.subject,
            per: view.per,
            group: document.group.clone(),
        };
        asking.ask_at_once(&mut self.table, question, move |question, _| {
            let chosen = metrics.list.iter().filter(|metric| {
                question
                    .group
                    .as_ref()
                    .is_none_or(|group| *group == metric.group)
            });
            metric_table(
                &metrics,
                &Vec::from_iter(chosen),
                &[question.subject],
                question.per,
            )
        });
    }

    fn show(&mut self, ui: &mut Ui, document: &ProfileDocument, context: &mut PanelContext<'_>) {
        let metrics = &document.view.metrics;
        let theme = context.theme;
        let mut command = None;
        if let Some(table) = self.table.latest() {
            self.browser
                .show(ui, table, self.table.generation, context, |ui| {
                    ui.add_space(MEDIUM);
                    command = show_options(ui, document);
                    let text = match metrics.faults.len() as u64 {
                        0 => RichText::new("Your own metrics…"),
                        faults => {
                            RichText::new(format!("Your own metrics: {}", counted(faults, "error")))
                                .color(theme.error)
                        }
                    };
                    self.is_editing |= quiet_button(ui, text).clicked();
                });
        }
        if let Some(command) = command {
            context.send(command);
        }
        if self.is_editing {
            self.edit(ui, metrics, context);
        }
    }
}

impl MetricsPanel {
    fn edit(&mut self, ui: &Ui, metrics: &Metrics, context: &mut PanelContext<'_>) {
        let editor = FormulaEditor {
            title: "Your own metrics",
            help: HELP,
            example: EXAMPLE,
            built_in: &built_in_text(&metrics.workload),
            faults: &metrics.faults,
        };
        let mut text = context.state.settings.metrics.clone();
        if modal(ui, "metrics", WIDE_DIALOG_WIDTH, |ui| {
            editor.show(ui, context.theme, &mut text)
        }) {
            self.is_editing = false;
            ui.ctx().request_repaint();
        }
        if text != context.state.settings.metrics {
            context.send(Command::SetMetrics(text));
        }
    }
}

fn show_options(ui: &mut Ui, document: &ProfileDocument) -> Option<ProfileCommand> {
    let list = &document.view.metrics.list;
    let groups = || {
        let groups = list.chunk_by(|left, right| left.group == right.group);
        [None]
            .into_iter()
            .chain(groups.map(|group| Some(group[0].group.as_str())))
    };
    let group = choice(
        ui,
        "Group",
        190.0,
        document.group.as_deref(),
        groups,
        |group| group.unwrap_or("All groups").to_owned(),
    );
    let per = choice(
        ui,
        "What counts are divided by",
        150.0,
        document.view.per,
        || Per::ALL,
        |per| format!("Counts for a {}", per.name()),
    );
    group
        .map(|group| ProfileCommand::ShowGroup(group.map(str::to_owned)))
        .or(per.map(ProfileCommand::SetPer))
}
