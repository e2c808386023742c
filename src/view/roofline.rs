//! The roofline chart: operations a second against operations a byte, both on log scales.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::f32::consts::TAU;

use rustc_hash::FxHashSet;

use super::arrows::arrowhead;
use super::time_area::whole_px;
use crate::analysis::roofline::{Ceiling, Point, Roofline};
use crate::draw::{Align, Color, DrawList, Font, Rect, Theme};
use crate::text::format;
use crate::text::names::clipped;

/// In points.
const LEFT_MARGIN: f32 = 92.0;
const BOTTOM_MARGIN: f32 = 22.0;
const LABEL_HEIGHT: f32 = 14.0;
const RADII: [f32; 2] = [2.5, 9.0];
const MOST_LABELS: usize = 14;
const LONGEST_LABEL: usize = 44;
/// Further points are squares, which cost far less to draw.
const MOST_DISCS: usize = 400;
/// The least and the greatest width of a window, in powers of ten.
const WIDTHS: [f64; 2] = [0.05, 24.0];

/// What is in view, in powers of ten: along x, then along y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogWindow {
    pub low: [f64; 2],
    pub high: [f64; 2],
}

impl LogWindow {
    /// Around all points, and the corners where ceilings meet.
    pub fn around(chart: &Roofline) -> Self {
        let mut places = Vec::from_iter(chart.points.iter().map(place_of));
        let peaks = chart
            .ceilings
            .iter()
            .filter(|ceiling| !ceiling.is_bandwidth);
        for peak in peaks {
            let bandwidths = chart.ceilings.iter().filter(|ceiling| ceiling.is_bandwidth);
            places.extend(
                bandwidths
                    .map(|bandwidth| [(peak.rate / bandwidth.rate).log10(), peak.rate.log10()]),
            );
        }
        let edge = |pick: fn(f64, f64) -> f64, margins: [f64; 2]| {
            [0, 1].map(|axis| {
                places
                    .iter()
                    .map(|place| place[axis])
                    .reduce(pick)
                    .unwrap_or(0.0)
                    + margins[axis]
            })
        };
        Self {
            low: edge(f64::min, [-0.4, -0.35]),
            high: edge(f64::max, [0.7, 0.45]),
        }
    }

    /// `anchor` holds still. It is in fractions of the window, as is a pan.
    pub fn zoomed(self, factor: f64, anchor: [f64; 2]) -> Self {
        let mut zoomed = self;
        for (axis, fraction) in anchor.into_iter().enumerate() {
            let width = self.high[axis] - self.low[axis];
            let new_width = (width / factor).clamp(WIDTHS[0], WIDTHS[1]);
            zoomed.low[axis] += (width - new_width) * fraction;
            zoomed.high[axis] = zoomed.low[axis] + new_width;
        }
        zoomed
    }

    pub fn panned(self, by: [f64; 2]) -> Self {
        let shifted = |edges: [f64; 2]| {
            [0, 1].map(|axis| edges[axis] + by[axis] * (self.high[axis] - self.low[axis]))
        };
        Self {
            low: shifted(self.low),
            high: shifted(self.high),
        }
    }
}

fn place_of(point: &Point) -> [f64; 2] {
    [point.flops_per_byte.log10(), point.flops_per_s.log10()]
}

pub fn group_color(theme: &Theme, group: usize) -> Color {
    theme.kernels[group % theme.kernels.len()]
}

#[derive(Clone, Copy)]
pub struct Dot {
    /// A position among the chart's points.
    pub point: usize,
    pub centre: [f32; 2],
    radius: f32,
}

pub struct RooflineScene<'a> {
    pub chart: &'a Roofline,
    window: LogWindow,
    theme: &'a Theme,
    area: Rect,
    /// `area` without the figures of the axes.
    pub plot: Rect,
    pixels_per_point: f32,
    /// Those in view, the costliest first.
    pub dots: Vec<Dot>,
}

impl<'a> RooflineScene<'a> {
    /// `hidden` are positions among the chart's groups.
    pub fn new(
        chart: &'a Roofline,
        window: LogWindow,
        hidden: &BTreeSet<usize>,
        theme: &'a Theme,
        area: Rect,
        pixels_per_point: f32,
    ) -> Self {
        let px = |points| whole_px(points, pixels_per_point);
        let plot = Rect::new(
            area.left + px(LEFT_MARGIN),
            area.top,
            area.right.max(area.left + px(LEFT_MARGIN + 1.0)),
            (area.bottom - px(BOTTOM_MARGIN)).max(area.top + 1.0),
        );
        let mut scene = Self {
            chart,
            window,
            theme,
            area,
            plot,
            pixels_per_point,
            dots: Vec::new(),
        };
        let longest = chart
            .points
            .iter()
            .map(|point| point.time_ns)
            .max()
            .unwrap_or(0)
            .max(1);
        let shown = chart
            .points
            .iter()
            .enumerate()
            .filter(|(_, point)| !hidden.contains(&point.group));
        let mut dots = Vec::from_iter(shown.map(|(position, point)| Dot {
            point: position,
            centre: scene.px_of(place_of(point)),
            // The area of a dot follows its time.
            radius: pixels_per_point
                * (RADII[1] * (point.time_ns as f32 / longest as f32).sqrt()).max(RADII[0]),
        }));
        dots.retain(|dot| plot.contains(dot.centre));
        dots.sort_by_key(|dot| Reverse(chart.points[dot.point].time_ns));
        let mut taken = FxHashSet::default();
        dots.retain(|dot| taken.insert(dot.centre.map(|px| px as i32)));
        scene.dots = dots;
        scene
    }

    /// The nearest point that is close enough.
    pub fn pick(&self, at: [f32; 2]) -> Option<usize> {
        let distance = |dot: &Dot| (dot.centre[0] - at[0]).hypot(dot.centre[1] - at[1]);
        let near = self
            .dots
            .iter()
            .filter(|dot| distance(dot) <= dot.radius + self.px(4.0));
        near.min_by(|left, right| distance(left).total_cmp(&distance(right)))
            .map(|dot| dot.point)
    }

    pub fn draw(&self, hovered: Option<usize>) -> DrawList {
        let mut list = DrawList::default();
        self.draw_axes(&mut list);
        let mut labels = Labels {
            scene: self,
            taken: Vec::new(),
        };
        labels.taken.extend(
            self.dots
                .iter()
                .take(MOST_DISCS)
                .map(|dot| square(dot.centre, dot.radius)),
        );
        for ceiling in &self.chart.ceilings {
            self.draw_ceiling(ceiling, &mut labels, &mut list);
        }
        for (rank, dot) in self.dots.iter().enumerate().rev() {
            let color = group_color(self.theme, self.chart.points[dot.point].group);
            if rank < MOST_DISCS {
                let rim = if hovered == Some(dot.point) {
                    self.theme.strong_text
                } else {
                    self.theme.background
                };
                disc(
                    dot.centre,
                    dot.radius + self.pixels_per_point,
                    rim,
                    &mut list,
                );
                disc(dot.centre, dot.radius, color, &mut list);
            } else {
                list.fill(square(dot.centre, self.px(1.5)), color);
            }
        }
        self.draw_arrows(&mut list);
        let mut named = FxHashSet::default();
        for dot in self.dots.iter().take(4 * MOST_LABELS) {
            let name = &self.chart.points[dot.point].name;
            if named.len() < MOST_LABELS
                && !named.contains(name)
                && labels.add(
                    &clipped(name, LONGEST_LABEL),
                    dot.centre,
                    dot.radius,
                    self.theme.text,
                    &mut list,
                )
            {
                named.insert(name);
            }
        }
        list
    }

    fn px(&self, points: f32) -> f32 {
        whole_px(points, self.pixels_per_point)
    }

    fn px_of(&self, place: [f64; 2]) -> [f32; 2] {
        let LogWindow { low, high } = self.window;
        let [x, y] =
            [0, 1].map(|axis| ((place[axis] - low[axis]) / (high[axis] - low[axis])) as f32);
        [
            self.plot.left + x * self.plot.width(),
            self.plot.bottom - y * self.plot.height(),
        ]
    }

    /// Round values along an axis, at least `spacing` pixels apart.
    fn ticks(&self, axis: usize, spacing: f32) -> Vec<f64> {
        let low = self.window.low[axis];
        let high = self.window.high[axis];
        let px_per_decade = f64::from([self.plot.width(), self.plot.height()][axis]) / (high - low);
        let digits: &[f64] = match px_per_decade / f64::from(spacing) {
            22.0.. => &[1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0],
            3.4.. => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let stride = (f64::from(spacing) / px_per_decade).ceil() as i32;
        let decades =
            (low.floor() as i32..=high.ceil() as i32).filter(|decade| decade % stride.max(1) == 0);
        let values =
            decades.flat_map(|decade| digits.iter().map(move |digit| digit * 10_f64.powi(decade)));
        values
            .filter(|value| (low..=high).contains(&value.log10()))
            .collect()
    }

    fn draw_axes(&self, list: &mut DrawList) {
        let plot = self.plot;
        let theme = self.theme;
        let below = self.area.with_y(plot.bottom, self.area.bottom);
        list.label(
            "FLOP/byte",
            below.with_x(self.area.left, plot.left - self.px(26.0)),
            Font::Caption,
            Align::Right,
            theme.weak_text,
        );
        for value in self.ticks(0, self.px(56.0)) {
            let x = self.px_of([value.log10(), 0.0])[0].round();
            list.fill_backdrop(plot.with_x(x, x + 1.0), theme.grid);
            list.label(
                format::compact(value),
                below.with_x(x - self.px(40.0), x + self.px(40.0)),
                Font::Caption,
                Align::Centre,
                theme.weak_text,
            );
        }
        for value in self.ticks(1, self.px(24.0)) {
            let y = self.px_of([0.0, value.log10()])[1].round();
            list.fill_backdrop(plot.with_y(y, y + 1.0), theme.grid);
            let room = Rect::new(
                self.area.left,
                y - self.px(8.0),
                plot.left - self.px(6.0),
                y + self.px(8.0),
            );
            list.label(
                format::rate(value, "FLOP/s"),
                room,
                Font::Caption,
                Align::Right,
                theme.weak_text,
            );
        }
        list.fill_backdrop(plot.with_y(plot.bottom, plot.bottom + 1.0), theme.line);
        list.fill_backdrop(plot.with_x(plot.left - 1.0, plot.left), theme.line);
    }

    /// A bandwidth rises to the highest peak, and a peak begins at the highest bandwidth.
    fn draw_ceiling(&self, ceiling: &Ceiling, labels: &mut Labels<'_>, list: &mut DrawList) {
        let LogWindow { low, high } = self.window;
        let level = ceiling.rate.log10();
        let crossing = self
            .chart
            .ceilings
            .iter()
            .filter(|other| other.is_bandwidth != ceiling.is_bandwidth);
        let highest = crossing.map(|other| other.rate.log10()).reduce(f64::max);
        let ends = if ceiling.is_bandwidth {
            let top = highest.map_or(high[1], |peak| peak.min(high[1]));
            [low[0].max(low[1] - level), high[0].min(top - level)].map(|x| [x, x + level])
        } else if (low[1]..=high[1]).contains(&level) {
            [
                highest.map_or(low[0], |bandwidth| low[0].max(level - bandwidth)),
                high[0],
            ]
            .map(|x| [x, level])
        } else {
            return;
        };
        if ends[0][0] >= ends[1][0] {
            return;
        }
        let [from, to] = ends.map(|end| self.px_of(end));
        list.stroke(
            [from, to],
            1.4 * self.pixels_per_point,
            self.theme.weak_text,
        );
        let text = format!(
            "{} {}",
            ceiling.name,
            format::rate(
                ceiling.rate,
                if ceiling.is_bandwidth {
                    "B/s"
                } else {
                    "FLOP/s"
                }
            )
        );
        let shares: &[f32] = if ceiling.is_bandwidth {
            &[0.5, 0.65, 0.35, 0.8, 0.2, 0.95]
        } else {
            &[1.0, 0.75, 0.5, 0.25]
        };
        let anchors = shares
            .iter()
            .map(|share| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share));
        labels.add_above(&text, anchors, list);
    }

    fn draw_arrows(&self, list: &mut DrawList) {
        let dot_of = |point: usize| {
            self.dots
                .iter()
                .take(MOST_DISCS)
                .find(|dot| dot.point == point)
        };
        for &[from, to] in &self.chart.arrows {
            let (Some(from), Some(to)) = (dot_of(from), dot_of(to)) else {
                continue;
            };
            let offset = [0, 1].map(|axis| to.centre[axis] - from.centre[axis]);
            let length = offset[0].hypot(offset[1]);
            if length > from.radius + to.radius {
                let direction = offset.map(|part| part / length);
                let at = |distance: f32| {
                    [0, 1].map(|axis| from.centre[axis] + direction[axis] * distance)
                };
                let tip = at(length - to.radius);
                let width = 1.3 * self.pixels_per_point;
                list.stroke([at(from.radius), tip], width, self.theme.strong_text);
                arrowhead(
                    tip,
                    direction,
                    1.2 * self.pixels_per_point,
                    width,
                    self.theme.strong_text,
                    list,
                );
            }
        }
    }
}

/// Places labels where they cover no dot and no other label.
struct Labels<'a> {
    scene: &'a RooflineScene<'a>,
    taken: Vec<Rect>,
}

impl Labels<'_> {
    fn size_of(&self, text: &str) -> [f32; 2] {
        [
            self.scene.px(text.chars().count() as f32 * Font::ADVANCE),
            self.scene.px(LABEL_HEIGHT),
        ]
    }

    /// Beside a dot. Says whether there was room.
    fn add(
        &mut self,
        text: &str,
        centre: [f32; 2],
        radius: f32,
        color: Color,
        list: &mut DrawList,
    ) -> bool {
        let [width, height] = self.size_of(text);
        let gap = radius + self.scene.px(4.0);
        let [x, y] = centre;
        let corners = [
            [x + gap, y - height / 2.0],
            [x - gap - width, y - height / 2.0],
            [x + gap / 2.0, y + gap],
            [x - gap / 2.0 - width, y - gap - height],
        ];
        self.place(text, corners.into_iter(), color, list)
    }

    /// Above a line, and ending at one of some points on it.
    fn add_above(
        &mut self,
        text: &str,
        anchors: impl Iterator<Item = [f32; 2]>,
        list: &mut DrawList,
    ) {
        let [width, height] = self.size_of(text);
        let corners = anchors.map(|[x, y]| [x - width - 4.0, y - height - 1.0]);
        self.place(text, corners, self.scene.theme.weak_text, list);
    }

    fn place(
        &mut self,
        text: &str,
        corners: impl Iterator<Item = [f32; 2]>,
        color: Color,
        list: &mut DrawList,
    ) -> bool {
        let [width, height] = self.size_of(text);
        let mut rooms = corners.map(|[left, top]| {
            Rect::new(
                left.round(),
                top.round(),
                left.round() + width,
                top.round() + height,
            )
        });
        let is_free = |room: &Rect| {
            room.intersection(self.scene.plot) == *room
                && self
                    .taken
                    .iter()
                    .all(|other| other.intersection(*room).is_empty())
        };
        let Some(room) = rooms.find(is_free) else {
            return false;
        };
        self.taken.push(room);
        list.label(text, room, Font::Code, Align::Left, color);
        true
    }
}

fn square([x, y]: [f32; 2], radius: f32) -> Rect {
    Rect::new(x - radius, y - radius, x + radius, y + radius)
}

/// A ring so wide that it has no hole.
fn disc([x, y]: [f32; 2], radius: f32, color: Color, list: &mut DrawList) {
    const SEGMENTS: u8 = 16;
    let angles = (0..=SEGMENTS + 1).map(|segment| TAU * f32::from(segment) / f32::from(SEGMENTS));
    let ring = 0.4 * radius;
    list.stroke(
        angles.map(|angle| [x + ring * angle.cos(), y + ring * angle.sin()]),
        1.2 * radius,
        color,
    );
}
