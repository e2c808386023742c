//! One trip through a loop: the SIMD's pipes and other waves above, and its instructions below.

use std::cmp::Reverse;
use std::ops::Range;

use super::colors::cause_color;
use crate::analysis::thread::iteration::{Iteration, Moment};
use crate::analysis::thread::limiter::cause::Cause;
use crate::draw::{Align, Color, DrawList, Font, Rect, Theme};
use crate::isa::Pipe;
use crate::text::format::grouped;
use crate::trace::thread::Isa;
use crate::view::time_area::whole_px;
use crate::view::value_axis::round_step;

/// In points.
pub const ITERATION_GUTTER: f32 = 230.0;
pub const READABLE_RUN_HEIGHT: f32 = 15.0;
const RULER_HEIGHT: f32 = 18.0;
const STRIP_HEIGHT: f32 = 18.0;
const STRIP_GAP: f32 = 3.0;
const LABEL_HEIGHT: f32 = 12.0;
const LEAST_TICK_DISTANCE: f32 = 70.0;

/// What lies under the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IterationPick {
    Moment(usize),
    Line(usize),
}

pub struct IterationScene<'a> {
    pub iteration: &'a Iteration,
    pub isa: &'a Isa,
    pub selected_row: Option<usize>,
    pub theme: &'a Theme,
    pub area: Rect,
    pub pixels_per_point: f32,
    /// The run of instructions at the top, which may be fractional. `None` fits all of them.
    pub top_run: Option<f64>,
}

impl IterationScene<'_> {
    /// Where the runs of instructions lie.
    pub fn plot(&self) -> Rect {
        let strips = self.pipes().len() + 1;
        let top = self.strip(strips).top + self.px(STRIP_GAP);
        self.strip(0)
            .with_y(top, (self.area.bottom - self.px(4.0)).max(top + 1.0))
    }

    pub fn pick(&self, [x, y]: [f32; 2]) -> Option<IterationPick> {
        let plot = self.plot();
        if y < plot.top {
            let moments = self.iteration.beside.moments.len();
            let moment = ((x - plot.left) / plot.width() * moments as f32) as usize;
            return (x >= plot.left && moment < moments).then_some(IterationPick::Moment(moment));
        }
        let run = self.iteration.runs.get(
            (self.top_run.unwrap_or(0.0) + f64::from((y - plot.top) / self.run_height())) as usize,
        )?;
        let has_begun = |&line: &usize| self.x_of(self.iteration.lines[line].start.median) <= x;
        Some(IterationPick::Line(
            run.clone().rfind(has_begun).unwrap_or(run.start),
        ))
    }

    pub fn draw(&self, hovered: Option<IterationPick>) -> DrawList {
        let mut list = DrawList::default();
        for bubble in &self.iteration.beside.bubbles {
            let band = Rect::new(
                self.x_of(bubble.cycles.start),
                self.strip(0).top,
                self.x_of(bubble.cycles.end),
                self.plot().bottom,
            );
            list.fill_backdrop(band, self.theme.error.over(self.theme.background, 0.13));
        }
        self.draw_ruler(&mut list);
        self.draw_strips(&mut list);
        for index in self.runs_in_view() {
            self.draw_run(index, hovered, &mut list);
        }
        self.draw_names(&mut list);
        list
    }

    fn px(&self, points: f32) -> f32 {
        whole_px(points, self.pixels_per_point)
    }

    fn pipes(&self) -> &'static [Pipe] {
        if self.iteration.beside.pipe() == Pipe::Matrix {
            &[Pipe::Matrix, Pipe::Valu]
        } else {
            &[Pipe::Valu]
        }
    }

    fn strip(&self, nth: usize) -> Rect {
        let top =
            self.area.top + self.px(RULER_HEIGHT) + nth as f32 * self.px(STRIP_HEIGHT + STRIP_GAP);
        Rect::new(
            self.area.left + self.px(ITERATION_GUTTER),
            top,
            self.area.right - self.px(4.0),
            top + self.px(STRIP_HEIGHT),
        )
    }

    fn x_of(&self, cycle: u32) -> f32 {
        let strip = self.strip(0);
        let share = cycle as f32 / self.iteration.cycles.median.max(1) as f32;
        (strip.left + strip.width() * share.min(1.0)).round()
    }

    fn run_height(&self) -> f32 {
        let readable = self.px(READABLE_RUN_HEIGHT);
        match self.top_run {
            Some(_) => readable,
            None => readable.min(self.plot().height() / self.iteration.runs.len() as f32),
        }
    }

    fn runs_in_view(&self) -> Range<usize> {
        let top = self.top_run.unwrap_or(0.0);
        let end = (top + f64::from(self.plot().height() / self.run_height())).ceil() as usize;
        top as usize..end.min(self.iteration.runs.len())
    }

    /// At least a pixel high.
    fn band_of(&self, run: usize) -> Rect {
        let plot = self.plot();
        let top = plot.top + (run as f64 - self.top_run.unwrap_or(0.0)) as f32 * self.run_height();
        plot.with_y(
            top.round(),
            (top + self.run_height()).round().max(top.round() + 1.0),
        )
        .intersection(plot)
    }

    fn name_room(&self, band: Rect) -> Rect {
        band.with_x(self.area.left + self.px(8.0), band.left - self.px(6.0))
    }

    fn draw_ruler(&self, list: &mut DrawList) {
        let theme = self.theme;
        let cycles = self.iteration.cycles.median;
        let ruler = self.strip(0).with_y(self.area.top, self.strip(0).top);
        let step = round_step(f64::from(
            cycles as f32 * self.px(LEAST_TICK_DISTANCE) / ruler.width().max(1.0),
        ));
        list.label(
            "Cycles",
            self.name_room(ruler),
            Font::Caption,
            Align::Left,
            theme.weak_text,
        );
        for cycle in (0..cycles).step_by(step) {
            let x = self.x_of(cycle);
            list.fill_backdrop(
                Rect::new(x, ruler.top, x + 1.0, self.plot().bottom),
                theme.grid,
            );
            list.label(
                grouped(cycle),
                ruler.with_x(x + self.px(4.0), ruler.right),
                Font::Caption,
                Align::Left,
                theme.weak_text,
            );
        }
    }

    fn draw_strips(&self, list: &mut DrawList) {
        let theme = self.theme;
        let beside = &self.iteration.beside;
        for (nth, &pipe) in self.pipes().iter().enumerate() {
            let color = cause_color(theme, Cause::of_pipe(pipe));
            let name = format!("{}: this wave, and others", pipe.title());
            self.draw_strip(nth, &name, list, |moment| {
                vec![
                    (moment.own_busy[pipe], color),
                    (moment.others_busy[pipe], theme.stalled(color)),
                ]
            });
        }
        let most_waves = beside
            .moments
            .iter()
            .map(|moment| moment.others.iter().sum::<f64>())
            .fold(0.0, f64::max);
        let name = if most_waves > 0.0 {
            "What the SIMD's other waves do"
        } else {
            "The SIMD has no other wave"
        };
        self.draw_strip(self.pipes().len(), name, list, |moment| {
            let present = Cause::ALL
                .into_iter()
                .zip(moment.others)
                .filter(|&(_, waves)| waves > 0.0);
            present
                .map(|(cause, waves)| ((waves / most_waves) as f32, cause_color(theme, cause)))
                .collect()
        });
    }

    /// `layers_of` gives shares of the strip's height, from the bottom up.
    fn draw_strip(
        &self,
        nth: usize,
        name: &str,
        list: &mut DrawList,
        layers_of: impl Fn(&Moment) -> Vec<(f32, Color)>,
    ) {
        let strip = self.strip(nth);
        let moments = &self.iteration.beside.moments;
        let edge = |moment: usize| {
            (strip.left + strip.width() * moment as f32 / moments.len() as f32).round()
        };
        let y_of = |share: f32| (strip.bottom - strip.height() * share.min(1.0)).round();
        list.label(
            name,
            self.name_room(strip),
            Font::Caption,
            Align::Left,
            self.theme.text,
        );
        list.fill(
            strip.with_y(strip.bottom, strip.bottom + 1.0),
            self.theme.line,
        );
        for (index, moment) in moments.iter().enumerate() {
            let mut below = 0.0;
            for (share, color) in layers_of(moment) {
                list.fill(
                    Rect::new(
                        edge(index),
                        y_of(below + share),
                        edge(index + 1),
                        y_of(below),
                    ),
                    color,
                );
                below += share;
            }
        }
    }

    fn draw_run(&self, index: usize, hovered: Option<IterationPick>, list: &mut DrawList) {
        let theme = self.theme;
        let run = self.iteration.runs[index].clone();
        let lines = &self.iteration.lines[run.clone()];
        let band = self.band_of(index);
        let whole_row = band.with_x(self.area.left, band.right);
        if lines.iter().any(|line| Some(line.row) == self.selected_row) {
            list.fill_backdrop(whole_row, theme.selected(theme.highlight));
        } else if matches!(hovered, Some(IterationPick::Line(line)) if run.contains(&line)) {
            list.fill_backdrop(whole_row, theme.hovered);
        }
        let spread = band.with_x(
            self.x_of(lines[0].start.low),
            self.x_of(lines[0].start.high),
        );
        let middle = band.middle_y().floor();
        list.fill_backdrop(
            spread.with_y(middle, middle + 1.0),
            theme.weak_text.over(theme.background, 0.35),
        );
        let margin = (band.height() / 6.0).floor();
        // A bar is seen whatever the number of runs.
        let bar = band.with_y(
            band.top + margin,
            (band.bottom - margin).max(band.top + self.px(2.0)),
        );
        for line in lines {
            let color = cause_color(theme, line.cause);
            let accepted = line.start.median + line.stall;
            let end = (line.start.median + line.length.median).max(accepted + line.held);
            let left = self.x_of(accepted);
            list.fill(
                bar.with_x(self.x_of(line.start.median), left),
                color.over(theme.background, 0.55),
            );
            list.fill(
                bar.with_x(left, (self.x_of(end) - 1.0).max(left + 1.0)),
                color,
            );
        }
    }

    /// Where runs are thinner than a name, the longest get theirs.
    fn draw_names(&self, list: &mut DrawList) {
        let Iteration { lines, runs, .. } = self.iteration;
        let plot = self.plot();
        let height = self.px(LABEL_HEIGHT);
        let mut by_length = Vec::from_iter(self.runs_in_view());
        by_length.sort_by_cached_key(|&run| {
            Reverse(
                lines[runs[run].clone()]
                    .iter()
                    .map(|line| u64::from(line.length.median))
                    .sum::<u64>(),
            )
        });
        let mut taken = Vec::<f32>::new();
        for index in by_length {
            let band = self.band_of(index);
            let y = band
                .middle_y()
                .max(plot.top + height / 2.0)
                .min(plot.bottom - height / 2.0);
            if taken.iter().any(|other| (other - y).abs() < height) {
                continue;
            }
            taken.push(y);
            let run = &runs[index];
            let first = &self.isa.rows()[lines[run.start].row];
            let times = if run.len() > 1 {
                format!("{}× ", run.len())
            } else {
                String::new()
            };
            let room = self.name_room(band.with_y(y - height / 2.0 - 1.0, y + height / 2.0 + 1.0));
            list.label(
                format_args!("{} {times}{:.60}", first.line, first.mnemonic()),
                room,
                Font::Code,
                Align::Left,
                self.theme.text,
            );
        }
    }
}
