//! Telling what a path holds, from its content.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::ReadError;
use super::head::Head;
use super::paths::resolved_but_for_its_name;
use super::profile::{ProfileSource, is_workload};
use super::registry::{Reader, why_no_trace};
use super::remote::{Address, RemoteStore};
use super::source::Source;
use super::system::Capture;
use super::thread::{is_trace, locate};
use super::unpacked::Unpacked;
use crate::trace::Progress;

/// Which to take where a folder holds several kinds of trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Preference {
    Threads,
    #[default]
    System,
    /// A system trace then stands for the counters of its dispatches.
    Profile,
}

/// A trace on another host stays there, if that host can import it.
pub fn recognise(
    path: &Path,
    preference: Preference,
    progress: &Progress,
) -> Result<Source, ReadError> {
    if let Some(address) = Address::of(path)
        && let Some(remote) = RemoteStore::probe(&address, preference, progress)?
    {
        return Ok(Source::Remote(remote));
    }
    recognise_files(path, preference, progress)
}

/// An archive or a pipe is unpacked first, and the files of another host are fetched.
pub fn recognise_files(
    path: &Path,
    preference: Preference,
    progress: &Progress,
) -> Result<Source, ReadError> {
    let source = recognise_packed_or_not(path, preference, progress)?;
    Ok(match source {
        Source::System(capture) if preference == Preference::Profile => {
            Source::Profile(ProfileSource::of_counters(capture))
        }
        other => other,
    })
}

fn recognise_packed_or_not(
    path: &Path,
    preference: Preference,
    progress: &Progress,
) -> Result<Source, ReadError> {
    let Some(unpacked) = Unpacked::of(path, progress)?.map(Arc::new) else {
        return recognise_on_disk(path, preference);
    };
    let mut source = recognise_on_disk(&unpacked.chosen, preference)
        .map_err(|error| unpacked.outer_error(unpacked.with_broken_link(error)))?;
    match &mut source {
        Source::Threads(located) => located.unpacked = Some(unpacked),
        Source::System(capture) => capture.came_from(unpacked),
        Source::Profile(profile) => profile.unpacked = Some(unpacked),
        Source::Remote(_) | Source::Compared(_) => {}
    }
    Ok(source)
}

fn recognise_on_disk(path: &Path, preference: Preference) -> Result<Source, ReadError> {
    let resolved = resolved_but_for_its_name(path)?;
    if resolved.is_dir() {
        recognise_folder(path, &resolved, preference)
    } else {
        recognise_file(path, &resolved)
    }
}

fn recognise_folder(
    path: &Path,
    folder: &Path,
    preference: Preference,
) -> Result<Source, ReadError> {
    let profile = || ProfileSource::in_folder(folder).map(Source::Profile);
    if (preference == Preference::Profile || is_workload(folder))
        && let Some(profile) = profile()
    {
        return Ok(profile);
    }
    let threads = match locate(path)? {
        Some(located) if preference == Preference::Threads || is_trace(folder) => {
            return Ok(Source::Threads(located));
        }
        other => other,
    };
    let mut capture = Capture::of_folder(folder)?;
    if !capture.files.is_empty() {
        capture.dispatches = threads
            .map(|located| located.dispatches)
            .unwrap_or_default();
        return Ok(Source::System(capture));
    }
    threads
        .map(Source::Threads)
        .or_else(profile)
        .ok_or_else(|| capture.why_empty(path))
}

fn recognise_file(path: &Path, file: &Path) -> Result<Source, ReadError> {
    if let Some(package) = Capture::of_package(file)? {
        return Ok(Source::System(package));
    }
    let head = Head::of(path)?;
    if let Some(profile) = ProfileSource::of_file(file, &head) {
        return Ok(Source::Profile(profile));
    }
    match Reader::of(file, &head) {
        Ok(Reader::System(_)) => Ok(Source::System(Capture::of_file(file))),
        Ok(Reader::Thread(_)) => locate(path)?
            .map(Source::Threads)
            .ok_or_else(|| ReadError::NoTrace(path.into())),
        // The message names the file as the user did.
        Err(_) => Err(why_no_trace(path, &head)),
    }
}
