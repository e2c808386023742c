//! Finding the thread traces at or below a path.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::raw::{self, RawTrace};
use crate::read::paths::{SEARCH_DEPTH, entries, file_name, is_hidden, resolved_but_for_its_name};
use crate::read::registry::thread_format_of;
use crate::read::{Dispatch, Dispatches, ReadError};

impl Dispatches {
    /// `dispatches` are in order, and not empty.
    pub(in crate::read) fn among(dispatches: Vec<Dispatch>) -> Self {
        // A decoded folder says at once whether it has waves, whereas streams must be read.
        let mut order = Vec::from_iter(0..dispatches.len());
        order.sort_by_key(|&index| raw::is_stream(&dispatches[index].path));
        let chosen = order
            .into_iter()
            .find(|&index| dispatches.len() == 1 || dispatches[index].has_waves());
        Self {
            dispatches,
            chosen: chosen.unwrap_or(0),
            unpacked: None,
        }
    }
}

impl Dispatch {
    pub(in crate::read) fn kernels(&self) -> Vec<String> {
        thread_format_of(&self.path).map_or(Vec::new(), |format| format.kernels(&self.path))
    }

    pub(in crate::read) fn kernel_files(&self) -> Vec<std::path::PathBuf> {
        thread_format_of(&self.path).map_or(Vec::new(), |format| format.kernel_files(&self.path))
    }

    pub(in crate::read) fn has_file(&self, file: &Path) -> bool {
        thread_format_of(&self.path).is_some_and(|format| format.has_file(&self.path, file))
    }

    fn has_waves(&self) -> bool {
        thread_format_of(&self.path).is_some_and(|format| format.has_waves(&self.path))
    }
}

/// `path` is a trace's folder, one of its files, or a folder above traces. `None` if it has none.
pub fn locate(path: &Path) -> Result<Option<Dispatches>, ReadError> {
    let resolved = resolved_but_for_its_name(path)?;
    let own_folder = if resolved.is_file() {
        resolved.parent().unwrap_or(&resolved)
    } else {
        &resolved
    };
    if resolved.is_file() && raw::is_stream(&resolved) {
        return Ok(Some(around_stream(&resolved, own_folder)));
    }
    let mut found = Found::default();
    if is_trace(own_folder) {
        found.decoded.push(Dispatch {
            path: own_folder.to_owned(),
            name: file_name(own_folder),
        });
    } else if resolved.is_dir() {
        fs::read_dir(&resolved).map_err(|cause| ReadError::of_path(path, cause))?;
        found.search(&resolved, &resolved, SEARCH_DEPTH);
    }
    let dispatches = found.each_once();
    Ok((!dispatches.is_empty()).then(|| Dispatches::among(dispatches)))
}

pub fn is_trace(path: &Path) -> bool {
    thread_format_of(path).is_some()
}

/// All dispatches of the streams in `folder`, with that of `stream` chosen.
fn around_stream(stream: &Path, folder: &Path) -> Dispatches {
    let mut found = Found::default();
    found.add_streams(folder, folder);
    let mut dispatches = found.each_once();
    let name = file_name(stream);
    let own = dispatches
        .iter()
        .position(|dispatch| raw::are_of_one_trace(&name, &file_name(&dispatch.path)));
    if own.is_none() {
        dispatches = vec![Dispatch {
            path: stream.to_owned(),
            name,
        }];
    }
    Dispatches {
        dispatches,
        chosen: own.unwrap_or(0),
        unpacked: None,
    }
}

#[derive(Default)]
struct Found {
    decoded: Vec<Dispatch>,
    raw: Vec<Dispatch>,
    /// Streams whose names tell no dispatch.
    unnamed: Vec<Dispatch>,
}

impl Found {
    fn search(&mut self, root: &Path, folder: &Path, depth: usize) {
        self.add_streams(root, folder);
        for entry in entries(folder).filter(|entry| entry.is_dir() && !is_hidden(entry)) {
            if is_trace(&entry) {
                let name = name_below(root, &entry);
                self.decoded
                    .extend(entry.canonicalize().map(|path| Dispatch { path, name }));
            } else if depth > 1 {
                self.search(root, &entry, depth - 1);
            } else {
                self.add_streams(root, &entry);
            }
        }
    }

    fn add_streams(&mut self, root: &Path, folder: &Path) {
        for RawTrace {
            first_stream,
            name,
            has_usual_name,
        } in folder
            .canonicalize()
            .iter()
            .flat_map(|folder| raw::traces_in(folder))
        {
            let list = if has_usual_name {
                &mut self.raw
            } else {
                &mut self.unnamed
            };
            list.push(Dispatch {
                path: first_stream,
                name: name_below(root, &folder.join(name)),
            });
        }
    }

    /// In order. A dispatch that is there in both forms is read from its decoded folder.
    fn each_once(self) -> Vec<Dispatch> {
        let mut dispatches = without_links(self.raw);
        remove_decoded(&mut dispatches, &self.decoded);
        dispatches.extend(without_links(self.decoded));
        if dispatches.is_empty() {
            dispatches = without_links(self.unnamed);
        }
        dispatches.sort_by_cached_key(|dispatch| (dispatch.number(), dispatch.name.clone()));
        dispatches
    }
}

fn name_below(root: &Path, path: &Path) -> String {
    path.strip_prefix(root)
        .unwrap_or(path)
        .to_string_lossy()
        .into_owned()
}

/// A link to a folder is another name of the same trace.
fn without_links(mut dispatches: Vec<Dispatch>) -> Vec<Dispatch> {
    dispatches.sort_by_cached_key(|dispatch| {
        (
            dispatch.path.clone(),
            !dispatch.path.ends_with(&dispatch.name),
        )
    });
    dispatches.dedup_by(|later, earlier| later.path == earlier.path);
    dispatches
}

/// The profiler decodes into the folder of the streams, or into one above it. Two runs there may
/// share the numbers of a folder. It is then not known which it holds, and both stay.
fn remove_decoded(raw: &mut Vec<Dispatch>, decoded: &[Dispatch]) {
    let mut by_numbers = BTreeMap::<_, Vec<usize>>::new();
    for (index, dispatch) in raw.iter().enumerate() {
        by_numbers
            .entry((dispatch.agent(), dispatch.number()))
            .or_default()
            .push(index);
    }
    let mut is_decoded = vec![false; raw.len()];
    for folder in decoded {
        let output = folder.path.parent().unwrap_or(&folder.path);
        let alike = by_numbers
            .get(&(folder.agent(), folder.number()))
            .into_iter()
            .flatten();
        if let [&only] =
            Vec::from_iter(alike.filter(|&&index| raw[index].path.starts_with(output)))[..]
        {
            is_decoded[only] = true;
        }
    }
    let mut is_decoded = is_decoded.into_iter();
    raw.retain(|_| is_decoded.next() == Some(false));
}
