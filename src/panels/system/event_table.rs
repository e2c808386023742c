//! Event Table: every call, marker and piece of GPU work, or groups of them.

use egui::Ui;

use super::query_view::QueryView;
use crate::analysis::system::Subject;
use crate::state::system::SystemDocument;
use crate::state::{Asking, PanelId, PanelInfo, TabGroup};
use crate::ui::{Panel, PanelContext};

pub struct EventTablePanel {
    pub view: QueryView,
}

impl Panel for EventTablePanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("events"),
        title: "Event Table",
        meaning: "Every call, marker and piece of GPU work, or groups of them",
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

impl Default for EventTablePanel {
    fn default() -> Self {
        Self {
            view: QueryView::new(Subject::Events),
        }
    }
}
