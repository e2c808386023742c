//! Finding the forward operator of each backward one, by the sequence number that they share.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::system::work::{CallTree, FrameId, FrameKind, ThreadSweep};
use crate::trace::system::{ArgumentReader, Domain, Record, SystemTrace, TrackKind};
use crate::trace::{Argument, Span, TrackId};

const BACKWARD_PREFIX: &str = "autograd::engine::evaluate_function";

pub fn is_backward(name: &str) -> bool {
    name.starts_with(BACKWARD_PREFIX)
}

#[derive(Clone, Copy)]
struct Sequence {
    number: i64,
    /// PyTorch's own count of the forward thread, which is 0 on a forward operator.
    forward_thread: i64,
}

fn sequence_of<'a>(
    name: &str,
    record: Record,
    arguments: &mut ArgumentReader<'a>,
) -> Option<Sequence> {
    let [number, thread] = arguments.read(record, ["Sequence number", "Fwd thread id"]);
    let in_name = || {
        name.split_once(", seq = ")?
            .1
            .split(',')
            .next()?
            .parse()
            .ok()
    };
    Some(Sequence {
        number: number
            .and_then(Argument::whole)
            .or_else(in_name)
            .filter(|&number| number >= 0)?,
        forward_thread: thread
            .and_then(Argument::whole)
            .unwrap_or(name.contains("Backward").into()),
    })
}

/// Adds the forward operators to the tree. Returns their frames, by those of the backward ones.
pub fn link(system: &SystemTrace, tree: &mut CallTree) -> FxHashMap<FrameId, FrameId> {
    let mut arguments = ArgumentReader::new(system);
    // By the process and the forward thread.
    let mut backward = FxHashMap::<_, Vec<(FrameId, i64)>>::default();
    for (frame, position) in tree.frames.iter().zip(0..) {
        let name = system.name(frame.name);
        if frame.kind == FrameKind::Operator
            && is_backward(name)
            && let Some(sequence) = sequence_of(name, frame.record, &mut arguments)
        {
            let process = system.track(frame.id.track).branch;
            backward
                .entry((process, sequence.forward_thread))
                .or_default()
                .push((FrameId(position), sequence.number));
        }
    }
    let mut backward = Vec::from_iter(backward);
    backward.sort_unstable_by_key(|&(key, _)| key);
    let mut links = FxHashMap::default();
    for ((process, _), nodes) in backward {
        let numbers = FxHashSet::from_iter(nodes.iter().map(|&(_, number)| number));
        let threads = system
            .tracks()
            .filter(|(_, track)| track.branch == process && track.kind() == TrackKind::Thread);
        // Each thread counts for itself. The one that has most of the numbers is the forward thread.
        let candidates =
            threads.map(|(thread, _)| (thread, forward_operators(system, thread, &numbers)));
        let Some((thread, operators)) = candidates.max_by_key(|(_, operators)| operators.len())
        else {
            continue;
        };
        let offset = system.track(thread).offset;
        let mut pairs = Vec::from_iter(
            nodes
                .iter()
                .filter_map(|&(node, number)| Some((*operators.get(&number)?, node))),
        );
        pairs.retain(|&(span, node)| span.start + offset < tree.get(node).span.start);
        pairs.sort_unstable_by_key(|(span, _)| span.start);
        let mut sweep = ThreadSweep::new(system, thread);
        for (span, node) in pairs {
            let Some(forward) = sweep.frame_around(span, tree) else {
                continue;
            };
            let name_of = |frame| system.name(tree.get(frame).name);
            if can_add_node(name_of(forward), name_of(node)) {
                links.insert(node, forward);
            }
        }
    }
    links
}

/// A function of a C++ extension may leave no forward event. The last operator with its number is
/// then one of PyTorch's own, which only happened to run before it.
fn can_add_node(forward: &str, backward: &str) -> bool {
    !(forward.starts_with("aten::") && backward.contains("CppNode<"))
}

/// In recorded time, by number. Operators share a number until one of them adds a node to the
/// graph, so that one is the last to start.
fn forward_operators(
    system: &SystemTrace,
    thread: TrackId,
    numbers: &FxHashSet<i64>,
) -> FxHashMap<i64, Span> {
    let mut arguments = ArgumentReader::new(system);
    let mut operators = FxHashMap::<i64, Span>::default();
    system.for_each_on(thread, Span::ALL, |_, event, record| {
        if event.class == Domain::Marker as u32
            && let Some(sequence) = sequence_of(system.name(event.name), record, &mut arguments)
            && sequence.forward_thread == 0
            && numbers.contains(&sequence.number)
        {
            let span = Span::new(event.start, event.end());
            let latest = operators.entry(sequence.number).or_insert(span);
            if span.start >= latest.start {
                *latest = span;
            }
        }
    });
    operators
}
