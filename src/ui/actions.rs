//! Everything that can be asked for by name. Menus, keys, the palette and the help all read this
//! list.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::intents::{Dialog, Intents};
use crate::state::system::{SystemCommand, SystemDocument, SystemTab};
use crate::state::thread::{Dock, DocumentCommand, SelectionCommand, ViewKind};
use crate::state::{
    Command, FileCommand, ProjectCommand, Purpose, Request, RowZoom, State, ThemeName,
    TimelineCommand, Topic,
};
use crate::trace::Span;
use crate::write::export::Target;

const KEY_ZOOM: f64 = 1.5;
const KEY_ROW_ZOOM: f64 = 1.35;
const KEY_PAN_WIDTHS: f64 = 0.125;
const KEY_SCROLL_POINTS: f64 = 57.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Open,
    OpenDemo,
    OpenTrainingDemo,
    Save,
    SaveAs,
    Compare,
    SaveReport,
    OpenWaves,
    BackToKernel,
    Inquire(Topic),
    Export(Target),
    Undo,
    Redo,
    Annotate,
    ToggleAnnotations,
    SaveSelection,
    ClearRange,
    ToggleFlows,
    ResetTracks,
    PreviousLinked,
    NextLinked,
    CloseTab,
    NextTab,
    Quit,
    Show(ViewKind),
    NextLayout,
    ResetLayout,
    Search,
    NextMatch,
    PreviousMatch,
    NextExecution,
    PreviousExecution,
    Back,
    Forward,
    ZoomIn,
    ZoomOut,
    ZoomToSelection,
    ResetZoom,
    ShowOutliers,
    MarkRange,
    Measure,
    Warnings,
    PanLeft,
    PanRight,
    ScrollUp,
    ScrollDown,
    TallerRows,
    ThinnerRows,
    FitRows,
    FoldAll,
    ClearSelection,
    SwitchTheme,
    SteerPointer,
    Palette,
    Shortcuts,
}

impl Action {
    pub const FILE: &[Self] = &[
        Self::Open,
        Self::OpenDemo,
        Self::OpenTrainingDemo,
        Self::Compare,
        Self::Save,
        Self::SaveAs,
        Self::SaveReport,
        Self::Export(Target::Rocprofv3Csv),
        Self::Export(Target::ChromeJson),
        Self::Export(Target::Perfetto),
        Self::CloseTab,
        Self::NextTab,
        Self::Quit,
    ];
    pub const EDIT: &[Self] = &[
        Self::Undo,
        Self::Redo,
        Self::Annotate,
        Self::Measure,
        Self::MarkRange,
        Self::ClearRange,
        Self::SaveSelection,
    ];
    pub const VIEW: &[Self] = &[
        Self::ZoomIn,
        Self::ZoomOut,
        Self::ZoomToSelection,
        Self::ResetZoom,
        Self::ShowOutliers,
        Self::TallerRows,
        Self::ThinnerRows,
        Self::FitRows,
        Self::FoldAll,
        Self::ClearSelection,
        Self::ToggleFlows,
        Self::ToggleAnnotations,
        Self::SwitchTheme,
        Self::NextLayout,
        Self::ResetLayout,
        Self::ResetTracks,
    ];
    pub const GO: &[Self] = &[
        Self::Search,
        Self::PreviousMatch,
        Self::NextMatch,
        Self::PreviousExecution,
        Self::NextExecution,
        Self::Back,
        Self::Forward,
        Self::PreviousLinked,
        Self::NextLinked,
        Self::OpenWaves,
        Self::BackToKernel,
        Self::Inquire(Topic::Findings),
        Self::Inquire(Topic::GpuTime),
        Self::Inquire(Topic::Query),
    ];
    pub const MOVE: &[Self] = &[
        Self::PanLeft,
        Self::PanRight,
        Self::ScrollUp,
        Self::ScrollDown,
    ];
    pub const HELP: &[Self] = &[
        Self::Palette,
        Self::SteerPointer,
        Self::Shortcuts,
        Self::Warnings,
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        let listed = [
            Self::FILE,
            Self::EDIT,
            Self::VIEW,
            Self::GO,
            Self::MOVE,
            Self::HELP,
        ]
        .into_iter()
        .flatten()
        .copied();
        listed.chain(Self::shows())
    }

    pub fn shows() -> [Self; ViewKind::ALL.len()] {
        ViewKind::ALL.map(Self::Show)
    }

    pub fn name(self) -> String {
        let prefix = if let Self::Show(_) = self {
            "Show "
        } else {
            ""
        };
        format!("{prefix}{}", self.definition().0)
    }

    /// Whether it is for the kind of trace in view.
    pub fn applies(self, state: &State) -> bool {
        use Action::*;
        match self {
            Show(_) | NextLayout | ResetLayout | NextExecution | PreviousExecution | Back
            | Forward | TallerRows | ThinnerRows | FitRows | FoldAll => state.system().is_none(),
            Export(Target::Rocprofv3Csv)
            | SaveSelection
            | MarkRange
            | ClearRange
            | ToggleFlows
            | ResetTracks
            | PreviousLinked
            | NextLinked
            | Inquire(_) => state.system().is_some(),
            OpenWaves => state
                .system()
                .is_some_and(|document| !document.links.is_empty()),
            ShowOutliers => state
                .content()
                .is_some_and(|it| it.axis().bounds != it.axis().extent),
            Warnings => state
                .content()
                .is_some_and(|it| !it.trace().trace().warnings().is_empty()),
            BackToKernel => state.tab().is_some_and(|tab| tab.parent.is_some()),
            Compare | SaveReport | Save | SaveAs | Export(_) | Undo | Redo | Annotate
            | ToggleAnnotations | Measure => state.content().is_some(),
            _ => true,
        }
    }

    pub fn is_enabled(self, state: &State) -> bool {
        match self {
            Self::Undo => state.tab().is_some_and(|tab| tab.project.can_undo()),
            Self::Redo => state.tab().is_some_and(|tab| tab.project.can_redo()),
            Self::OpenWaves => state
                .system()
                .is_some_and(|document| document.selected_link().is_some()),
            _ => true,
        }
    }

    /// Its name with its keys.
    pub fn hint(self, context: &egui::Context) -> String {
        format!("{} ({})", self.name(), self.shortcut_text(context))
            .trim_end_matches(" ()")
            .to_owned()
    }

    pub fn shortcuts(self) -> impl Iterator<Item = KeyboardShortcut> {
        let (_, modifiers, keys) = self.definition();
        keys.iter()
            .map(move |&key| KeyboardShortcut::new(modifiers, key))
    }

    pub fn shortcut_text(self, context: &egui::Context) -> String {
        let name = |shortcut: KeyboardShortcut| match shortcut.logical_key {
            Key::ArrowLeft => "←".to_owned(),
            Key::ArrowRight => "→".to_owned(),
            Key::ArrowUp => "↑".to_owned(),
            Key::ArrowDown => "↓".to_owned(),
            key if shortcut.modifiers.is_none() => key.symbol_or_name().to_owned(),
            _ => context.format_shortcut(&shortcut),
        };
        self.shortcuts().map(name).collect::<Vec<_>>().join(" or ")
    }

    fn definition(self) -> (&'static str, Modifiers, &'static [Key]) {
        let plain = Modifiers::NONE;
        let command = Modifiers::COMMAND;
        match self {
            Self::Open => ("Open…", command, &[Key::O]),
            Self::OpenDemo => ("Open the demo of a thread trace", plain, &[]),
            Self::OpenTrainingDemo => ("Open the demo of a system trace", plain, &[]),
            Self::Save => ("Save", command, &[Key::S]),
            Self::SaveAs => ("Save As…", command | Modifiers::SHIFT, &[Key::S]),
            Self::Export(Target::Rocprofv3Csv) => ("Export as rocprofv3 CSV…", plain, &[]),
            Self::Export(Target::ChromeJson) => ("Export as Chrome JSON…", plain, &[]),
            Self::Export(Target::Perfetto) => ("Export for Perfetto…", plain, &[]),
            Self::Compare => ("Compare With…", plain, &[]),
            Self::SaveReport => ("Save Report…", plain, &[]),
            Self::OpenWaves => ("Open the kernel's waves", plain, &[Key::O]),
            Self::BackToKernel => ("Back to the kernel", plain, &[Key::B]),
            Self::Inquire(Topic::Findings) | Self::Show(ViewKind::Findings) => {
                ("Findings", plain, &[Key::I])
            }
            Self::Inquire(topic) => (super::inquiry::title_of(topic), plain, &[]),
            Self::Undo => ("Undo", command, &[Key::Z]),
            Self::Redo => ("Redo", command | Modifiers::SHIFT, &[Key::Z]),
            Self::Annotate => ("Add an annotation", plain, &[Key::N]),
            Self::ToggleAnnotations => ("Show or hide the annotations", plain, &[]),
            Self::SaveSelection => ("Save Trace Selection…", plain, &[]),
            Self::ClearRange => ("Clear the time range", plain, &[]),
            Self::ToggleFlows => ("Show or hide the flows", plain, &[Key::L]),
            Self::ResetTracks => ("Put the tracks back", plain, &[]),
            Self::PreviousLinked => ("Back along the flow", plain, &[Key::OpenBracket]),
            Self::NextLinked => ("On along the flow", plain, &[Key::CloseBracket]),
            Self::CloseTab => ("Close the trace", command, &[Key::W]),
            Self::NextTab => ("Next trace", command, &[Key::PageDown]),
            Self::Quit => ("Quit", command, &[Key::Q]),
            Self::Show(view @ ViewKind::ComputeUnit) => (view.title(), plain, &[Key::C]),
            Self::Show(view @ ViewKind::Utilization) => (view.title(), plain, &[Key::U]),
            Self::Show(view @ ViewKind::Global) => (view.title(), plain, &[Key::G]),
            Self::Show(view @ ViewKind::Hotspot) => (view.title(), plain, &[Key::H]),
            Self::Show(view) => (view.title(), plain, &[]),
            Self::NextLayout => ("Arrange the panes another way", plain, &[]),
            Self::ResetLayout => ("Put the panes back", plain, &[]),
            Self::Search => ("Search", command, &[Key::F]),
            Self::PreviousMatch => ("Go to the previous match", Modifiers::SHIFT, &[Key::F3]),
            Self::NextMatch => ("Go to the next match", plain, &[Key::F3]),
            Self::PreviousExecution => ("Previous execution of the line", plain, &[Key::Comma]),
            Self::NextExecution => ("Next execution of the line", plain, &[Key::Period]),
            Self::Back => ("Back to the token before", plain, &[Key::OpenBracket]),
            Self::Forward => ("Forward in the history", plain, &[Key::CloseBracket]),
            Self::ZoomIn => ("Zoom in", plain, &[Key::W]),
            Self::ZoomOut => ("Zoom out", plain, &[Key::S]),
            Self::ZoomToSelection => ("Zoom to the selection", plain, &[Key::Z]),
            Self::ResetZoom => ("Zoom out all the way", plain, &[Key::Home]),
            Self::ShowOutliers => ("Zoom out to the far times", plain, &[]),
            Self::MarkRange => ("Mark what is in view as the range", plain, &[Key::R]),
            Self::Measure => ("Measure what is in view", plain, &[Key::M]),
            Self::Warnings => ("List the trace's warnings", plain, &[]),
            Self::PanLeft => ("Pan left", plain, &[Key::A, Key::ArrowLeft]),
            Self::PanRight => ("Pan right", plain, &[Key::D, Key::ArrowRight]),
            Self::ScrollUp => ("Scroll up", plain, &[Key::ArrowUp]),
            Self::ScrollDown => ("Scroll down", plain, &[Key::ArrowDown]),
            Self::TallerRows => ("Taller rows", plain, &[Key::Plus, Key::Equals]),
            Self::ThinnerRows => ("Thinner rows", plain, &[Key::Minus]),
            Self::FitRows => ("Fit all rows, or make them readable", plain, &[Key::F]),
            Self::FoldAll => ("Fold or unfold all engines", plain, &[Key::E]),
            Self::ClearSelection => ("Clear the selection", plain, &[Key::Escape]),
            Self::SwitchTheme => ("Switch the theme, dark or light", plain, &[Key::T]),
            Self::SteerPointer => ("Steer the pointer with the keys", plain, &[Key::K]),
            Self::Palette => ("Find a command…", command, &[Key::P]),
            Self::Shortcuts => ("Keys and mouse", plain, &[Key::Questionmark]),
        }
    }

    /// `anchor` is where a zoom holds still, as a fraction of the canvas's width.
    pub fn perform(self, state: &State, anchor: f64, intents: &mut Intents) {
        let rows = state.document().map(|document| document.timeline().rows);
        let selection = state.document().map(|document| &document.selection);
        let history = selection.map_or(0, |selection| selection.history_position);
        let row_anchor = rows.map_or(0.0, |rows| {
            if rows.scroll() > 0.0 {
                rows.view_height() / 2.0
            } else {
                0.0
            }
        });
        let is_system = state.system().is_some();
        let command: Command = match self {
            Self::Open => return intents.dialog = Some(Dialog::Open),
            Self::SteerPointer => return intents.steers_pointer = true,
            Self::Palette => return intents.dialog = Some(Dialog::Palette),
            Self::Shortcuts => return intents.dialog = Some(Dialog::Shortcuts),
            Self::OpenDemo => Command::Open(Request::Demo),
            Self::OpenTrainingDemo => Command::Open(Request::TrainingDemo),
            Self::Save => FileCommand::SaveProject.into(),
            Self::SaveAs => FileCommand::AskForPath(Purpose::Project).into(),
            Self::SaveSelection => FileCommand::AskForPath(Purpose::Selection).into(),
            Self::Export(target) => FileCommand::AskForPath(Purpose::Export(target)).into(),
            Self::Compare => FileCommand::AskForPath(Purpose::Compare).into(),
            Self::SaveReport => FileCommand::AskForPath(Purpose::Report).into(),
            Self::OpenWaves => {
                return state
                    .system()
                    .and_then(SystemDocument::selected_link)
                    .into_iter()
                    .for_each(|link| intents.send(Command::OpenWaves(link)));
            }
            Self::BackToKernel => Command::BackToKernel,
            Self::Inquire(topic) => {
                return state.system().into_iter().for_each(|it| {
                    intents.change_system(it, |options| options.tab = SystemTab::Inquiry(topic))
                });
            }
            Self::Undo => ProjectCommand::Undo.into(),
            Self::Redo => ProjectCommand::Redo.into(),
            Self::Annotate => return intents.annotates = true,
            Self::ToggleAnnotations => ProjectCommand::ShowAnnotations(
                state.tab().is_some_and(|tab| tab.project.hides_annotations),
            )
            .into(),
            Self::ClearRange => SystemCommand::SetRange(None).into(),
            Self::ResetTracks => SystemCommand::ResetTracks.into(),
            Self::ToggleFlows => {
                return state.system().into_iter().for_each(|it| {
                    intents.change_system(it, |options| options.hides_flows ^= true)
                });
            }
            Self::NextLinked | Self::PreviousLinked => SystemCommand::FollowFlow {
                is_forward: self == Self::NextLinked,
            }
            .into(),
            Self::NextMatch | Self::PreviousMatch if is_system => SystemCommand::NextMatch {
                is_forward: self == Self::NextMatch,
            }
            .into(),
            Self::ZoomToSelection if is_system => SystemCommand::ZoomToSelection.into(),
            Self::ClearSelection if is_system => SystemCommand::Clear.into(),
            Self::CloseTab => Command::CloseTab(state.active),
            Self::NextTab => Command::ActivateTab((state.active + 1) % state.tabs.len().max(1)),
            Self::Quit => Command::Quit,
            Self::Show(view) => DocumentCommand::Show(view).into(),
            Self::NextLayout => Command::SetDock(state.settings.dock().next()),
            Self::ResetLayout => Command::SetDock(Dock::default()),
            Self::Search => return intents.focuses_search = true,
            Self::NextMatch | Self::PreviousMatch => SelectionCommand::NextMatch {
                is_forward: self == Self::NextMatch,
            }
            .into(),
            Self::NextExecution | Self::PreviousExecution => {
                let Some(line) = selection.and_then(|selection| selection.line) else {
                    return;
                };
                SelectionCommand::StepExecution {
                    line,
                    is_forward: self == Self::NextExecution,
                }
                .into()
            }
            Self::Back => SelectionCommand::History(history.wrapping_sub(1)).into(),
            Self::Forward => SelectionCommand::History(history + 1).into(),
            Self::ZoomIn => TimelineCommand::Zoom {
                anchor,
                factor: KEY_ZOOM,
            }
            .into(),
            Self::ZoomOut => TimelineCommand::Zoom {
                anchor,
                factor: KEY_ZOOM.recip(),
            }
            .into(),
            Self::ZoomToSelection => SelectionCommand::ZoomTo.into(),
            Self::ResetZoom => TimelineCommand::ResetZoom.into(),
            Self::ShowOutliers => TimelineCommand::JumpTo(Span::ALL).into(),
            Self::MarkRange => {
                SystemCommand::SetRange(state.system().map(|it| it.axis.target.span())).into()
            }
            Self::Measure => {
                let Some(span) = state.content().map(|it| it.axis().target.span()) else {
                    return;
                };
                TimelineCommand::Measure(span.start, span.end).into()
            }
            Self::Warnings => return intents.dialog = Some(Dialog::Warnings),
            Self::PanLeft => TimelineCommand::Pan(-KEY_PAN_WIDTHS).into(),
            Self::PanRight => TimelineCommand::Pan(KEY_PAN_WIDTHS).into(),
            Self::ScrollUp => TimelineCommand::Scroll(-KEY_SCROLL_POINTS).into(),
            Self::ScrollDown => TimelineCommand::Scroll(KEY_SCROLL_POINTS).into(),
            Self::TallerRows => TimelineCommand::ZoomRows {
                anchor: row_anchor,
                factor: KEY_ROW_ZOOM,
            }
            .into(),
            Self::ThinnerRows => TimelineCommand::ZoomRows {
                anchor: row_anchor,
                factor: KEY_ROW_ZOOM.recip(),
            }
            .into(),
            Self::FitRows if rows.is_some_and(|rows| rows.zoom() == RowZoom::Fit) => {
                TimelineCommand::SetRowZoom(RowZoom::Readable).into()
            }
            Self::FitRows => TimelineCommand::SetRowZoom(RowZoom::Fit).into(),
            Self::FoldAll if rows.is_some_and(|rows| rows.all_are_folded()) => {
                TimelineCommand::UnfoldAll.into()
            }
            Self::FoldAll => TimelineCommand::FoldAll.into(),
            Self::ClearSelection if state.document().is_none() => Command::CancelLoading,
            Self::ClearSelection => SelectionCommand::Clear.into(),
            Self::SwitchTheme => Command::SetTheme(match state.settings.theme {
                ThemeName::Dark => ThemeName::Light,
                ThemeName::Light => ThemeName::Dark,
            }),
        };
        intents.send(command);
    }
}
