//! The ruler, its grid, and measuring.

use super::scale::Scale;
use super::time_area::TimeArea;
use crate::draw::{Align, DrawList, Font, Rect};
use crate::text::format;
use crate::trace::{Clock, Span, Ticks, Time};

const MIN_STEP_POINTS: f32 = 80.0;

impl TimeArea<'_> {
    /// The list for a ruler in `rect`, which lies above `area`.
    pub fn draw_ruler(&self, rect: Rect) -> DrawList {
        let scale = self.scale();
        let theme = self.theme;
        let canvas = self.canvas().with_y(rect.top, rect.bottom);
        let mut list = DrawList::default();
        let unit = match self.clock {
            Clock::Cycles => "Cycles",
            Clock::Nanoseconds => "Time from the first event",
        };
        list.label(
            unit,
            rect.with_x(rect.left + self.px(8.0), canvas.left),
            Font::Caption,
            Align::Left,
            theme.weak_text,
        );
        list.fill(rect.with_y(rect.bottom - 1.0, rect.bottom), theme.line);

        let readout = self
            .axis
            .measure
            .map(|(from, to)| self.draw_readout(from, to, &scale, canvas, &mut list));
        let step = self.grid_step(&scale);
        for time in self.grid_times(&scale) {
            let x = scale.px_from_time(time);
            let text = self.grid_label(time - self.origin, step);
            let label = canvas.with_x(x + self.px(5.0), x + self.px(5.0) + self.text_width(&text));
            if readout
                .is_none_or(|readout| readout.intersection(label.grown(self.px(5.0))).is_empty())
            {
                list.fill(
                    Rect::new(x, canvas.top + self.px(6.0), x + 1.0, canvas.bottom),
                    theme.line,
                );
                if label.right <= canvas.right {
                    list.label(
                        text,
                        label.with_x(label.left, canvas.right),
                        Font::Caption,
                        Align::Left,
                        theme.weak_text,
                    );
                }
            }
        }
        list
    }

    pub(super) fn draw_grid(&self, scale: &Scale, list: &mut DrawList) {
        let canvas = self.canvas();
        for x in self.grid_times(scale).map(|time| scale.px_from_time(time)) {
            list.fill_backdrop(canvas.with_x(x, x + 1.0), self.theme.grid);
        }
    }

    pub(super) fn draw_measured_band(&self, scale: &Scale, list: &mut DrawList) {
        let Some((from, to)) = self.axis.measure else {
            return;
        };
        let canvas = self.canvas();
        let Span { start, end } = Span::between(from, to);
        let [left, right] = [start, end].map(|time| scale.px_from_time(time));
        list.fill(
            canvas.with_x(left, right).intersection(canvas),
            self.theme.strong_text.with_alpha(0.14),
        );
        for x in [left, right] {
            list.fill(
                canvas.with_x(x, x + self.px(1.0)).intersection(canvas),
                self.theme.strong_text,
            );
        }
    }

    /// An arrow over the measured span with its length on it. Returns the room that these take.
    fn draw_readout(
        &self,
        from: Time,
        to: Time,
        scale: &Scale,
        ruler: Rect,
        list: &mut DrawList,
    ) -> Rect {
        let Span { start, end } = Span::between(from, to);
        let text = match self.clock {
            Clock::Cycles => format::cycles_and_time(end - start, self.cycles_hz),
            clock => format::duration(end - start, clock),
        };
        let [left, right] =
            [start, end].map(|time| scale.px_from_time(time).clamp(ruler.left, ruler.right));
        let width = self.text_width(&text) + self.px(12.0);
        let pill_left = ((left + right - width) / 2.0)
            .min(ruler.right - width)
            .max(ruler.left)
            .round();
        let pill = Rect::new(
            pill_left,
            ruler.top + self.px(2.0),
            pill_left + width,
            ruler.bottom - self.px(3.0),
        );
        let accent = self.theme.accent;
        let y = pill.middle_y();
        let barb = self.px(4.0);
        for (tip, tail, inwards) in [(left, pill.left, barb), (right, pill.right, -barb)] {
            if (tail - tip) / inwards > 1.0 {
                list.stroke([[tip + 1.0, y], [tail, y]], self.pixels_per_point, accent);
                list.stroke(
                    [
                        [tip + inwards, y - barb],
                        [tip, y],
                        [tip + inwards, y + barb],
                    ],
                    self.pixels_per_point,
                    accent,
                );
            }
        }
        list.fill(pill, accent);
        list.label(text, pill, Font::Code, Align::Centre, accent.legible_text());
        ruler.with_x(left.min(pill.left), right.max(pill.right))
    }

    /// In the largest unit that needs at most one decimal.
    fn grid_label(&self, ticks: Ticks, step: i64) -> String {
        let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "µs")];
        let (size, unit) = units
            .into_iter()
            .find(|&(size, _)| 10 * step >= size)
            .unwrap_or((1, "ns"));
        let sign = if ticks.0 < 0 { "-" } else { "" };
        let length = ticks.0.abs();
        match self.clock {
            Clock::Cycles => format::grouped(ticks.0),
            Clock::Nanoseconds if step < size => {
                format!(
                    "{sign}{}.{} {unit}",
                    format::grouped(length / size),
                    length % size * 10 / size
                )
            }
            Clock::Nanoseconds => format!("{} {unit}", format::grouped(ticks.0 / size)),
        }
    }

    /// The least round step that leaves room for its labels.
    fn grid_step(&self, scale: &Scale) -> i64 {
        let room = |step| {
            (self.text_width(&self.grid_label(scale.span().end - self.origin, step))
                + self.px(24.0))
            .max(self.px(MIN_STEP_POINTS))
        };
        let least = f64::from(self.px(MIN_STEP_POINTS)) * scale.ticks_per_px();
        let steps = (0..18)
            .flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)))
            .skip_while(|&step| (step as f64) < least);
        { steps }
            .find(|&step| step as f64 >= f64::from(room(step)) * scale.ticks_per_px())
            .unwrap_or(10_i64.pow(17))
    }

    /// Round times from the origin.
    fn grid_times(&self, scale: &Scale) -> impl Iterator<Item = Time> {
        let span = scale.span();
        let step = self.grid_step(scale);
        let first = (span.start - self.origin).0;
        let end = (span.end - self.origin).0;
        let left = self.canvas().left;
        let times = (first.div_euclid(step)..=end / step)
            .map(move |multiple| self.origin + Ticks(multiple * step));
        times.filter(move |&time| scale.px_from_time(time) >= left)
    }
}
