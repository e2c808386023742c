//! Flame: cost by source line, by loop and block, or by marker.

use std::sync::Arc;

use egui::{RichText, Ui};

use super::needs;
use crate::analysis::thread::flame::{Flame, FlameOptions, FrameKind, Stacking, flame};
use crate::analysis::thread::flow::spot_of_rows;
use crate::draw::Theme;
use crate::panels::common::flame_chart::FlameChart;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::state::{Asking, Availability, Command, Memo, PanelId, PanelInfo, TabGroup};
use crate::text::format;
use crate::trace::thread::{MarkKind, Subset};
use crate::ui::thread::tooltip::Card;
use crate::ui::timeline::Painting;
use crate::ui::widgets::choice;
use crate::ui::{CODE, Panel, PanelContext};
use crate::view::thread::frame_style;

const STACKINGS: [Stacking; 4] = [
    Stacking::Source,
    Stacking::Loops,
    Stacking::MarkersAndSource,
    Stacking::Markers,
];

#[derive(Default)]
pub struct FlamePanel {
    pub flame: Memo<(Subset, FlameOptions), Flame>,
    /// Until the panel is first shown, none are chosen.
    options: Option<FlameOptions>,
    pub chart: FlameChart,
}

impl Panel for FlamePanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("flame"),
        title: "Flame",
        meaning: "Cost by source line, by loop and block, or by marker",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        needs::code(document)
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let thread = Arc::clone(&document.thread);
        let sources = Arc::clone(&document.sources);
        let flow = Arc::clone(&document.flow);
        let options = *self.options_for(document);
        let generation = self.flame.generation;
        asking.ask(
            &mut self.flame,
            (document.subset(), options),
            move |&(subset, options), progress| {
                flame(&thread, &sources, &flow, subset, options, progress)
            },
        );
        if self.flame.generation != generation {
            self.chart.root = 0;
        }
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        context.header(ui, |ui, context| {
            self.show_options(ui, document);
            context.show_if_updating(ui, self.flame.is_running());
        });
        let flame = self.flame.latest();
        if let Some((flame, index)) = flame.zip(self.chart.show(ui, flame, context)) {
            match flame.0[index].kind {
                FrameKind::Instruction(row) => context.send(SelectionCommand::RevealLine(
                    document.thread.details.isa.rows()[row].line,
                )),
                FrameKind::SourceLine(place) => {
                    context.send(SelectionCommand::ShowSource(place));
                    self.chart.root = index;
                }
                FrameKind::Part(part) => {
                    if let Some(rows) = document.flow.rows_of(part) {
                        context.send(Command::GoTo(spot_of_rows(
                            &document.thread.details.isa,
                            rows,
                        )));
                    }
                    self.chart.root = index;
                }
                _ => self.chart.root = index,
            }
        }
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        let theme = painting.theme;
        if let Some(flame) = self.flame.latest() {
            self.chart.paint(
                ui,
                flame,
                painting,
                |&kind| frame_style(document, theme, kind),
                |ui, index| describe_frame(ui, theme, document, flame, index),
            );
        }
    }
}

impl FlamePanel {
    fn options_for(&mut self, document: &ThreadDocument) -> &mut FlameOptions {
        let stacking = if document.coverage.is_poor() {
            Stacking::Loops
        } else {
            Stacking::Source
        };
        self.options.get_or_insert(FlameOptions {
            stacking,
            ..FlameOptions::default()
        })
    }

    fn show_options(&mut self, ui: &mut Ui, document: &ThreadDocument) {
        let details = &document.thread.details;
        let options = self.options_for(document);
        let has_markers = details
            .marks
            .iter()
            .any(|mark| MarkKind::is_scope(mark.kind));
        let stackings = || {
            STACKINGS
                .into_iter()
                .filter(|stacking| has_markers || !stacking.needs_markers())
        };
        if let Some(stacking) = choice(ui, "Stacking", 170.0, options.stacking, stackings, title_of)
        {
            options.stacking = stacking;
        }
        if options.stacking != Stacking::Markers && !details.pc_sampling {
            ui.checkbox(&mut options.counts_idle, "Count idle")
                .on_hover_text("The gaps before the tokens");
        }
        if !options.stacking.needs_markers() && !details.pc_sampling {
            ui.checkbox(&mut options.without_hidden, "Without hidden latency")
                .on_hover_text("Leave out the cycles in which the SIMD did other work anyway");
        }
        if self
            .flame
            .latest()
            .is_some_and(|flame| flame.0[0].weight == 0)
        {
            ui.weak("Nothing lies in the clock range.");
        } else {
            ui.label(RichText::new(document.coverage.in_words()).small().weak());
        }
    }
}

fn title_of(stacking: Stacking) -> String {
    let title = match stacking {
        Stacking::Source => "By source",
        Stacking::Loops => "By loop and block",
        Stacking::MarkersAndSource => "By marker, then source",
        Stacking::Markers => "Markers of all waves",
    };
    title.to_owned()
}

fn describe_frame(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    flame: &Flame,
    index: usize,
) {
    let mut card = Card::new(ui, theme, document);
    let frame = &flame.0[index];
    card.title(RichText::new(format!("{:.400}", frame.name)).font(CODE));
    card.fact(
        if document.thread.details.pc_sampling {
            "Samples"
        } else {
            "Cycles"
        },
        &format::share_of(frame.weight, flame.0[0].weight),
    );
    match frame.kind {
        FrameKind::File(file) => card.hint(&document.sources.paths[file]),
        FrameKind::SourceLine(place) => card.hint(&document.sources.paths[place.file]),
        _ => {}
    }
    let is_instruction = matches!(frame.kind, FrameKind::Instruction(_));
    card.hint(if is_instruction {
        "Click to select its line."
    } else {
        "Click to fill the width with it."
    });
}
