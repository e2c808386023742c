//! Running jobs off the window's thread. Each answers with commands.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock};

use crate::analysis::density::{self, Density, Grid, RAW_STARTS_LIMIT};
use crate::gpu::{DensityPass, GpuError};
use crate::read::{self, ReadError, Trust};
use crate::state::{Command, Job, Loaded, Request};
use crate::synth::{self, Gemm};
use crate::trace::cache::Cache;
use crate::trace::{NodeId, Progress, Span, Trace};

/// Frames use rayon's global pool, and would queue behind an import or an analysis that shared it.
static BACKGROUND_POOL: LazyLock<rayon::ThreadPool> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().build().expect("threads can be started"));

pub struct Jobs {
    cache: Cache,
    density: DensityPass,
    context: egui::Context,
    /// `None` says that a job has ended.
    sender: Sender<Option<Command>>,
    answers: Receiver<Option<Command>>,
    running: usize,
}

impl Jobs {
    pub fn new(cache: Cache, density: DensityPass, context: egui::Context) -> Self {
        let (sender, answers) = channel();
        Self { cache, density, context, sender, answers, running: 0 }
    }

    pub fn start(&mut self, job: Job) {
        match job {
            Job::Load { ticket, request, trust, progress } => {
                let cache = self.cache.clone();
                self.spawn(move |answer| {
                    let loaded = catch_unwind(AssertUnwindSafe(|| {
                        BACKGROUND_POOL.install(|| load(request, &cache, trust, &progress))
                    }));
                    let fault = || Loaded {
                        located: None,
                        result: Err("Loading met a fault in wavelens itself.".to_owned()),
                    };
                    let loaded = loaded.unwrap_or_else(|_| fault());
                    answer(Command::Loaded(ticket, loaded.clone()));
                    if let (Trust::SameIndex, Some(located), Ok(thread)) =
                        (trust, loaded.located, loaded.result)
                        && !BACKGROUND_POOL.install(|| read::is_current(&thread, &located.dispatch().folder))
                    {
                        answer(Command::FoundStale(ticket));
                    }
                });
            }
            Job::Answer(work) => self.spawn(move |answer| {
                BACKGROUND_POOL.install(work);
                answer(Command::Answered);
            }),
            Job::Density { ticket, axis, trace, roots, span } => {
                let pass = self.density.clone();
                self.spawn(move |answer| {
                    // A failure of the device is reported by the next frame.
                    if let Ok(density) = bin_density(&pass, &trace.trace, &roots, span, RAW_STARTS_LIMIT) {
                        answer(Command::DensityReady(ticket, axis, (roots, span), density));
                    }
                });
            }
            Job::Browse => {
                let dialog = rfd::AsyncFileDialog::new().set_title("Open a trace").pick_folder();
                self.spawn(move |answer| {
                    let folder =
                        pollster::block_on(dialog).map(|folder| Request::Path(folder.path().to_owned()));
                    answer(folder.map_or(Command::BrowseEndedEmpty, Command::Open));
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

    fn spawn(&mut self, work: impl FnOnce(&dyn Fn(Command)) + Send + 'static) {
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
        });
    }
}

pub fn load(request: Request, cache: &Cache, trust: Trust, progress: &Progress) -> Loaded {
    let finished = |located, result: Result<_, ReadError>| Loaded {
        located,
        result: result.map(Arc::new).map_err(|it| it.to_string()),
    };
    let located = match request {
        Request::Demo => {
            return finished(None, synth::build(&Gemm::demo(), cache, progress).map_err(ReadError::from));
        }
        Request::Dispatch(located) => located,
        Request::Path(path) => match read::locate(&path) {
            Ok(located) => located,
            Err(error) => return finished(None, Err(error)),
        },
    };
    let result = read::open(&located.dispatch().folder, cache, trust, progress);
    finished(Some(located), result)
}

/// The histogram of the starts below `roots`, from the compute pass.
pub fn bin_density(
    pass: &DensityPass,
    trace: &Trace,
    roots: &[NodeId],
    span: Span,
    raw_limit: u64,
) -> Result<Density, GpuError> {
    let grid = Grid::covering(span);
    let mut histogram = pass.begin(grid.bins, grid.position_shift());
    density::for_each_chunk(trace, roots, grid, raw_limit, |samples| histogram.add(samples));
    Ok(Density { grid, counts: histogram.finish()? })
}
