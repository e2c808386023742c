//! Wave States: how many traced waves are idle, executing, waiting and stalled.

use egui::Ui;

use super::curves::Curves;
use super::needs;
use crate::analysis::thread::plot::PlotKind;
use crate::state::thread::{PLOT_AXIS, ThreadDocument};
use crate::state::{Asking, Availability, PanelId, PanelInfo, TabGroup, TimeView};
use crate::ui::timeline::Painting;
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct WaveStatesPanel {
    pub curves: Curves,
}

impl Panel for WaveStatesPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("wave-states"),
        title: "Wave States",
        meaning: "How many traced waves are idle, executing, waiting and stalled",
        group: Some(TabGroup::HowBusy),
        time: Some(TimeView {
            axis: PLOT_AXIS,
            rows: None,
        }),
    };

    fn availability(document: &ThreadDocument) -> Availability {
        needs::wave_slots(document)
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        self.curves.ask(document, PlotKind::WaveStates, asking);
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        self.curves.show(ui, document, context);
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        self.curves.paint(ui, document, painting);
    }
}
