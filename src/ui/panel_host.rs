//! Showing the open panels of a document, one above the other.

use egui::{Align, CursorIcon, Rect, Sense, Ui, WidgetInfo};

use super::catalog::{AnyPanel, PanelSet};
use super::intents::Intents;
use super::panel::PanelContext;
use super::style::MEDIUM;
use super::timeline::Layout;
use super::widgets::{FOLDED_HEIGHT, explain, folded_pane};
use crate::draw::Theme;
use crate::state::{Document, OfferedPanel, PanelInfo, StackCommand, State};

const DIVIDER_REACH: f32 = 3.0;

/// What a window shows its panels through.
pub struct PanelHost<'a> {
    pub state: &'a State,
    pub theme: &'a Theme,
    pub document: &'a dyn Document,
    pub intents: &'a mut Intents,
    pub layout: &'a mut Layout,
    pub(super) panels: &'a mut PanelSet,
}

impl PanelHost<'_> {
    /// Fills a header: the tabs, and what the panel with the focus has to add.
    pub fn show_tabs(&mut self, ui: &mut Ui) {
        let stack = self.document.stack();
        self.panels
            .tab_bar
            .show(ui, self.theme, stack, self.intents);
        let Some(focused) = stack.focus().and_then(|id| stack.find(id.0)) else {
            return;
        };
        let document = self.document;
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = MEDIUM;
            self.with_panel(focused.info, |panel, context| {
                panel.show_in_tab_bar(ui, document, context)
            });
        });
    }

    /// The panel that has no tab, in the rest of `ui`.
    pub fn show_main_panel(&mut self, ui: &mut Ui) {
        let mut offered = self.document.stack().offered().iter();
        if let Some(main) = offered.find(|panel| panel.info.group.is_none()) {
            self.show_panel(ui, main);
        }
    }

    /// The open panels, in the rest of `ui`. An empty one among others takes one line.
    pub fn show_stack(&mut self, ui: &mut Ui) {
        let open = Vec::from_iter(self.document.stack().open());
        let is_folded =
            |panel: &OfferedPanel| open.len() > 1 && panel.availability.emptiness().is_some();
        let height_of = |panel: &&OfferedPanel| panel.height.unwrap_or(0.0);
        let room = ui.available_rect_before_wrap();
        let folded_count = open.iter().filter(|panel| is_folded(panel)).count();
        let unfolded_points = (room.height() - folded_count as f32 * FOLDED_HEIGHT).max(1.0);
        let unfolded_height: f32 = open
            .iter()
            .filter(|panel| !is_folded(panel))
            .map(height_of)
            .sum();
        let points_per_height = unfolded_points / unfolded_height;

        let mut bottom = room.top();
        let mut edges = Vec::new();
        for panel in &open {
            let top = bottom;
            bottom += if is_folded(panel) {
                FOLDED_HEIGHT
            } else {
                height_of(panel) * points_per_height
            };
            let rect = room.with_min_y(top.round()).with_max_y(bottom.round());
            edges.push(rect.bottom());
            match panel.availability.emptiness() {
                Some(empty) if is_folded(panel) => {
                    let title = format!("{}: {}", panel.info.title, empty.title);
                    folded_pane(ui, self.theme, rect, &title, empty.advice);
                }
                _ => self.show_stacked(ui, panel, rect),
            }
        }

        let total_points = open.iter().map(height_of).sum::<f32>() * points_per_height;
        for (pair, y) in open.windows(2).zip(edges) {
            if !is_folded(pair[0]) && !is_folded(pair[1]) {
                let rect = room
                    .with_min_y(y - DIVIDER_REACH)
                    .with_max_y(y + DIVIDER_REACH);
                self.show_divider(ui, [pair[0].info, pair[1].info], rect, total_points);
            }
        }
    }

    fn show_stacked(&mut self, ui: &mut Ui, panel: &OfferedPanel, rect: Rect) {
        let id = panel.info.id;
        // With an id of its own, a field keeps the keyboard whatever comes and goes around it.
        let builder = egui::UiBuilder::new().scope_id(egui::Id::unique((self.layout.tab, id)));
        let mut ui = ui.new_child(builder.max_rect(rect));
        ui.shrink_clip_rect(rect);
        // A point on the line between two panels lies in both, and the focus would go to and fro.
        if ui.rect_contains_pointer(rect.shrink(1.0)) && self.document.stack().focus() != Some(id) {
            self.intents.send(StackCommand::Focus(id));
        }
        self.show_panel(&mut ui, panel);
    }

    fn show_panel(&mut self, ui: &mut Ui, offered: &OfferedPanel) {
        let document = self.document;
        if offered.info.time.is_none() || !offered.is_ready() {
            self.layout.ruler_above = None;
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        match offered.availability.emptiness() {
            Some(empty) => explain(ui, empty.title, empty.advice),
            None => self.with_panel(offered.info, |panel, context| {
                panel.show(ui, document, context)
            }),
        }
    }

    fn with_panel(
        &mut self,
        info: &'static PanelInfo,
        show: impl FnOnce(&mut dyn AnyPanel, &mut PanelContext<'_>),
    ) {
        let mut context = PanelContext {
            state: self.state,
            theme: self.theme,
            intents: self.intents,
            info,
            layout: self.layout,
        };
        if let Some(panel) = self.panels.get_mut(info.id) {
            show(panel, &mut context);
        }
    }

    /// `total_points` is the room that all open panels would take, were none of them folded.
    fn show_divider(
        &mut self,
        ui: &Ui,
        [above, below]: [&PanelInfo; 2],
        rect: Rect,
        total_points: f32,
    ) {
        let response = ui.interact(rect, ui.scope_id().with(("divider", above.id)), Sense::DRAG);
        response.widget_info(|| {
            WidgetInfo::labeled(
                egui::Role::Splitter,
                true,
                format!("Resize {}", above.title),
            )
        });
        let y = rect.center().y;
        let color = if response.hovered() || response.dragged() {
            self.theme.accent
        } else {
            self.theme.line
        };
        ui.painter().hline(rect.x_range(), y - 0.5, (1.0, color));
        if let Some(pointer) = response
            .on_hover_cursor(CursorIcon::ResizeVertical)
            .interact_pointer_pos()
        {
            let fraction = (pointer.y - y).round() / total_points;
            self.intents.send(StackCommand::MoveDivider {
                above: above.id,
                below: below.id,
                fraction,
            });
        }
    }
}
