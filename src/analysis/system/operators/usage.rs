//! GPU time, added up by everything that a table may group it by.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::{Context, Contexts, Pass};
use super::cost::Model;
use super::family::Family;
use super::inputs::{Signature, operator_name};
use super::key_text::KeyText;
use crate::analysis::system::work::{CallTree, FrameId, Part, Work};
use crate::isa::{GpuFacts, Peaks};
use crate::trace::system::{
    ArgumentReader, Branch, CAPABILITY, COMPUTE_UNITS, MEMORY_GIB, Recorder, SystemTrace,
};
use crate::trace::{Argument, EventId, Span, TrackId};

pub const NO_LAUNCH: &str = "(no launch)";
pub const NO_OPERATOR: &str = "(no operator)";
pub const GRAPH: &str = "(replayed graph)";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner<'a> {
    Operator(&'a str),
    /// Of XLA: a module, and an operation in it.
    Hlo(&'a str, &'a str),
    Graph,
    /// A call launched it, outside all operators.
    Nobody,
    #[default]
    NoLaunch,
}

impl<'a> Owner<'a> {
    pub fn name(self) -> Cow<'a, str> {
        match self {
            Self::Operator(name) => name.into(),
            Self::Hlo(module, operation) => format!("{module}/{operation}").into(),
            Self::Graph => GRAPH.into(),
            Self::Nobody => NO_OPERATOR.into(),
            Self::NoLaunch => NO_LAUNCH.into(),
        }
    }

    pub fn is_operator(self) -> bool {
        matches!(self, Self::Operator(_) | Self::Hlo(..))
    }
}

/// What makes the rates of a call differ from those of its shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallTraits {
    /// Some of its work lies outside the range.
    pub is_cut: bool,
    /// It copies to or from the host.
    pub crosses_bus: bool,
    /// A kernel's name says that it rounds FP32 to TF32.
    pub uses_tf32: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label<'a> {
    pub owner: Owner<'a>,
    /// Of the outermost operator with a cost model, or else of the owner.
    pub signature: Signature<'a>,
    pub traits: CallTraits,
    /// An empty text is not known, here and below.
    pub module: Arc<str>,
    pub source: KeyText<'a>,
    pub forward: KeyText<'a>,
    pub pass: Pass,
    /// A name in the trace.
    pub kernel: u32,
    pub is_collective: bool,
    pub is_copy: bool,
    pub peaks: Option<Peaks>,
    /// It ran in a steady step.
    pub is_steady: bool,
}

impl Label<'_> {
    pub fn family(&self, system: &SystemTrace) -> Family {
        if self.is_collective {
            return Family::Communication;
        }
        if let Some(model) = Model::of(self.signature.operator.0) {
            return model.family();
        }
        let by_operator = match self.owner {
            Owner::Operator(name) => Family::guessed_from(name),
            Owner::Hlo(_, operation) => Family::guessed_from(operation),
            _ => Family::Other,
        };
        match by_operator {
            Family::Other if self.is_copy => Family::Copy,
            Family::Other => Family::guessed_from(system.name(self.kernel)),
            family => family,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    pub gpu_ns: i64,
    /// Of GPU work.
    pub pieces: u64,
    /// Of the owner. A call counts with its first piece of work, as does its host time.
    pub calls: u64,
    pub host_ns: i64,
    /// Of the operator that has the signature.
    pub shape_calls: u64,
    /// The longest piece, with its length.
    pub longest: Option<(i64, EventId)>,
}

impl Sum {
    pub fn join(&mut self, other: &Self) {
        self.gpu_ns = self.gpu_ns.saturating_add(other.gpu_ns);
        self.pieces += other.pieces;
        self.calls += other.calls;
        self.host_ns = self.host_ns.saturating_add(other.host_ns);
        self.shape_calls += other.shape_calls;
        self.longest = self.longest.max(other.longest);
    }
}

#[derive(Default)]
pub struct Usage<'a>(pub FxHashMap<Label<'a>, Sum>);

impl<'a> Usage<'a> {
    pub fn join(&mut self, other: Self) {
        for (label, sum) in other.0 {
            self.0.entry(label).or_default().join(&sum);
        }
    }

    pub fn only_steady(&self) -> Self {
        let steady = self.0.iter().filter(|(label, _)| label.is_steady);
        Self(steady.map(|(label, sum)| (label.clone(), *sum)).collect())
    }

    pub fn gpu_ns(&self) -> i128 {
        self.0.values().map(|sum| i128::from(sum.gpu_ns)).sum()
    }
}

pub fn peaks_of(gpu: &Branch) -> Option<Peaks> {
    let number = |fact: &str| gpu.fact(fact)?.parse().ok();
    Peaks::of(GpuFacts {
        name: &gpu.description,
        architecture: gpu
            .fact("Architecture")
            .or(gpu.fact(CAPABILITY))
            .unwrap_or_default(),
        compute_units: number(COMPUTE_UNITS),
        memory_gib: number(MEMORY_GIB),
    })
}

/// Says what each piece of one GPU's work belongs to.
pub struct Labeller<'a, 'b> {
    pub system: &'a SystemTrace,
    pub tree: &'b CallTree,
    pub contexts: &'b Contexts,
    arguments: ArgumentReader<'a>,
    no_module: Arc<str>,
    /// The frame that was labelled last.
    latest: Option<(Option<FrameId>, Label<'a>)>,
    /// The frame whose inputs were read last.
    latest_inputs: Option<(FrameId, Signature<'a>)>,
    /// By the name of a call.
    launches_graph: FxHashMap<u32, bool>,
}

impl<'a, 'b> Labeller<'a, 'b> {
    pub fn new(system: &'a SystemTrace, tree: &'b CallTree, contexts: &'b Contexts) -> Self {
        Self {
            system,
            tree,
            contexts,
            arguments: ArgumentReader::new(system),
            no_module: "".into(),
            latest: None,
            latest_inputs: None,
            launches_graph: FxHashMap::default(),
        }
    }

    /// Without its traits, its peaks and its step.
    pub fn label(&mut self, work: &Work) -> Label<'a> {
        let mut label = self.label_without_inputs(work);
        if let Some(shaped) = shaped_frame(self.contexts.get(work.frame())) {
            label.signature = self.signature_of(shaped);
        }
        label
    }

    fn signature_of(&mut self, id: FrameId) -> Signature<'a> {
        if let Some((latest, signature)) = self.latest_inputs
            && latest == id
        {
            return signature;
        }
        let frame = self.tree.get(id);
        let signature = Signature::read(
            self.system.name(frame.name),
            frame.record,
            &mut self.arguments,
        );
        self.latest_inputs = Some((id, signature));
        signature
    }

    /// It is much quicker, as it reads no arguments of an operator.
    pub fn label_without_inputs(&mut self, work: &Work) -> Label<'a> {
        let frame = work.frame();
        let mut label = match &self.latest {
            Some((latest, label)) if *latest == frame => label.clone(),
            _ => self.label_of_frame(frame),
        };
        let call = work.origin.and_then(|origin| origin.call);
        if work.origin.is_none() {
            label.owner = Owner::NoLaunch;
        } else if label.owner == Owner::Nobody
            && call.is_some_and(|(name, _)| {
                *self
                    .launches_graph
                    .entry(name)
                    .or_insert_with(|| self.system.name(name).contains("GraphLaunch"))
            })
        {
            label.owner = Owner::Graph;
        }
        if self.system.details.header.recorder == Some(Recorder::Jax) {
            self.add_hlo(work, &mut label);
        }
        label.kernel = work.name;
        label.is_collective = work.part == Part::Communication;
        label.is_copy = work.part == Part::Copy;
        label
    }

    fn label_of_frame(&mut self, frame: Option<FrameId>) -> Label<'a> {
        let system = self.system;
        let context = self.contexts.get(frame);
        let text = |name: Option<u32>| name.map_or("", |name| system.name(name));
        let name_of = |id: FrameId| operator_name(system.name(self.tree.get(id).name));
        let label = Label {
            owner: context
                .operator
                .map(name_of)
                .map_or(Owner::Nobody, Owner::Operator),
            signature: Signature {
                operator: KeyText(shaped_frame(context).map_or("", name_of)),
                ..Signature::default()
            },
            module: Arc::clone(self.contexts.module_of(context).unwrap_or(&self.no_module)),
            source: KeyText(text(context.source)),
            forward: KeyText(operator_name(text(context.forward))),
            pass: context.pass,
            ..Label::default()
        };
        self.latest = Some((frame, label.clone()));
        label
    }

    /// XLA writes on the work itself what it belongs to.
    fn add_hlo(&mut self, work: &Work, label: &mut Label<'a>) {
        let keys = ["hlo_module", "hlo_op", "name", "hlo_shape", "hlo_source"];
        let [module, operation, path, shape, source] =
            self.arguments.read(work.record, keys).map(|value| {
                value
                    .and_then(Argument::text)
                    .filter(|text| !text.is_empty())
            });
        let (Some(module), Some(operation)) = (module, operation) else {
            return;
        };
        label.owner = Owner::Hlo(module, operation);
        label.signature.sizes = KeyText(shape.unwrap_or_default());
        label.module = path.unwrap_or(module).into();
        label.source = source.map_or(label.source, KeyText);
        if label.module.contains("transpose(jvp(") {
            label.pass = Pass::Backward;
        }
    }

    /// Adds up the part of `work` that lies in the range. `work` is in order of start.
    pub fn usage(
        &mut self,
        work: &[Work],
        range: Span,
        peaks: Option<Peaks>,
        is_steady: impl Fn(&Work) -> bool,
    ) -> Usage<'a> {
        let traits = self.traits_of_calls(work, range);
        let mut is_call_counted = vec![false; self.tree.frames.len()];
        let mut is_shape_counted = is_call_counted.clone();
        let mut runs = HloRuns::default();
        let mut usage = Usage::default();
        for own in work.iter().filter(|own| own.is_in(range)) {
            let context = self.contexts.get(own.frame());
            let shaped = shaped_frame(context);
            let label = Label {
                traits: shaped.map(|id| traits[id.0 as usize]).unwrap_or_default(),
                peaks,
                is_steady: is_steady(own),
                ..self.label(own)
            };
            let gpu_ns = own.span.intersection(range).length().0;
            let mut sum = Sum {
                gpu_ns,
                pieces: 1,
                longest: Some((gpu_ns, own.id)),
                ..Sum::default()
            };
            if let (Owner::Operator(_), Some(operator), Some(shaped)) =
                (label.owner, context.operator, shaped)
            {
                if !std::mem::replace(&mut is_call_counted[operator.0 as usize], true) {
                    sum.calls = 1;
                    sum.host_ns = self.tree.get(operator).span.length().0;
                }
                sum.shape_calls =
                    (!std::mem::replace(&mut is_shape_counted[shaped.0 as usize], true)).into();
            } else {
                sum.calls = runs.begins_call(own, label.owner).into();
                sum.shape_calls = sum.calls;
            }
            usage.0.entry(label).or_default().join(&sum);
        }
        usage
    }

    /// By frame.
    fn traits_of_calls(&self, work: &[Work], range: Span) -> Vec<CallTraits> {
        let mut all = vec![CallTraits::default(); self.tree.frames.len()];
        let mut by_name = FxHashMap::default();
        for own in work {
            let Some(frame) = self.contexts.get(own.frame()).modelled else {
                continue;
            };
            let named = by_name
                .entry(own.name)
                .or_insert_with(|| traits_of_name(self.system.name(own.name)));
            let traits = &mut all[frame.0 as usize];
            traits.is_cut |= own.is_cut || !range.contains(own.span);
            traits.crosses_bus |= named.crosses_bus && own.part == Part::Copy;
            traits.uses_tf32 |= named.uses_tf32;
        }
        all
    }
}

fn shaped_frame(context: Context) -> Option<FrameId> {
    context.modelled.or(context.operator)
}

fn traits_of_name(name: &str) -> CallTraits {
    let holds = |words: &[&str]| words.iter().any(|word| name.contains(word));
    CallTraits {
        is_cut: false,
        crosses_bus: holds(&["HtoD", "DtoH", "PtoP", "Host", "HOST"]),
        uses_tf32: holds(&["tf32", "xf32", "s1688", "_S_MX_"]),
    }
}

/// An operation of XLA has no event of its own. Its kernels follow each other on a stream, and it
/// has run anew when its first kernel comes again.
#[derive(Default)]
struct HloRuns<'a>(FxHashMap<TrackId, (Owner<'a>, u32)>);

impl<'a> HloRuns<'a> {
    /// Work without an operator is a call by itself.
    fn begins_call(&mut self, work: &Work, owner: Owner<'a>) -> bool {
        if !owner.is_operator() {
            return true;
        }
        let running = self.0.get(&work.id.track);
        let goes_on =
            running.is_some_and(|&(own, first_kernel)| own == owner && first_kernel != work.name);
        if !goes_on {
            self.0.insert(work.id.track, (owner, work.name));
        }
        !goes_on
    }
}
