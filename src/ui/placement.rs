//! Where the canvases of a frame lie, and painting them once its input has been applied.

use egui::{Painter, Pos2, Rect, Stroke, StrokeKind, Ui, vec2};

use super::annotations::PinArea;
use super::canvas::{add_canvas, px_from_points, px_of};
use super::style::SMALL;
use super::system::SystemPlacement;
use super::thread::{chart_tooltips, tooltip};
use super::widgets::show_at_pointer;
use crate::draw::DrawList;
use crate::gpu::CanvasId;
use crate::state::thread::{Document, Stack, ViewKind};
use crate::state::{Content, State, row_key};
use crate::trace::Stretch;
use crate::view::{DensityStrip, FlameScene, HotspotScene, PlotScene, Scene, TimeArea};

#[derive(Default)]
pub struct Layout {
    pub strip: Option<Placement>,
    pub views: Vec<Placement>,
    pub system: Option<SystemPlacement>,
    /// The one that this was laid out for.
    pub(super) stack: Stack,
}

/// The parts of one view, in points.
pub struct Placement {
    pub view: ViewKind,
    /// Of no height where the ruler of a view above serves.
    pub ruler: Rect,
    pub body: Rect,
    /// The part of `body` that shows time.
    pub canvas: Rect,
    pub(super) pixels_per_point: f32,
    /// Where the pointer rests, if a tooltip is in order.
    pub(super) hover: Option<Pos2>,
    /// What a drag in a plot has covered so far.
    pub(super) area_chosen: Option<Rect>,
    painter: Painter,
}

impl Layout {
    /// That of the view with the focus, or else the first.
    pub fn focused(&self, document: &Document) -> Option<&Placement> {
        self.views
            .iter()
            .find(|placement| placement.view == document.view)
            .or(self.views.first())
    }

    /// That of the view over time that has the focus.
    pub fn time_area<'a>(&self, state: &'a State) -> Option<TimeArea<'a>> {
        match state.content()? {
            Content::Thread(document) => self
                .focused(document)
                .filter(|it| it.view.axis().is_some())
                .map(|it| it.time_area(state, document)),
            Content::System(document) => self
                .system
                .as_ref()
                .map(|it| it.time_area(state, document, it.body)),
        }
    }

    /// What the views of rows will read when their zoom reaches its next level.
    pub fn stretches_ahead(&self, state: &State) -> Vec<Stretch> {
        let ahead = |scene: &Scene<'_>| {
            scene
                .scale_of_next_level()
                .map(|it| scene.stretches_at(it))
                .unwrap_or_default()
        };
        match state.content() {
            Some(Content::Thread(document)) => {
                let with_rows = self.views.iter().filter(|it| it.view.has_rows());
                with_rows
                    .flat_map(|it| ahead(&it.scene(state, document)))
                    .collect()
            }
            Some(Content::System(document)) => self
                .system
                .iter()
                .flat_map(|it| ahead(&it.scene(state, document).scene))
                .collect(),
            None => Vec::new(),
        }
    }

    /// Of each view over time, that with the focus first.
    pub(super) fn pin_areas(&self, state: &State) -> Vec<PinArea> {
        let Some(document) = state.document() else {
            return Vec::from_iter(
                self.system
                    .as_ref()
                    .zip(state.system())
                    .map(|(it, document)| it.pin_area(state, document)),
            );
        };
        let pin_area = |placement: &Placement| {
            let view = placement.view;
            let top = placement.body.top();
            let rows = document
                .timeline_of(view)
                .rows
                .in_view()
                .filter(|_| view.has_rows());
            let rows = rows.map(|row| {
                (
                    row_key(&document.thread.trace, row.node),
                    egui::Rangef::new(top + row.top as f32, top + row.bottom as f32),
                )
            });
            PinArea {
                view: Some(view),
                canvas: placement.canvas,
                scale: placement.time_area(state, document).scale(),
                rows: rows.collect(),
            }
        };
        let mut pin_areas = Vec::from_iter(
            self.views
                .iter()
                .filter(|it| it.view.axis().is_some())
                .map(pin_area),
        );
        pin_areas.sort_by_key(|pin_area| pin_area.view != Some(document.view));
        pin_areas
    }

    /// Returns the number of quads. It calls `meanwhile` whenever this thread would wait for the
    /// pool.
    pub(super) fn paint(&self, ui: &Ui, state: &State, meanwhile: &mut dyn FnMut()) -> usize {
        // A command of this frame may have switched to another view, which the next frame lays out.
        let is_laid_out = |document: &&Document| {
            let has_its_height = |it: &Placement| {
                document.timeline_of(it.view).rows.view_height() == f64::from(it.body.height())
            };
            document.stack.views().eq(self.stack.views())
                && self
                    .views
                    .iter()
                    .filter(|it| it.view.has_rows())
                    .all(has_its_height)
        };
        let Some(document) = state.document().filter(is_laid_out) else {
            ui.ctx().request_discard("the view changed");
            return 0;
        };
        let counted = if document.density_counts_waves(document.stack.strip_axis()) {
            "Wave starts"
        } else {
            "Tokens"
        };
        let time_area = self
            .strip
            .as_ref()
            .map(|strip| strip.time_area(state, document));
        let mut density = None;
        let quads: usize = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                density = time_area.map(|time_area| DensityStrip::new(time_area).draw(counted))
            });
            self.views
                .iter()
                .map(|placement| placement.paint(ui, state, document, meanwhile))
                .sum()
        });
        quads
            + self.strip.as_ref().zip(density).map_or(0, |(strip, list)| {
                add_canvas(
                    &strip.painter,
                    CanvasId("density", 0),
                    strip.body.expand2(vec2(SMALL, 0.0)),
                    list,
                )
            })
    }
}

impl Placement {
    pub(super) fn new(ui: &Ui, view: ViewKind, body: Rect) -> Self {
        let pixels_per_point = ui.pixels_per_point();
        let painter = ui.painter().clone();
        let ruler = body.with_max_y(body.top());
        Self {
            view,
            ruler,
            body,
            canvas: body,
            pixels_per_point,
            hover: None,
            area_chosen: None,
            painter,
        }
    }

    /// `None` if that leaves less than `smallest` either way.
    pub(super) fn place_canvas(
        self,
        state: &State,
        document: &Document,
        smallest: f32,
    ) -> Option<Self> {
        let canvas = self
            .body
            .with_min_x(self.body.left() + self.time_area(state, document).gutter);
        (canvas.size().min_elem() >= smallest).then_some(Self { canvas, ..self })
    }

    pub fn time_area<'a>(&self, state: &State, document: &'a Document) -> TimeArea<'a> {
        let area = px_from_points(self.body, self.pixels_per_point);
        TimeArea::of(
            document,
            self.view,
            state.settings.theme.theme(),
            area,
            self.pixels_per_point,
        )
    }

    pub fn scene<'a>(&self, state: &State, document: &'a Document) -> Scene<'a> {
        Scene {
            draws_every_event: state.draws_every_event,
            ..Scene::of(document, self.view, self.time_area(state, document))
        }
    }

    pub fn hotspot<'a>(&self, state: &State, document: &'a Document) -> HotspotScene<'a> {
        let TimeArea { theme, area, .. } = self.time_area(state, document);
        HotspotScene::of(document, theme, area, self.pixels_per_point)
    }

    pub fn flame<'a>(&self, state: &State, document: &'a Document) -> Option<FlameScene<'a>> {
        let TimeArea { theme, area, .. } = self.time_area(state, document);
        FlameScene::of(document, theme, area, self.pixels_per_point)
    }

    pub(super) fn zoom_anchor(&self, ui: &Ui) -> f64 {
        zoom_anchor(ui, self.canvas.with_min_y(self.ruler.top()))
    }

    fn paint(
        &self,
        ui: &Ui,
        state: &State,
        document: &Document,
        meanwhile: &mut dyn FnMut(),
    ) -> usize {
        let time_area = self.time_area(state, document);
        let pointer = self.hover.map(|it| px_of(it, self.pixels_per_point));
        let theme = time_area.theme;
        let mut body = DrawList::default();
        let card = |content: &dyn Fn(&mut Ui)| {
            show_at_pointer(ui, ui.scope_id().with(("pick", self.view)), content)
        };
        // In a view over time, this thread does the tooltip while the pool works on the picture.
        if self.view.has_rows() {
            let scene = self.scene(state, document);
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| body = scene.draw_rows());
                if let Some(pick) = pointer.and_then(|pointer| scene.pick(pointer)) {
                    card(&|ui| tooltip::show(ui, theme, document, self.view, &scene.look, &pick));
                }
                meanwhile();
            });
        } else if let Some(scene) = PlotScene::of(document, self.view, time_area) {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| body = scene.draw());
                if let Some(readout) = pointer
                    .filter(|&it| time_area.canvas().contains(it))
                    .map(|[x, _]| scene.read_out(x))
                {
                    card(&|ui| chart_tooltips::readout(ui, &time_area, &readout));
                }
                meanwhile();
            });
        } else if self.view == ViewKind::Hotspot {
            let scene = self.hotspot(state, document);
            let hovered = pointer.and_then(|pointer| scene.pick(pointer));
            hovered.into_iter().for_each(|bin| {
                card(&|ui| chart_tooltips::bin(ui, theme, document, &document.bins[bin]))
            });
            body = scene.draw(hovered);
        } else if let Some(scene) = self
            .flame(state, document)
            .filter(|_| self.view == ViewKind::Flame)
        {
            let hovered = pointer.and_then(|pointer| scene.pick(pointer));
            hovered.into_iter().for_each(|frame| {
                card(&|ui| chart_tooltips::frame(ui, theme, document, scene.flame, frame))
            });
            body = scene.draw(hovered);
        }
        let mut quads = add_canvas(
            &self.painter,
            CanvasId("view", self.view as usize),
            self.body,
            body,
        );
        if self.ruler.height() > 0.0 {
            let ruler = time_area.draw_ruler(px_from_points(self.ruler, self.pixels_per_point));
            quads += add_canvas(
                &self.painter,
                CanvasId("ruler", self.view as usize),
                self.ruler,
                ruler,
            );
        }
        if let Some(area) = self.area_chosen {
            self.painter.rect(
                area,
                0,
                theme.accent.with_alpha(0.15),
                Stroke::new(1.0, theme.accent),
                StrokeKind::Inside,
            );
        } else if let Some(pointer) = self
            .hover
            .filter(|&it| self.view.plot_index().is_some() && self.canvas.contains(it))
        {
            self.painter.vline(
                pointer.x.floor() + 0.5,
                self.canvas.y_range(),
                (1.0, theme.weak_text),
            );
        }
        quads
    }
}

/// Where a zoom holds still: at the pointer, or else in the middle.
pub(super) fn zoom_anchor(ui: &Ui, canvas: Rect) -> f64 {
    let pointer = ui
        .ctx()
        .pointer_hover_pos()
        .filter(|&pointer| canvas.contains(pointer));
    pointer.map_or(0.5, |pointer| {
        f64::from((pointer.x - canvas.left()) / canvas.width())
    })
}
