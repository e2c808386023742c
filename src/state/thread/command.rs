//! Every way to change a thread trace's views.

use super::listing::ListingOptions;
use super::selection::Hovered;
use crate::analysis::thread::source::Place;
use crate::trace::thread::{PipeOptions, TokenId};
use crate::trace::{Span, WaveId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Instructions,
    Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ThreadCommand {
    SetTarget(WaveId),
    SetReach(Reach),
    /// Also shows all of it.
    SetRange(Span),
    SetPipes(PipeOptions),
    /// Lets the plots reach as far as the counters do.
    CoverCounters(Span),
    SetListing(ListingOptions),
    Fold(Folding),
    Select(SelectionCommand),
    /// To a row, which may be fractional.
    Scroll(List, f64),
    /// How many rows are in view.
    Resize(List, f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SelectionCommand {
    /// Also makes its wave the target, selects its line, and scrolls the ISA to that.
    Token(TokenId),
    /// Also brings it into view on the timeline.
    GoToToken(TokenId),
    Line(u32),
    /// Also scrolls the ISA to it.
    RevealLine(u32),
    /// Selects a row of the ISA, and follows the value of one of its operands.
    Operand {
        row: usize,
        operand: usize,
    },
    /// Marks the lines from the selected one to this.
    ExtendTo(u32),
    MarkLines {
        first: u32,
        last: u32,
    },
    /// Goes to the target wave's next or previous token of a line.
    StepExecution {
        line: u32,
        is_forward: bool,
    },
    Iteration(u64),
    /// Goes to the token at this position of the history.
    History(usize),
    Search(String),
    NextMatch {
        is_forward: bool,
    },
    Hover(Option<Hovered>),
    /// Pins the instructions of a source line, or lets them go if they are pinned.
    Pin(Place),
    ShowSource(Place),
    ZoomTo,
    Clear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    AllEngines,
    /// That of the target wave.
    Engine,
    Wave,
}

/// Of the sections of the list of instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    Toggle(usize),
    /// Folds all, unless any is folded.
    ToggleAll,
}
