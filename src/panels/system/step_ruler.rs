//! The steps of one process above the timeline's ruler: as the host ran them, and as the GPU did.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Align, Rect, Sense, Ui, vec2};

use super::step_bars::describe_step;
use crate::analysis::system::steps::{Step, steps_for_ruler};
use crate::state::system::SystemDocument;
use crate::state::{Asking, Memo, TimelineCommand};
use crate::trace::{Span, Ticks};
use crate::ui::timeline::Painting;
use crate::ui::widgets::{band, show_at_pointer, text_in};
use crate::ui::{CAPTION, MEDIUM, SMALL};

const BAND_HEIGHT: f32 = 18.0;
/// A step that is narrower than this many points stands for its neighbours too.
const NARROWEST: f32 = 3.0;

/// To tell whether a band has any.
const STEPS_LOOKED_AT: usize = 100;

type SpanOfStep = fn(&Step) -> Option<Span>;
const BANDS: [(&str, SpanOfStep); 2] = [("host", |step| step.host), ("GPU", |step| step.gpu)];

#[derive(Default)]
pub struct StepRuler {
    /// By source. The question is the name of the steps.
    steps: Memo<String, BTreeMap<usize, Vec<Step>>>,
    /// By [`BANDS`].
    rects: [Option<Rect>; 2],
}

impl StepRuler {
    pub fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        let system = Arc::clone(document.on_timeline());
        asking.ask(
            &mut self.steps,
            document.options.step_name.clone(),
            move |name, progress| steps_for_ruler(&system, name, progress),
        );
    }

    /// Takes room for the bands that have steps.
    pub fn show(&mut self, ui: &mut Ui) {
        let all = || {
            self.steps
                .latest()
                .into_iter()
                .flat_map(BTreeMap::values)
                .flat_map(|steps| steps.iter().take(STEPS_LOOKED_AT))
        };
        self.rects = BANDS.map(|(_, span_of)| {
            all()
                .any(|step| span_of(step).is_some())
                .then(|| band(ui, BAND_HEIGHT))
        });
    }

    /// They are the steps of the first track in view that has any.
    pub fn paint(&self, ui: &Ui, document: &SystemDocument, painting: &mut Painting<'_>) {
        let placement = painting.placement;
        let theme = painting.theme;
        let (Some(by_source), Some(time_area)) =
            (self.steps.latest(), placement.time_area(painting.state))
        else {
            return;
        };
        let mut sources = document
            .tracks
            .in_view()
            .map(|track| document.system.track(track.id).place.source);
        let Some(steps) = sources.find_map(|source| by_source.get(&source)) else {
            return;
        };
        let scale = time_area.scale();
        let x_of = |time| scale.px_from_time(time) / placement.pixels_per_point;
        for ((place, span_of), rect) in BANDS.into_iter().zip(self.rects) {
            let Some(rect) = rect else { continue };
            let owner = if by_source.len() > 1 {
                format!(" · {}", steps[0].owner(&document.system))
            } else {
                String::new()
            };
            let caption = rect
                .with_min_x(rect.left() + MEDIUM)
                .with_max_x(placement.canvas.left());
            text_in(
                ui,
                caption,
                Align::Min,
                format!("Steps on the {place}{owner}"),
                CAPTION,
                theme.weak_text,
            );
            let canvas = Rect::from_x_y_ranges(placement.canvas.x_range(), rect.y_range())
                .shrink2(vec2(0.0, 1.0));
            let response = ui.interact(canvas, ui.scope_id().with(("steps", place)), Sense::CLICK);
            response.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Canvas, true, format!("Steps on the {place}"))
            });
            let mut free_from = canvas.left();
            for (step, span) in steps.iter().filter_map(|step| Some((step, span_of(step)?))) {
                let right = x_of(span.end);
                if right < free_from {
                    continue;
                }
                let left = x_of(span.start).max(free_from);
                if left >= canvas.right() {
                    break;
                }
                free_from = right.max(left + NARROWEST);
                let own = canvas
                    .with_min_x(left)
                    .with_max_x((free_from - 1.0).min(canvas.right()));
                let is_hovered = response
                    .hover_pos()
                    .is_some_and(|pointer| own.contains(pointer));
                let is_marked = !step.is_steady() && step.gpus > 0;
                let hue = if is_marked {
                    theme.warning
                } else {
                    theme.accent
                };
                ui.painter().rect_filled(
                    own,
                    2,
                    hue.over(theme.background, if is_hovered { 0.4 } else { 0.22 }),
                );
                if own.width() > 30.0 {
                    let title = if is_marked {
                        format!("{} · {}", step.title(), step.status.name())
                    } else {
                        step.title()
                    };
                    text_in(
                        ui,
                        own.shrink2(vec2(SMALL, 0.0)),
                        Align::Min,
                        title,
                        CAPTION,
                        theme.text,
                    );
                }
                if is_hovered {
                    show_at_pointer(ui, response.id.with("step"), |ui| {
                        describe_step(ui, theme, &document.system, step)
                    });
                    if response.clicked() {
                        let shown = span.with_margin(Ticks(span.length().0 / 20));
                        painting
                            .intents
                            .send_to(placement.panel, TimelineCommand::ZoomTo(shown));
                    }
                }
            }
        }
    }
}
