//! Comparison: two runs against each other, kernel by kernel.

use std::sync::Arc;

use egui::Ui;

use crate::analysis::diff::Comparison;
use crate::analysis::system::breakdown::Scope;
use crate::analysis::system::diff::{Side, compare_systems};
use crate::panels::common::comparison::{NOTHING_TO_COMPARE, edit_pairs, show_headline};
use crate::state::system::SystemDocument;
use crate::state::{Asking, Availability, Memo, PanelInfo, TabGroup};
use crate::text::distinct;
use crate::text::names::clipped;
use crate::ui::widgets::{TablePicker, answer_of, choice, header, notice};
use crate::ui::{Panel, PanelContext};

#[derive(Clone, PartialEq)]
struct Question {
    scope: Scope,
    pairs: Vec<String>,
    side_of_b: usize,
}

#[derive(Default)]
pub struct ComparisonPanel {
    comparison: Memo<Question, Result<Comparison, String>>,
    /// Each is `NAME_A=NAME_B`.
    pairs: Vec<String>,
    /// Where a trace has more than two sides, the one that was chosen as B.
    chosen_side: Option<usize>,
    typed_pair: String,
    tables: TablePicker,
}

impl Panel for ComparisonPanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: crate::state::system::COMPARISON,
        title: "Comparison",
        meaning: "Run B against the baseline, kernel by kernel",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    fn availability(document: &SystemDocument) -> Availability {
        if document.is_comparison() {
            Availability::OnRequest
        } else {
            NOTHING_TO_COMPARE
        }
    }

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        let system = Arc::clone(&document.system);
        let question = Question {
            scope: document.scope(),
            pairs: self.pairs.clone(),
            side_of_b: self.chosen_side.unwrap_or(1),
        };
        asking.ask(&mut self.comparison, question, move |question, progress| {
            let sides = [0, question.side_of_b].map(|side| Side {
                system: &system,
                side,
                span: question.scope.range,
            });
            compare_systems(sides, &question.pairs, &question.scope.step_name, progress)
        });
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let theme = context.theme;
        let Some(answer) = answer_of(ui, &self.comparison) else {
            return;
        };
        let mut controls = |ui: &mut Ui| {
            if let Some(side) = choose_side(ui, document, self.chosen_side.unwrap_or(1)) {
                self.chosen_side = Some(side);
                self.pairs.clear();
            }
            edit_pairs(ui, &mut self.pairs, &mut self.typed_pair);
        };
        let comparison = match answer {
            Ok(comparison) => comparison,
            Err(fault) => {
                header(ui, theme, controls);
                notice(ui, theme, fault, egui::Sense::hover());
                return;
            }
        };
        show_headline(ui, theme, comparison, &mut controls);
        let leading = comparison.leading_table();
        // Kernels need no pairing where they are compared by their operators.
        let shows_kernels = self.tables.chosen().unwrap_or(leading.key) == comparison.tables[0].key;
        if let Some([went, came]) = comparison.suggested.first().filter(|_| shows_kernels) {
            let names = distinct::kernel_names(&[went, came]);
            let text = format!(
                "{} went, and the like {} came. Click to pair them.",
                clipped(&names[0], 70),
                clipped(&names[1], 70)
            );
            let response = notice(ui, theme, &text, egui::Sense::click())
                .on_hover_cursor(egui::CursorIcon::PointingHand);
            if response.clicked() && !self.comparison.is_running() {
                self.pairs.push(format!("{went}={came}"));
            }
        }
        let others = comparison
            .tables
            .iter()
            .filter(|table| table.key != leading.key);
        self.tables.show(
            ui,
            [leading].into_iter().chain(others),
            self.comparison.generation,
            context,
        );
    }
}

fn choose_side(ui: &mut Ui, document: &SystemDocument, current: usize) -> Option<usize> {
    let sides = &document.system.details.header.sides;
    if sides.len() <= 2 {
        return None;
    }
    let name_of = |side: usize| {
        sides
            .get(side)
            .map_or(String::new(), |(name, _)| name.clone())
    };
    choice(ui, "The run B", 160.0, current, || 1..sides.len(), name_of)
}
