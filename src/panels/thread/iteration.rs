//! Iteration: one trip through a loop, and where its pipe has bubbles.

use std::sync::Arc;

use egui::{RichText, Ui};

use super::needs;
use crate::analysis::report::whole_percent;
use crate::analysis::thread::flow::CodePart;
use crate::analysis::thread::iteration::{Iteration, Spread, TripLine};
use crate::analysis::thread::limiter::cause::ranked;
use crate::draw::Theme;
use crate::isa::Pipe;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::state::{Asking, Availability, Memo, PanelId, PanelInfo, Scroll, TabGroup};
use crate::text::format::{capitalized, grouped};
use crate::trace::thread::Subset;
use crate::ui::thread::tooltip::Card;
use crate::ui::timeline::{Painting, Placement};
use crate::ui::widgets::{
    SCROLLBAR_WIDTH, answer_of, choice, clicked_point, hint, interact, padded, resting_pointer,
    scrollbar,
};
use crate::ui::{Panel, PanelContext, px_of};
use crate::view::thread::{
    ITERATION_GUTTER, IterationPick, IterationScene, READABLE_RUN_HEIGHT, cause_color,
};

#[derive(Default)]
pub struct IterationPanel {
    /// Until one is chosen, the main loop.
    chosen: Option<usize>,
    pub iteration: Memo<(usize, Subset), Option<Iteration>>,
    /// In runs of instructions. `None` while all are fitted in.
    top_run: Option<f64>,
}

impl Panel for IterationPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("iteration"),
        title: "Iteration",
        meaning: "One trip through a loop, its bubbles, and the SIMD's other waves",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        needs::a_loop(document, needs::tokens(document))
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let thread = Arc::clone(&document.thread);
        let flow = Arc::clone(&document.flow);
        let question = (self.loop_index(document), document.subset());
        asking.ask(
            &mut self.iteration,
            question,
            move |&(index, subset), progress| {
                Iteration::of(&thread, &flow, index, subset, progress)
            },
        );
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        let isa = &document.thread.details.isa;
        context.header(ui, |ui, context| {
            self.show_options(ui, document, context);
            if let Some(Some(iteration)) = self.iteration.latest() {
                ui.label(format!(
                    "{} {}",
                    iteration.in_words(),
                    iteration.beside.in_words(isa)
                ));
            }
            context.show_if_updating(ui, self.iteration.is_running());
        });
        if matches!(answer_of(ui, &self.iteration), Some(None)) {
            return padded(ui, |ui| {
                hint(ui, "No wave goes round this loop within the clock range.")
            });
        }
        let room = ui.available_rect_before_wrap();
        let body = room.with_max_x(room.right() - SCROLLBAR_WIDTH);
        let Some(mut placement) = Placement::new(ui, Self::INFO.id, body, ITERATION_GUTTER) else {
            return;
        };
        let response = interact(ui, body, "Chart");
        let Some(scene) = self.scene(document, context.theme, &placement) else {
            return;
        };
        let clicked = clicked_point(&response)
            .and_then(|point| scene.pick(px_of(point, placement.pixels_per_point)));
        if let Some(IterationPick::Line(line)) = clicked {
            context.send(SelectionCommand::RevealLine(
                isa.rows()[scene.iteration.lines[line].row].line,
            ));
        }
        self.top_run = scrolled(ui, &scene, room);
        placement.hover = resting_pointer(&response);
        context.paint_later(placement);
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        let placement = painting.placement;
        let theme = painting.theme;
        let Some(scene) = self.scene(document, theme, placement) else {
            return;
        };
        let hovered = placement.hovered_px().and_then(|point| scene.pick(point));
        painting.draw(
            placement.body,
            || scene.draw(hovered),
            |_| {
                if let Some(pick) = hovered {
                    placement.show_tooltip(ui, |ui| {
                        let card = Card::new(ui, theme, document);
                        match pick {
                            IterationPick::Line(line) => {
                                describe_line(card, &scene.iteration.lines[line])
                            }
                            IterationPick::Moment(moment) => describe_moment(card, &scene, moment),
                        }
                    });
                }
            },
        );
    }
}

impl IterationPanel {
    /// `None` while there is nothing to draw.
    pub fn scene<'a>(
        &'a self,
        document: &'a ThreadDocument,
        theme: &'a Theme,
        placement: &Placement,
    ) -> Option<IterationScene<'a>> {
        Some(IterationScene {
            iteration: self.iteration.latest()?.as_ref()?,
            isa: &document.thread.details.isa,
            selected_row: document.selected_row(),
            theme,
            area: placement.area(),
            pixels_per_point: placement.pixels_per_point,
            top_run: self.top_run,
        })
    }

    fn loop_index(&self, document: &ThreadDocument) -> usize {
        self.chosen.or(document.flow.main_loop).unwrap_or(0)
    }

    fn show_options(
        &mut self,
        ui: &mut Ui,
        document: &ThreadDocument,
        context: &mut PanelContext<'_>,
    ) {
        let flow = &document.flow;
        let isa = &document.thread.details.isa;
        let name_of = |index| flow.name_of(CodePart::Loop(index), isa);
        if let Some(index) = choice(
            ui,
            "Loop",
            180.0,
            self.loop_index(document),
            || 0..flow.loops.all.len(),
            name_of,
        ) {
            self.chosen = Some(index);
            context.send(SelectionCommand::RevealLine(
                isa.rows()[flow.loops.all[index].head].line,
            ));
        }
        let mut fits = self.top_run.is_none();
        if ui
            .checkbox(&mut fits, "Fit")
            .on_hover_text("All instructions at once, with the names of the longest")
            .changed()
        {
            self.top_run = (!fits).then_some(0.0);
        }
    }
}

/// Returns the run at the top, once the wheel and the scrollbar have had their say.
fn scrolled(ui: &Ui, scene: &IterationScene<'_>, room: egui::Rect) -> Option<f64> {
    let height = scene.plot().height() / scene.pixels_per_point;
    let scroll = Scroll {
        top: scene.top_run?,
        in_view: f64::from(height / READABLE_RUN_HEIGHT),
        total: scene.iteration.runs.len() as f64,
    };
    let wheel = if ui.rect_contains_pointer(room) {
        ui.input(|input| input.smooth_scroll_delta.y)
    } else {
        0.0
    };
    let track = room
        .with_min_x(room.right() - SCROLLBAR_WIDTH)
        .with_min_y(room.bottom() - height);
    let dragged = scrollbar(ui, scene.theme, "Scroll the trip", track, scroll);
    let top = dragged.unwrap_or(scroll.top - f64::from(wheel / READABLE_RUN_HEIGHT));
    Some(top.min(scroll.total - scroll.in_view).max(0.0))
}

fn describe_line(mut card: Card<'_>, line: &TripLine) {
    let with_spread = |spread: Spread| {
        format!(
            "{} cyc, {} to {}",
            grouped(spread.median),
            grouped(spread.low),
            grouped(spread.high)
        )
    };
    card.instruction_title(line.row);
    card.fact("Starts at", &with_spread(line.start));
    card.fact("Takes", &with_spread(line.length));
    card.fact("Stalls", &format!("{} cyc", grouped(line.stall)));
    if line.held > 0 {
        card.fact("Holds its pipe", &format!("{} cyc", grouped(line.held)));
    }
    card.fact(
        "Runs in",
        &format!("{} of the trips", whole_percent(line.share_of_trips.into())),
    );
    card.hint(
        "The median, and the range of 8 in 10 trips. The thin line is that range of its start.",
    );
}

fn describe_moment(mut card: Card<'_>, scene: &IterationScene<'_>, index: usize) {
    let beside = &scene.iteration.beside;
    let moment = &beside.moments[index];
    let cycle = (u64::from(scene.iteration.cycles.median) * index as u64
        / beside.moments.len() as u64) as u32;
    card.title(RichText::new(format!("At cycle {}", grouped(cycle))));
    for pipe in [Pipe::Matrix, Pipe::Valu] {
        card.fact(
            pipe.title(),
            &format!(
                "busy in {} of the trips",
                whole_percent(moment.busy(pipe).into())
            ),
        );
    }
    for (cause, waves) in ranked(&moment.others) {
        card.entry(
            cause_color(scene.theme, cause),
            &capitalized(cause.noun()),
            &format!("{waves:.2} other waves"),
        );
    }
    if let Some(bubble) = beside
        .bubbles
        .iter()
        .find(|bubble| bubble.cycles.contains(&cycle))
    {
        card.hint(&format!("A bubble of {}.", bubble.in_words(scene.isa)));
    }
}
