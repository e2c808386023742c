//! Turning buckets into the cells of a strip: the class with most time, shaded by how busy the pixel is.

use std::ops::Range;

use crate::draw::{Cell, Color, Theme};
use crate::trace::{Buckets, Busy, CLASSES, Node, Span};

/// The shade of a pixel that holds anything at all, so that one event in a million stays visible.
const FAINTEST: f32 = 0.3;

/// The sums of one pixel column.
#[derive(Clone, Copy, Default)]
struct Pixel {
    total: u64,
    /// The greatest time of any class, above 4 bits that name that class.
    leader: u64,
    /// The same, without the waiting class.
    working_leader: u64,
    waiting: u64,
}

const CLASS_BITS: u32 = CLASSES.ilog2();

pub struct Palette<'a> {
    pub classes: &'a [Color; CLASSES],
    pub waiting_class: Option<usize>,
    pub theme: &'a Theme,
}

/// Room that one thread reuses from row to row.
#[derive(Default)]
pub struct Shader {
    ranges: Vec<Range<u32>>,
    running: Vec<u64>,
    pixels: Vec<Pixel>,
    counts: Vec<u64>,
    stalled: Vec<u64>,
    union: Vec<u64>,
}

impl Shader {
    /// Fills `front`, and returns the columns from the first that holds anything to the last.
    ///
    /// With `back`, the stalled share of a pixel shows there, dimmed, above its working share.
    /// Without, the two are mixed.
    pub fn shade(
        &mut self,
        node: &Node,
        buckets: &Buckets,
        columns: &[Span],
        palette: &Palette<'_>,
        front: &mut [Cell],
        mut back: Option<&mut [Cell]>,
    ) -> Range<usize> {
        if buckets.class_ticks().next().is_none() && buckets.counts().iter().all(|&count| count == 0) {
            return 0..0;
        }
        self.add_up(node, buckets, columns, palette.waiting_class);
        let theme = palette.theme;
        let color_of = |leader: u64| palette.classes[leader as usize % CLASSES];
        let lanes = if node.busy == Busy::Union { 1.0 } else { node.lanes as f32 };
        let (mut first, mut end) = (columns.len(), 0);
        for (column, pixel) in self.pixels.iter().enumerate() {
            if pixel.total == 0 && self.counts[column] == 0 {
                continue;
            }
            (first, end) = (first.min(column), column + 1);
            let busy = if node.busy == Busy::Union { self.union[column] } else { pixel.total };
            let capacity = columns[column].length().0 as f32 * lanes;
            let shade = FAINTEST + (1.0 - FAINTEST) * (busy as i64 as f32 / capacity).min(1.0);
            // Events of no length leave no time to choose a class by.
            let color = if pixel.total == 0 { theme.weak_text } else { color_of(pixel.leader) };
            let stalled =
                self.stalled[column].max(pixel.waiting) as i64 as f32 / pixel.total.max(1) as i64 as f32;
            // Dimming and shading both fade towards the background, and together could hide a pixel.
            let dimmed = (shade * Theme::STALLED_SHARE).max(FAINTEST);
            front[column] = match &mut back {
                Some(back) => {
                    back[column] = Cell::new(color.over(theme.background, dimmed), 1.0);
                    let working = if pixel.total == 0 { color } else { color_of(pixel.working_leader) };
                    Cell::new(working.over(theme.background, shade), 1.0 - stalled)
                }
                None => Cell::new(color.over(theme.background, shade + (dimmed - shade) * stalled), 1.0),
            };
        }
        first.min(end)..end
    }

    fn add_up(&mut self, node: &Node, buckets: &Buckets, columns: &[Span], waiting_class: Option<usize>) {
        // A clock offset moves columns off the grid of buckets, but by the same for all of them.
        let position = |time| buckets.position_of(time - node.offset) as u32;
        self.ranges.clear();
        self.ranges.extend(columns.iter().map(|span| position(span.start)..position(span.end)));
        self.pixels.clear();
        self.pixels.resize(columns.len(), Pixel::default());
        for (class, ticks) in buckets.class_ticks() {
            let is_waiting = Some(class) == waiting_class;
            for (pixel, ticks) in self.pixels.iter_mut().zip(sums(ticks, &self.ranges, &mut self.running)) {
                let ranked = ticks.min(u64::MAX >> CLASS_BITS) << CLASS_BITS | class as u64;
                pixel.total = pixel.total.wrapping_add(ticks);
                pixel.leader = pixel.leader.max(ranked);
                if is_waiting {
                    pixel.waiting = ticks;
                } else {
                    pixel.working_leader = pixel.working_leader.max(ranked);
                }
            }
        }
        let mut collect = |values, out: &mut Vec<u64>| {
            out.clear();
            out.extend(sums(values, &self.ranges, &mut self.running));
        };
        collect(buckets.counts(), &mut self.counts);
        collect(buckets.stalled_ticks(), &mut self.stalled);
        if node.busy == Busy::Union {
            collect(buckets.union_ticks(), &mut self.union);
        }
    }
}

/// The sum of `values` over each range. Running totals spare a branch on each range's length.
fn sums<'a>(
    values: &[u64],
    ranges: &'a [Range<u32>],
    running: &'a mut Vec<u64>,
) -> impl Iterator<Item = u64> + use<'a> {
    running.clear();
    running.push(0);
    let mut total = 0_u64;
    running.extend(values.iter().map(|&value| {
        total = total.wrapping_add(value);
        total
    }));
    ranges.iter().map(|range| running[range.end as usize].wrapping_sub(running[range.start as usize]))
}
