//! Turning buckets into the cells of a strip: the class with most time, shaded by how busy the pixel is.

use std::ops::Range;

use crate::draw::{Cell, Color, Theme};
use crate::trace::{Buckets, Busy, CLASSES, Node, Span};

/// The shade of a pixel that holds anything at all, so that one event in a million stays visible.
const FAINTEST: f32 = 0.3;

const SHADES: usize = 64;

/// Stands in for a class where only events of no length leave no time to choose one by.
const NO_CLASS: usize = CLASSES;

pub struct Palette {
    /// For each class, from the background to its full colour.
    shades: [[Color; SHADES]; CLASSES + 1],
    waiting_class: Option<usize>,
}

impl Palette {
    pub fn new(classes: &[Color; CLASSES], waiting_class: Option<usize>, theme: &Theme) -> Self {
        let ramp = |color: Color| {
            std::array::from_fn(|step| color.over(theme.background, step as f32 / (SHADES - 1) as f32))
        };
        Self {
            shades: std::array::from_fn(|class| ramp(*classes.get(class).unwrap_or(&theme.weak_text))),
            waiting_class,
        }
    }

    #[inline]
    fn color(&self, class: usize, shade: f32) -> Color {
        self.shades[class][(shade * (SHADES - 1) as f32 + 0.5) as u8 as usize % SHADES]
    }
}

/// Ticks with their class in the low bits, where they change no shade, so that `max` picks a class.
#[derive(Clone, Copy, Default)]
struct Leader(f32);

impl Leader {
    #[inline]
    fn contest(&mut self, ticks: f32, class: usize) {
        let challenger = f32::from_bits(ticks.to_bits() & !(CLASSES as u32 - 1) | class as u32);
        self.0 = if ticks > self.0 { challenger } else { self.0 };
    }

    #[inline]
    fn class(self) -> usize {
        if self.0 > 0.0 { self.0.to_bits() as usize % CLASSES } else { NO_CLASS }
    }
}

/// Room that one thread reuses from row to row. Each list has a value for each pixel column, so that
/// the loops over them vectorise.
#[derive(Default)]
pub struct Shader {
    sums: ColumnSums,
    total: Vec<f32>,
    stalled: Vec<f32>,
    counts: Vec<f32>,
    union: Vec<f32>,
    leaders: Vec<Leader>,
    /// Without the waiting class.
    working_leaders: Vec<Leader>,
}

impl Shader {
    /// After [`Self::add_up`], fills `front`, and returns the columns from the first that holds anything to the last.
    ///
    /// With `back`, the stalled share of a pixel shows there, dimmed, above its working share.
    /// Without, the two are mixed.
    pub fn shade(
        &self,
        node: &Node,
        columns: &[Span],
        palette: &Palette,
        front: &mut [Cell],
        mut back: Option<&mut [Cell]>,
    ) -> Range<usize> {
        let (busy, lanes) = match node.busy {
            Busy::Union => (&self.union, 1.0),
            Busy::Mean => (&self.total, node.lanes as f32),
        };
        let is_filled = |&column: &usize| self.total[column] + self.counts[column] > 0.0;
        let first = (0..columns.len()).find(is_filled).unwrap_or(0);
        let end = (0..columns.len()).rfind(is_filled).map_or(0, |last| last + 1);
        for column in (first..end).filter(is_filled) {
            let capacity = columns[column].length().0 as f32 * lanes;
            let shade = FAINTEST + (1.0 - FAINTEST) * lesser(busy[column] / capacity, 1.0);
            let stalled = self.stalled[column] / greater(self.total[column], 1.0);
            // Dimming and shading both fade towards the background, and together could hide a pixel.
            let dimmed = greater(shade * Theme::STALLED_SHARE, FAINTEST);
            let class = self.leaders[column].class();
            front[column] = match &mut back {
                Some(back) => {
                    back[column] = Cell::full(palette.color(class, dimmed));
                    Cell::new(palette.color(self.working_leaders[column].class(), shade), 1.0 - stalled)
                }
                None => Cell::full(palette.color(class, shade + (dimmed - shade) * stalled)),
            };
        }
        first..end
    }

    /// Gives each column the class of the longest event that starts in it, or else that of the column before.
    pub fn recolor(&mut self, buckets: &Buckets, class_of: impl Fn(u32) -> Option<u32>) {
        let (mut name, mut class) = (None, None);
        for (column, &[start, end]) in self.sums.ranges.iter().enumerate() {
            if let Some(longest) = buckets.longest_of(start as usize..end as usize)
                && name.replace(longest.name) != Some(longest.name)
            {
                class = class_of(longest.name);
            }
            if let Some(class) = class {
                self.leaders[column].contest(1e30, class as usize);
                self.working_leaders[column] = self.leaders[column];
            }
        }
    }

    pub fn add_up(&mut self, node: &Node, buckets: &Buckets, columns: &[Span], palette: &Palette) {
        self.sums.aim(node, buckets, columns);
        self.counts.clone_from(self.sums.of(buckets.counts()));
        self.stalled.clone_from(self.sums.of(buckets.stalled_ticks()));
        if node.busy == Busy::Union {
            self.union.clone_from(self.sums.of(buckets.union_ticks()));
        }
        blank(&mut self.total, columns.len());
        blank(&mut self.leaders, columns.len());
        blank(&mut self.working_leaders, columns.len());
        for (class, ticks) in buckets.class_ticks() {
            let ticks = self.sums.of(ticks);
            let contest = |leaders: &mut [Leader]| {
                leaders.iter_mut().zip(ticks).for_each(|(leader, &ticks)| leader.contest(ticks, class));
            };
            self.total.iter_mut().zip(ticks).for_each(|(total, ticks)| *total += ticks);
            contest(&mut self.leaders);
            if Some(class) == palette.waiting_class {
                // rocprofv2 records no stall, yet its waits are no work either.
                self.stalled
                    .iter_mut()
                    .zip(ticks)
                    .for_each(|(stalled, &ticks)| *stalled = greater(*stalled, ticks));
            } else {
                contest(&mut self.working_leaders);
            }
        }
    }
}

fn blank<T: Clone + Default>(values: &mut Vec<T>, len: usize) {
    values.clear();
    values.resize(len, T::default());
}

// `f32::min` and `f32::max` cost several instructions to handle NaN, which cannot occur here.
#[inline]
fn lesser(left: f32, right: f32) -> f32 {
    if left < right { left } else { right }
}

#[inline]
fn greater(left: f32, right: f32) -> f32 {
    if left > right { left } else { right }
}

/// Adds up a value of the buckets for each pixel column.
#[derive(Default)]
struct ColumnSums {
    ranges: Vec<[u32; 2]>,
    running: Vec<u64>,
    sums: Vec<f32>,
}

impl ColumnSums {
    fn aim(&mut self, node: &Node, buckets: &Buckets, columns: &[Span]) {
        // A clock offset moves columns off the grid of buckets, but by the same for all of them.
        let position = |time| buckets.position_of(time - node.offset) as u32;
        self.ranges.clear();
        self.ranges.extend(columns.iter().map(|span| [span.start, span.end].map(position)));
    }

    /// Running totals spare a branch on how many buckets each column has.
    fn of(&mut self, values: &[u64]) -> &Vec<f32> {
        self.running.resize(values.len() + 1, 0);
        let mut total = 0_u64;
        for (running, &value) in self.running[1..].iter_mut().zip(values) {
            total = total.wrapping_add(value);
            *running = total;
        }
        let running = self.running.as_slice();
        let sum = |&[start, end]: &[u32; 2]| {
            running[end as usize].wrapping_sub(running[start as usize]).cast_signed() as f32
        };
        self.sums.clear();
        self.sums.extend(self.ranges.iter().map(sum));
        &self.sums
    }
}
