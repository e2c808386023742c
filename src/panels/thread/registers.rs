//! Registers: how many are live along the listing, and what that allows.

use std::sync::Arc;

use egui::Ui;

use crate::analysis::thread::registers::NO_WHOLE_LISTING;
use crate::draw::Theme;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::state::{Asking, Availability, Emptiness, Memo, PanelId, PanelInfo, TabGroup};
use crate::table::Table;
use crate::ui::thread::tooltip::Card;
use crate::ui::timeline::{Painting, Placement};
use crate::ui::widgets::{
    TableBrowser, answer_of, chip_label, clicked_point, interact, resting_pointer,
};
use crate::ui::{Panel, PanelContext, px_of};
use crate::view::VALUE_GUTTER;
use crate::view::thread::{RegisterScene, register_legend};

#[derive(Default)]
pub struct RegistersPanel {
    shows_table: bool,
    table: Memo<(), Table>,
    browser: TableBrowser,
}

impl Panel for RegistersPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("registers"),
        title: "Registers",
        meaning: "The live registers at each line, the spills, and the waves that fit",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        match document.registers.peak_row {
            Some(_) => Availability::Ready,
            None => Availability::Empty(Emptiness {
                title: "No live registers",
                advice: NO_WHOLE_LISTING,
            }),
        }
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        if self.shows_table {
            let thread = Arc::clone(&document.thread);
            let registers = Arc::clone(&document.registers);
            asking.ask(&mut self.table, (), move |(), _| {
                registers.table(&thread.details.isa, registers.rows.iter().copied())
            });
        }
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        let isa = &document.thread.details.isa;
        context.header(ui, |ui, context| {
            ui.checkbox(&mut self.shows_table, "Table");
            for (name, color) in register_legend(context.theme) {
                chip_label(ui, context.theme, name, color);
            }
            ui.label(document.registers.in_words(isa).unwrap_or_default());
        });
        if self.shows_table {
            if let Some(table) = answer_of(ui, &self.table) {
                self.browser
                    .show(ui, table, self.table.generation, context, |_| {});
            }
            return;
        }
        let body = ui.available_rect_before_wrap();
        let Some(mut placement) = Placement::new(ui, Self::INFO.id, body, VALUE_GUTTER) else {
            return;
        };
        let response = interact(ui, body, "Chart");
        let clicked =
            clicked_point(&response).map(|point| px_of(point, placement.pixels_per_point));
        if let Some(row) =
            clicked.and_then(|point| scene(document, context.theme, &placement).pick(point))
        {
            context.send(SelectionCommand::RevealLine(isa.rows()[row].line));
        }
        placement.hover = resting_pointer(&response);
        context.paint_later(placement);
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        let placement = painting.placement;
        let theme = painting.theme;
        let scene = scene(document, theme, placement);
        let hovered = placement.hovered_px().and_then(|point| scene.pick(point));
        painting.draw(
            placement.body,
            || scene.draw(hovered),
            |_| {
                if let Some(row) = hovered {
                    placement.show_tooltip(ui, |ui| describe_row(ui, theme, document, row));
                }
            },
        );
    }
}

fn scene<'a>(
    document: &'a ThreadDocument,
    theme: &'a Theme,
    placement: &Placement,
) -> RegisterScene<'a> {
    RegisterScene::of(
        document,
        theme,
        placement.area(),
        placement.pixels_per_point,
    )
}

fn describe_row(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, row: usize) {
    let mut card = Card::new(ui, theme, document);
    card.instruction_title(row);
    card.fact("Live", &document.registers.live[row].in_words());
    card.hint("Click to select its line.");
}
