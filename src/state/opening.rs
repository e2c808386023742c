//! Giving a new document its panels.

use super::document::Document;
use super::panel::{Availability, PanelInfo};
use super::settings::Settings;
use super::stack::{OfferedPanel, Stack, StackCommand, StoredStack};

/// A line of the list of panels, as far as the state needs it.
#[derive(Clone, Copy)]
pub struct PanelOffer {
    pub info: &'static PanelInfo,
    /// `None` for a document that the panel is not for.
    pub availability: fn(&dyn Document) -> Option<Availability>,
}

pub(super) fn offer_panels(
    document: &mut dyn Document,
    offers: &[PanelOffer],
    settings: &Settings,
) {
    document.follow_settings(settings);
    let offer_to = |offer: &PanelOffer| {
        Some(OfferedPanel {
            info: offer.info,
            availability: (offer.availability)(document)?,
            height: None,
        })
    };
    // Tables and findings of a part would be taken for those of the whole.
    let is_allowed =
        |offer: &&PanelOffer| document.read_share().is_none() || offer.info.group.is_none();
    let panels = offers
        .iter()
        .filter(is_allowed)
        .filter_map(offer_to)
        .collect();
    let stored = if document.remembers_panels() {
        &settings.views
    } else {
        &StoredStack::default()
    };
    let mut stack = Stack::new(panels, stored);
    if let Some(panel) = document.opening_panel() {
        stack.apply(StackCommand::Show(panel));
    }
    *document.stack_mut() = stack;
}
