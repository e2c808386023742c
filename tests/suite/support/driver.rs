//! The real overlay and renderer under `egui_kittest`, driven by input events.

use egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, TouchPhase, Vec2,
    pos2,
};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, TestRenderer};
use image::RgbaImage;
use wavelens::app::{Painter, Session};
use wavelens::draw::Color;
use wavelens::gpu::Target;
use wavelens::panels::CATALOG;
use wavelens::state::thread::{TOKEN_ROWS, ThreadDocument};
use wavelens::state::{Axis, Command, PanelId, Request, Rows, Settings, Stack, State};
use wavelens::trace::{Ticks, Time};
use wavelens::ui::Shell;
use wavelens::ui::timeline::Placement;
use wavelens::view::thread::rows_scene;
use wavelens::view::{Scene, TimeArea};

use super::fixture::Fixture;
use super::gpu;

struct OwnRenderer(Painter);

impl TestRenderer for OwnRenderer {
    fn handle_delta(&mut self, delta: &mut egui::TexturesDelta) {
        self.0.update_textures(delta);
    }

    fn render(
        &mut self,
        context: &egui::Context,
        output: &egui::FullOutput,
    ) -> Result<RgbaImage, String> {
        let size = context.content_rect().size() * context.pixels_per_point();
        let target = Target::new(gpu(), [size.x.round() as u32, size.y.round() as u32]);
        self.0.paint(context, output.shapes.clone(), &target.view);
        let picture = target.picture(gpu()).map_err(|error| error.to_string())?;
        Ok(
            RgbaImage::from_vec(picture.width, picture.height, picture.rgba.into_flattened())
                .unwrap(),
        )
    }
}

/// The axis and the rows that keys act on.
pub struct FocusedTimeline<'a> {
    pub axis: &'a Axis,
    pub rows: &'a Rows,
}

impl std::ops::Deref for FocusedTimeline<'_> {
    type Target = Axis;

    fn deref(&self) -> &Axis {
        self.axis
    }
}

pub struct Driver {
    pub harness: Harness<'static, Option<Session>>,
}

impl Driver {
    pub fn empty(fixture: &Fixture, size: [f32; 2], pixels_per_point: f32) -> Self {
        let cache = fixture.cache();
        let frame = move |ui: &mut egui::Ui, session: &mut Option<Session>| match session {
            Some(session) => session.show(ui),
            // Fonts take effect in the frame after the one that installs them.
            None => {
                *session = Some(Session::new(
                    ui.ctx(),
                    cache.clone(),
                    CATALOG.state(Settings::default()),
                ))
            }
        };
        let builder = Harness::builder()
            .with_size(size)
            .with_pixels_per_point(pixels_per_point);
        let builder = builder
            .with_step_dt(1.0 / 30.0)
            .with_max_steps(200)
            .with_render_cursor(false);
        let renderer = OwnRenderer(Painter::new(gpu(), Target::FORMAT));
        let mut driver = Self {
            harness: builder.renderer(renderer).build_ui_state(frame, None),
        };
        driver.settle();
        driver
    }

    pub fn on(fixture: &Fixture) -> Self {
        Self::empty(fixture, [1200.0, 760.0], 1.0).opening(Request::Path(fixture.folder.clone()))
    }

    /// Tall enough for all of the side panel.
    pub fn roomy(fixture: &Fixture) -> Self {
        Self::empty(fixture, [1600.0, 1100.0], 1.0).opening(Request::Path(fixture.folder.clone()))
    }

    pub fn opening(mut self, request: Request) -> Self {
        self.session().apply(Command::Open(request));
        self.settle();
        self
    }

    /// Runs until no job is left and the window asks for no further frame.
    pub fn settle(&mut self) {
        for _ in 0..2 {
            self.harness.step();
            self.session().finish_jobs();
            self.harness.run();
        }
    }

    pub fn session(&mut self) -> &mut Session {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn state(&self) -> &State {
        &self.harness.state().as_ref().unwrap().state
    }

    pub fn document(&self) -> &ThreadDocument {
        self.state().document_as().unwrap()
    }

    pub fn timeline(&self) -> FocusedTimeline<'_> {
        let document = self.document();
        let axis = self.state().document().unwrap().axis().unwrap();
        FocusedTimeline {
            axis,
            rows: document.focused_rows().unwrap_or(document.rows(TOKEN_ROWS)),
        }
    }

    pub fn shell(&self) -> &Shell {
        &self.harness.state().as_ref().unwrap().shell
    }

    pub fn panel<P: wavelens::ui::panel::Panel>(&self) -> &P {
        self.shell().panel(self.state()).unwrap()
    }

    pub fn stack(&self) -> &Stack {
        self.state().document().unwrap().stack()
    }

    pub fn open_panels(&self) -> Vec<&'static str> {
        self.stack().open().map(|panel| panel.info.id.0).collect()
    }

    pub fn focus(&self) -> PanelId {
        self.stack().focus().unwrap()
    }

    pub fn placement(&self) -> &Placement {
        self.shell().layout.focused(self.state()).unwrap()
    }

    pub fn time_area(&self) -> TimeArea<'_> {
        self.placement().time_area(self.state()).unwrap()
    }

    /// Of Compute Unit.
    pub fn scene(&self) -> Scene<'_> {
        rows_scene(self.document(), TOKEN_ROWS, self.time_area())
    }

    pub fn strip(&self) -> &Placement {
        self.harness
            .state()
            .as_ref()
            .unwrap()
            .shell
            .layout
            .strip
            .as_ref()
            .unwrap()
    }

    /// The selected token's wave, and its ordinal there.
    pub fn token(&self) -> Option<(u32, u32)> {
        self.document()
            .selection
            .token
            .map(|token| (token.wave.0, token.ordinal))
    }

    pub fn rect_of(&self, label: &str) -> egui::Rect {
        self.harness.get_by_label(label).rect()
    }

    /// A row of the instructions, which the side panel may list under the same name.
    pub fn isa_row(&self, line: usize) -> egui::Rect {
        let rows = self.harness.query_all_by_role(egui::Role::Row);
        let is_line = |row: &egui_kittest::Node<'_>| {
            row.accesskit_node()
                .label()
                .unwrap()
                .starts_with(&format!("{line} "))
        };
        { rows }.find(is_line).unwrap().rect()
    }

    /// The view's start, in cycles from the first event, and its length.
    pub fn view(&self) -> (f64, f64) {
        let shown = self.timeline().shown;
        (
            -shown.ticks_to(self.document().thread.details.span.start),
            shown.length(),
        )
    }

    /// The names of the rows in view, each with those of the groups above it.
    pub fn rows(&self) -> Vec<String> {
        let trace = &self.document().thread.trace;
        let name = |node| {
            trace
                .ancestry(node)
                .map(|id| trace.node(id).label.clone())
                .reduce(|below, above| format!("{above}/{below}"))
        };
        self.timeline()
            .rows
            .in_view()
            .filter_map(|row| name(row.node))
            .collect()
    }

    pub fn time(&self, cycles: i64) -> Time {
        self.document().thread.details.span.start + Ticks(cycles)
    }

    /// The point on a row in view at so many cycles from the first event.
    pub fn point(&self, row: usize, cycles: i64) -> Pos2 {
        let scene = self.time_area();
        let row = self.timeline().rows.in_view().nth(row).unwrap();
        let y = self.placement().body.top() + (row.top + (row.bottom - row.top) / 3.0) as f32;
        pos2(
            scene.scale().px_from_time(self.time(cycles)) / scene.pixels_per_point,
            y,
        )
    }

    pub fn hover(&mut self, point: Pos2) {
        self.harness.hover_at(point);
        self.settle();
    }

    pub fn click(&mut self, point: Pos2) {
        self.drag(PointerButton::Primary, point, point);
    }

    pub fn click_on(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.settle();
    }

    /// Through the palette.
    pub fn run_action(&mut self, name: &str) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::P);
        self.settle();
        self.type_text(name);
        self.press(&[Key::Enter]);
    }

    /// Lists the group of a panel's tab first, if that is another.
    fn find_tab(&mut self, title: &str) -> egui::Rect {
        if self
            .harness
            .query_by_role_and_label(egui::Role::Tab, title)
            .is_none()
        {
            let panel = self
                .stack()
                .offered()
                .iter()
                .find(|panel| panel.info.title == title)
                .unwrap();
            let group = self
                .harness
                .get_by_role_and_label(egui::Role::Tab, panel.info.group.unwrap().title());
            self.click_holding(Modifiers::COMMAND, group.rect().center());
        }
        self.harness
            .get_by_role_and_label(egui::Role::Tab, title)
            .rect()
    }

    pub fn click_tab(&mut self, title: &str) {
        self.find_tab(title);
        self.harness
            .get_by_role_and_label(egui::Role::Tab, title)
            .click();
        self.settle();
    }

    pub fn click_holding(&mut self, modifiers: Modifiers, pos: Pos2) {
        self.harness.run_steps(20);
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.event(Event::PointerMoved(pos));
        for pressed in [true, false] {
            self.harness.event(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers,
            });
        }
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.settle();
    }

    pub fn open_beside(&mut self, view: &str) {
        let tab = self.find_tab(view);
        self.click_holding(Modifiers::COMMAND, tab.center());
    }

    pub fn choose(&mut self, list: &str, option: &str) {
        self.click_on(list);
        self.harness
            .query_all_by_label(option)
            .last()
            .unwrap()
            .click();
        self.settle();
    }

    /// Replaces what a field holds.
    pub fn retype(&mut self, field: &str, text: &str) {
        self.click(self.rect_of(field).center());
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.type_text(text);
    }

    pub fn enter(&mut self, field: &str, text: &str) {
        self.retype(field, text);
        self.press(&[Key::Enter]);
    }

    pub fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        // Long enough that this press and the one before are no double click.
        self.harness.run_steps(20);
        let press = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moves = [from.lerp(to, 0.5), to].map(Event::PointerMoved);
        for event in [Event::PointerMoved(from), press(from, true)]
            .into_iter()
            .chain(moves)
            .chain([press(to, false)])
        {
            self.harness.event(event);
        }
        self.settle();
    }

    pub fn wheel(&mut self, point: Pos2, modifiers: Modifiers, notches: Vec2) {
        self.harness.hover_at(point);
        let unit = MouseWheelUnit::Line;
        let phase = TouchPhase::Move;
        let source = MouseWheelSource::Wheel;
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.event(Event::MouseWheel {
            unit,
            delta: notches,
            phase,
            source,
            modifiers,
        });
        self.settle();
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.settle();
    }

    pub fn press(&mut self, keys: &[Key]) {
        keys.iter().for_each(|&key| self.harness.key_press(key));
        self.settle();
    }

    pub fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.settle();
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness
            .query_all_by_label_contains(text)
            .next()
            .is_some()
    }

    #[track_caller]
    pub fn assert_shows(&self, texts: &[&str]) {
        for text in texts {
            assert!(
                self.shows(text),
                "{text:?} is not on the screen: {:#?}",
                self.harness.root()
            );
        }
    }

    pub fn color_at(&mut self, point: Pos2) -> Color {
        Color(
            self.harness
                .render()
                .unwrap()
                .get_pixel(point.x as u32, point.y as u32)
                .0,
        )
    }
}
