//! Telling what a path holds, from its content.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::ReadError;
use super::head::Head;
use super::paths::{has_extension, resolved_but_for_its_name};
use super::source::Source;
use super::system::Confidence;
use super::system::registry::Match;
use super::system::sqlite::{PACKAGE_INDEX, databases_of_index};
use super::system::{Capture, LeftOut, Omission, survey};
use super::thread::{is_trace, locate};
use super::unpacked::Unpacked;
use crate::trace::Progress;

/// Which to take where a folder holds both kinds of trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    Threads,
    System,
}

/// An archive or a pipe is unpacked first.
pub fn recognise(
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
        Source::System(capture) => {
            let broken = |link| {
                LeftOut::new(
                    link,
                    Omission::Unreadable,
                    "is a link to no file of the archive",
                )
            };
            capture
                .left_out
                .extend(unpacked.broken_links.iter().cloned().map(broken));
            capture.unpacked = Some(unpacked);
        }
        Source::Compared(_) => {}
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
    let threads = match locate(path)? {
        Some(located) if preference == Preference::Threads || is_trace(folder) => {
            return Ok(Source::Threads(located));
        }
        other => other,
    };
    let mut capture = survey::capture_in(folder);
    let index = folder.join(PACKAGE_INDEX);
    if index.is_file() {
        keep_only_listed(&mut capture, databases_of_index(&index)?);
    }
    if !capture.files.is_empty() {
        capture.dispatches = threads
            .map(|located| located.dispatches)
            .unwrap_or_default();
        return Ok(Source::System(capture));
    }
    if let Some(located) = threads {
        return Ok(Source::Threads(located));
    }
    if capture.has_raw_thread_trace {
        return Err(ReadError::Undecoded(path.into()));
    }
    let telling = capture
        .left_out
        .into_iter()
        .filter(|file| file.omission != Omission::Unrelated);
    Err(match telling.min_by_key(|file| file.omission) {
        Some(file) => ReadError::LeftOut {
            path: file.path,
            reason: file.reason,
        },
        None => ReadError::NoTrace(path.into()),
    })
}

/// The index of a package decides which databases count.
fn keep_only_listed(capture: &mut Capture, listed: Vec<PathBuf>) {
    let is_listed =
        |file: &Path| listed.contains(&file.canonicalize().unwrap_or_else(|_| file.to_owned()));
    capture.left_out.retain(|file| !is_listed(&file.path));
    for file in capture.files.drain(..).filter(|file| !is_listed(file)) {
        capture.left_out.push(LeftOut::new(
            file,
            Omission::Separate,
            format_args!("is not listed in {PACKAGE_INDEX}"),
        ));
    }
    capture.files = listed;
}

fn recognise_file(path: &Path, file: &Path) -> Result<Source, ReadError> {
    let capture = |files| {
        Source::System(Capture {
            path: file.to_owned(),
            files,
            ..Capture::default()
        })
    };
    if has_extension(file, "yaml") || has_extension(file, "yml") {
        return Ok(capture(databases_of_index(file)?));
    }
    let head = Head::of(path)?;
    match locate(path)? {
        Some(located) if Match::of(&head, Confidence::Likely).is_none() => {
            Ok(Source::Threads(located))
        }
        _ if has_extension(file, "att") && Match::of(&head, Confidence::Certain).is_none() => {
            Err(ReadError::Undecoded(path.into()))
        }
        _ => Match::of_named(path, &head).map(|_| capture(vec![file.to_owned()])),
    }
}
