//! The canvas of a flame graph.

use egui::{Ui, vec2};

use crate::analysis::flame::Flame;
use crate::draw::Theme;
use crate::ui::timeline::{Painting, Placement};
use crate::ui::widgets::{clicked_point, interact, resting_pointer};
use crate::ui::{MEDIUM, PanelContext, SMALL, px_of};
use crate::view::{FlameScene, FrameStyle};

#[derive(Default)]
pub struct FlameChart {
    /// The frame that fills the width.
    pub root: usize,
}

impl FlameChart {
    /// Fills the rest of `ui`. Returns the frame that was clicked, which beside all is the root.
    pub fn show<Kind>(
        &self,
        ui: &mut Ui,
        flame: Option<&Flame<Kind>>,
        context: &mut PanelContext<'_>,
    ) -> Option<usize> {
        let body = ui.available_rect_before_wrap().shrink2(vec2(MEDIUM, SMALL));
        let mut placement = Placement::new(ui, context.info.id, body, 0.0)?;
        let response = interact(ui, body, "Chart");
        let clicked = clicked_point(&response).and_then(|point| {
            let scene = self.scene(flame?, context.theme, &placement)?;
            Some(
                scene
                    .pick(px_of(point, placement.pixels_per_point))
                    .unwrap_or(0),
            )
        });
        placement.hover = resting_pointer(&response);
        context.paint_later(placement);
        clicked
    }

    /// `describe` fills the tooltip of a frame.
    pub fn paint<Kind: Sync>(
        &self,
        ui: &mut Ui,
        flame: &Flame<Kind>,
        painting: &mut Painting<'_>,
        style_of: impl Fn(&Kind) -> FrameStyle + Send,
        describe: impl FnOnce(&mut Ui, usize),
    ) {
        let placement = painting.placement;
        let Some(scene) = &self.scene(flame, painting.theme, placement) else {
            return;
        };
        let hovered = placement.hovered_px().and_then(|point| scene.pick(point));
        painting.draw(
            placement.body,
            move || scene.draw(hovered, style_of),
            |_| {
                if let Some(frame) = hovered {
                    placement.show_tooltip(ui, |ui| describe(ui, frame));
                }
            },
        );
    }

    /// `None` if nothing has any weight.
    pub fn scene<'a, Kind>(
        &self,
        flame: &'a Flame<Kind>,
        theme: &'a Theme,
        placement: &Placement,
    ) -> Option<FlameScene<'a, Kind>> {
        FlameScene::of(
            flame,
            self.root,
            theme,
            placement.area(),
            placement.pixels_per_point,
        )
    }
}
