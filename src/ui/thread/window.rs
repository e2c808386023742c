//! The layout of a thread trace's window.

use super::limiter_line;
use egui::{Sense, Ui, UiBuilder};

use super::actions::{ACTIONS, GESTURES};
use super::advice::NO_WORK_ON_TARGET_CU;
use super::{isa_pane, side_panel, source_pane};
use crate::draw::Theme;
use crate::read::{Source, file_name};
use crate::state::thread::{GLOBAL, SelectionCommand, ThreadDocument};
use crate::state::{Command, Document, OfferedPanel, Pane, Request, State};
use crate::text::format;
use crate::trace::thread::Scope;
use crate::trace::{NodeId, Span};
use crate::ui::action::Action;
use crate::ui::intents::Intents;
use crate::ui::notices::show_warning_notices;
use crate::ui::panel_host::PanelHost;
use crate::ui::side_bar::side_bar;
use crate::ui::timeline::show_strip;
use crate::ui::widgets::dock::{self, Panes};
use crate::ui::widgets::{header, notice};
use crate::ui::window::{Gestures, Window};
use crate::view::thread::shared_gutter;

#[derive(Default)]
pub struct ThreadWindow {
    panes: Panes,
    /// The room kept for the ISA and the source, until it is filled.
    code_panes: Option<Vec<(Pane, Ui)>>,
}

impl Window for ThreadWindow {
    fn is_for(&self, document: &dyn Document) -> bool {
        document.downcast::<ThreadDocument>().is_some()
    }

    fn show(&mut self, ui: &mut Ui, host: &mut PanelHost<'_>) {
        let Some(document) = host.document.downcast::<ThreadDocument>() else {
            return;
        };
        let theme = host.theme;
        side_bar(ui, host.state, host.intents, |ui, intents| {
            side_panel::show(ui, theme, document, intents)
        });

        // Global View is about waves, not instructions, and needs the height for its rows.
        let shows_code = document.stack.open().any(|panel| panel.info.id != GLOBAL)
            && !document.thread.details.isa.rows().is_empty();
        let has_source = source_pane::lack_of_source(document).is_none();
        let is_shown = |pane| match pane {
            Pane::Views => true,
            Pane::Instructions => shows_code,
            Pane::Source => shows_code && has_source,
        };
        let dock = host.state.settings.dock();
        let code_panes = self.code_panes.insert(Vec::new());
        let mut fill = |ui: &mut Ui, pane| match pane {
            Pane::Views => show_panels(ui, document, host),
            Pane::Instructions | Pane::Source => {
                code_panes.push((pane, ui.new_child(UiBuilder::new())))
            }
        };
        if let Some(dock) = self.panes.show(ui, theme, dock, is_shown, &mut fill) {
            host.intents.send(Command::SetDock(dock));
        }
    }

    fn show_late(&mut self, state: &State, intents: &mut Intents) {
        let (Some(panes), Some(document)) = (
            self.code_panes.take(),
            state.document_as::<ThreadDocument>(),
        ) else {
            return;
        };
        let theme = state.settings.theme.theme();
        let mut hovered = None;
        for (pane, mut ui) in panes {
            let show = if pane == Pane::Source {
                source_pane::show
            } else {
                isa_pane::show
            };
            hovered = show(&mut ui, theme, document, intents).or(hovered);
        }
        if hovered != document.selection.hovered {
            intents.send(SelectionCommand::Hover(hovered));
        }
    }

    fn contents(&self, document: &dyn Document) -> String {
        document.downcast().map(contents_of).unwrap_or_default()
    }

    fn actions(&self) -> &'static [Action] {
        ACTIONS
    }

    fn gestures(&self) -> &'static [Gestures] {
        GESTURES
    }
}

fn show_panels(ui: &mut Ui, document: &ThreadDocument, host: &mut PanelHost<'_>) {
    ui.spacing_mut().item_spacing.y = 0.0;
    host.layout.gutter = shared_gutter(document);
    limiter_line::show(ui, host.theme, document, host.intents);
    show_strip(ui, host.state, host.layout, host.intents);
    header(ui, host.theme, |ui| {
        dock::grip(ui, host.theme, Pane::Views);
        host.show_tabs(ui);
    });
    show_warning_notices(ui, host.state, host.intents);
    show_compared_side(ui, document, host);
    show_caveats(ui, host.theme, document);
    host.show_stack(ui);
}

/// In a comparison, all panels but Comparison show one side.
fn show_compared_side(ui: &mut Ui, document: &ThreadDocument, host: &mut PanelHost<'_>) {
    let source = host.state.tab().and_then(|tab| tab.source.as_ref());
    let Some([a, b, ..]) = source.map(Source::sides) else {
        return;
    };
    if document
        .stack
        .open()
        .all(|panel| panel.info.id == crate::state::thread::COMPARISON)
    {
        return;
    }
    let text = format!(
        "This shows B, {}. Click to open A in a tab of its own.",
        file_name(&b.path())
    );
    if notice(ui, host.theme, &text, Sense::click()).clicked() {
        host.intents.send(Command::Open(Request::Source(a.clone())));
    }
}

/// What a reader of the picture must know before believing it.
fn show_caveats(ui: &mut Ui, theme: &Theme, document: &ThreadDocument) {
    let thread = &document.thread;
    if thread.target_cu_got_no_work() && document.stack.open().any(OfferedPanel::is_ready) {
        notice(ui, theme, NO_WORK_ON_TARGET_CU, Sense::hover());
    }
    let depends_on_clocks =
        document.stack.shown_over_time().next().is_some() || document.range != Span::ALL;
    if depends_on_clocks
        && document.scope() == Scope::All
        && let Some(caveat) = thread.details.alignment.caveat()
    {
        notice(ui, theme, &caveat, Sense::hover());
    }
}

fn contents_of(document: &ThreadDocument) -> String {
    let thread = &document.thread;
    let details = &thread.details;
    if details.pc_sampling {
        return format::counted(document.listing.total_latency, "PC sample");
    }
    let engines = |roots: &[NodeId]| format::counted(roots.len() as u64, "shader engine");
    if document.stack.focus() == Some(GLOBAL) || document.target.is_none() {
        let waves = format::counted(thread.occupancy_wave_count(), "wave");
        return format!("{waves} on {}", engines(&details.occupancy_roots));
    }
    let tokens = format::counted(thread.token_count(), "token");
    let waves = format::counted(thread.wave_count(), "wave");
    format!("{tokens} in {waves} on {}", engines(&details.token_roots))
}
