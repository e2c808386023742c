//! A pointer that keys steer, so that every click, drag and tooltip can be had without a mouse.

use egui::{Context, Event, Key, LayerId, Modifiers, PointerButton, Pos2, RawInput, Ui, Vec2};

use crate::draw::Theme;

const STEP: f32 = 24.0;
const FINE_STEP: f32 = 2.0;

#[derive(Default)]
struct KeyPointer {
    /// `None` while the keys have their usual meaning.
    position: Option<Pos2>,
    is_holding: bool,
}

pub fn start(context: &Context, near: Pos2) {
    context.plugin_or_default::<KeyPointer>().lock().position = Some(near);
    context.request_repaint();
}

pub fn show(ui: &Ui, theme: &Theme) {
    let Some((Some(position), is_holding)) = ui
        .ctx()
        .with_plugin(|it: &mut KeyPointer| (it.position, it.is_holding))
    else {
        return;
    };
    let painter = ui.ctx().layer_painter(LayerId::debug());
    painter.circle_stroke(position, 7.0, (4.0, theme.background));
    painter.circle_stroke(position, 7.0, (2.0, theme.strong_text));
    if is_holding {
        painter.circle_filled(position, 4.0, theme.strong_text);
    }
}

impl KeyPointer {
    /// What a mouse would have sent in place of this key, if it is one that steers.
    fn events_for(
        &mut self,
        context: &Context,
        key: Key,
        modifiers: Modifiers,
    ) -> Option<Vec<Event>> {
        let pos = self.position?;
        let button = |button, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers,
        };
        let click = |which| Some(vec![button(which, true), button(which, false)]);
        let direction = match key {
            Key::ArrowLeft => Vec2::LEFT,
            Key::ArrowRight => Vec2::RIGHT,
            Key::ArrowUp => Vec2::UP,
            Key::ArrowDown => Vec2::DOWN,
            Key::Enter => return click(PointerButton::Primary),
            Key::F10 if modifiers.shift => return click(PointerButton::Secondary),
            Key::Space => {
                self.is_holding ^= true;
                return Some(vec![button(PointerButton::Primary, self.is_holding)]);
            }
            Key::Escape => {
                let release = self
                    .is_holding
                    .then(|| button(PointerButton::Primary, false));
                *self = Self::default();
                return Some(release.into_iter().chain([Event::PointerGone]).collect());
            }
            _ => return None,
        };
        let step = if modifiers.shift { FINE_STEP } else { STEP };
        let moved = context.content_rect().clamp(pos + step * direction);
        self.position = Some(moved);
        Some(vec![Event::PointerMoved(moved)])
    }
}

impl egui::Plugin for KeyPointer {
    fn debug_name(&self) -> &'static str {
        "key pointer"
    }

    fn input_hook(&mut self, context: &Context, input: &mut RawInput) {
        if self.position.is_none() || context.text_edit_focused() {
            return;
        }
        let translate = |event: Event| match event {
            Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } => self
                .events_for(context, key, modifiers)
                .unwrap_or_else(|| vec![event]),
            // The mouse takes over.
            Event::PointerMoved(_) => {
                self.position.take_if(|_| !self.is_holding);
                vec![event]
            }
            _ => vec![event],
        };
        input.events = std::mem::take(&mut input.events)
            .into_iter()
            .flat_map(translate)
            .collect();
    }
}
