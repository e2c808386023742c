//! Counters: sampled and derived counters over time.

use std::collections::BTreeSet;

use egui::{Popup, PopupCloseBehavior, RichText, ScrollArea, Ui};

use super::curves::Curves;
use super::needs;
use crate::analysis::thread::derived::BUILT_IN;
use crate::analysis::thread::plot::{CounterFilter, PlotKind};
use crate::draw::Theme;
use crate::panels::common::formula_editor::FormulaEditor;
use crate::state::thread::{PLOT_AXIS, ThreadCommand, ThreadDocument};
use crate::state::{Asking, Availability, Command, PanelId, PanelInfo, TabGroup, TimeView};
use crate::text::format::counted;
use crate::trace::thread::unit_name;
use crate::ui::timeline::Painting;
use crate::ui::widgets::{WIDE_DIALOG_WIDTH, modal, section_title, toggle};
use crate::ui::{Panel, PanelContext, ROW};

const EXAMPLE: &str = "busy := sum[BUSY_CU_CYCLES, axis=[SE,CU]]";
const HELP: &str = "One `name := expression` a line, over counters without their SQ_. Values have the axes XCC, SE, CU \
    and TIME. sum[x, axis=…], mean, min and max reduce them; select[x, i], remove[x, i], delta[x] and linear(n) work \
    along one. A name that starts with _ is not plotted.";

#[derive(Default)]
pub struct CountersPanel {
    pub curves: Curves,
    filter: CounterFilter,
    is_editing_derived: bool,
}

impl Panel for CountersPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("counters"),
        title: "Counters",
        meaning: "Sampled and derived counters over time",
        group: Some(TabGroup::HowBusy),
        time: Some(TimeView {
            axis: PLOT_AXIS,
            rows: None,
        }),
    };

    fn availability(document: &ThreadDocument) -> Availability {
        needs::counters(document)
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let subject = PlotKind::Counters {
            filter: self.filter.clone(),
            derived: asking.settings.derived_counters.clone(),
        };
        self.curves.ask(document, subject, asking);
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        context.header(ui, |ui, context| {
            self.show_menu(ui, document);
            self.show_derived_button(ui, context.theme);
            self.curves.show_legend(ui, document, context);
        });
        self.curves.show_plot(ui, document, context);
        let span = self.curves.plot().and_then(|plot| plot.span);
        if let Some(span) = span.filter(|&span| document.counter_span != Some(span)) {
            context.send(ThreadCommand::CoverCounters(span));
        }
        if self.is_editing_derived {
            let editor = FormulaEditor {
                title: "Derived counters",
                help: HELP,
                example: EXAMPLE,
                built_in: BUILT_IN,
                faults: self.curves.plot().map_or(&[], |plot| &plot.faults),
            };
            let mut text = context.state.settings.derived_counters.clone();
            let is_done = modal(ui, "derived counters", WIDE_DIALOG_WIDTH, |ui| {
                editor.show(ui, context.theme, &mut text)
            });
            if text != context.state.settings.derived_counters {
                context.send(Command::SetDerivedCounters(text));
            }
            self.is_editing_derived = !is_done;
            if is_done {
                ui.ctx().request_repaint();
            }
        }
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        self.curves.paint(ui, document, painting);
    }
}

impl CountersPanel {
    fn show_menu(&mut self, ui: &mut Ui, document: &ThreadDocument) {
        let details = &document.thread.details;
        let menu = Popup::menu(&ui.button("Counters shown"))
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        menu.show(|ui| {
            let bands = self.curves.plot().into_iter().flat_map(|plot| &plot.bands);
            let names = bands
                .flat_map(|band| &band.series)
                .map(|series| series.name.clone())
                .collect();
            let engines =
                BTreeSet::from_iter(details.counter_places.iter().map(|place| place.engine));
            let cus = BTreeSet::from_iter(details.counter_places.iter().map(|place| place.cu));
            ui.horizontal_top(|ui| {
                checklist(
                    ui,
                    "Counters",
                    names,
                    &mut self.curves.hidden,
                    String::clone,
                );
                checklist(
                    ui,
                    "Engines",
                    Vec::from_iter(engines),
                    &mut self.filter.hidden_engines,
                    |engine| format!("SE {engine}"),
                );
                checklist(
                    ui,
                    "CUs",
                    Vec::from_iter(cus),
                    &mut self.filter.hidden_cus,
                    |&cu| unit_name(cu, details.gfxip),
                );
            });
        });
    }

    fn show_derived_button(&mut self, ui: &mut Ui, theme: &Theme) {
        let text = match self
            .curves
            .plot()
            .map_or(0, |plot| plot.faults.len() as u64)
        {
            0 => RichText::new("Derived counters…"),
            faults => RichText::new(format!("Derived counters: {}", counted(faults, "error")))
                .color(theme.error),
        };
        self.is_editing_derived |= ui.button(text).clicked();
    }
}

fn checklist<T: Ord>(
    ui: &mut Ui,
    title: &str,
    items: Vec<T>,
    hidden: &mut BTreeSet<T>,
    name: impl Fn(&T) -> String,
) {
    ui.vertical(|ui| {
        section_title(ui, title);
        let mut shows_all = !items.iter().any(|item| hidden.contains(item));
        let sets_all = ui
            .checkbox(&mut shows_all, format!("All {title}"))
            .changed();
        ScrollArea::vertical()
            .id_salt(title)
            .min_scrolled_height(16.0 * ROW)
            .max_height(16.0 * ROW)
            .show(ui, |ui| {
                for item in items {
                    let mut is_shown = !hidden.contains(&item);
                    if ui.checkbox(&mut is_shown, name(&item)).changed()
                        || (sets_all && is_shown != shows_all)
                    {
                        toggle(hidden, item);
                    }
                }
            });
    });
}
