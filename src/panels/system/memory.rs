//! Memory: what PyTorch had allocated on each GPU over time, and what held it at the peak.

use std::sync::Arc;

use egui::{Ui, vec2};

use crate::analysis::system::memory::{MemoryCurve, MemoryUse};
use crate::state::system::SystemDocument;
use crate::state::{Asking, Availability, Command, Emptiness, Memo, PanelId, PanelInfo, TabGroup};
use crate::table::Spot;
use crate::text::format::{bytes, nanoseconds};
use crate::trace::Span;
use crate::ui::timeline::{Painting, Placement};
use crate::ui::widgets::{
    ListRow, TablePicker, answer_of, card, chip_label, choice, clicked_point, header, interact,
    resting_pointer, two_columns,
};
use crate::ui::{MEDIUM, Panel, PanelContext, SMALL, px_of};
use crate::view::MemoryScene;

#[derive(Default)]
pub struct MemoryPanel {
    memory: Memo<Span, MemoryUse>,
    /// The curve that was chosen. Until then it is the one with the highest peak.
    chosen: Option<usize>,
    tables: TablePicker,
}

impl Panel for MemoryPanel {
    type Document = SystemDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("memory"),
        title: "Memory",
        meaning: "The memory in use on each GPU, and what held it at the peak",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };
    const IS_OF_ONE_RUN: bool = true;

    fn availability(document: &SystemDocument) -> Availability {
        let emptiness = Emptiness {
            title: "No allocations",
            advice: "Record them with profile_memory=True in torch.profiler.",
        };
        if document.system.has_memory_curves() {
            Availability::Ready
        } else if document.has_operators {
            Availability::Empty(emptiness)
        } else {
            Availability::Unlisted(emptiness)
        }
    }

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        let system = Arc::clone(&document.counted);
        asking.ask(
            &mut self.memory,
            document.counted_span(),
            move |&range, _| MemoryUse::of(&system, range),
        );
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let Some(memory) = answer_of(ui, &self.memory) else {
            return;
        };
        let theme = context.theme;
        let [mut left, mut right] = two_columns(ui, theme, 0.4);
        self.tables.show(
            &mut right,
            memory.tables.iter().rev(),
            self.memory.generation,
            context,
        );
        let Some((position, curve)) = self.shown_curve() else {
            return;
        };
        let chosen = header(&mut left, theme, |ui| {
            let name_of = |position: usize| memory.curves[position].gpu.clone();
            let chosen = choice(
                ui,
                "The GPU",
                130.0,
                position,
                || 0..memory.curves.len(),
                name_of,
            );
            for (name, color) in ["Allocated", "Reserved"]
                .into_iter()
                .zip(MemoryScene::colors(theme))
            {
                chip_label(ui, theme, name, color);
            }
            chosen
        });
        let body = left
            .available_rect_before_wrap()
            .shrink2(vec2(MEDIUM, SMALL));
        if let Some(mut placement) = Placement::new(&left, Self::INFO.id, body, 0.0) {
            let response = interact(&left, body, "Chart");
            let scene = MemoryScene::new(
                curve,
                document.system.details.span.start,
                theme,
                placement.area(),
                placement.pixels_per_point,
            );
            if let Some((span, _)) = clicked_point(&response)
                .and_then(|at| scene.pick(px_of(at, placement.pixels_per_point)))
            {
                context.send(Command::GoTo(Spot::Span(span, None)));
            }
            placement.hover = resting_pointer(&response);
            context.paint_later(placement);
        }
        self.chosen = chosen.or(self.chosen);
    }

    fn paint(&self, ui: &mut Ui, document: &SystemDocument, painting: &mut Painting<'_>) {
        let Some((_, curve)) = self.shown_curve() else {
            return;
        };
        let placement = painting.placement;
        let theme = painting.theme;
        let origin = document.system.details.span.start;
        let scene = MemoryScene::new(
            curve,
            origin,
            theme,
            placement.area(),
            placement.pixels_per_point,
        );
        painting.draw(
            placement.body,
            || scene.draw(),
            |_| {
                let Some((span, level)) = placement.hovered_px().and_then(|at| scene.pick(at))
                else {
                    return;
                };
                placement.show_tooltip(ui, |ui| {
                    card(ui);
                    let [allocated, reserved] =
                        [level.allocated, level.reserved].map(|size| bytes(size.cast_unsigned()));
                    for (name, figure) in [
                        ("At", nanoseconds((span.start - origin).0)),
                        ("Allocated", allocated),
                        ("Reserved", reserved),
                    ] {
                        ListRow::fact(theme, name, &figure).show(ui, theme);
                    }
                });
            },
        );
    }
}

impl MemoryPanel {
    fn shown_curve(&self) -> Option<(usize, &MemoryCurve)> {
        let curves = self.memory.latest()?.curves.iter().enumerate();
        curves
            .rev()
            .max_by_key(|&(position, curve)| (Some(position) == self.chosen, curve.peak.allocated))
    }
}
