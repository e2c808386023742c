//! The source file that is shown.

use std::ops::Range;

use crate::analysis::thread::source::{Place, SourceMap, text_of};
use crate::analysis::thread::syntax::SourceLexer;
use crate::state::scroll::Scroll;
use crate::trace::thread::ThreadTrace;

#[derive(Default)]
pub struct SourceView {
    pub file: Option<usize>,
    pub scroll: Scroll,
    /// Where each line lies in the file's text, and the lexer as it stands there.
    pub lines: Vec<(Range<usize>, SourceLexer)>,
}

impl SourceView {
    pub(super) fn show(&mut self, thread: &ThreadTrace, sources: &SourceMap, place: Place) {
        if self.file.replace(place.file) != Some(place.file) {
            let mut lexer = SourceLexer::for_file(&sources.paths[place.file]);
            let mut start = 0;
            let line = |text: &str| {
                let line = (start..start + text.trim_end().len(), lexer);
                lexer.words(text);
                start += text.len();
                line
            };
            self.lines = text_of(thread, place.file)
                .unwrap_or_default()
                .split_inclusive('\n')
                .map(line)
                .collect();
            self.scroll = Scroll {
                top: 0.0,
                total: self.lines.len() as f64,
                ..self.scroll
            };
        }
        self.scroll.reveal(place.line.saturating_sub(1) as usize);
    }

    /// Shows where a row of the ISA came from: in the same file if it can, and else in the kernel's
    /// own.
    pub(super) fn follow(&mut self, thread: &ThreadTrace, sources: &SourceMap, row: usize) {
        let frames = sources.frames(row);
        let here = frames
            .iter()
            .find(|place| Some(place.file) == self.file && !self.lines.is_empty());
        let with_copy = || {
            frames
                .iter()
                .rfind(|place| text_of(thread, place.file).is_some())
        };
        if let Some(&place) = here.or_else(with_copy).or(frames.last()) {
            self.show(thread, sources, place);
        }
    }
}
