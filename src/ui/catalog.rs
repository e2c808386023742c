//! The list of panels and windows, with their types erased.

use std::any::{Any, TypeId};
use std::collections::BTreeSet;

use egui::{Key, Ui};

use super::panel::{DocumentKind, Panel, PanelContext};
use super::tab_bar::TabBar;
use super::timeline::Painting;
use super::window::Window;
use crate::state::{Asking, Document, PanelId, PanelOffer, Settings, State};
use crate::trace::Stretch;
use crate::view::TimeArea;

pub struct Catalog {
    /// In the order of their tabs, which is also that in which open ones lie from the top down.
    pub panels: &'static [PanelEntry],
    /// A document gets the first that is for it.
    pub windows: fn() -> Vec<Box<dyn Window>>,
}

impl Catalog {
    /// A state whose documents get these panels.
    pub fn state(&self, settings: Settings) -> State {
        State::new(
            settings,
            self.panels.iter().map(|entry| entry.offer).collect(),
        )
    }

    /// Each once, although several kinds of document may have a panel of one name.
    pub fn panel_names(&self) -> Vec<&'static str> {
        let names = BTreeSet::from_iter(self.panels.iter().map(|entry| entry.offer.info.id.0));
        names.into_iter().collect()
    }

    /// Whether only documents of one kind have a panel of this name.
    pub fn is_only_for<D: Document>(&self, name: &str) -> bool {
        let mut named = self
            .panels
            .iter()
            .filter(|entry| entry.offer.info.id.0 == name);
        named.all(|entry| (entry.kind)() == TypeId::of::<D>())
    }
}

#[derive(Clone, Copy)]
pub struct PanelEntry {
    offer: PanelOffer,
    keys: &'static [Key],
    kind: fn() -> TypeId,
    create: fn() -> Box<dyn AnyPanel>,
}

impl PanelEntry {
    pub const fn of<P: Panel>() -> Self {
        Self {
            offer: PanelOffer {
                info: &P::INFO,
                availability: |document| P::Document::of(document).map(P::availability),
            },
            keys: P::KEYS,
            kind: TypeId::of::<P::Document>,
            create: || Box::new(P::default()),
        }
    }
}

/// The panels of one tab.
pub struct PanelSet {
    panels: Vec<LivePanel>,
    pub(super) tab_bar: TabBar,
}

struct LivePanel {
    id: PanelId,
    keys: &'static [Key],
    panel: Box<dyn AnyPanel>,
}

impl PanelSet {
    pub(super) fn new(catalog: &Catalog, document: &dyn Document) -> Self {
        let suited = catalog
            .panels
            .iter()
            .filter(|entry| (entry.offer.availability)(document).is_some());
        let create = |entry: &PanelEntry| LivePanel {
            id: entry.offer.info.id,
            keys: entry.keys,
            panel: (entry.create)(),
        };
        Self {
            panels: suited.map(create).collect(),
            tab_bar: TabBar::default(),
        }
    }

    pub(super) fn get(&self, id: PanelId) -> Option<&dyn AnyPanel> {
        self.panels
            .iter()
            .find(|live| live.id == id)
            .map(|live| &*live.panel)
    }

    pub(super) fn get_mut(&mut self, id: PanelId) -> Option<&mut dyn AnyPanel> {
        Some(&mut *self.panels.iter_mut().find(|live| live.id == id)?.panel)
    }

    pub(super) fn keys_of(&self, id: PanelId) -> &'static [Key] {
        self.panels
            .iter()
            .find(|live| live.id == id)
            .map_or(&[], |live| live.keys)
    }
}

/// A [`Panel`] that takes any document, and ignores one of another kind.
pub(super) trait AnyPanel: Any {
    fn ask(&mut self, document: &dyn Document, asking: &mut Asking<'_>);
    fn show(&mut self, ui: &mut Ui, document: &dyn Document, context: &mut PanelContext<'_>);
    fn show_in_tab_bar(
        &mut self,
        ui: &mut Ui,
        document: &dyn Document,
        context: &mut PanelContext<'_>,
    );
    fn paint(&self, ui: &mut Ui, document: &dyn Document, painting: &mut Painting<'_>);
    fn stretches_ahead(&self, document: &dyn Document, time_area: TimeArea<'_>) -> Vec<Stretch>;
}

impl<P: Panel> AnyPanel for P {
    fn ask(&mut self, document: &dyn Document, asking: &mut Asking<'_>) {
        if let Some(document) = P::Document::of(document) {
            Panel::ask(self, document, asking);
        }
    }

    fn show(&mut self, ui: &mut Ui, document: &dyn Document, context: &mut PanelContext<'_>) {
        if let Some(document) = P::Document::of(document) {
            Panel::show(self, ui, document, context);
        }
    }

    fn show_in_tab_bar(
        &mut self,
        ui: &mut Ui,
        document: &dyn Document,
        context: &mut PanelContext<'_>,
    ) {
        if let Some(document) = P::Document::of(document) {
            Panel::show_in_tab_bar(self, ui, document, context);
        }
    }

    fn paint(&self, ui: &mut Ui, document: &dyn Document, painting: &mut Painting<'_>) {
        if let Some(document) = P::Document::of(document) {
            Panel::paint(self, ui, document, painting);
        }
    }

    fn stretches_ahead(&self, document: &dyn Document, time_area: TimeArea<'_>) -> Vec<Stretch> {
        P::Document::of(document).map_or(Vec::new(), |document| {
            Panel::stretches_ahead(self, document, time_area)
        })
    }
}
