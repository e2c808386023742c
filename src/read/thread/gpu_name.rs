//! The name of the GPU, from the files that the profiler leaves beside a trace.

use std::path::{Path, PathBuf};

use super::raw::CodeObjectName;
use crate::isa::Target;
use crate::read::Dispatch;
use crate::read::paths::{entries, file_name, is_hidden};
use crate::read::system::csv::{Layout, for_each_row};
use crate::trace::{Progress, Warnings};

pub const AGENTS_SUFFIX: &str = "agent_info.csv";
/// The driver gives this name to every GPU that it does not know.
const ANY_PRODUCT: &str = "AMD Radeon Graphics";

/// `None` unless the files are of the same run as the folder, and name one kind of GPU.
pub fn gpu_beside(folder: &Path) -> Option<Target> {
    let dispatch = Dispatch {
        path: folder.to_owned(),
        name: file_name(folder),
    };
    let agent = dispatch.agent()?;
    let number = dispatch.number()?;
    let files = files_of_runs(folder.parent()?);

    // A raw stream of this dispatch begins with the same prefix as the other files of its run.
    let stream_prefix = |file: &PathBuf| {
        let path = file.to_str()?.strip_suffix(&format!("_{number}.att"))?;
        let (prefix, _) = path.rsplit_once(&format!("{agent}_shader_engine_"))?;
        prefix
            .ends_with(['_', '/', '\\'])
            .then(|| prefix.to_owned())
    };
    let is_where_it_was_written = folder
        .with_file_name(format!("stats_{}.csv", dispatch.name))
        .is_file();
    let prefix = files
        .iter()
        .find_map(stream_prefix)
        .or_else(|| is_where_it_was_written.then(String::new))?;
    let own = Vec::from_iter(
        files
            .iter()
            .filter(|file| file.to_string_lossy().starts_with(&prefix)),
    );

    let of_code = Vec::from_iter(
        own.iter()
            .filter_map(|file| Target::named(CodeObjectName::parse(&file_name(file))?.gpu)),
    );
    let target = listed_gpu(
        only_one(&of_code).unwrap_or_default(),
        own.into_iter().cloned(),
    );
    target.name.is_some().then_some(target)
}

/// `known` with its name and product from the lists of agents among `files`, where those leave no
/// doubt.
pub fn listed_gpu(known: Target, files: impl Iterator<Item = PathBuf>) -> Target {
    let lists = files.filter(|file| file_name(file).ends_with(AGENTS_SUFFIX));
    let mut listed = Vec::from_iter(lists.flat_map(|file| listed_gpus(&file).unwrap_or_default()));
    listed.retain(|gpu| match &known.name {
        Some(_) => gpu.name == known.name,
        None => known.generation == 0 || gpu.generation == known.generation,
    });
    let Some(mut target) = only_one(&listed) else {
        return known;
    };
    if listed.iter().any(|gpu| gpu.product != target.product) {
        target.product = None;
    }
    target
}

/// The profiler writes them into its output folder, or into one for the host below that.
fn files_of_runs(output: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in entries(output) {
        if !entry.is_dir() {
            files.push(entry);
        } else if !is_hidden(&entry) && !file_name(&entry).starts_with("ui_output") {
            files.extend(entries(&entry));
        }
    }
    files.sort();
    files
}

fn only_one(gpus: &[Target]) -> Option<Target> {
    gpus.first()
        .filter(|first| gpus.iter().all(|gpu| gpu.name == first.name))
        .cloned()
}

fn listed_gpus(file: &Path) -> Option<Vec<Target>> {
    let layout = Layout::of_file(file)?;
    let names = layout.column("name");
    let products = layout.column("product_name");
    let mut gpus = Vec::new();
    let read = for_each_row(
        file,
        &layout,
        &Warnings::default(),
        &Progress::default(),
        |row| {
            let product = Some(row.text(products).into_owned())
                .filter(|product| !product.is_empty() && product != ANY_PRODUCT);
            gpus.extend(Target::named(&row.text(names)).map(|gpu| Target { product, ..gpu }));
            Ok(())
        },
    );
    read.ok().map(|_| gpus)
}
