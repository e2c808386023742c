//! Running jobs off the window's thread. Each answers with commands.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::files::save;
use super::load_with_preview;
use crate::analysis::density::{self, Density, Grid};
use crate::gpu::{DensityPass, GpuError};
use crate::read::{Preference, Trust};
use crate::state::{
    Browsing, Command, FileCommand, Job, Loaded, Purpose, Question, Request, Saved, Settings,
    first_rows,
};
use crate::trace::cache::Cache;
use crate::trace::{NodeId, Span, Trace};

/// Frames use rayon's global pool, and would queue behind an analysis that shared it.
static BACKGROUND_POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new()
        .build()
        .expect("threads can be started")
});

/// An import goes on behind a trace that is in use, whose frames and answers come first.
static LOADING_POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let pool = rayon::ThreadPoolBuilder::new();
    // Elsewhere, this would hold for the whole process.
    #[cfg(target_os = "linux")]
    let pool = pool.start_handler(|_| _ = rustix::process::nice(5));
    pool.build().expect("threads can be started")
});

/// A preview's import pauses until that has been drawn, and at most for so long.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
enum Kind {
    /// Works out a part of the picture.
    Figures,
    Other,
}

enum Message {
    Answer(Command),
    Ended(Kind),
}

/// How long to wait for an answer, if none is there.
#[derive(Clone, Copy)]
pub enum Patience {
    None,
    /// While a part of the picture is being worked out, and no longer than this.
    ForFigures(Instant),
    /// While any job runs.
    ForAll,
}

pub struct Jobs {
    cache: Cache,
    /// Without it, or once its device is lost, the CPU bins.
    pub density: Option<DensityPass>,
    context: egui::Context,
    sender: Sender<Message>,
    answers: Receiver<Message>,
    /// By [`Kind`].
    running: [usize; 2],
    /// The latest import goes on after its preview once this is dropped.
    paused_import: Option<Sender<()>>,
}

impl Jobs {
    pub fn new(cache: Cache, context: egui::Context) -> Self {
        let (sender, answers) = channel();
        Self {
            cache,
            density: None,
            context,
            sender,
            answers,
            running: [0; 2],
            paused_import: None,
        }
    }

    pub fn start(&mut self, job: Job, settings: &Settings) {
        match job {
            Job::Load {
                ticket,
                request,
                trust,
                progress,
            } => {
                let cache = self.cache.clone();
                let rows = first_rows(&settings.views);
                let (pause, resumed) = channel();
                self.paused_import = Some(pause);
                self.spawn(Kind::Other, move |answer| {
                    let load = move || {
                        let show = |preview| {
                            answer(Command::Previewed(ticket, Box::new(preview)));
                            _ = resumed.recv_timeout(LONGEST_PAUSE);
                        };
                        load_with_preview(
                            request,
                            Preference::default(),
                            &cache,
                            trust,
                            &progress,
                            Some((rows, &show)),
                        )
                    };
                    let loaded = catch_unwind(AssertUnwindSafe(|| LOADING_POOL.install(load)));
                    let fault = || Loaded {
                        source: None,
                        project: None,

                        result: Err("Loading met a fault in wavelens itself.".to_owned()),
                    };
                    let loaded = loaded.unwrap_or_else(|_| fault());
                    answer(Command::Loaded(ticket, Box::new(loaded.clone())));
                    if trust == Trust::SameIndex
                        && let Some(source) = loaded.source
                        && let Ok(traces) = loaded.result
                        && LOADING_POOL.install(|| source.has_changed_since(&traces.trace))
                    {
                        answer(Command::FoundStale(ticket));
                    }
                });
            }
            Job::Answer(work) => self.spawn(Kind::Figures, move |answer| {
                BACKGROUND_POOL.install(work);
                answer(Command::Answered);
            }),
            Job::Density {
                ticket,
                axis,
                trace,
                roots,
                span,
                earlier,
            } => {
                let pass = self.density.clone();
                self.spawn(Kind::Figures, move |answer| {
                    let limit = density::raw_limit(trace.item_count());
                    let trace = trace.trace();
                    let on_gpu =
                        |pass| bin_density(&pass, trace, &roots, span, limit, earlier.clone()).ok();
                    let on_cpu = || {
                        Density::on_cpu(trace, &roots, Grid::covering(span), limit, earlier.clone())
                    };
                    let density =
                        BACKGROUND_POOL.install(|| pass.and_then(on_gpu).unwrap_or_else(on_cpu));
                    answer(Command::DensityReady(ticket, axis, (roots, span), density));
                });
            }
            Job::Save { ticket, path, what } => self.spawn(Kind::Other, move |answer| {
                let result = catch_unwind(AssertUnwindSafe(|| {
                    BACKGROUND_POOL.install(|| save(&path, what))
                }));
                let result = result.unwrap_or(Err(Question::Failed(
                    "Saving met a fault in wavelens itself.".to_owned(),
                )));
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
                self.spawn(Kind::Other, move |answer| {
                    answer(
                        match (
                            pollster::block_on(chosen).map(|it| it.path().to_owned()),
                            browsing,
                        ) {
                            (None, _) => Command::BrowseEndedEmpty,
                            (Some(path), Browsing::Trace { .. }) => {
                                Command::Open(Request::Path(path))
                            }
                            (Some(path), Browsing::For(purpose)) => {
                                FileCommand::UsePath(purpose, purpose.with_extension(path)).into()
                            }
                        },
                    )
                });
            }
            Job::Quit => self.context.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    pub fn resume_import(&mut self) {
        self.paused_import = None;
    }

    pub fn next_answer(&mut self, patience: Patience) -> Option<Command> {
        while self.running != [0; 2] {
            let message = match patience {
                Patience::ForAll => {
                    self.resume_import();
                    self.answers.recv().ok()
                }
                Patience::ForFigures(deadline) if self.running[Kind::Figures as usize] > 0 => self
                    .answers
                    .recv_timeout(deadline.saturating_duration_since(Instant::now()))
                    .ok(),
                _ => self.answers.try_recv().ok(),
            };
            match message? {
                Message::Answer(command) => return Some(command),
                Message::Ended(kind) => self.running[kind as usize] -= 1,
            }
        }
        None
    }

    fn spawn(&mut self, kind: Kind, work: impl FnOnce(&(dyn Fn(Command) + Sync)) + Send + 'static) {
        self.running[kind as usize] += 1;
        let sender = self.sender.clone();
        let context = self.context.clone();
        std::thread::spawn(move || {
            // Sending fails only when the window has closed.
            let answer = |command| {
                let _ = sender.send(Message::Answer(command));
                context.request_repaint();
            };
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&answer))) {
                let cause = message_of(&*panic);
                log::error!("a job panicked: {cause}");
                answer(Command::JobFailed(cause.to_owned()));
            }
            let _ = sender.send(Message::Ended(kind));
            // Left alone, the allocator hands a job's pages back a second later, in the middle of a
            // frame.
            mimalloc::collect(true);
        });
    }
}

fn message_of(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("no cause is given")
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
    Density::of(trace, roots, grid, raw_limit, earlier, |roots| {
        let mut histogram = pass.begin(grid.bins, grid.position_shift());
        density::for_each_chunk(trace, roots, grid, raw_limit, |samples| {
            histogram.add(samples)
        });
        histogram.finish()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_panics_becomes_an_error_in_the_state() {
        let mut jobs = Jobs::new(Cache::new("unused".into()), egui::Context::default());
        let mut state = crate::state::State::new(Settings::default(), Vec::new());
        jobs.start(
            Job::Answer(Box::new(|| panic!("planted {}", 7))),
            &state.settings,
        );
        while let Some(command) = jobs.next_answer(Patience::ForAll) {
            state.apply(command);
        }
        assert!(
            state
                .fault
                .is_some_and(|fault| fault.ends_with("planted 7"))
        );
    }

    #[test]
    fn waiting_for_figures_gets_them_and_waits_for_no_other_job() {
        let mut jobs = Jobs::new(Cache::new("unused".into()), egui::Context::default());
        let (go_on, figures_held) = channel::<()>();
        let (end, other_held) = channel::<()>();
        jobs.spawn(Kind::Other, move |_| _ = other_held.recv());
        jobs.spawn(Kind::Figures, move |answer| {
            _ = figures_held.recv();
            answer(Command::Answered);
        });
        assert!(
            jobs.next_answer(Patience::ForFigures(Instant::now()))
                .is_none()
        );

        drop(go_on);
        let patience = Patience::ForFigures(Instant::now() + Duration::from_secs(3600));
        assert!(matches!(
            jobs.next_answer(patience),
            Some(Command::Answered)
        ));
        assert!(jobs.next_answer(patience).is_none());
        assert_eq!(jobs.running, [0, 1]);
        drop(end);
    }
}
