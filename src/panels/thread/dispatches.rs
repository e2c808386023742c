//! Dispatches: how many waves of each kernel run.

use egui::Ui;

use super::curves::Curves;
use super::needs;
use crate::analysis::thread::plot::PlotKind;
use crate::state::thread::{PLOT_AXIS, ThreadDocument};
use crate::state::{Asking, Availability, PanelId, PanelInfo, TabGroup, TimeView};
use crate::ui::timeline::Painting;
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct DispatchesPanel {
    pub curves: Curves,
}

impl Panel for DispatchesPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("dispatches"),
        title: "Dispatches",
        meaning: "How many waves of each kernel run",
        group: Some(TabGroup::HowBusy),
        time: Some(TimeView {
            axis: PLOT_AXIS,
            rows: None,
        }),
    };

    fn availability(document: &ThreadDocument) -> Availability {
        needs::occupancy(document)
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        self.curves.ask(document, PlotKind::Dispatches, asking);
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        self.curves.show(ui, document, context);
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        self.curves.paint(ui, document, painting);
    }
}
