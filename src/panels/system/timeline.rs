//! The timeline of a system trace, which is always shown.

use std::sync::Arc;

use egui::Ui;

use super::step_ruler::StepRuler;
use crate::analysis::system::steps::{CriticalPath, StepKey};
use crate::state::system::{SystemCommand, SystemDocument};
use crate::state::{Asking, AxisId, Memo, PanelId, PanelInfo, RowsId, TimeView, TimelineCommand};
use crate::trace::Stretch;
use crate::ui::system::SystemView;
use crate::ui::timeline::{Painting, Placement, Wheel};
use crate::ui::widgets::{
    SCROLLBAR_WIDTH, clicked_point, header, interact, notice, resting_pointer,
};
use crate::ui::{Panel, PanelContext, px_of, show_warning_notices};
use crate::view::{SystemScene, TimeArea};

const DESCRIPTION_WIDTH: f32 = 250.0;

#[derive(Default)]
pub struct TimelinePanel {
    steps: StepRuler,
    /// Of a step, where steps have this name.
    critical_path: Memo<(StepKey, String), CriticalPath>,
}

impl Panel for TimelinePanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("timeline"),
        title: "Timeline",
        meaning: "Every track over time",
        group: None,
        time: Some(TimeView {
            axis: AxisId(0),
            rows: Some(RowsId(0)),
        }),
    };

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        self.steps.ask(document, asking);
        let Some(step) = document.options.critical_path else {
            return self.critical_path.forget();
        };
        let system = Arc::clone(&document.counted);
        asking.ask(
            &mut self.critical_path,
            (step, document.options.step_name.clone()),
            move |(step, name), _| CriticalPath::of(&system, name, *step),
        );
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        header(ui, context.theme, |ui| {
            SystemView::new(context.state, document).show_toolbar(ui, context.intents)
        });
        show_warning_notices(ui, context.state, context.intents);
        for caveat in &document.caveats {
            notice(ui, context.theme, caveat, egui::Sense::hover());
        }
        if let Some(path) = self.critical_path.latest() {
            let text = format!("{}. Click to hide it.", path.in_words());
            if notice(ui, context.theme, &text, egui::Sense::click()).clicked() {
                context
                    .intents
                    .change_system(document, |options| options.critical_path = None);
            }
        }
        let gutter = DESCRIPTION_WIDTH
            .min((ui.available_width() - SCROLLBAR_WIDTH) * 0.35)
            .round();
        context.show_strip(ui, gutter);
        self.steps.show(ui);
        let Some(mut placement) = Placement::over_time(ui, context, true) else {
            return;
        };
        let response = interact(
            ui,
            placement.canvas.with_min_y(placement.ruler.top()),
            "Timeline",
        );
        read_wheel(ui, &placement, &response, context);
        placement.read_drags(&response, true, context);
        read_click(&placement, &response, document, context);
        placement.hover = resting_pointer(&response);
        context.paint_later(placement);
    }

    fn paint(&self, ui: &mut Ui, document: &SystemDocument, painting: &mut Painting<'_>) {
        let placement = painting.placement;
        let Some(time_area) = placement.time_area(painting.state) else {
            return;
        };
        let view = SystemView::new(painting.state, document);
        let scene = SystemScene::new(document, time_area, painting.state.draws_every_event);
        let pointer = placement.hovered_px();
        self.steps.paint(ui, document, painting);
        let path = self.critical_path.latest();
        painting.draw(
            placement.canvas,
            || {
                let mut list = scene.draw(pointer);
                if let Some(path) = path {
                    scene.draw_critical_path(path, &mut list);
                }
                list
            },
            |intents| {
                view.show_descriptions(ui, placement, intents);
                if let Some(content) = pointer.and_then(|pointer| view.tooltip(&scene, pointer)) {
                    placement.show_tooltip(ui, content);
                }
            },
        );
    }

    fn stretches_ahead(&self, document: &SystemDocument, time_area: TimeArea<'_>) -> Vec<Stretch> {
        SystemScene::new(document, time_area, false)
            .scene
            .stretches_ahead()
    }
}

/// The wheel zooms over the canvas, and scrolls over the descriptions.
fn read_wheel(
    ui: &Ui,
    placement: &Placement,
    response: &egui::Response,
    context: &mut PanelContext<'_>,
) {
    let wheel = Wheel::read(ui);
    let descriptions = placement.body.with_max_x(placement.canvas.left());
    if response.contains_pointer() {
        placement.zoom_and_pan(ui, wheel, wheel.turn() * wheel.pinch, context);
    } else if wheel.scroll.y != 0.0 && ui.rect_contains_pointer(descriptions) {
        context.navigate(TimelineCommand::Scroll(f64::from(-wheel.scroll.y)));
    }
}

fn read_click(
    placement: &Placement,
    response: &egui::Response,
    document: &SystemDocument,
    context: &mut PanelContext<'_>,
) {
    let Some(point) = clicked_point(response) else {
        return;
    };
    let Some(time_area) = placement.time_area(context.state) else {
        return;
    };
    if response.double_clicked() {
        return context.send(SystemCommand::MarkRange(
            placement.time_at(&time_area, point),
        ));
    }
    let keeps_others = response.ctx.input(|input| input.modifiers.command);
    let scene = SystemScene::new(document, time_area, context.state.draws_every_event);
    let pick = scene
        .scene
        .pick_for_click(px_of(point, placement.pixels_per_point));
    match pick.and_then(|pick| scene.event_of(&pick)) {
        Some(event) => context.send(SystemCommand::ToggleEvent {
            event: event.id,
            keeps_others,
        }),
        None if keeps_others => {}
        None => context.send(SystemCommand::DeselectEvents),
    }
}
