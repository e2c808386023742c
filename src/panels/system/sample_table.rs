//! Sample Table: every value of every counter.

use egui::Ui;

use super::query_view::QueryView;
use crate::analysis::system::Subject;
use crate::state::system::SystemDocument;
use crate::state::{Asking, PanelId, PanelInfo, TabGroup};
use crate::ui::{Panel, PanelContext};

pub struct SampleTablePanel {
    pub view: QueryView,
}

impl Panel for SampleTablePanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("counters"),
        title: "Sample Table",
        meaning: "Every value of every counter",
        group: Some(TabGroup::Data),
        time: None,
    };

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        self.view.ask(document, asking);
    }

    fn show_in_tab_bar(
        &mut self,
        ui: &mut Ui,
        document: &SystemDocument,
        context: &mut PanelContext<'_>,
    ) {
        self.view.show_scope(ui, document, context);
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        self.view.show(ui, document, context);
    }
}

impl Default for SampleTablePanel {
    fn default() -> Self {
        Self {
            view: QueryView::new(Subject::Samples),
        }
    }
}
