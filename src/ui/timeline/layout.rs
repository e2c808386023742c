//! Where the canvases of a frame lie, and painting them once its input has been applied.

use egui::{Rect, Ui};

use super::placement::Placement;
use crate::draw::{DrawList, Theme};
use crate::gpu::CanvasId;
use crate::state::{AxisId, Document, PanelId, RangeFilter, State, Tab};
use crate::trace::Span;
use crate::ui::canvas::{add_canvas, px_from_points};
use crate::ui::catalog::PanelSet;
use crate::ui::intents::Intents;
use crate::ui::style::SMALL;
use crate::view::{DensityStrip, TimeArea};

#[derive(Default)]
pub struct Layout {
    pub strip: Option<Placement>,
    pub placements: Vec<Placement>,
    /// The width of the names beside every canvas over time, in points. A window sets it.
    pub gutter: f32,
    /// The axis of the nearest ruler above, which the next panel may share.
    pub(in crate::ui) ruler_above: Option<AxisId>,
    /// The tab and the panels that this was laid out for.
    pub(in crate::ui) tab: u64,
    shown: Vec<PanelId>,
}

/// What a panel paints with.
pub struct Painting<'a> {
    pub state: &'a State,
    pub theme: &'a Theme,
    pub placement: &'a Placement,
    pub intents: &'a mut Intents,
    /// The window's work for this thread while it would wait for the pool.
    meanwhile: &'a mut dyn FnMut(),
    quads: usize,
}

impl Painting<'_> {
    /// Has the pool make a picture, while this thread does the text, and shows it within `clip`.
    pub fn draw(
        &mut self,
        clip: Rect,
        picture: impl FnOnce() -> DrawList + Send,
        text: impl FnOnce(&mut Intents),
    ) {
        let mut list = DrawList::default();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| list = picture());
            text(self.intents);
            (self.meanwhile)();
        });
        self.quads += add_canvas(
            &self.placement.painter,
            CanvasId(self.placement.panel.0, 0),
            clip,
            list,
        );
    }
}

impl Layout {
    pub(in crate::ui) fn new(state: &State) -> Self {
        let shown = state
            .document()
            .into_iter()
            .flat_map(|document| document.stack().shown());
        Self {
            tab: state.tab().map_or(0, Tab::serial),
            shown: shown.map(|panel| panel.info.id).collect(),
            ..Self::default()
        }
    }

    /// That of the panel with the focus, or else the first.
    pub fn focused(&self, state: &State) -> Option<&Placement> {
        let focus = state.document()?.stack().focus();
        self.placements
            .iter()
            .find(|placement| Some(placement.panel) == focus)
            .or(self.placements.first())
    }

    /// A command of this frame may have switched to something that only the next lays out.
    pub(in crate::ui) fn is_current(&self, state: &State, document: &dyn Document) -> bool {
        let has_its_height = |placement: &Placement| {
            let scroll = document.scroll_of_rows(placement.panel);
            scroll.is_none_or(|scroll| scroll.in_view == f64::from(placement.body.height()))
        };
        let shown = document.stack().shown().map(|panel| panel.info.id);
        state.tab().is_some_and(|tab| tab.serial() == self.tab)
            && shown.eq(self.shown.iter().copied())
            && self.placements.iter().all(has_its_height)
    }

    /// Returns the number of quads. It calls `meanwhile` whenever this thread would wait.
    pub(in crate::ui) fn paint(
        &self,
        ui: &mut Ui,
        state: &State,
        panels: &PanelSet,
        intents: &mut Intents,
        meanwhile: &mut dyn FnMut(),
    ) -> usize {
        if self.strip.is_none() && self.placements.is_empty() {
            return 0;
        }
        let Some(document) = state
            .document()
            .filter(|&document| self.is_current(state, document))
        else {
            ui.ctx().request_discard("the panels changed");
            return 0;
        };
        let strip_area = self.strip.as_ref().and_then(|strip| strip.time_area(state));
        let caption = document
            .density_subject()
            .map_or("", |subject| subject.caption);
        let range = document
            .timeline()
            .and_then(|timeline| timeline.marked_range().span());
        let with_ruler = self
            .placements
            .iter()
            .filter(|placement| placement.ruler.height() > 0.0);
        let ruler_areas = Vec::from_iter(
            with_ruler.filter_map(|placement| Some((placement, placement.time_area(state)?))),
        );

        let mut strip_list = None;
        let mut ruler_lists = Vec::new();
        let mut quads = 0;
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                strip_list = strip_area.map(|time_area| draw_strip(time_area, caption, range));
                for (placement, time_area) in &ruler_areas {
                    ruler_lists.push(
                        time_area.draw_ruler(px_from_points(
                            placement.ruler,
                            placement.pixels_per_point,
                        )),
                    );
                }
            });
            for placement in &self.placements {
                let mut painting = Painting {
                    state,
                    theme: state.settings.theme.theme(),
                    placement,
                    intents,
                    meanwhile,
                    quads: 0,
                };
                if let Some(panel) = panels.get(placement.panel) {
                    panel.paint(ui, document, &mut painting);
                }
                quads += painting.quads;
            }
        });

        for ((placement, _), list) in ruler_areas.iter().zip(ruler_lists) {
            quads += add_canvas(
                &placement.painter,
                CanvasId(placement.panel.0, 1),
                placement.ruler,
                list,
            );
        }
        if let (Some(strip), Some(list)) = (&self.strip, strip_list) {
            // The grips of the visible range reach past the ends of the strip.
            let clip = strip.body.expand2(egui::vec2(SMALL, 0.0));
            quads += add_canvas(&strip.painter, CanvasId("density", 0), clip, list);
        }
        quads
    }
}

fn draw_strip(time_area: TimeArea<'_>, caption: &str, range: Option<Span>) -> DrawList {
    let strip = DensityStrip::new(time_area);
    let mut list = strip.draw(caption);
    if let Some(range) = range {
        time_area.draw_range(RangeFilter::Set(range), None, &strip.scale, &mut list);
    }
    list
}
