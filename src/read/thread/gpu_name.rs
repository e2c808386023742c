//! The name of the GPU, from the files that the profiler leaves beside a decoded folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::isa::Target;
use crate::read::paths::{entries, file_name, is_hidden};
use crate::read::{Dispatch, bytes};
use crate::trace::Progress;

const AGENTS_SUFFIX: &str = "agent_info.csv";
/// The driver gives this name to every GPU that it does not know.
const ANY_PRODUCT: &str = "AMD Radeon Graphics";

/// `None` unless the files are of the same run as the folder, and name one kind of GPU.
pub fn gpu_beside(folder: &Path) -> Option<Target> {
    let dispatch = Dispatch {
        folder: folder.to_owned(),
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

    let agent_files = own
        .iter()
        .filter(|file| file_name(file).ends_with(AGENTS_SUFFIX));
    let listed = Vec::from_iter(agent_files.flat_map(|file| listed_gpus(file).unwrap_or_default()));
    let of_code = Vec::from_iter(
        own.iter()
            .filter_map(|file| gpu_of_code_object(&file_name(file))),
    );
    let mut target = only_one(&of_code).or_else(|| only_one(&listed))?;
    let products = BTreeSet::from_iter(
        listed
            .iter()
            .filter(|gpu| gpu.name == target.name)
            .map(|gpu| &gpu.product),
    );
    target.product = products
        .first()
        .filter(|_| products.len() == 1)
        .and_then(|&product| product.clone());
    Some(target)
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

/// Of `<prefix>_gfx942_code_object_id_3.out`.
fn gpu_of_code_object(name: &str) -> Option<Target> {
    let (before, _) = name.split_once("_code_object_id_")?;
    Target::named(before.rsplit('_').next()?)
}

fn listed_gpus(file: &Path) -> Option<Vec<Target>> {
    let progress = Progress::default();
    let mut reader = csv::Reader::from_reader(bytes::open_text(file, &progress).ok()?);
    let header = reader.headers().ok()?.clone();
    let column = |name: &str| header.iter().position(|title| title.trim() == name);
    let names = column("Name")?;
    let products = column("Product_Name");
    let gpu_of = |row: csv::StringRecord| {
        let product = products.and_then(|column| row.get(column)).map(str::trim);
        let product = product.filter(|product| !product.is_empty() && *product != ANY_PRODUCT);
        Some(Target {
            product: product.map(str::to_owned),
            ..Target::named(row.get(names)?.trim())?
        })
    };
    Some(
        reader
            .records()
            .map_while(Result::ok)
            .filter_map(gpu_of)
            .collect(),
    )
}
