//! Resizing and docking the panes, through `egui_tiles`.

use egui::{Color32, CursorIcon, Sense, Stroke, Ui, WidgetInfo, WidgetText, vec2};
use egui_tiles::{
    Behavior, Container, EditAction, Linear, LinearDir, ResizeState, TabState, Tabs, Tile, TileId,
    Tiles, Tree, UiResponse,
};

use super::icons::Icon;
use super::layout::HEADER_HEIGHT;
use crate::draw::Theme;
use crate::state::{Dock, Pane};

const SMALLEST_PANE: f32 = 80.0;

#[derive(Default)]
pub struct Panes {
    /// With the dock that it was made from.
    tree: Option<(Dock, Tree<Pane>)>,
    is_edited: bool,
}

impl Panes {
    /// `content` fills a pane. Returns the dock once a drag has changed it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        theme: &Theme,
        dock: Dock,
        is_shown: impl Fn(Pane) -> bool,
        content: &mut dyn FnMut(&mut Ui, Pane),
    ) -> Option<Dock> {
        self.tree.take_if(|(made_from, _)| *made_from != dock);
        let (_, tree) = self.tree.get_or_insert_with(|| {
            let mut tiles = Tiles::default();
            let root = insert(&dock, &mut tiles);
            (dock, Tree::new(egui::Id::unique("panes"), root, tiles))
        });
        for id in Vec::from_iter(tree.tiles.tile_ids()) {
            tree.set_visible(
                id,
                tree.tiles.get_pane(&id).is_none_or(|&pane| is_shown(pane)),
            );
        }
        tree.ui(
            &mut Host {
                theme,
                content,
                is_edited: &mut self.is_edited,
            },
            ui,
        );
        let is_done =
            !ui.input(|input| input.pointer.any_down()) && std::mem::take(&mut self.is_edited);
        is_done
            .then(|| describe(&tree.tiles, tree.root()?))
            .flatten()
            .filter(Dock::is_whole)
    }
}

fn insert(dock: &Dock, tiles: &mut Tiles<Pane>) -> TileId {
    let mut linear = |direction, parts: &[(f32, Dock)]| {
        let mut linear = Linear::new(direction, Vec::new());
        for (share, part) in parts {
            let id = insert(part, tiles);
            linear.add_child(id);
            linear.shares.set_share(id, *share);
        }
        tiles.insert_container(linear)
    };
    match dock {
        Dock::Row(parts) => linear(LinearDir::Horizontal, parts),
        Dock::Column(parts) => linear(LinearDir::Vertical, parts),
        Dock::Pane(pane) => tiles.insert_pane(*pane),
        Dock::Tabs { shown, tabs } => {
            let children: Vec<_> = tabs.iter().map(|tab| insert(tab, tiles)).collect();
            tiles.insert_container(Tabs {
                active: children.get(*shown).copied(),
                children,
            })
        }
    }
}

fn describe(tiles: &Tiles<Pane>, id: TileId) -> Option<Dock> {
    Some(match tiles.get(id)? {
        Tile::Pane(pane) => Dock::Pane(*pane),
        Tile::Container(Container::Linear(linear)) => {
            let parts = linear
                .children
                .iter()
                .filter_map(|&id| Some((linear.shares[id], describe(tiles, id)?)))
                .collect();
            if linear.dir == LinearDir::Horizontal {
                Dock::Row(parts)
            } else {
                Dock::Column(parts)
            }
        }
        Tile::Container(Container::Tabs(Tabs { children, active })) => Dock::Tabs {
            shown: children
                .iter()
                .position(|id| Some(id) == active.as_ref())
                .unwrap_or(0),
            tabs: children
                .iter()
                .filter_map(|&id| describe(tiles, id))
                .collect(),
        },
        Tile::Container(Container::Grid(_)) => return None,
    })
}

struct Host<'a> {
    theme: &'a Theme,
    content: &'a mut dyn FnMut(&mut Ui, Pane),
    is_edited: &'a mut bool,
}

impl Behavior<Pane> for Host<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        ui.shrink_clip_rect(ui.max_rect());
        (self.content)(ui, *pane);
        if ui.ctx().drag_started_id() == Some(grip_id(*pane)) {
            UiResponse::DragStarted
        } else {
            UiResponse::None
        }
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        pane.title().into()
    }

    fn on_edit(&mut self, _: EditAction) {
        *self.is_edited = true;
    }

    fn min_size(&self) -> f32 {
        SMALLEST_PANE
    }

    fn resize_stroke(&self, _: &egui::Style, state: ResizeState) -> Stroke {
        Stroke::new(
            1.0,
            if state == ResizeState::Idle {
                self.theme.line
            } else {
                self.theme.accent
            },
        )
    }

    fn tab_bar_color(&self, _: &egui::Visuals) -> Color32 {
        self.theme.raised.into()
    }

    fn tab_bg_color(
        &self,
        _: &egui::Visuals,
        _: &Tiles<Pane>,
        _: TileId,
        state: &TabState,
    ) -> Color32 {
        if state.active {
            self.theme.background
        } else {
            self.theme.raised
        }
        .into()
    }
}

fn grip_id(pane: Pane) -> egui::Id {
    egui::Id::unique(("grip", pane.title()))
}

/// The handle by which a pane is dragged to another place.
pub fn grip(ui: &mut Ui, theme: &Theme, pane: Pane) {
    let (_, rect) = ui.allocate_space(vec2(12.0, HEADER_HEIGHT - 8.0));
    let response = ui.interact(rect, grip_id(pane), Sense::DRAG);
    response.widget_info(|| {
        WidgetInfo::labeled(
            egui::Role::Button,
            true,
            format!("Move the pane {}", pane.title()),
        )
    });
    let color = theme
        .weak_text
        .over(theme.background, if response.hovered() { 1.0 } else { 0.5 });
    Icon::Grip.paint(ui.painter(), rect.center(), color);
    response
        .on_hover_cursor(CursorIcon::Grab)
        .on_hover_text("Drag to dock this pane elsewhere");
}
