//! What the name of a profiler's file says: its run, and which of the run's tables it is.

use std::path::Path;

const COMPRESSIONS: [&str; 4] = [".gz", ".zst", ".zstd", ".xz"];

/// Of rocprofv3.
const SUFFIXES: [&str; 7] = [
    "_trace",
    "_stats",
    "agent_info",
    "counter_collection",
    "pc_sampling_host_trap",
    "pc_sampling_stochastic",
    "results",
];
/// What stands before `_trace` or `_stats`. Of two that end alike, the longer comes first.
const DOMAINS: [&str; 19] = [
    "kernel",
    "hip_api",
    "hsa_api",
    "marker_api",
    "rccl_api",
    "rocdecode_api",
    "rocjpeg_api",
    "memory_copy",
    "memory_allocation",
    "scratch_memory",
    "regions",
    "spm_counter_collection",
    "counter_collection",
    "graph_launch",
    "hip_event",
    "domain",
    "hip",
    "hsa",
    "marker",
];
/// How rocprof v1 ends the stems of its statistics, and the domain of each.
const V1_STATISTICS: [(&str, &str); 4] = [
    (".stats", "kernel"),
    (".copy_stats", "memory_copy"),
    (".hip_stats", "hip"),
    (".hsa_stats", "hsa"),
];
/// How rocprofiler-systems and rocprofv2 begin their names.
const BEGINNINGS: [&str; 8] = [
    "perfetto-trace-",
    "rocpd-",
    "results_",
    "hip_api_trace_",
    "hsa_api_trace_",
    "hcc_ops_trace_",
    "async_copy_trace_",
    "roctx_trace_",
];

/// A file's name in its parts. `7_kernel_trace (1).csv.gz` has the stem `7_kernel_trace`, the mark
/// ` (1)` and the extension `csv`.
pub struct FileName {
    pub stem: String,
    /// What a browser or a file manager adds to a copy.
    pub copy_mark: String,
    /// In lower case.
    pub extension: String,
    pub is_compressed: bool,
}

impl FileName {
    pub fn of(path: &Path) -> Self {
        let name = crate::read::paths::file_name(path);
        let unpacked = COMPRESSIONS
            .iter()
            .find_map(|ending| name.strip_suffix(ending));
        let plain = unpacked.unwrap_or(&name);
        let (marked, extension) = plain.rsplit_once('.').unwrap_or((plain, ""));
        let stem = without_copy_mark(marked);
        Self {
            stem: stem.to_owned(),
            copy_mark: marked[stem.len()..].to_owned(),
            extension: without_copy_mark(extension).to_lowercase(),
            is_compressed: unpacked.is_some(),
        }
    }

    /// Whether it ends as the tables of a profiler do.
    pub fn is_of_profiler(&self) -> bool {
        split_stem(&self.stem).is_some()
    }

    /// Of a table of calls, of work or of their statistics.
    pub fn domain(&self) -> Option<&str> {
        split_stem(&self.stem).map(|(_, domain)| domain)
    }

    /// What the files of one run share.
    pub fn prefix(&self) -> String {
        format!("{}{}", self.unmarked_prefix(), self.copy_mark)
    }

    pub fn unmarked_prefix(&self) -> &str {
        match split_stem(&self.stem) {
            Some((prefix, _)) => prefix,
            None => BEGINNINGS
                .iter()
                .find_map(|start| self.stem.strip_prefix(start))
                // JAX writes each profile twice.
                .or(self.stem.strip_suffix(".xplane"))
                .or(self.stem.strip_suffix(".trace"))
                .unwrap_or(&self.stem),
        }
    }
}

/// Its folder, and the part of its name that the run's files share.
pub fn run_of(file: &Path) -> (&Path, String) {
    (file.parent().unwrap_or(file), FileName::of(file).prefix())
}

fn without_copy_mark(stem: &str) -> &str {
    let without_number = |text| str::trim_end_matches(text, |letter: char| letter.is_ascii_digit());
    let numbered = stem
        .strip_suffix(')')
        .and_then(|rest| without_number(rest).strip_suffix('('));
    let rest = numbered.map_or(stem, str::trim_end);
    let words = [" - Copy", " (copy)", " copy", "-Copy", "-checkpoint"];
    words
        .iter()
        .find_map(|word| without_number(rest).trim_end().strip_suffix(word))
        .unwrap_or(rest)
}

/// The prefix of its run, and its domain or an empty text.
fn split_stem(stem: &str) -> Option<(&str, &str)> {
    for (ending, domain) in V1_STATISTICS {
        if let Some(rest) = stem.strip_suffix(ending) {
            let prefix = split_stem(rest).map_or(rest, |(prefix, _)| prefix);
            return Some((prefix, domain));
        }
    }
    let suffix = SUFFIXES.into_iter().find(|suffix| stem.ends_with(suffix))?;
    let rest = &stem[..stem.len() - suffix.len()];
    let domain = if suffix.starts_with('_') {
        DOMAINS.into_iter().find(|domain| rest.ends_with(domain))?
    } else {
        ""
    };
    let prefix = &rest[..rest.len() - domain.len()];
    Some((prefix.strip_suffix('_').unwrap_or(prefix), domain))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_of_one_run_share_a_prefix() {
        for (name, prefix) in [
            ("7_kernel_trace.csv", "7"),
            ("7_results.json.zst", "7"),
            ("7_hip_api_trace (1).csv", "7 (1)"),
            ("7_hip_api_trace - Copy (2).csv", "7 - Copy (2)"),
            ("results.hip_stats.csv", ""),
            ("results.db", ""),
            ("run.stats.csv", "run"),
            ("hcc_ops_trace_7.csv", "7"),
            ("rank1.json.gz", "rank1"),
        ] {
            assert_eq!(FileName::of(Path::new(name)).prefix(), prefix, "{name}");
        }
    }
}
