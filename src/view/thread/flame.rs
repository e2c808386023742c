//! The colours of a thread trace's flame graph.

use crate::analysis::thread::flame::FrameKind;
use crate::analysis::thread::flow::CodePart;
use crate::draw::{Color, Theme};
use crate::state::thread::ThreadDocument;
use crate::view::FrameStyle;

pub fn frame_style(document: &ThreadDocument, theme: &Theme, kind: FrameKind) -> FrameStyle {
    let selected = document.selected_row();
    let selected_frames = selected.map_or(&[][..], |row| document.sources.frames(row));
    FrameStyle {
        color: color(theme, kind),
        is_selected: match kind {
            FrameKind::Instruction(row) => selected == Some(row),
            FrameKind::SourceLine(place) => {
                selected_frames.contains(&place) || document.selection.pinned == Some(place)
            }
            _ => false,
        },
        is_covered: kind != FrameKind::Scope,
    }
}

/// A file and its lines share a hue.
fn color(theme: &Theme, kind: FrameKind) -> Color {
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
