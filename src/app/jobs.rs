//! Running jobs off the window's thread. Each answers with commands.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::files::{load_with_preview, save};
use crate::analysis::density::{self, Density, Grid};
use crate::gpu::{DensityPass, GpuError};
use crate::read::{self, Trust};
use crate::read::{Preference, Source};
use crate::state::{Browsing, FileCommand, Purpose, Question, Saved};
use crate::state::{Command, Job, Loaded, Request};
use crate::trace::AnyTrace;
use crate::trace::cache::Cache;
use crate::trace::{NodeId, Span, Trace};
use std::pin::Pin;

/// Frames use rayon's global pool, and would queue behind an analysis that shared it.
static BACKGROUND_POOL: LazyLock<rayon::ThreadPool> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().build().expect("threads can be started"));

/// An import goes on behind a trace that is in use, whose frames and answers come first.
static LOADING_POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let pool = rayon::ThreadPoolBuilder::new();
    // Elsewhere, this would hold for the whole process.
    #[cfg(target_os = "linux")]
    let pool = pool.start_handler(|_| _ = rustix::process::nice(5));
    pool.build().expect("threads can be started")
});

pub struct Jobs {
    cache: Cache,
    /// Without it, or once its device is lost, the CPU bins.
    pub density: Option<DensityPass>,
    context: egui::Context,
    /// `None` says that a job has ended.
    sender: Sender<Option<Command>>,
    answers: Receiver<Option<Command>>,
    running: usize,
}

impl Jobs {
    pub fn new(cache: Cache, context: egui::Context) -> Self {
        let (sender, answers) = channel();
        Self { cache, density: None, context, sender, answers, running: 0 }
    }

    pub fn start(&mut self, job: Job) {
        match job {
            Job::Load { ticket, request, trust, progress } => {
                let cache = self.cache.clone();
                self.spawn(move |answer| {
                    let show = |preview| answer(Command::Previewed(ticket, Box::new(preview)));
                    let load = || load_with_preview(request, Preference::System, &cache, trust, &progress, Some(&show));
                    let loaded = catch_unwind(AssertUnwindSafe(|| LOADING_POOL.install(load)));
                    let fault = || Loaded {
                        source: None, project: None, baseline: None,
                        result: Err("Loading met a fault in wavelens itself.".to_owned()),
                    };
                    let loaded = loaded.unwrap_or_else(|_| fault());
                    answer(Command::Loaded(ticket, Box::new(loaded.clone())));
                    if let (Trust::SameIndex, Some(source @ Source::Threads(_)), Ok(AnyTrace::Thread(thread))) =
                        (trust, loaded.source, loaded.result)
                        && !LOADING_POOL.install(|| read::is_current(&thread, source.path()))
                    {
                        answer(Command::FoundStale(ticket));
                    }
                });
            }
            Job::Answer(work) => self.spawn(move |answer| {
                BACKGROUND_POOL.install(work);
                answer(Command::Answered);
            }),
            Job::Density { ticket, axis, trace, roots, span, earlier } => {
                let pass = self.density.clone();
                self.spawn(move |answer| {
                    let (limit, trace) = (density::raw_limit(trace.item_count()), trace.trace());
                    let on_gpu = |pass| bin_density(&pass, trace, &roots, span, limit, earlier.clone()).ok();
                    let on_cpu =
                        || Density::on_cpu(trace, &roots, Grid::covering(span), limit, earlier.clone());
                    let density = BACKGROUND_POOL.install(|| pass.and_then(on_gpu).unwrap_or_else(on_cpu));
                    answer(Command::DensityReady(ticket, axis, (roots, span), density));
                });
            }
            Job::Save { ticket, path, what } => self.spawn(move |answer| {
                let result = catch_unwind(AssertUnwindSafe(|| BACKGROUND_POOL.install(|| save(&path, what))));
                let result = result
                    .unwrap_or(Err(Question::Failed("Saving met a fault in wavelens itself.".to_owned())));
                answer(FileCommand::Saved(ticket, Saved { path, result }).into());
            }),
            Job::Browse(browsing) => {
                let dialog = rfd::AsyncFileDialog::new();
                let chosen: Pin<Box<dyn Future<Output = _> + Send>> = match browsing {
                    Browsing::Trace { is_folder: true } => {
                        Box::pin(dialog.set_title("Open a trace").pick_folder())
                    }
                    Browsing::Trace { .. } | Browsing::For(Purpose::Locate | Purpose::Compare) => {
                        Box::pin(dialog.set_title("Open a trace").pick_file())
                    }
                    Browsing::For(_) => Box::pin(dialog.save_file()),
                };
                self.spawn(move |answer| {
                    answer(match (pollster::block_on(chosen).map(|it| it.path().to_owned()), browsing) {
                        (None, _) => Command::BrowseEndedEmpty,
                        (Some(path), Browsing::Trace { .. }) => Command::Open(Request::Path(path)),
                        (Some(path), Browsing::For(purpose)) => {
                            FileCommand::UsePath(purpose, purpose.with_extension(path)).into()
                        }
                    })
                });
            }
            Job::Quit => self.context.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    /// The next answer. With `wait`, there is none only once all jobs have ended.
    pub fn next_answer(&mut self, wait: bool) -> Option<Command> {
        while self.running > 0 {
            match if wait { self.answers.recv().ok()? } else { self.answers.try_recv().ok()? } {
                Some(command) => return Some(command),
                None => self.running -= 1,
            }
        }
        None
    }

    fn spawn(&mut self, work: impl FnOnce(&(dyn Fn(Command) + Sync)) + Send + 'static) {
        self.running += 1;
        let (sender, context) = (self.sender.clone(), self.context.clone());
        std::thread::spawn(move || {
            // Sending fails only when the window has closed.
            let answer = |command| {
                let _ = sender.send(Some(command));
                context.request_repaint();
            };
            let _ = catch_unwind(AssertUnwindSafe(|| work(&answer)));
            let _ = sender.send(None);
            // Left alone, the allocator hands a job's pages back a second later, in the middle of a frame.
            mimalloc::collect(true);
        });
    }
}

/// The histogram of the starts below `roots`, from the compute pass.
pub fn bin_density(
    pass: &DensityPass,
    trace: &Trace,
    roots: &[NodeId],
    span: Span,
    raw_limit: u64,
    earlier: Option<Density>,
) -> Result<Density, GpuError> {
    let grid = Grid::covering(span);
    Density::of(trace, roots, grid, earlier, |roots| {
        let mut histogram = pass.begin(grid.bins, grid.position_shift());
        density::for_each_chunk(trace, roots, grid, raw_limit, |samples| histogram.add(samples));
        histogram.finish()
    })
}
