//! Source text, which a capture lacks. A file that the user has put beside the streams stands for
//! the source of the same name. No path in a code object is followed, since that came from outside.

use std::collections::{BTreeMap, BTreeSet};

use crate::read::thread::folder::Folder;
use crate::read::thread::problems::UNREADABLE_FILE;
use crate::trace::Warnings;
use crate::trace::thread::ThreadBuilder;

pub fn add_sources(
    folder: &Folder,
    builder: &ThreadBuilder<'_>,
    warnings: &Warnings,
) -> std::io::Result<()> {
    let rows = builder
        .isa()
        .rows()
        .iter()
        .filter(|row| row.label().is_none());
    let references = rows.flat_map(|row| row.source.split(" -> "));
    let mut paths_by_name = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (path, _) in references.filter_map(|reference| reference.rsplit_once(':')) {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        paths_by_name.entry(name).or_default().insert(path);
    }
    let mut buffer = Vec::new();
    for (name, paths) in paths_by_name {
        // Of two sources with one name, it is not known which the file is.
        let Some(&path) = paths
            .first()
            .filter(|_| paths.len() == 1 && folder.contains(name))
        else {
            continue;
        };
        match folder.text(name, &mut buffer) {
            Ok(text) => builder.add_source(path.to_owned(), Some(&text))?,
            Err(error) => warnings.add(UNREADABLE_FILE, 1, format_args!("{name} {error}")),
        }
    }
    Ok(())
}
