//! The bar at the left of the window, which begins with the choice among several dispatches.

use egui::{Frame, Margin, ScrollArea, Ui};

use crate::draw::Theme;
use crate::read::Dispatches;
use crate::state::{Command, State, Tab};
use crate::ui::intents::Intents;
use crate::ui::style::ROW;
use crate::ui::widgets::{ListRow, section_title};

const DISPATCHES_IN_VIEW: f32 = 6.5;

pub fn dispatches_to_choose_from(tab: &Tab) -> Option<&Dispatches> {
    tab.located().filter(|located| located.dispatches.len() > 1)
}

pub fn side_bar(
    ui: &mut Ui,
    state: &State,
    intents: &mut Intents,
    content: impl FnOnce(&mut Ui, &mut Intents),
) {
    let width = (ui.available_width() * 0.2).clamp(200.0, 264.0).round();
    let margin = Margin {
        left: 12,
        right: 12,
        top: 0,
        bottom: 12,
    };
    let fill = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        if let Some(located) = state.tab().and_then(dispatches_to_choose_from) {
            dispatches(ui, state.settings.theme.theme(), located, intents);
        }
        content(ui, intents);
    };
    let panel = egui::Panel::left("side")
        .frame(Frame::NONE)
        .default_size(width)
        .size_range(160.0..=480.0);
    panel.show(ui, |ui| {
        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| Frame::NONE.inner_margin(margin).show(ui, fill))
    });
}

fn dispatches(ui: &mut Ui, theme: &Theme, located: &Dispatches, intents: &mut Intents) {
    section_title(ui, "Dispatches");
    let list = ScrollArea::vertical()
        .id_salt("dispatches")
        .max_height(DISPATCHES_IN_VIEW * ROW);
    list.show_rows(ui, ROW - 2.0, located.dispatches.len(), |ui, in_view| {
        for (index, dispatch) in in_view.clone().zip(&located.dispatches[in_view]) {
            let name = dispatch
                .number()
                .map_or(dispatch.name.clone(), |number| format!("Dispatch {number}"));
            let agent = dispatch
                .agent()
                .map_or(String::new(), |agent| format!("agent {agent}"));
            let fill = (index == located.chosen).then(|| theme.selected(theme.accent));
            let row = ListRow {
                fill,
                is_clickable: true,
                ..ListRow::new(theme, &name, &agent)
            };
            if row.show(ui, theme).on_hover_text(&dispatch.name).clicked()
                && index != located.chosen
            {
                intents.send(Command::ChooseDispatch(index));
            }
        }
    });
}
