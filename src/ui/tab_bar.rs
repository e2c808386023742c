//! The tabs of a document: its groups, and the panels of one of them.

use egui::{RichText, Role, Ui, WidgetInfo};
use rustc_hash::FxHashMap;

use super::intents::Intents;
use super::style::{LARGE, MEDIUM, ROW, SMALL};
use super::widgets::{strip, tab_in_strip};
use crate::draw::Theme;
use crate::state::{OfferedPanel, PanelId, Stack, StackCommand, TabGroup};

#[derive(Default)]
pub struct TabBar {
    /// The group whose panels have tabs.
    listed: Option<TabGroup>,
    /// In the last frame. The listed group follows when these change.
    open: Vec<PanelId>,
    /// The panel of each group that was shown last.
    latest: FxHashMap<TabGroup, PanelId>,
}

fn panels_in(stack: &Stack, group: TabGroup) -> impl Iterator<Item = &OfferedPanel> + Clone {
    stack
        .offered()
        .iter()
        .filter(move |panel| panel.is_listed() && panel.info.group == Some(group))
}

fn groups_of(stack: &Stack) -> Vec<TabGroup> {
    let mut groups = Vec::new();
    for group in stack
        .offered()
        .iter()
        .filter(|panel| panel.is_listed())
        .filter_map(|panel| panel.info.group)
    {
        if !groups.contains(&group) {
            groups.push(group);
        }
    }
    groups
}

impl TabBar {
    pub fn show(&mut self, ui: &mut Ui, theme: &Theme, stack: &Stack, intents: &mut Intents) {
        self.follow(stack);
        strip(ui, |ui| {
            for group in groups_of(stack) {
                self.show_group(ui, theme, stack, group, intents);
            }
            let (_, gap) = ui.allocate_space(egui::vec2(LARGE, ROW - SMALL));
            ui.painter().vline(
                gap.center().x.floor() + 0.5,
                gap.y_range(),
                (1.0, theme.line),
            );
            for panel in self
                .listed
                .into_iter()
                .flat_map(|group| panels_in(stack, group))
            {
                show_tab(ui, theme, panel, intents);
            }
            if stack.shown_over_time().count() > 1 {
                let mut shares = stack.shares_axis;
                ui.add_space(MEDIUM);
                let hint = "Without it, plots keep their own zoom and mark what Compute Unit shows";
                if ui
                    .checkbox(&mut shares, "One time axis")
                    .on_hover_text(hint)
                    .changed()
                {
                    intents.send(StackCommand::ShareAxis(shares));
                }
            }
        });
    }

    fn follow(&mut self, stack: &Stack) {
        let open = stack.open().map(|panel| panel.info.id);
        if open.clone().eq(self.open.iter().copied()) {
            return;
        }
        self.open = open.collect();
        let focused = stack.focus().and_then(|id| stack.find(id.0));
        if let Some(panel) = focused
            && let Some(group) = panel.info.group
        {
            self.listed = Some(group);
            self.latest.insert(group, panel.info.id);
        }
    }

    fn show_group(
        &mut self,
        ui: &mut Ui,
        theme: &Theme,
        stack: &Stack,
        group: TabGroup,
        intents: &mut Intents,
    ) {
        let mut panels = panels_in(stack, group);
        let has_open_panel = panels.clone().any(OfferedPanel::is_shown);
        let is_listed = self.listed == Some(group);
        let color = if has_open_panel || is_listed {
            theme.strong_text
        } else {
            theme.weak_text
        };
        let mut button = egui::Button::new(RichText::new(group.title()).color(color))
            .frame_when_inactive(is_listed)
            .stroke(egui::Stroke::NONE);
        if is_listed {
            button = button.fill(theme.hovered);
        }
        let response = ui.add(button);
        response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_listed, group.title()));
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        let response = response.on_hover_ui(|ui| {
            ui.label(group.question());
            ui.weak(Vec::from_iter(panels.clone().map(|panel| panel.info.title)).join(", "));
            ui.weak("Ctrl+click lists these, and leaves open what is open.");
        });
        if !response.clicked() {
            return;
        }
        self.listed = Some(group);
        if !has_open_panel && !ui.input(|input| input.modifiers.command) {
            let first = panels
                .clone()
                .find(|panel| panel.is_ready())
                .or(panels.next());
            let first = first.map(|panel| panel.info.id);
            if let Some(id) = self.latest.get(&group).copied().or(first) {
                intents.send(StackCommand::Show(id));
            }
        }
    }
}

fn show_tab(ui: &mut Ui, theme: &Theme, panel: &OfferedPanel, intents: &mut Intents) {
    let info = panel.info;
    let response = tab_in_strip(ui, theme, info.title, panel.is_shown()).on_hover_ui(|ui| {
        ui.label(info.meaning);
        ui.weak("Ctrl+click opens it beside the others.");
    });
    if response.clicked() {
        let keeps_others = ui.input(|input| input.modifiers.command);
        intents.send(if keeps_others {
            StackCommand::Toggle(info.id)
        } else {
            StackCommand::Show(info.id)
        });
    }
}
