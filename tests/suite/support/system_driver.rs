//! Driving the window of a system trace. Times are microseconds from the first event.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, pos2};
use egui_kittest::kittest::{NodeT, Queryable};
use wavelens::state::system::SystemDocument;
use wavelens::state::{Project, Request};
use wavelens::trace::{Span, Ticks, TrackId};

use super::driver::Driver;
use super::fixture::Fixture;

pub const MAIN: &str = "Thread 4242";
pub const WORKER: &str = "Thread 4243 worker";
pub const QUEUE: &str = "GPU 0 · Queue 1";
pub const POWER: &str = "GPU 0 · Power";

impl Driver {
    /// Tall enough for all tracks of the tiny rocpd, and as wide as gives each microsecond a pixel.
    pub fn on_file(fixture: &Fixture, path: std::path::PathBuf) -> Self {
        Self::empty(fixture, [1518.0, 1000.0], 1.0).opening(Request::Path(path))
    }

    pub fn on_rocpd(fixture: &Fixture) -> Self {
        let driver = Self::on_file(fixture, fixture.rocpd(""));
        assert_eq!(driver.placement().canvas.width(), 1000.0);
        driver
    }

    pub fn system(&self) -> &SystemDocument {
        self.state()
            .document_as()
            .unwrap_or_else(|| panic!("{:?}", self.state().tab().map(|tab| &tab.failure)))
    }

    pub fn project(&self) -> &Project {
        &self.state().tab().unwrap().project
    }

    pub fn track(&self, name: &str) -> TrackId {
        self.system()
            .system
            .tracks()
            .find(|(_, track)| track.name == name)
            .unwrap()
            .0
    }

    pub fn shown_tracks(&self) -> Vec<&str> {
        self.system()
            .tracks
            .shown()
            .map(|id| self.system().system.track(id).name.as_str())
            .collect()
    }

    /// The middle of a lane at a time.
    pub fn spot(&self, track: &str, lane: usize, time: i64) -> Pos2 {
        let document = self.system();
        let graph = self.placement();
        let id = self.track(track);
        let [top, bottom] = document
            .tracks
            .place_of(id)
            .unwrap()
            .lanes(lane..lane + 1, document.system.track(id).lanes.len());
        let x = self
            .time_area()
            .scale()
            .px_from_time(document.system.details.span.start + Ticks(1000 * time));
        pos2(x, graph.body.top() + top.midpoint(bottom) as f32)
    }

    pub fn microseconds(&self, span: Span) -> [i64; 2] {
        [span.start, span.end].map(|time| {
            ((time - self.system().system.details.span.start).as_f64() / 1e3).round() as i64
        })
    }

    pub fn in_view(&self) -> [i64; 2] {
        self.microseconds(self.system().axis.shown.span())
    }

    /// The starts of the selected events.
    pub fn selected(&self) -> Vec<i64> {
        self.system()
            .selected
            .iter()
            .map(|details| self.microseconds(details.event.span)[0])
            .collect()
    }

    /// Each with its cells joined by ` | `.
    pub fn table_rows(&self) -> Vec<String> {
        let labels = self
            .harness
            .query_all_by_role(egui::Role::Row)
            .filter_map(|row| row.accesskit_node().label());
        labels.filter(|label| label.contains(" | ")).collect()
    }

    pub fn first_cells(&self) -> Vec<String> {
        self.table_rows()
            .iter()
            .map(|row| row.split(" | ").next().unwrap().to_owned())
            .collect()
    }

    pub fn rect_holding(&self, text: &str) -> egui::Rect {
        self.harness
            .query_all_by_label_contains(text)
            .next()
            .unwrap_or_else(|| panic!("no {text:?} in {:#?}", self.harness.root()))
            .rect()
    }

    pub fn use_menu(&mut self, menu: &str, item: &str) {
        self.click_on(menu);
        self.click(self.rect_holding(item).center());
    }

    pub fn right_click(&mut self, point: Pos2) {
        self.drag(PointerButton::Secondary, point, point);
    }

    pub fn double_click(&mut self, pos: Pos2) {
        self.harness.run_steps(30);
        self.harness.event(Event::PointerMoved(pos));
        for pressed in [true, false, true, false] {
            self.harness.event(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            });
        }
        self.settle();
    }

    pub fn mark_range(&mut self, from: i64, to: i64) {
        self.harness
            .event(Event::ModifiersChanged(Modifiers::SHIFT));
        self.drag(
            PointerButton::Primary,
            self.spot(WORKER, 0, from),
            self.spot(WORKER, 0, to),
        );
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.settle();
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Adds an annotation with this text.
    pub fn annotate(&mut self, point: Pos2, text: &str) {
        self.hover(point);
        self.press(&[Key::N]);
        self.type_text(text);
        self.press(&[Key::Escape]);
    }

    /// Answers the dialog that asks for a path.
    pub fn give_path(&mut self, path: &std::path::Path) {
        self.enter("Path of the file", path.to_str().unwrap());
    }
}
