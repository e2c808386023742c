//! Flame graphs: cost stacked by file and inlined call, by loop and block, or by the scopes of
//! markers.

use rustc_hash::FxHashMap;

use super::flow::{CodePart, Flow};
use super::hidden::{HiddenLatency, hidden_latency};
use super::line_costs::{LineCost, line_costs, sample_costs};
use super::source::{Place, SourceMap, text_of};
use crate::text::names;
use crate::trace::thread::{Cut, MarkKind, Scope, Subset, ThreadTrace, end_is_known};
use crate::trace::{Event, NodeId, Progress, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stacking {
    Source,
    /// Phases, loops and basic blocks.
    Loops,
    /// The scopes that are open at each token, then its source.
    MarkersAndSource,
    /// The scopes of every slot, traced or not, by their own length.
    Markers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlameOptions {
    pub stacking: Stacking,
    pub counts_idle: bool,
    /// Takes hidden latency off each instruction. It does not apply to markers.
    pub without_hidden: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameKind {
    Root,
    /// Stands for a missing source or scope.
    Unassigned,
    Scope,
    File(usize),
    SourceLine(Place),
    Part(CodePart),
    /// The row of the first instruction with its text.
    Instruction(usize),
}

/// Its weights are cycles.
pub type Flame = crate::analysis::flame::Flame<FrameKind>;

struct Builder<'a> {
    thread: &'a ThreadTrace,
    sources: &'a SourceMap,
    flow: &'a Flow,
    /// The lines of each file that has a copy.
    texts: Vec<Option<Vec<&'a str>>>,
    flame: Flame,
    /// By parent, and by kind or text.
    known: FxHashMap<(usize, Option<FrameKind>, &'a str), usize>,
}

pub fn flame(
    thread: &ThreadTrace,
    sources: &SourceMap,
    flow: &Flow,
    subset: Subset,
    options: FlameOptions,
    progress: &Progress,
) -> Flame {
    let texts = (0..sources.paths.len())
        .map(|file| Some(text_of(thread, file)?.lines().collect()))
        .collect();
    let mut builder = Builder {
        thread,
        sources,
        flow,
        texts,
        flame: Flame::new(FrameKind::Root),
        known: FxHashMap::default(),
    };
    match options.stacking {
        Stacking::Source | Stacking::Loops => builder.add_costs(subset, options, progress),
        Stacking::MarkersAndSource => builder.add_tokens(subset, options.counts_idle, progress),
        Stacking::Markers => builder.add_scopes(subset),
    }
    builder.flame.finished()
}

impl<'a> Builder<'a> {
    /// Frames merge by `text` if there is one, and else by their kind.
    fn frame(
        &mut self,
        parent: usize,
        kind: FrameKind,
        text: &'a str,
        name: impl FnOnce(&Self) -> String,
    ) -> usize {
        let key = (
            parent,
            Some(kind).filter(|kind| !matches!(kind, FrameKind::Instruction(_))),
            text,
        );
        if let Some(&index) = self.known.get(&key) {
            return index;
        }
        let name = name(self);
        let index = self.flame.add_frame(parent, name, kind);
        self.known.insert(key, index);
        index
    }

    fn add_costs(&mut self, subset: Subset, options: FlameOptions, progress: &Progress) {
        let thread = self.thread;
        let isa = &thread.details.isa;
        let hidden = if options.without_hidden {
            hidden_latency(thread, subset, progress)
        } else {
            HiddenLatency::default()
        };
        let costs = if thread.details.pc_sampling {
            sample_costs(isa)
        } else {
            line_costs(&thread.totals(subset, Cut::Tokens, progress), isa)
        };
        for (row, LineCost { cost, .. }) in costs.into_iter().enumerate() {
            let hidden = hidden
                .lines
                .get(&isa.rows()[row].line)
                .copied()
                .unwrap_or_default();
            let idle = if options.counts_idle {
                cost.idle.saturating_sub(hidden.idle)
            } else {
                0
            };
            let cycles = cost.latency.saturating_sub(hidden.stall + hidden.issue) + idle;
            if cycles > 0 {
                let parent = if options.stacking == Stacking::Loops {
                    self.frame_of_block(row)
                } else {
                    self.frame_of_source(0, row)
                };
                self.add_instruction(parent, row, cycles);
            }
        }
    }

    fn frame_of_block(&mut self, row: usize) -> usize {
        let mut leaf = 0;
        for part in self.flow.parts_around(row) {
            leaf = self.frame(leaf, FrameKind::Part(part), "", |builder| {
                builder.flow.name_of(part, &builder.thread.details.isa)
            });
        }
        leaf
    }

    fn frame_of_source(&mut self, scope: usize, row: usize) -> usize {
        let sources = self.sources;
        let frames = self.sources.frames(row);
        let mut leaf = match frames.last() {
            Some(outermost) => self.frame(scope, FrameKind::File(outermost.file), "", |_| {
                sources.file_name(outermost.file).to_owned()
            }),
            None => self.frame(scope, FrameKind::Unassigned, "source", |_| {
                "[Unassigned]".to_owned()
            }),
        };
        let mut file_above = frames.last().map(|outermost| outermost.file);
        for &place in frames.iter().rev() {
            // Narrow frames would show nothing but the name of the file above them.
            let is_in_same_file = file_above.replace(place.file) == Some(place.file);
            leaf = self.frame(leaf, FrameKind::SourceLine(place), "", |builder| {
                let lines = builder.texts[place.file].as_deref().unwrap_or_default();
                let text = lines
                    .get((place.line as usize).wrapping_sub(1))
                    .map_or("", |text| text.trim());
                let name = if is_in_same_file && place.line > 0 {
                    format!("{}:", place.line)
                } else {
                    sources.describe(place)
                };
                format!("{name} {text}").trim_end().to_owned()
            });
        }
        leaf
    }

    fn add_instruction(&mut self, parent: usize, row: usize, cycles: u64) {
        let text = self.thread.details.isa.rows()[row]
            .text
            .as_deref()
            .unwrap_or("unknown")
            .trim();
        let leaf = self.frame(parent, FrameKind::Instruction(row), text, |_| {
            text.to_owned()
        });
        self.flame.add_weight(leaf, cycles);
    }

    /// The scopes of one slot with their frames, each after those around it.
    fn scopes(&mut self, lanes: &[NodeId], span: Span) -> Vec<(Event, usize)> {
        let thread = self.thread;
        let mut scopes = Vec::new();
        for &lane in lanes {
            thread.trace.for_each_event(
                lane,
                span - thread.trace.node(lane).offset,
                &mut |_, event| {
                    scopes.extend(
                        MarkKind::from_class(event.class)
                            .is_scope()
                            .then_some((event, 0)),
                    );
                },
            );
        }
        scopes.sort_by_key(|(scope, _)| scope.start);
        let mut open = Vec::<(Event, usize)>::new();
        for (scope, frame) in &mut scopes {
            open.retain(|(outer, _)| outer.end() > scope.start);
            let name = thread
                .details
                .marks
                .get(scope.name as usize)
                .map_or("", |mark| &mark.name);
            *frame = self.frame(
                open.last().map_or(0, |it| it.1),
                FrameKind::Scope,
                name,
                |_| names::short(name),
            );
            open.push((*scope, *frame));
        }
        scopes
    }

    fn add_scopes(&mut self, subset: Subset) {
        let thread = self.thread;
        let (engine, span) = self.thread.engine_and_span(subset);
        let slots: Vec<&Vec<NodeId>> = match subset.scope {
            Scope::Wave(wave) => vec![&thread.wave(wave).0.marks],
            _ => {
                let slots = thread.details.mark_lanes.iter();
                slots
                    .filter(|(place, _)| engine.is_none_or(|it| it == place[0]))
                    .map(|(_, lanes)| lanes)
                    .collect()
            }
        };
        for lanes in slots {
            for (scope, frame) in self.scopes(lanes, span) {
                self.flame.0[frame].weight += if end_is_known(&scope) {
                    scope.duration.0.cast_unsigned()
                } else {
                    1
                };
            }
        }
        // A scope that never closed weighs 1, yet must hold those inside it. Children come after
        // parents.
        for index in (1..self.flame.0.len()).rev() {
            let inside = self.flame.0[index]
                .children
                .iter()
                .map(|&child| self.flame.0[child].weight)
                .sum();
            self.flame.0[index].weight = self.flame.0[index].weight.max(inside);
        }
    }

    fn add_tokens(&mut self, subset: Subset, counts_idle: bool, progress: &Progress) {
        let thread = self.thread;
        let outside = self.frame(0, FrameKind::Unassigned, "scope", |_| {
            "[no scope]".to_owned()
        });
        let mut weights = FxHashMap::<(usize, u32), u64>::default();
        for (slot, waves) in thread
            .waves_in(subset)
            .into_iter()
            .take_while(|_| !progress.is_cancelled())
        {
            let span = subset.span - thread.trace.node(slot.node).offset;
            let mut scopes = self.scopes(&slot.marks, Span::ALL).into_iter().peekable();
            let mut open = Vec::new();
            for wave in waves {
                thread.walk_wave(wave, |step| {
                    open.extend(std::iter::from_fn(|| {
                        scopes.next_if(|(scope, _)| scope.start <= step.token.start)
                    }));
                    open.retain(|(scope, _)| scope.end() > step.token.start);
                    if step.token.footprint().overlaps(span) {
                        let cycles = step.token.length().0.cast_unsigned()
                            + if counts_idle { step.idle } else { 0 };
                        *weights
                            .entry((open.last().map_or(outside, |it| it.1), step.token.name))
                            .or_default() += cycles.max(1);
                    }
                });
            }
        }
        let mut weights = Vec::from_iter(weights);
        weights.sort_unstable();
        for ((scope, line), cycles) in weights {
            let row = thread.details.isa.position_of(line).unwrap_or(0);
            let parent = self.frame_of_source(scope, row);
            self.add_instruction(parent, row, cycles);
        }
    }
}

impl Default for FlameOptions {
    fn default() -> Self {
        Self {
            stacking: Stacking::Source,
            counts_idle: true,
            without_hidden: false,
        }
    }
}

impl Stacking {
    pub fn needs_markers(self) -> bool {
        matches!(self, Self::MarkersAndSource | Self::Markers)
    }
}
