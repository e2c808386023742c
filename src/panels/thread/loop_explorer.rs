//! Explorer by loop and block, for code whose source lines say little.

use std::cmp::Reverse;

use egui::Ui;
use rustc_hash::FxHashMap;

use super::explorer::{LINES_LISTED, column};
use crate::analysis::thread::flow::{CodePart, spot_of_rows};
use crate::draw::Theme;
use crate::state::Command;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::text::format;
use crate::ui::thread::selection_panel::instruction_row;
use crate::ui::widgets::ListRow;
use crate::ui::{Intents, LARGE};

/// A part with less of the latency is not listed.
const LEAST_SHARE: f64 = 0.001;

struct TreePart {
    part: CodePart,
    depth: usize,
    latency: u64,
    /// Its costliest, the costliest first.
    rows: Vec<usize>,
}

#[derive(Default)]
pub struct LoopExplorer {
    /// Each before the parts inside it.
    parts: Vec<TreePart>,
    /// That of the listing which `parts` are of.
    generation: Option<u64>,
    /// Until one is chosen, the costliest.
    chosen: Option<CodePart>,
}

impl LoopExplorer {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        theme: &Theme,
        document: &ThreadDocument,
        intents: &mut Intents,
    ) {
        if self.generation != Some(document.listing.generation) {
            self.generation = Some(document.listing.generation);
            self.parts = tree_of(document);
        }
        let costliest = self.parts.iter().min_by_key(|own| Reverse(own.latency));
        let Some(chosen) = self
            .parts
            .iter()
            .find(|own| Some(own.part) == self.chosen)
            .or(costliest)
        else {
            return;
        };
        ui.spacing_mut().item_spacing = egui::vec2(0.0, 2.0);
        ui.columns_const(|[parts, lines]| {
            column(parts, "Loops and blocks, in the order of the code", |ui| {
                for own in &self.parts {
                    if show_part(ui, theme, document, own, own.part == chosen.part) {
                        self.chosen = Some(own.part);
                        let first = own.rows.iter().copied().min().unwrap_or(0);
                        let rows = document
                            .flow
                            .rows_of(own.part)
                            .cloned()
                            .unwrap_or(first..first + 1);
                        intents.send(Command::GoTo(spot_of_rows(
                            &document.thread.details.isa,
                            &rows,
                        )));
                    }
                }
            });
            column(lines, "Its costliest instructions", |ui| {
                show_rows(ui, theme, document, &chosen.rows, intents)
            });
        });
    }
}

fn tree_of(document: &ThreadDocument) -> Vec<TreePart> {
    let costs = &document.listing.costs;
    let mut parts = Vec::<TreePart>::new();
    let mut positions = FxHashMap::default();
    // For each part, the positions of those around it and its own.
    let mut paths = Vec::new();
    for row in (0..costs.len()).filter(|&row| costs[row].cost.latency > 0) {
        let mut path = Vec::new();
        for (depth, part) in document.flow.parts_around(row).into_iter().enumerate() {
            let position = *positions.entry(part).or_insert(parts.len());
            path.push(position);
            if position == parts.len() {
                parts.push(TreePart {
                    part,
                    depth,
                    latency: 0,
                    rows: Vec::new(),
                });
                paths.push(path.clone());
            }
            parts[position].latency = parts[position]
                .latency
                .saturating_add(costs[row].cost.latency);
            parts[position].rows.push(row);
        }
    }
    let mut tree = Vec::from_iter(paths.into_iter().zip(parts));
    tree.retain(|(_, own)| {
        own.latency as f64 >= LEAST_SHARE * document.listing.total_latency as f64
    });
    tree.sort_by(|(left, _), (right, _)| left.cmp(right));
    let mut parts = Vec::from_iter(tree.into_iter().map(|(_, own)| own));
    for own in &mut parts {
        own.rows
            .sort_by_key(|&row| Reverse(costs[row].cost.latency));
        own.rows.truncate(LINES_LISTED);
    }
    parts
}

/// Returns whether it was clicked.
fn show_part(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    own: &TreePart,
    is_chosen: bool,
) -> bool {
    let whole = document.listing.total_latency;
    let name = document
        .flow
        .name_of(own.part, &document.thread.details.isa);
    let figure = format::share_of(own.latency, whole);
    let row = ListRow {
        indent: LARGE * own.depth as f32,
        bar: Some(own.latency as f32 / whole as f32),
        fill: is_chosen.then(|| theme.selected(theme.accent)),
        is_clickable: true,
        ..ListRow::new(theme, &name, &figure)
    };
    row.show(ui, theme).clicked()
}

fn show_rows(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    rows: &[usize],
    intents: &mut Intents,
) {
    let listing = &document.listing;
    for &row in rows {
        let line = document.thread.details.isa.rows()[row].line;
        let figure = format::share_of(listing.costs[row].cost.latency, listing.total_latency);
        if instruction_row(
            ui,
            theme,
            document,
            line,
            &figure,
            document.selection.line == Some(line),
        )
        .clicked()
        {
            intents.send(SelectionCommand::RevealLine(line));
        }
    }
}
