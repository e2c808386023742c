//! A trace that the wavelens on its host imports. Only its store comes here, into the cache.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::address::Address;
use super::link::{Ending, Link, Retries, run_wavelens};
use super::protocol::{PROGRESS_STEPS, Reply, Request, StorePart, StoreRequest};
use crate::read::dispatch::{Dispatch, Dispatches};
use crate::read::error::ReadError;
use crate::read::recognise::Preference;
use crate::read::trust::Trust;
use crate::trace::cache::Cache;
use crate::trace::{AnyTrace, BuildError, Clock, Progress, Stage, stamp_of_store};

const LONGEST_REPLY_BYTES: u64 = 16 << 20;
const CHUNK_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteStore {
    pub address: Address,
    pub preference: Preference,
    pub dispatches: Option<Dispatches>,
}

/// A store that is arriving.
struct Download {
    file: File,
    /// What `file` holds.
    arrived: Option<StorePart>,
    cached: Option<(File, StorePart)>,
}

impl RemoteStore {
    /// `None` where the files themselves must come.
    pub fn probe(
        address: &Address,
        preference: Preference,
        progress: &Progress,
    ) -> Result<Option<Self>, ReadError> {
        let mut remote = Self {
            address: address.clone(),
            preference,
            dispatches: None,
        };
        let mut retries = Retries::default();
        loop {
            let mut link = remote.ask(None)?;
            let was_up = link.is_up;
            match next_reply(&mut link, progress)? {
                Some(Reply::Files) => return Ok(None),
                Some(Reply::HasStore { dispatches, chosen }) => {
                    let dispatch = |name: String| Dispatch {
                        path: address.shown().join(&name),
                        name,
                    };
                    let dispatches = Vec::from_iter(dispatches.into_iter().map(dispatch));
                    remote.dispatches = (chosen < dispatches.len()).then_some(Dispatches {
                        dispatches,
                        chosen,
                        unpacked: None,
                    });
                    return Ok(Some(remote));
                }
                _ => match link.finish() {
                    Ending::LacksWavelens => return Ok(None),
                    Ending::Broken(cause) => retries.wait(was_up, address, &cause, progress)?,
                    Ending::Status(_, errors) => return Err(remote.refusal(&errors)),
                },
            }
        }
    }

    /// Another path on the same host.
    pub fn beside(&self, path: &Path) -> Option<Self> {
        let address = Address {
            path: path.to_str()?.to_owned(),
            ..self.address.clone()
        };
        Some(Self {
            address,
            preference: self.preference,
            dispatches: None,
        })
    }

    pub fn open(
        &self,
        cache: &Cache,
        trust: Trust,
        progress: &Progress,
    ) -> Result<AnyTrace, ReadError> {
        let dispatch = self.dispatches.as_ref().map(|located| located.chosen);
        let key = PathBuf::from(format!(
            "{} {:?} {dispatch:?}",
            self.address.shown().display(),
            self.preference
        ));
        let cached = cache
            .find(&key)
            .filter(|_| trust != Trust::Never)
            .and_then(|file| {
                let part = StorePart {
                    stamp: stamp_of_store(&file).ok()?,
                    bytes: file.metadata().ok()?.len(),
                };
                Some((file, part))
            });
        let (file, partial) = cache.create()?;
        let mut download = Download {
            file,
            arrived: None,
            cached,
        };
        let mut retries = Retries::default();
        let clock = loop {
            let before = download.arrived;
            let held = before.or(download.cached.as_ref().map(|&(_, part)| part));
            let mut link = self.ask(Some(StoreRequest { dispatch, held }))?;
            let was_up = link.is_up;
            if let Some(clock) = download.receive(&mut link, progress)? {
                break clock;
            }
            if download.arrived.map_or(0, |part| part.bytes) > before.map_or(0, |part| part.bytes) {
                retries.note_headway();
            }
            match link.finish() {
                Ending::Broken(cause) => retries.wait(was_up, &self.address, &cause, progress)?,
                Ending::LacksWavelens => {
                    return Err(self.refusal("its wavelens has changed. Open it again"));
                }
                Ending::Status(_, errors) => return Err(self.refusal(&errors)),
            }
        };
        let is_new = download.cached.is_none();
        let file = download.cached.map_or(download.file, |(file, _)| file);
        let trace =
            AnyTrace::of_foreign_store(&file, clock, is_new, |path| self.address.shown_with(path));
        let trace = trace.map_err(|_| {
            self.address
                .failure("the store that its host has sent is damaged")
        })?;
        if is_new {
            cache.keep(partial, &key);
        }
        Ok(trace)
    }

    fn ask(&self, store: Option<StoreRequest>) -> Result<Link, ReadError> {
        let request = Request {
            path: self.address.path_on_host(),
            preference: self.preference,
            store,
        };
        let request = serde_json::to_string(&request).map_err(io::Error::from)?;
        Link::open(
            &self.address,
            &run_wavelens(&["serve".to_owned(), request]),
            false,
        )
    }

    fn refusal(&self, errors: &str) -> ReadError {
        match errors.rsplit("error: ").next().unwrap_or_default() {
            "" => self.address.failure("its host has sent no trace"),
            cause => self.address.failure(format_args!("on its host, {cause}")),
        }
    }
}

/// The next that is not about progress. `None` if the link ends first, or says something else.
fn next_reply(link: &mut Link, progress: &Progress) -> Result<Option<Reply>, BuildError> {
    progress.begin(Stage::OnHost, PROGRESS_STEPS);
    let mut done = 0;
    loop {
        let mut line = Vec::new();
        let read = (&mut link.output)
            .take(LONGEST_REPLY_BYTES)
            .read_until(b'\n', &mut line);
        match read.ok().and_then(|_| serde_json::from_slice(&line).ok()) {
            Some(Reply::Progress(steps)) => {
                let steps = steps.clamp(done, PROGRESS_STEPS);
                progress.advance(steps - done)?;
                done = steps;
            }
            other => return Ok(other),
        }
    }
}

impl Download {
    /// `None` if the link ends before the store is whole. If the cached one is current, it stays.
    fn receive(
        &mut self,
        link: &mut Link,
        progress: &Progress,
    ) -> Result<Option<Clock>, BuildError> {
        let Some(Reply::Store { whole, from, clock }) = next_reply(link, progress)? else {
            return Ok(None);
        };
        self.cached.take_if(|(_, part)| *part != whole);
        if self.cached.is_some() {
            return Ok(Some(clock));
        }
        let start = StorePart {
            bytes: from,
            ..whole
        };
        if from > whole.bytes || from > 0 && self.arrived != Some(start) {
            return Ok(None);
        }
        self.file.set_len(from)?;
        self.file.seek(SeekFrom::End(0))?;
        let arrived = self.arrived.insert(start);
        progress.begin(Stage::Fetching, whole.bytes);
        progress.advance(from)?;
        let mut bytes = zstd::Decoder::with_buffer(&mut link.output)?.take(whole.bytes - from);
        let mut chunk = vec![0; CHUNK_BYTES];
        while let Ok(length @ 1..) = bytes.read(&mut chunk) {
            self.file.write_all(&chunk[..length])?;
            arrived.bytes += length as u64;
            progress.advance(length as u64)?;
        }
        Ok((*arrived == whole).then_some(clock))
    }
}
