//! The interface of a panel, which is anything that a user can open as a tab.

use egui::{Frame, Key, Margin, RichText, Ui};

use super::intents::Intents;
use super::show_counted_run;
use super::style::{MEDIUM, ROW};
use super::timeline::{Layout, Painting, Placement, show_strip};
use crate::draw::Theme;
use crate::state::{Asking, Availability, Command, Document, PanelInfo, State, TimelineCommand};
use crate::trace::Stretch;
use crate::view::TimeArea;

/// One value of it lives as long as a document's tab, and keeps the panel's options and answers.
pub trait Panel: Default + 'static {
    /// The kind that it is for, or `dyn Document` for any.
    type Document: DocumentKind + ?Sized;

    const INFO: PanelInfo;

    /// Any of these shows it.
    const KEYS: &'static [Key] = &[];

    /// Whether it adds up only the chosen run, which the line of tabs then names.
    const IS_OF_ONE_RUN: bool = false;

    /// Is asked once, as a document opens.
    fn availability(_document: &Self::Document) -> Availability {
        Availability::Ready
    }

    /// Asks for the figures that it needs. It is called in every frame while it is shown.
    fn ask(&mut self, _document: &Self::Document, _asking: &mut Asking<'_>) {}

    /// Lays its widgets out, and reads their input.
    fn show(&mut self, ui: &mut Ui, document: &Self::Document, context: &mut PanelContext<'_>);

    /// Fills the rest of the line of tabs, from the right, while it has the focus.
    fn show_in_tab_bar(
        &mut self,
        ui: &mut Ui,
        _document: &Self::Document,
        context: &mut PanelContext<'_>,
    ) {
        if let Some(document) = context.state.document().filter(|_| Self::IS_OF_ONE_RUN) {
            show_counted_run(ui, context.theme, document);
        }
    }

    /// Draws the canvas that `show` placed, once the frame's input has been applied.
    fn paint(&self, _ui: &mut Ui, _document: &Self::Document, _painting: &mut Painting<'_>) {}

    /// What its rows will read when an easing zoom reaches its next level.
    fn stretches_ahead(
        &self,
        _document: &Self::Document,
        _time_area: TimeArea<'_>,
    ) -> Vec<Stretch> {
        Vec::new()
    }
}

/// A kind of document, or all kinds.
pub trait DocumentKind: 'static {
    fn of(document: &dyn Document) -> Option<&Self>;
}

impl<D: Document> DocumentKind for D {
    fn of(document: &dyn Document) -> Option<&Self> {
        document.downcast()
    }
}

impl DocumentKind for dyn Document {
    fn of(document: &dyn Document) -> Option<&Self> {
        Some(document)
    }
}

/// What a panel is shown with.
pub struct PanelContext<'a> {
    pub state: &'a State,
    pub theme: &'a Theme,
    pub intents: &'a mut Intents,
    pub info: &'static PanelInfo,
    pub(super) layout: &'a mut Layout,
}

impl PanelContext<'_> {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.intents.send(command);
    }

    /// For this panel's axis and rows.
    pub fn navigate(&mut self, command: TimelineCommand) {
        self.intents.send_to(self.info.id, command);
    }

    /// Shows the density strip above a panel that is alone on its axis, with `gutter` points for names.
    pub fn show_strip(&mut self, ui: &mut Ui, gutter: f32) {
        self.layout.gutter = gutter;
        show_strip(ui, self.state, self.layout, self.intents);
    }

    /// Has [`Panel::paint`] called for this place, later in the frame.
    pub fn paint_later(&mut self, placement: Placement) {
        self.layout.placements.push(placement);
    }

    /// The line of options above a panel. Among other open panels it begins with the title.
    pub fn header(&mut self, ui: &mut Ui, content: impl FnOnce(&mut Ui, &mut Self)) {
        let is_stacked = self
            .state
            .document()
            .is_some_and(|document| document.stack().open().count() > 1);
        Frame::NONE
            .inner_margin(Margin::symmetric(MEDIUM as i8, 3))
            .show(ui, |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.set_min_height(ROW);
                    if is_stacked {
                        ui.label(RichText::new(self.info.title).color(self.theme.strong_text));
                    }
                    content(ui, self);
                });
            });
    }

    /// For a header without options.
    pub fn show_meaning(&self, ui: &mut Ui) {
        ui.label(RichText::new(self.info.meaning).small().weak());
    }

    pub fn show_if_updating(&self, ui: &mut Ui, is_updating: bool) {
        if is_updating {
            ui.label(RichText::new("Updating…").small().color(self.theme.warning));
        }
    }
}
