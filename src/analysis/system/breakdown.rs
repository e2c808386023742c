//! GPU time by step and by operator. One GPU is in memory on each thread.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::operators::{
    Contexts, Grouping, Labeller, Usage, group_table, peaks_of, shape_rows, shape_table,
};
use super::steps::{self, Step, StepSource, marked_steps, steps_on_gpu};
use super::work::{self, CallTree, Gpu, GpuWork, Work};
use crate::table::Table;
use crate::trace::system::{BranchId, SystemTrace};
use crate::trace::{Progress, Span};

/// What a question about the GPUs' time is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    /// On the shared clock.
    pub range: Span,
    /// A part of the name of the ranges that are steps. Where it is empty, they are looked for.
    pub step_name: String,
}

impl Scope {
    pub fn of(range: Span) -> Self {
        Self {
            range,
            step_name: String::new(),
        }
    }
}

pub struct Breakdown<'a> {
    /// Those that overlap the range.
    pub steps: Vec<Step>,
    pub usage: Usage<'a>,
    /// A step counts once for each of its GPUs.
    pub steady_steps: usize,
}

/// One GPU's work, with its steps and what launched it.
pub struct StudiedGpu<'a> {
    pub system: &'a SystemTrace,
    pub name: String,
    pub branch: BranchId,
    pub has_operators: bool,
    /// It may reach beyond the range.
    pub work: Vec<Work>,
    pub tree: CallTree,
    pub contexts: Contexts,
    pub steps: Vec<Step>,
    range: Span,
    /// Work outside all steps counts with the steady ones within this span. It is `None` where all
    /// work counts.
    steady_span: Option<Span>,
}

impl<'a> Breakdown<'a> {
    pub fn of(system: &'a SystemTrace, scope: &Scope, progress: &Progress) -> Self {
        Self::with(system, scope, progress, |gpu| (gpu.breakdown(), ())).0
    }

    /// `study` gives the breakdown of one GPU, and what else it makes of it. Once `progress` is cancelled, both are
    /// incomplete.
    pub fn with<T: Send>(
        system: &'a SystemTrace,
        scope: &Scope,
        progress: &Progress,
        study: impl Fn(StudiedGpu<'a>) -> (Self, T) + Sync,
    ) -> (Self, Vec<T>) {
        // One thread looks for the marks while the others read the work.
        let marked = LazyLock::new(|| marked_steps(system, &scope.step_name));
        let has_operators = system.has_operators();
        let of_gpu = |gpu: &Gpu| study(StudiedGpu::new(system, gpu, scope, &marked, has_operators));
        let gpus = work::gpus(system);
        let wanted = gpus.par_iter().filter(|_| !progress.is_cancelled());
        let (marked, parts) = rayon::join(|| &*marked, || wanted.map(of_gpu).collect::<Vec<_>>());
        let mut all_steps = Vec::from_iter(marked.values().flatten().cloned());
        let mut usage = Usage::default();
        let mut studies = Vec::new();
        let mut steady_steps = 0;
        for (part, studied) in parts {
            steady_steps += part.steady_steps;
            all_steps.extend(part.steps);
            usage.join(part.usage);
            studies.push(studied);
        }
        let mut steps = steps::joined(system, all_steps);
        steps.retain(|step| step.span().overlaps(scope.range));
        (
            Self {
                steps,
                usage,
                steady_steps,
            },
            studies,
        )
    }

    pub fn table(&self, system: &SystemTrace, grouping: Grouping) -> Table {
        match grouping {
            Grouping::Shape => shape_table(&shape_rows(&self.usage, system)),
            _ => group_table(&self.usage, grouping, system),
        }
    }

    /// Says so if the name that the user chose gives no steps.
    pub fn missing_steps(&self, scope: &Scope) -> Option<String> {
        let name = &scope.step_name;
        (self.steps.is_empty() && !name.is_empty())
            .then(|| format!("No range here has {name} in its name, so there are no steps."))
    }
}

impl<'a> StudiedGpu<'a> {
    fn new(
        system: &'a SystemTrace,
        gpu: &Gpu,
        scope: &Scope,
        marked: &impl Deref<Target = BTreeMap<BranchId, Vec<Step>>>,
        has_operators: bool,
    ) -> Self {
        // A call or a step that the range cuts can only be told from the whole trace.
        let needs_whole = scope.range == Span::ALL || has_operators || !marked.is_empty();
        let GpuWork {
            branch,
            mut work,
            mut tree,
        } = gpu.work(system, if needs_whole { Span::ALL } else { scope.range });
        let steps = steps_on_gpu(system, marked, scope.step_name.is_empty(), &mut work);
        let contexts = Contexts::of(system, &mut tree, has_operators);
        // The repeats of a plain HIP program may be a small part of what it is about.
        let are_trusted = has_operators
            || steps
                .iter()
                .all(|step| step.found_by != StepSource::Kernels);
        let steady_span = steady_span(&steps).filter(|_| are_trusted && scope.range == Span::ALL);
        Self {
            system,
            name: gpu.name(system),
            branch,
            has_operators,
            work,
            tree,
            contexts,
            steps,
            range: scope.range,
            steady_span,
        }
    }

    pub fn in_range(&self) -> Cow<'_, [Work]> {
        if self.range == Span::ALL {
            Cow::Borrowed(&self.work)
        } else {
            Cow::Owned(work::cut_to(&self.work, self.range))
        }
    }

    /// Drops the work that findings are not about, and says whether there was any.
    pub fn keep_steady(&mut self) -> bool {
        let mut work = std::mem::take(&mut self.work);
        let count = work.len();
        work::retain(&mut work, |own| self.is_steady(own));
        self.work = work;
        self.work.len() < count
    }

    fn is_steady(&self, work: &Work) -> bool {
        let Some(span) = self.steady_span else {
            return true;
        };
        match work.step {
            Some(step) => self.steps[step as usize].is_steady(),
            None => work.origin.is_some() && work.is_in(span),
        }
    }

    pub fn breakdown(&self) -> Breakdown<'a> {
        let peaks = peaks_of(self.system.branch(self.branch));
        let mut labeller = Labeller::new(self.system, &self.tree, &self.contexts);
        Breakdown {
            usage: labeller.usage(&self.work, self.range, peaks, |own| self.is_steady(own)),
            steady_steps: self.steps.iter().filter(|step| step.is_steady()).count(),
            steps: self.steps.clone(),
        }
    }
}

/// From the first steady step to the last. It is open at an end where no other step lies beyond.
fn steady_span(steps: &[Step]) -> Option<Span> {
    let steady = steps
        .iter()
        .filter(|step| step.is_steady())
        .filter_map(|step| step.gpu)
        .reduce(Span::hull)?;
    let mut others = steps
        .iter()
        .filter(|step| !step.is_steady())
        .filter_map(|step| step.gpu);
    let start = if others.clone().any(|span| span.start < steady.start) {
        steady.start
    } else {
        Span::ALL.start
    };
    let end = if others.any(|span| span.end > steady.end) {
        steady.end
    } else {
        Span::ALL.end
    };
    Some(Span::new(start, end))
}
