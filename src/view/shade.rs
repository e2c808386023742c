//! Turning buckets into the cells of a strip: the class with most time, shaded by how busy the
//! pixel is.

use std::ops::Range;

use multiversion::multiversion;

use super::columns::Window;
use crate::draw::{Cell, Color, Theme};
use crate::trace::{Buckets, Busy, CLASSES, Node};

/// The shade of a pixel that holds anything at all, so that one event in a million stays visible.
const FAINTEST: f32 = 0.3;

const SHADES: usize = 64;

/// Stands in for a class where only events of no length leave no time to choose one by.
const NO_CLASS: u32 = CLASSES as u32;

/// The place in a palette of a pixel that holds nothing.
const NOTHING: u32 = (NO_CLASS + 1) * SHADES as u32;

pub struct Palette {
    /// For each class, from the background to its full colour.
    cells: Vec<Cell>,
    waiting_class: Option<usize>,
}

impl Palette {
    pub fn new(classes: &[Color; CLASSES], waiting_class: Option<usize>, theme: &Theme) -> Self {
        let ramp = |color: &Color| -> [Cell; SHADES] {
            std::array::from_fn(|step| {
                Cell::full(color.over(theme.background, step as f32 / (SHADES - 1) as f32))
            })
        };
        let cells = classes
            .iter()
            .chain([&theme.weak_text])
            .flat_map(ramp)
            .chain([Cell::EMPTY]);
        Self {
            cells: cells.collect(),
            waiting_class,
        }
    }
}

#[inline(always)]
fn place_in_palette(leader: Leader, shade: f32, is_filled: bool) -> u32 {
    let place = leader.class() * SHADES as u32 + steps_of(shade, SHADES as u32 - 1);
    if is_filled { place } else { NOTHING }
}

/// Rounds a share of `steps`, which is one less than a power of two. A cast would not vectorise.
#[inline(always)]
fn steps_of(share: f32, steps: u32) -> u32 {
    (share * steps as f32 + (1 << 23) as f32).to_bits() & steps
}

/// The bits of ticks, which order as they do, with a class in the lowest. `max` then picks the
/// class with most time, and of equals the first.
#[derive(Clone, Copy, Default)]
struct Leader(u32);

impl Leader {
    const CLASS_BITS: u32 = CLASSES as u32 - 1;

    #[inline(always)]
    fn contest(&mut self, ticks: f32, class: usize) {
        self.0 = self
            .0
            .max((ticks.to_bits() | Self::CLASS_BITS) ^ class as u32);
    }

    #[inline(always)]
    fn class(self) -> u32 {
        if self.0 > Self::CLASS_BITS {
            !self.0 & Self::CLASS_BITS
        } else {
            NO_CLASS
        }
    }
}

/// Room that one thread reuses from row to row. Each list has a value for each place of a
/// [`Window`].
#[derive(Default)]
pub struct Shader {
    room: Vec<f32>,
    total: Vec<f32>,
    stalled: Vec<f32>,
    counts: Vec<f32>,
    union: Vec<f32>,
    leaders: Vec<Leader>,
    /// Without the waiting class.
    working_leaders: Vec<Leader>,
    /// Places in the palette.
    fronts: Vec<u32>,
    backs: Vec<u32>,
    /// How far up the front reaches, of 255.
    fills: Vec<u32>,
}

impl Shader {
    pub fn add_up(
        &mut self,
        node: &Node,
        buckets: &Buckets,
        window: &Window<'_>,
        palette: &Palette,
    ) {
        add_up(self, node.busy, buckets, window, palette.waiting_class);
    }

    /// Gives each column the class of the longest event that starts in it, or else that of the
    /// column before.
    pub fn recolor(
        &mut self,
        buckets: &Buckets,
        window: &Window<'_>,
        class_of: impl Fn(u32) -> Option<u32>,
    ) {
        let mut name = None;
        let mut class = None;
        for place in window.places() {
            if self.counts[place] > 0.0
                && let span = window.span_at(place)
                && let Some(longest) = buckets
                    .longest_of(buckets.position_of(span.start)..buckets.position_of(span.end))
                && name.replace(longest.name) != Some(longest.name)
            {
                class = class_of(longest.name);
            }
            if let Some(class) = class {
                self.leaders[place].contest(1e30, class as usize);
                self.working_leaders[place] = self.leaders[place];
            }
        }
    }

    /// After [`Self::add_up`], fills `front`, and returns the columns from the first that holds
    /// anything to the last.
    ///
    /// With `back`, the stalled share of a pixel shows there, dimmed, above its working share.
    /// Without, the two are mixed.
    pub fn shade(
        &mut self,
        node: &Node,
        window: &Window<'_>,
        palette: &Palette,
        front: &mut [Cell],
        back: Option<&mut [Cell]>,
    ) -> Range<usize> {
        choose_shades(self, node, window, back.is_some());
        let columns = window.columns.clone();
        let cell = |place: u32| palette.cells[place as usize];
        let fronts = front[columns.clone()].iter_mut().zip(window.places());
        let shown = match back {
            Some(back) => {
                for ((front, place), back) in fronts.zip(&mut back[columns.clone()]) {
                    *front = cell(self.fronts[place]).filled_to(self.fills[place] as u8);
                    *back = cell(self.backs[place]);
                }
                &back[columns.clone()]
            }
            None => {
                fronts.for_each(|(front, place)| *front = cell(self.fronts[place]));
                &front[columns.clone()]
            }
        };
        let is_filled = |cell: &Cell| *cell != Cell::EMPTY;
        let ends = shown
            .iter()
            .position(is_filled)
            .zip(shown.iter().rposition(is_filled));
        ends.map_or(0..0, |(first, last)| {
            columns.start + first..columns.start + last + 1
        })
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_up(
    shader: &mut Shader,
    busy: Busy,
    buckets: &Buckets,
    window: &Window<'_>,
    waiting_class: Option<usize>,
) {
    let Shader {
        room,
        total,
        stalled,
        counts,
        union,
        leaders,
        working_leaders,
        ..
    } = shader;
    let count = window.place_count();
    blank(room, count + 1);
    let unions = (busy == Busy::Union).then(|| (union, buckets.union_ticks()));
    for (sums, values) in [
        (counts, buckets.counts()),
        (stalled, buckets.stalled_ticks()),
    ]
    .into_iter()
    .chain(unions)
    {
        sums.resize(count, 0.0);
        for (own, sum) in sums.iter_mut().zip(window.sums(values, room)) {
            *own = sum;
        }
    }
    blank(total, count);
    blank(working_leaders, count);
    for (class, values) in buckets
        .class_ticks()
        .filter(|&(class, _)| Some(class) != waiting_class)
    {
        for ((total, leader), ticks) in total
            .iter_mut()
            .zip(working_leaders.iter_mut())
            .zip(window.sums(values, room))
        {
            *total += ticks;
            leader.contest(ticks, class);
        }
    }
    leaders.clone_from(working_leaders);
    if let Some((class, values)) = buckets
        .class_ticks()
        .find(|&(class, _)| Some(class) == waiting_class)
    {
        let places = total
            .iter_mut()
            .zip(leaders.iter_mut())
            .zip(shader.stalled.iter_mut());
        for (((total, leader), stalled), ticks) in places.zip(window.sums(values, room)) {
            *total += ticks;
            leader.contest(ticks, class);
            // rocprofv2 records no stall, yet its waits are no work either.
            *stalled = greater(*stalled, ticks);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn choose_shades(shader: &mut Shader, node: &Node, window: &Window<'_>, has_back: bool) {
    let count = window.place_count();
    let (busy, lanes) = match node.busy {
        Busy::Union => (&shader.union[..count], 1.0),
        Busy::Mean => (&shader.total[..count], node.lanes as f32),
    };
    let [total, stalled, counts] =
        [&shader.total, &shader.stalled, &shader.counts].map(|it| &it[..count]);
    let [leaders, working_leaders] =
        [&shader.leaders, &shader.working_leaders].map(|it| &it[..count]);
    let [fronts, backs, fills] =
        [&mut shader.fronts, &mut shader.backs, &mut shader.fills].map(|list| {
            list.resize(count, 0);
            &mut list[..count]
        });
    for (at, length) in (0..count).zip(window.lengths()) {
        let is_filled = total[at] + counts[at] > 0.0;
        let shade = FAINTEST + (1.0 - FAINTEST) * lesser(busy[at] / (length * lanes), 1.0);
        let stalled = lesser(stalled[at] / greater(total[at], 1.0), 1.0);
        // Dimming and shading both fade towards the background, and together could hide a pixel.
        let dimmed = greater(shade * Theme::STALLED_SHARE, FAINTEST);
        let working = place_in_palette(working_leaders[at], shade, is_filled);
        let mixed = place_in_palette(leaders[at], shade + (dimmed - shade) * stalled, is_filled);
        fronts[at] = if has_back { working } else { mixed };
        backs[at] = place_in_palette(leaders[at], dimmed, is_filled);
        fills[at] = if is_filled {
            steps_of(1.0 - stalled, u8::MAX.into())
        } else {
            0
        };
    }
}

#[inline(always)]
fn blank<T: Clone + Default>(values: &mut Vec<T>, len: usize) {
    values.clear();
    values.resize(len, T::default());
}

// `f32::min` and `f32::max` cost several instructions to handle NaN, which cannot occur here.
#[inline(always)]
fn lesser(left: f32, right: f32) -> f32 {
    if left < right { left } else { right }
}

#[inline(always)]
fn greater(left: f32, right: f32) -> f32 {
    if left > right { left } else { right }
}
