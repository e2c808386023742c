//! The hidden command `serve`, which a wavelens on another machine runs here through `ssh`.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::Failure;
use crate::app::load;
use crate::read::remote::protocol::{
    BUILD, PROGRESS_STEPS, Reply, Request, StorePart, StoreRequest,
};
use crate::read::{Preference, Source, Trust, recognise_files};
use crate::state;
use crate::trace::cache::Cache;
use crate::trace::{Progress, TimedTrace};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// A store is packed already, so a higher level gains little.
const ZSTD_LEVEL: i32 = 1;

pub fn serve(request: Option<&str>, cache: &Cache) -> Result<(), Failure> {
    let Some(request) = request else {
        return Ok(writeln!(io::stdout(), "{BUILD}")?);
    };
    let request: Request =
        serde_json::from_str(request).map_err(|cause| format!("That is no request: {cause}."))?;
    let source = reporting(|progress| {
        recognise_files(Path::new(&request.path), request.preference, progress)
    })?;
    match request.store {
        Some(wanted) => send_store(source, &wanted, cache),
        None if !source.has_store() => Ok(reply(&Reply::Files)?),
        None => {
            let dispatches = source
                .located()
                .into_iter()
                .flat_map(|located| &located.dispatches);
            Ok(reply(&Reply::HasStore {
                dispatches: dispatches.map(|dispatch| dispatch.name.clone()).collect(),
                chosen: source.located().map_or(0, |located| located.chosen),
            })?)
        }
    }
}

fn reply(reply: &Reply) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(reply)?)
}

/// The work is cancelled once nobody listens.
fn reporting<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if reply(&Reply::Progress(
                    (progress.fraction() * PROGRESS_STEPS as f32) as u64,
                ))
                .is_err()
                {
                    progress.cancel();
                }
            }
        });
        let _running = running;
        work(progress)
    })
}

fn open(source: &Source, cache: &Cache, trust: Trust) -> Result<TimedTrace, Failure> {
    let request = state::Request::Source(source.clone());
    let traces =
        reporting(|progress| load(request, Preference::default(), cache, trust, progress)).result?;
    Ok(traces.trace.timed().ok_or("It has no store.".to_owned())?)
}

fn send_store(source: Source, wanted: &StoreRequest, cache: &Cache) -> Result<(), Failure> {
    let source = match wanted.dispatch {
        Some(chosen) => source
            .with_dispatch(chosen)
            .ok_or("Its dispatches have changed.".to_owned())?,
        None => source,
    };
    let whole_of = |timed: &TimedTrace| StorePart {
        stamp: timed.trace().store().stamp(),
        bytes: timed.trace().store_bytes(),
    };
    let mut timed = open(&source, cache, Trust::SameFiles)?;
    if wanted.held != Some(whole_of(&timed)) && !timed.trace().store().is_whole() {
        timed = open(&source, cache, Trust::Never)?;
    }
    let whole = whole_of(&timed);
    let from = wanted
        .held
        .filter(|held| held.stamp == whole.stamp)
        .map_or(0, |held| held.bytes.min(whole.bytes));
    reply(&Reply::Store {
        whole,
        from,
        clock: timed.trace().clock(),
    })?;
    let mut out = io::stdout().lock();
    zstd::stream::copy_encode(
        &timed.trace().store().content()[from as usize..],
        &mut out,
        ZSTD_LEVEL,
    )?;
    Ok(out.flush()?)
}
