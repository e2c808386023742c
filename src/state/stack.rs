//! The panels that a document offers, and which of them are open.

use serde::{Deserialize, Serialize};

use super::panel::{Availability, PanelId, PanelInfo, TimeView};

/// No open panel gets less than this share of the mean height.
const SMALLEST_SHARE: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StackCommand {
    /// In place of all that are open.
    Show(PanelId),
    /// Opens it beside the others, or closes it.
    Toggle(PanelId),
    Focus(PanelId),
    ShareAxis(bool),
    /// Moves the line between two open panels down, by a fraction of the height of all.
    MoveDivider {
        above: PanelId,
        below: PanelId,
        fraction: f32,
    },
}

/// A panel that suits a document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OfferedPanel {
    pub info: &'static PanelInfo,
    pub availability: Availability,
    /// Against the other open panels. `None` while it is closed, or has no tab.
    pub height: Option<f32>,
}

impl OfferedPanel {
    pub fn is_ready(&self) -> bool {
        self.availability == Availability::Ready
    }

    pub fn is_shown(&self) -> bool {
        self.height.is_some() || self.info.group.is_none()
    }

    /// Whether it has a tab and a line in the menu.
    pub fn is_listed(&self) -> bool {
        let is_unlisted = matches!(self.availability, Availability::Unlisted(_));
        self.info.group.is_some() && (self.height.is_some() || !is_unlisted)
    }
}

/// Open panels lie one above the other, in the order in which they are offered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stack {
    panels: Vec<OfferedPanel>,
    focus: Option<PanelId>,
    pub shares_axis: bool,
}

/// A stack as the settings keep it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredStack {
    open: Vec<StoredPanel>,
    shares_axis: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredPanel {
    view: String,
    height: f32,
}

impl Default for StoredStack {
    fn default() -> Self {
        Self {
            open: Vec::new(),
            shares_axis: true,
        }
    }
}

impl StoredStack {
    pub fn contains(&self, id: PanelId) -> bool {
        self.height_of(id).is_some()
    }

    fn height_of(&self, id: PanelId) -> Option<f32> {
        let stored = self.open.iter().find(|panel| panel.view == id.0)?;
        (0.01..=100.0)
            .contains(&stored.height)
            .then_some(stored.height)
    }
}

impl Stack {
    /// Opens the stored panels that have something to show, or else the first that has.
    pub(super) fn new(panels: Vec<OfferedPanel>, stored: &StoredStack) -> Self {
        let mut stack = Self {
            panels,
            focus: None,
            shares_axis: stored.shares_axis,
        };
        for panel in stack.panels.iter_mut().filter(|panel| panel.is_ready()) {
            panel.height = stored.height_of(panel.info.id);
        }
        let listed = || stack.panels.iter().filter(|panel| panel.is_listed());
        let first = listed().find(|panel| panel.is_ready()).or(listed().next());
        let first = first.map(|panel| panel.info.id);
        let first_open = stack.open().next().map(|panel| panel.info.id);
        stack.focus = first_open;
        if let (None, Some(first)) = (first_open, first) {
            stack.apply(StackCommand::Show(first));
        }
        stack
    }

    pub(super) fn stored(&self) -> StoredStack {
        let store = |panel: &OfferedPanel| {
            Some(StoredPanel {
                view: panel.info.id.0.to_owned(),
                height: panel.height?,
            })
        };
        StoredStack {
            open: self.panels.iter().filter_map(store).collect(),
            shares_axis: self.shares_axis,
        }
    }

    pub fn offered(&self) -> &[OfferedPanel] {
        &self.panels
    }

    pub fn find(&self, name: &str) -> Option<&OfferedPanel> {
        self.panels.iter().find(|panel| panel.info.id.0 == name)
    }

    /// Those whose tabs are open, from the top down.
    pub fn open(&self) -> impl Iterator<Item = &OfferedPanel> + Clone {
        self.panels.iter().filter(|panel| panel.height.is_some())
    }

    /// The open ones, and those without a tab.
    pub fn shown(&self) -> impl Iterator<Item = &OfferedPanel> + Clone {
        self.panels.iter().filter(|panel| panel.is_shown())
    }

    pub fn shown_over_time(&self) -> impl Iterator<Item = &OfferedPanel> + Clone {
        self.shown().filter(|panel| panel.info.time.is_some())
    }

    pub fn is_shown(&self, id: PanelId) -> bool {
        self.find(id.0).is_some_and(OfferedPanel::is_shown)
    }

    pub fn is_ready(&self, id: PanelId) -> bool {
        self.find(id.0).is_some_and(OfferedPanel::is_ready)
    }

    /// The open panel that was chosen or pointed at last.
    pub fn focus(&self) -> Option<PanelId> {
        self.focus
    }

    /// The panel that the density strip belongs to: the first that shows time, or could.
    pub fn strip_panel(&self) -> Option<PanelId> {
        let any = || self.panels.iter().find(|panel| panel.info.time.is_some());
        self.shown_over_time()
            .next()
            .or_else(any)
            .map(|panel| panel.info.id)
    }

    /// The panel that keys zoom and pan.
    pub fn time_panel(&self) -> Option<PanelId> {
        self.focus
            .filter(|&id| self.time_view(id).is_some())
            .or_else(|| self.strip_panel())
    }

    /// With the shared axis in place of its own, while it is open and that is on.
    pub fn time_view(&self, id: PanelId) -> Option<TimeView> {
        let panel = self.find(id.0)?;
        let mut view = panel.info.time?;
        if self.shares_axis && panel.is_shown() {
            view.axis = self
                .shown()
                .filter_map(|other| Some(other.info.time?.axis))
                .min()?;
        }
        Some(view)
    }

    pub fn apply(&mut self, command: StackCommand) {
        match command {
            StackCommand::Show(id) if self.has_tab(id) => {
                for panel in &mut self.panels {
                    panel.height = (panel.info.id == id).then_some(1.0);
                }
                self.focus = Some(id);
            }
            StackCommand::Toggle(id) if self.has_tab(id) => self.toggle(id),
            StackCommand::Focus(id) if self.has_tab(id) && self.is_shown(id) => {
                self.focus = Some(id)
            }
            StackCommand::Show(_) | StackCommand::Toggle(_) | StackCommand::Focus(_) => {}
            StackCommand::ShareAxis(shares) => self.shares_axis = shares,
            StackCommand::MoveDivider {
                above,
                below,
                fraction,
            } => self.move_divider(above, below, fraction),
        }
    }

    /// Leaves the others open.
    pub fn open_beside(&mut self, id: PanelId) {
        if !self.is_shown(id) {
            self.apply(StackCommand::Toggle(id));
        }
    }

    fn has_tab(&self, id: PanelId) -> bool {
        self.find(id.0)
            .is_some_and(|panel| panel.info.group.is_some())
    }

    /// The last open panel stays.
    fn toggle(&mut self, id: PanelId) {
        if !self.is_shown(id) {
            self.set_height(id, Some(self.mean_height()));
            self.focus = Some(id);
        } else if self.open().count() > 1 {
            self.set_height(id, None);
            let first = self.open().next().map(|panel| panel.info.id);
            self.focus = self.focus.filter(|&focus| focus != id).or(first);
        }
    }

    fn move_divider(&mut self, above: PanelId, below: PanelId, fraction: f32) {
        let height_of = |id: PanelId| self.find(id.0)?.height;
        let (Some(upper), Some(lower)) = (height_of(above), height_of(below)) else {
            return;
        };
        let mean = self.mean_height();
        let spare = |height: f32| (height - mean * SMALLEST_SHARE).max(0.0);
        let total = mean * self.open().count() as f32;
        let moved = (fraction * total).clamp(-spare(upper), spare(lower));
        self.set_height(above, Some(upper + moved));
        self.set_height(below, Some(lower - moved));
    }

    fn set_height(&mut self, id: PanelId, height: Option<f32>) {
        if let Some(panel) = self.panels.iter_mut().find(|panel| panel.info.id == id) {
            panel.height = height;
        }
    }

    fn mean_height(&self) -> f32 {
        let total: f32 = self.panels.iter().filter_map(|panel| panel.height).sum();
        total / self.open().count() as f32
    }
}
