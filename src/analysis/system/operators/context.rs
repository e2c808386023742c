//! What each frame of a call tree is part of: an operator, a module, a line of Python and a pass.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cost::Model;
use super::forward;
use super::inputs::operator_name;
use crate::analysis::system::work::{
    CallTree, Frame, FrameId, FrameKind, MODULE_PREFIX, is_operator_name,
};
use crate::trace::system::{Recorder, SystemTrace};

/// Parts the modules of a path.
pub const MODULE_SEPARATOR: &str = "/";

/// Python frames that are no part of the user's program begin so.
const LIBRARY_FRAMES: [&str; 7] = [
    "torch/",
    "triton/",
    "<",
    "contextlib.py",
    "threading.py",
    "runpy.py",
    "functools.py",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pass {
    /// With everything else that is no part of a backward pass, such as the optimizer.
    #[default]
    Forward,
    Backward,
    /// A forward pass that a checkpoint repeats during the backward pass.
    Recomputation,
}

#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The innermost.
    pub operator: Option<FrameId>,
    /// The outermost operator with a cost model, at which FLOPs are counted.
    pub modelled: Option<FrameId>,
    /// A position in [`Contexts::module_paths`].
    module: Option<u32>,
    /// The name of the innermost Python frame of the program itself, or else of any.
    pub source: Option<u32>,
    is_source_of_program: bool,
    pub pass: Pass,
    /// In a backward pass: the name of the forward operator.
    pub forward: Option<u32>,
}

pub struct Contexts {
    /// By frame.
    all: Vec<Context>,
    module_paths: Vec<Arc<str>>,
}

/// Whether it names a function of Python that is no part of PyTorch or the standard library.
pub fn is_frame_of_program(name: &str) -> bool {
    name.contains(".py")
        && !LIBRARY_FRAMES.iter().any(|start| name.starts_with(start))
        && !name.contains("/torch/")
}

impl SystemTrace {
    /// Without operators, the ranges that the program marked stand in for them.
    pub fn has_operators(&self) -> bool {
        self.details
            .header
            .recorder
            .is_some_and(Recorder::is_framework)
            || (0..self.name_count() as u32).any(|name| is_operator_name(self.name(name)))
    }
}

impl Contexts {
    /// Adds the forward operators of a backward pass to the tree.
    pub fn of(system: &SystemTrace, tree: &mut CallTree, has_operators: bool) -> Self {
        let forward = forward::link(system, tree);
        // A backward frame takes after a forward one, which may lie later in the tree. With
        // checkpoints, that one takes after a third.
        let rounds = if forward.is_empty() { 1 } else { 3 };
        let mut builder = Builder {
            system,
            tree,
            has_operators,
            forward,
            contexts: Self {
                all: vec![Context::default(); tree.frames.len()],
                module_paths: Vec::new(),
            },
            paths: FxHashMap::default(),
            forward_paths: FxHashMap::default(),
            has_model: FxHashMap::default(),
        };
        for _ in 0..rounds {
            for (frame, position) in tree.frames.iter().zip(0..) {
                builder.contexts.all[position as usize] =
                    builder.context_of(FrameId(position), frame);
            }
        }
        builder.contexts
    }

    #[inline]
    pub fn get(&self, frame: Option<FrameId>) -> Context {
        frame.map(|id| self.all[id.0 as usize]).unwrap_or_default()
    }

    pub fn module_of(&self, context: Context) -> Option<&Arc<str>> {
        Some(&self.module_paths[context.module? as usize])
    }
}

struct Builder<'a> {
    system: &'a SystemTrace,
    tree: &'a CallTree,
    has_operators: bool,
    forward: FxHashMap<FrameId, FrameId>,
    contexts: Contexts,
    /// By the path above a module, and its name.
    paths: FxHashMap<(Option<u32>, u32), u32>,
    /// By a module's name: its path in the forward pass.
    forward_paths: FxHashMap<u32, u32>,
    /// By an operator's name.
    has_model: FxHashMap<u32, bool>,
}

impl Builder<'_> {
    fn context_of(&mut self, id: FrameId, frame: &Frame) -> Context {
        let mut context = self.contexts.get(frame.parent);
        let name = self.system.name(frame.name);
        match frame.kind {
            FrameKind::Range if self.has_operators => {}
            FrameKind::Operator if forward::is_backward(name) => {
                let forward = self.forward.get(&id).copied();
                context = Context {
                    operator: Some(id),
                    modelled: None,
                    pass: Pass::Backward,
                    forward: forward.map(|forward| self.tree.get(forward).name),
                    ..self.contexts.get(forward)
                };
            }
            FrameKind::Operator | FrameKind::Range => {
                context.operator = Some(id);
                let has_model = self
                    .has_model
                    .entry(frame.name)
                    .or_insert_with(|| Model::of(operator_name(name)).is_some());
                if *has_model && context.modelled.is_none() {
                    context.modelled = Some(id);
                }
            }
            FrameKind::Module => self.enter_module(frame, &mut context),
            FrameKind::Python if name.contains(".py") => {
                let is_of_program = is_frame_of_program(name);
                if is_of_program || !context.is_source_of_program {
                    context.source = Some(frame.name);
                    context.is_source_of_program = is_of_program;
                }
            }
            FrameKind::Python => {}
        }
        context
    }

    fn enter_module(&mut self, frame: &Frame, context: &mut Context) {
        if context.pass == Pass::Backward {
            // The modules around this one are not on the stack, and the node that asked for it may
            // belong to any other.
            context.pass = Pass::Recomputation;
            context.forward = None;
            context.module = None;
            if let Some(&path) = self.forward_paths.get(&frame.name) {
                context.module = Some(path);
                return;
            }
        }
        let all_paths = &mut self.contexts.module_paths;
        let path = *self
            .paths
            .entry((context.module, frame.name))
            .or_insert_with(|| {
                let own = self
                    .system
                    .name(frame.name)
                    .trim_start_matches(MODULE_PREFIX);
                all_paths.push(match context.module {
                    Some(above) => {
                        format!("{}{MODULE_SEPARATOR}{own}", all_paths[above as usize]).into()
                    }
                    None => own.into(),
                });
                all_paths.len() as u32 - 1
            });
        context.module = Some(path);
        if context.pass == Pass::Forward {
            self.forward_paths.insert(frame.name, path);
        }
    }
}
