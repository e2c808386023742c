//! Hotspot: cycles over the lines of the ISA.

use std::cmp::Reverse;
use std::sync::Arc;

use egui::{Key, RichText, Ui};

use super::needs;
use crate::analysis::thread::hotspot::{Bin, Binning, hotspot};
use crate::draw::Theme;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::state::{Asking, Availability, Memo, PanelId, PanelInfo, TabGroup};
use crate::text::format;
use crate::trace::Progress;
use crate::trace::thread::{Cut, Subset, TokenType, Totals};
use crate::ui::thread::tooltip::Card;
use crate::ui::timeline::{Painting, Placement};
use crate::ui::widgets::{
    SCROLLBAR_WIDTH, clicked_point, interact, number, quiet_button, resting_pointer,
};
use crate::ui::{Panel, PanelContext, px_of};
use crate::view::VALUE_GUTTER;
use crate::view::thread::{HotspotScene, token_color};

/// More would be thinner than a pixel.
const MOST_BINS: u32 = 2048;

#[derive(Default)]
pub struct HotspotPanel {
    totals: Memo<Subset, Totals>,
    /// Until it is changed, that of the whole ISA.
    binning: Option<Binning>,
    pub bins: Vec<Bin>,
    /// What `bins` follow from, with the generation of the totals.
    binned: Option<(Binning, u64)>,
}

impl Panel for HotspotPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("hotspot"),
        title: "Hotspot",
        meaning: "Cycles over the lines of the ISA, by type",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    const KEYS: &'static [Key] = &[Key::H];

    fn availability(document: &ThreadDocument) -> Availability {
        needs::tokens(document)
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let thread = Arc::clone(&document.thread);
        let add_up = move |&subset: &Subset, progress: &Arc<Progress>| {
            thread.totals(subset, Cut::WholeWaves, progress)
        };
        if document.totals_are_quick() {
            asking.ask_at_once(&mut self.totals, document.subset(), add_up);
        } else {
            asking.ask(&mut self.totals, document.subset(), add_up);
        }
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        let binning = self
            .binning
            .get_or_insert_with(|| Binning::whole(&document.thread.details.isa));
        context.header(ui, |ui, context| {
            show_binning(ui, document, binning);
            context.show_if_updating(ui, self.totals.is_running());
        });
        let inputs = (*binning, self.totals.generation);
        if self.binned != Some(inputs) {
            self.binned = Some(inputs);
            self.bins = self
                .totals
                .latest()
                .map_or(Vec::new(), |totals| hotspot(totals, *binning));
        }

        let room = ui.available_rect_before_wrap();
        let body = room.with_max_x(room.right() - SCROLLBAR_WIDTH);
        let Some(mut placement) = Placement::new(ui, Self::INFO.id, body, VALUE_GUTTER) else {
            return;
        };
        let response = interact(ui, body, "Chart");
        let clicked =
            clicked_point(&response).map(|point| px_of(point, placement.pixels_per_point));
        if let Some(index) =
            clicked.and_then(|point| self.scene(document, context.theme, &placement).pick(point))
        {
            let bin = &self.bins[index];
            context.send(SelectionCommand::MarkLines {
                first: bin.first_line,
                last: bin.last_line,
            });
        }
        placement.hover = resting_pointer(&response);
        context.paint_later(placement);
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        let placement = painting.placement;
        let theme = painting.theme;
        let scene = self.scene(document, theme, placement);
        let hovered = placement.hovered_px().and_then(|point| scene.pick(point));
        painting.draw(
            placement.body,
            || scene.draw(hovered),
            |_| {
                if let Some(index) = hovered {
                    placement.show_tooltip(ui, |ui| {
                        describe_bin(ui, theme, document, &self.bins, &self.bins[index])
                    });
                }
            },
        );
    }
}

impl HotspotPanel {
    fn scene<'a>(
        &'a self,
        document: &ThreadDocument,
        theme: &'a Theme,
        placement: &Placement,
    ) -> HotspotScene<'a> {
        HotspotScene::of(
            document,
            &self.bins,
            theme,
            placement.area(),
            placement.pixels_per_point,
        )
    }
}

fn show_binning(ui: &mut Ui, document: &ThreadDocument, binning: &mut Binning) {
    let whole = Binning::whole(&document.thread.details.isa);
    ui.weak("Bins");
    number(ui, "Number of bins", &mut binning.bins, 1..=MOST_BINS);
    ui.weak("Lines");
    number(
        ui,
        "First line",
        &mut binning.first_line,
        whole.first_line..=binning.last_line,
    );
    ui.weak("to");
    number(
        ui,
        "Last line",
        &mut binning.last_line,
        binning.first_line..=whole.last_line,
    );
    let marked = document.selection.marked_lines.clone();
    let choices = [
        ("Marked lines", marked),
        ("All lines", Some(whole.first_line..=whole.last_line)),
    ];
    for (text, lines) in choices
        .into_iter()
        .filter_map(|(text, lines)| Some((text, lines?)))
    {
        if lines != (binning.first_line..=binning.last_line) && quiet_button(ui, text).clicked() {
            binning.first_line = *lines.start();
            binning.last_line = *lines.end();
        }
    }
}

fn describe_bin(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, bins: &[Bin], bin: &Bin) {
    let mut card = Card::new(ui, theme, document);
    card.title(RichText::new(match bin.first_line == bin.last_line {
        true => format!("Line {}", bin.first_line),
        false => format!("Lines {} to {}", bin.first_line, bin.last_line),
    }));
    let total = bins.iter().map(|bin| bin.cycles).sum();
    card.fact("Cycles", &format::share_of(bin.cycles, total));
    let mut kinds: Vec<_> = TokenType::ALL
        .into_iter()
        .zip(bin.by_type)
        .filter(|&(_, cycles)| cycles > 0)
        .collect();
    kinds.sort_by_key(|&(_, cycles)| Reverse(cycles));
    for (kind, cycles) in kinds {
        card.entry(
            token_color(theme, kind),
            kind.name(),
            &format::share_of(cycles, bin.cycles),
        );
    }
    card.hint("Click to mark these lines.");
}
