//! The ranges, operators and Python frames that threads were inside of at chosen times.

use rustc_hash::FxHashMap;

use crate::trace::system::{
    ArgumentReader, CATEGORY, CallStack, DetailTableId, Domain, Record, Recorder, SystemTrace,
};
use crate::trace::{Argument, Event, EventId, Span, Time, TrackId};

pub const MODULE_PREFIX: &str = "nn.Module: ";
pub const STEP_PREFIX: &str = "ProfilerStep#";

/// A position in [`CallTree::frames`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    Operator,
    /// One that the program marked itself.
    Range,
    Module,
    Python,
}

/// One call.
#[derive(Clone, Copy)]
pub struct Frame {
    pub parent: Option<FrameId>,
    pub kind: FrameKind,
    pub name: u32,
    pub id: EventId,
    pub record: Record,
    /// On the shared clock.
    pub span: Span,
}

#[derive(Default)]
pub struct CallTree {
    /// A parent comes before its children.
    pub frames: Vec<Frame>,
}

impl CallTree {
    #[inline]
    pub fn get(&self, id: FrameId) -> &Frame {
        &self.frames[id.0 as usize]
    }

    /// From `innermost` outwards.
    pub fn stack(&self, innermost: Option<FrameId>) -> impl Iterator<Item = &Frame> + Clone {
        let first = innermost.map(|id| self.get(id));
        std::iter::successors(first, |frame| Some(self.get(frame.parent?)))
    }
}

/// Where a format has no categories, as with `emit_nvtx`, only the name tells an operator.
pub fn is_operator_name(name: &str) -> bool {
    const NAMESPACES: [&str; 5] = ["aten::", "autograd::", "torch::", "c10d::", "prims::"];
    NAMESPACES
        .iter()
        .any(|namespace| name.starts_with(namespace))
        || name.contains(", op_id = ") && !name.starts_with(STEP_PREFIX)
}

/// Adds the frames of one thread to a tree, at recorded times that never fall.
pub struct ThreadSweep<'a> {
    system: &'a SystemTrace,
    thread: TrackId,
    stack: CallStack<'a>,
    /// By lane.
    records: Vec<Box<dyn FnMut(u64) -> Record + 'a>>,
    arguments: ArgumentReader<'a>,
    kinds: FxHashMap<(u32, DetailTableId), FrameKind>,
    /// From the outermost in.
    open: Vec<FrameId>,
}

impl<'a> ThreadSweep<'a> {
    pub fn new(system: &'a SystemTrace, thread: TrackId) -> Self {
        let lanes = 0..system.track(thread).lanes.len();
        let reader = |lane| Box::new(system.records(thread, lane)) as Box<dyn FnMut(u64) -> Record>;
        Self {
            system,
            thread,
            stack: CallStack::new(system, thread),
            records: lanes.map(reader).collect(),
            arguments: ArgumentReader::new(system),
            kinds: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    /// The events that run at a time, from the outermost in.
    pub fn running_at(&mut self, time: Time) -> impl DoubleEndedIterator<Item = &Event> + Clone {
        self.stack.move_to(time);
        self.stack.running.iter().map(|(_, event)| event)
    }

    /// The innermost of the frames that enclose a span.
    pub fn frame_around(&mut self, span: Span, tree: &mut CallTree) -> Option<FrameId> {
        self.stack.move_to(span.start);
        let mut depth = 0;
        for at in 0..self.stack.running.len() {
            let (id, event) = self.stack.running[at];
            let is_frame = matches!(
                Domain::from_class(event.class),
                Domain::Marker | Domain::Host
            );
            if !is_frame || event.end() < span.end {
                continue;
            }
            if self
                .open
                .get(depth)
                .is_none_or(|&open| tree.get(open).id != id)
            {
                self.open.truncate(depth);
                let frame = self.frame_of(id, event);
                self.open.push(FrameId(tree.frames.len() as u32));
                tree.frames.push(frame);
            }
            depth += 1;
        }
        self.open[..depth].last().copied()
    }

    fn frame_of(&mut self, id: EventId, event: Event) -> Frame {
        let system = self.system;
        let record = self.records[id.lane](id.ordinal);
        let kind = *self
            .kinds
            .entry((event.name, record.detail_table()))
            .or_insert_with(|| {
                let [category] = self.arguments.read(record, [CATEGORY]);
                kind_of(system, event, category.and_then(Argument::text))
            });
        Frame {
            parent: self.open.last().copied(),
            kind,
            name: event.name,
            id,
            record,
            span: Span::new(event.start, event.end()) + system.track(self.thread).offset,
        }
    }
}

fn kind_of(system: &SystemTrace, event: Event, category: Option<&str>) -> FrameKind {
    let name = system.name(event.name);
    if event.class == Domain::Host as u32 {
        return if name.starts_with(MODULE_PREFIX) {
            FrameKind::Module
        } else {
            FrameKind::Python
        };
    }
    let is_operator = match category {
        Some("cpu_op" | "Operator") => !name.starts_with(STEP_PREFIX),
        Some("user_annotation") => false,
        _ => is_operator_name(name) && system.details.header.recorder != Some(Recorder::Jax),
    };
    if is_operator {
        FrameKind::Operator
    } else {
        FrameKind::Range
    }
}
