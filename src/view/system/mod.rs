//! The timeline of a system trace: the rows of [`Scene`], with counters, matches, flows and the
//! range over them.

mod counter;
mod critical_path;
mod flows;
mod memory;

use rayon::prelude::*;

use super::thread::token_color;
use super::{Look, Pick, Scene, TimeArea};
use crate::analysis::system::Matches;
use crate::draw::{Align, Color, DrawList, Font, Quad, Rect, Theme};
use crate::state::PlacedRow;
use crate::state::system::{Coloring, PlacedTrack, SystemDocument};
use crate::trace::system::{Domain, LocatedEvent, Unmeasured};
use crate::trace::thread::TokenType;
use crate::trace::{NodeId, Ticks};

pub use memory::MemoryScene;

/// Thinner lanes are drawn as one row, in points.
const THINNEST_LANE: f64 = 2.0;
const MOST_OPEN_ENDS: usize = 256;
/// By [`Domain`].
const HUES: [TokenType; Domain::ALL.len()] = {
    use TokenType::*;
    [
        Matrix, Flat, Vmem, Smem, Bvh, Next, Valu, Salu, Lds, Jump, Msg, Immed, Next,
    ]
};
/// Grey. Names take the hues before it.
const UNCOLORED: u32 = Domain::Host as u32;
/// The classes after those of the domains.
const MATCHED: u32 = 14;
const UNMATCHED: u32 = 15;

fn class_color(theme: &Theme, class: u32) -> Color {
    match class {
        MATCHED => theme.warning,
        UNMATCHED => theme.weak_text.over(theme.background, 0.3),
        // Slices fill far more of the window than tokens do, and would glare at full strength.
        _ => token_color(
            theme,
            *HUES.get(class as usize).unwrap_or(&TokenType::Immed),
        )
        .over(theme.background, 0.84),
    }
}

pub fn domain_color(theme: &Theme, domain: Domain) -> Color {
    class_color(theme, domain as u32)
}

fn class_of_name(document: &SystemDocument, name: u32) -> u32 {
    u32::from(document.system.hash_of_name(name)) % UNCOLORED
}

/// That of a name on a track that is coloured by name.
pub fn event_color(theme: &Theme, document: &SystemDocument, name: u32) -> Color {
    class_color(theme, class_of_name(document, name))
}

pub struct SystemScene<'a> {
    pub scene: Scene<'a>,
    document: &'a SystemDocument,
}

impl<'a> SystemScene<'a> {
    pub fn new(
        document: &'a SystemDocument,
        time_area: TimeArea<'a>,
        draws_every_event: bool,
    ) -> Self {
        let system = &*document.system;
        let matches = document.matches();
        let recolor = move |node, name| match (
            matches,
            document.tracks.style(system.track_of(node)).coloring,
        ) {
            (Some(matches), _) => Some(if matches.has_name(name) {
                MATCHED
            } else {
                UNMATCHED
            }),
            (None, Coloring::Name) => Some(class_of_name(document, name)),
            (None, Coloring::Domain) => None,
            (None, Coloring::None) => Some(UNCOLORED),
        };
        let classes = std::array::from_fn(|class| class_color(time_area.theme, class as u32));
        let look = Look {
            recolor: Some(Box::new(recolor)),
            ..Look::plain(classes, |name, class| document.short_name(name, class))
        };
        let rows = document
            .tracks
            .in_view()
            .flat_map(|track| rows_of(document, track));
        let rows = rows
            .filter(|row| row.bottom > 0.0 && row.top < document.tracks.view_height())
            .collect();
        Self {
            scene: Scene {
                time_area,
                trace: &system.trace,
                rows,
                label_lengths: &[],
                look,
                draws_every_event,
            },
            document,
        }
    }

    pub fn draw(&self, pointer: Option<[f32; 2]>) -> DrawList {
        let time_area = &self.scene.time_area;
        let scale = self.scene.scale();
        let mut list = self.scene.draw_rows();
        self.draw_counters(&scale, &mut list);
        self.draw_open_ends(&mut list);
        if let Some(matches) = self.document.matches() {
            let rows = self.scene.row_boxes();
            list.quads.par_extend(
                rows.par_iter()
                    .flat_map_iter(|row| self.marks(matches, row.node, row.events)),
            );
        }
        time_area.draw_range(
            self.document.range,
            pointer.map(|[x, _]| scale.nearest_tick(x)),
            &scale,
            &mut list,
        );
        for details in &self.document.selected {
            if !self.document.options.hides_flows {
                self.draw_flows(details, &mut list);
            }
            for rect in [Some(details.event), details.twin]
                .iter()
                .flatten()
                .filter_map(|event| self.rect_of(event))
            {
                list.outline(
                    rect.grown(time_area.px(2.0)),
                    time_area.px(2.0),
                    time_area.theme.strong_text,
                    time_area.canvas(),
                );
            }
        }
        self.draw_thread_trace_flags(&mut list);
        list
    }

    /// The event that a click on what was picked means.
    pub fn event_of(&self, pick: &Pick) -> Option<LocatedEvent> {
        let system = &self.document.system;
        let (lane, ordinal) = match *pick {
            Pick::Event { lane, ordinal, .. } => (lane, ordinal),
            Pick::Aggregate { node, span, .. } => {
                let lane = self
                    .scene
                    .trace
                    .node(node)
                    .children
                    .first()
                    .copied()
                    .unwrap_or(node);
                (lane, self.scene.main_event(lane, span)?.0)
            }
            _ => return None,
        };
        system.locate(system.id_at(lane, ordinal))
    }

    /// It may lie outside the view. `None` on a hidden track.
    pub fn rect_of(&self, event: &LocatedEvent) -> Option<Rect> {
        let track = self.document.tracks.place_of(event.id.track)?;
        let scale = self.scene.scale();
        let [top, bottom] = track.lanes(
            event.id.lane..event.id.lane + 1,
            self.document.system.track(track.id).lanes.len(),
        );
        let [left, right] = [event.span.start, event.span.end].map(|time| scale.px_from_time(time));
        Some(Rect::new(
            left,
            self.y_of(top),
            (right - 1.0).max(left + 1.0),
            (self.y_of(bottom) - 2.0).max(self.y_of(top) + 1.0),
        ))
    }

    /// An event without an end has no length, and a faint band from its start to the end of the
    /// view.
    fn draw_open_ends(&self, list: &mut DrawList) {
        let system = &self.document.system;
        let canvas = self.scene.canvas();
        let theme = self.scene.theme;
        let unmeasured = self
            .document
            .tracks
            .in_view()
            .flat_map(|track| system.unmeasured_on(track.id).take(MOST_OPEN_ENDS));
        for (id, _) in unmeasured.filter(|&(_, cause)| cause == Unmeasured::NeverEnds) {
            let Some(found) = system.locate(id) else {
                continue;
            };
            let Some(rect) = self.rect_of(&found) else {
                continue;
            };
            let band = rect.with_x(rect.left, canvas.right).intersection(canvas);
            let color = event_color(theme, self.document, found.event.name);
            list.fill_backdrop(band, color.over(theme.background, 0.25));
            list.fill(
                band.with_y(rect.bottom, rect.bottom + 1.0)
                    .intersection(canvas),
                color,
            );
            list.fill(
                rect.with_x(rect.left, rect.left + self.scene.px(3.0))
                    .intersection(canvas),
                color,
            );
        }
    }

    /// A flag at each kernel that has a thread trace. Flags that would overlap keep only their
    /// pole.
    fn draw_thread_trace_flags(&self, list: &mut DrawList) {
        const TEXT: &str = "thread trace";
        let time_area = &self.scene.time_area;
        let canvas = self.scene.canvas();
        let mut taken = Vec::<Rect>::new();
        let found = self.document.links.iter().filter_map(|link| {
            self.document
                .shown_as(&self.document.system.locate(link.event?)?)
        });
        for rect in found
            .filter_map(|event| self.rect_of(&event))
            .filter(|rect| !rect.intersection(canvas).is_empty())
        {
            let left = rect.left.max(canvas.left);
            let top = rect.bottom + time_area.px(2.0);
            let flag = Rect::new(
                left,
                top,
                left + time_area.text_width(TEXT) + time_area.px(8.0),
                top + time_area.px(13.0),
            );
            list.fill(
                Rect::new(left, rect.top, left + time_area.px(2.0), flag.bottom)
                    .intersection(canvas),
                time_area.theme.accent,
            );
            if taken
                .iter()
                .all(|other| other.intersection(flag).is_empty())
            {
                list.fill(flag.intersection(canvas), time_area.theme.accent);
                list.label(
                    TEXT,
                    flag,
                    Font::Caption,
                    Align::Centre,
                    time_area.theme.background,
                );
                taken.push(flag);
            }
        }
    }

    fn y_of(&self, points: f64) -> f32 {
        self.scene.area.top + (points as f32 * self.scene.pixels_per_point).round()
    }

    /// A strip is coloured by its longest events, among which a short match would be lost.
    fn marks(&self, matches: &Matches, node: NodeId, room: Rect) -> Vec<Quad> {
        let scale = self.scene.scale();
        let own = self.scene.trace.node(node);
        let mut quads = Vec::<Quad>::new();
        let span = scale.span_of_columns() - own.offset;
        let grain = Ticks(scale.ticks_per_px() as i64);
        for &lane in if own.is_lane() {
            std::slice::from_ref(&node)
        } else {
            &own.children
        } {
            matches.for_each_in(&self.document.system, lane, span, grain, |found| {
                let [left, right] =
                    [found.start, found.end].map(|time| scale.px_from_time(time + own.offset));
                let rect = room
                    .with_x(left, (right - 1.0).max(left + 1.0))
                    .intersection(room);
                match quads
                    .last_mut()
                    .filter(|last| (last.rect.left..=last.rect.right).contains(&rect.left))
                {
                    Some(last) => last.rect.right = last.rect.right.max(rect.right),
                    None => quads.extend((!rect.is_empty()).then_some(Quad {
                        rect,
                        color: self.scene.theme.warning,
                    })),
                }
            });
        }
        quads
    }
}

fn rows_of(document: &SystemDocument, placed: PlacedTrack) -> Vec<PlacedRow> {
    let track = document.system.track(placed.id);
    let count = track.lanes.len();
    let [top, bottom] = placed.lanes(0..track.lanes.len(), track.lanes.len());
    if bottom - top < THINNEST_LANE * count as f64 {
        return Vec::from_iter(track.node.map(|node| PlacedRow {
            index: 0,
            node,
            top,
            bottom,
        }));
    }
    let row = |(index, &node): (usize, &NodeId)| {
        let [top, bottom] = placed.lanes(index..index + 1, count);
        PlacedRow {
            index,
            node,
            top,
            bottom,
        }
    };
    track.lanes.iter().enumerate().map(row).collect()
}
