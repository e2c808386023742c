//! The flame graph, with its root on top.

use crate::analysis::thread::flame::{Flame, FrameKind};
use crate::analysis::thread::flow::CodePart;
use crate::draw::{Align, Color, DrawList, Font, Rect, Theme};
use crate::state::thread::ThreadDocument;
use crate::view::time_area::whole_px;

const ROW_HEIGHT: f32 = 22.0;
const MIN_LABEL_HEIGHT: f32 = 11.0;
const MIN_LABEL_WIDTH: f32 = 28.0;

pub struct FlameScene<'a> {
    document: &'a ThreadDocument,
    pub flame: &'a Flame,
    theme: &'a Theme,
    pixels_per_point: f32,
    /// The frames that are at least a pixel wide.
    pub boxes: Vec<(usize, Rect)>,
}

impl<'a> FlameScene<'a> {
    /// The frame `root` fills the width. `None` if nothing has any cost.
    pub fn of(
        document: &'a ThreadDocument,
        flame: &'a Flame,
        root: usize,
        theme: &'a Theme,
        area: Rect,
        pixels_per_point: f32,
    ) -> Option<Self> {
        if flame.0[0].cycles == 0 {
            return None;
        }
        let frames = &flame.0;
        let root = root.min(flame.0.len() - 1);
        let mut above: Vec<usize> =
            std::iter::successors(Some(root), |&it| (it > 0).then(|| frames[it].parent)).collect();
        above.reverse();
        // Each with its depth and its edges.
        let left = f64::from(area.left);
        let right = f64::from(area.right);
        let mut placed: Vec<_> = above
            .iter()
            .enumerate()
            .map(|(depth, &frame)| (frame, depth, left, right))
            .collect();
        let px_per_cycle = (right - left) / frames[root].cycles.max(1) as f64;
        let mut next = placed.len() - 1;
        while let Some(&(frame, depth, mut left, _)) = placed.get(next) {
            let widths = frames[frame]
                .children
                .iter()
                .map(|&child| (child, frames[child].cycles as f64 * px_per_cycle));
            for (child, width) in widths.take_while(|&(_, width)| width >= 1.0) {
                placed.push((child, depth + 1, left, left + width));
                left += width;
            }
            next += 1;
        }
        let rows = placed.last().map_or(1, |&(_, depth, ..)| depth + 1) as f32;
        let height = (area.height() / rows)
            .min(whole_px(ROW_HEIGHT, pixels_per_point))
            .floor()
            .max(1.0);
        let rect = |(frame, depth, left, right): (usize, usize, f64, f64)| {
            let top = area.top + depth as f32 * height;
            (
                frame,
                Rect::new(left.round() as f32, top, right.round() as f32, top + height),
            )
        };
        Some(Self {
            document,
            flame,
            theme,
            pixels_per_point,
            boxes: placed.into_iter().map(rect).collect(),
        })
    }

    pub fn pick(&self, point: [f32; 2]) -> Option<usize> {
        self.boxes
            .iter()
            .find(|(_, rect)| rect.contains(point))
            .map(|&(frame, _)| frame)
    }

    pub fn draw(&self, hovered: Option<usize>) -> DrawList {
        let px = |points| whole_px(points, self.pixels_per_point);
        let mut list = DrawList::default();
        let selected = self.document.selected_row();
        let selected_frames = selected.map_or(&[][..], |row| self.document.sources.frames(row));
        for &(index, rect) in &self.boxes {
            let frame = &self.flame.0[index];
            let gap = f32::from(u8::from(rect.width() > 2.0));
            let rect = Rect::new(rect.left, rect.top, rect.right - gap, rect.bottom - 1.0);
            let color = self.color(frame.kind);
            list.fill(rect, color);
            if !frame.children.is_empty() && frame.kind != FrameKind::Scope {
                // Stands for the children that are too narrow to draw.
                list.fill_backdrop(
                    rect.with_y(rect.bottom + 1.0, rect.bottom + 1.0 + rect.height()),
                    self.theme.raised,
                );
            }
            let is_selected = match frame.kind {
                FrameKind::Instruction(row) => selected == Some(row),
                FrameKind::SourceLine(place) => {
                    selected_frames.contains(&place)
                        || self.document.selection.pinned == Some(place)
                }
                _ => false,
            };
            if is_selected || hovered == Some(index) {
                list.outline(
                    rect,
                    px(1.0),
                    if is_selected {
                        self.theme.highlight
                    } else {
                        self.theme.strong_text
                    },
                    rect,
                );
            }
            if rect.height() >= px(MIN_LABEL_HEIGHT) && rect.width() >= px(MIN_LABEL_WIDTH) {
                let room = rect.with_x(rect.left + px(4.0), rect.right - px(2.0));
                let characters = (room.width() / (Font::ADVANCE * self.pixels_per_point)) as usize;
                let is_cut = frame.name.chars().nth(characters).is_some();
                let (kept, ellipsis) = if is_cut {
                    (characters - 1, "…")
                } else {
                    (characters, "")
                };
                list.label(
                    format_args!("{:.kept$}{ellipsis}", frame.name),
                    room,
                    Font::Code,
                    Align::Left,
                    color.legible_text(),
                );
            }
        }
        list
    }

    /// A file and its lines share a hue.
    fn color(&self, kind: FrameKind) -> Color {
        let theme = self.theme;
        let of_file = |file: usize, share| {
            theme.kernels[file % theme.kernels.len()].over(theme.background, share)
        };
        match kind {
            FrameKind::Root | FrameKind::Unassigned => theme.hovered,
            FrameKind::Scope => theme.kernels[3],
            FrameKind::File(file) => of_file(file, 0.85),
            FrameKind::SourceLine(place) => of_file(place.file, 0.45),
            FrameKind::Part(CodePart::Phase(_)) => of_file(1, 0.6),
            FrameKind::Part(CodePart::Loop(_)) => of_file(0, 0.85),
            FrameKind::Part(CodePart::Block(_)) => of_file(0, 0.45),
            FrameKind::Instruction(_) => theme.weak_text.over(theme.background, 0.35),
        }
    }
}
