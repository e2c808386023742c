//! The rules of `docs/architecture.md` that a search of the source can check.
use std::fs;
use std::path::Path;

/// A layer imports only from those before it.
const LAYERS: [&str; 16] = [
    "isa", "trace", "text", "table", "read", "synth", "analysis", "draw", "write", "state", "view",
    "gpu", "ui", "panels", "app", "cli",
];
const KINDS: [&str; 3] = ["thread", "system", "profile"];
const KIND_NAMES: [&str; 11] = [
    "ThreadTrace",
    "SystemTrace",
    "ThreadDocument",
    "SystemDocument",
    "::Thread(",
    "::Threads",
    "::System(",
    "Preference::System",
    "ProfileDocument",
    "::Profile(",
    "Preference::Profile",
];

struct SourceFile {
    /// Below `src`, without `.rs`.
    path: String,
    code: String,
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = glob::glob(&format!("{}/*/**/*.rs", root.display())).unwrap();
    let read = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        SourceFile {
            path: relative.to_str().unwrap().replace('\\', "/"),
            code: Vec::from_iter(lines).join("\n"),
        }
    };
    paths.flatten().map(read).collect()
}

#[test]
fn no_layer_imports_from_one_above_it() {
    let files = source_files();
    assert!(files.len() > 100);
    for file in files {
        let own = LAYERS
            .iter()
            .position(|layer| file.path.starts_with(&format!("{layer}/")))
            .unwrap();
        for above in &LAYERS[own + 1..] {
            assert!(
                !file.code.contains(&format!("crate::{above}::")),
                "{} imports from {above}",
                file.path
            );
        }
    }
}

#[test]
fn few_files_outside_their_folders_name_a_kind_of_document() {
    let is_shared = |file: &SourceFile| !file.path.split('/').any(|part| KINDS.contains(&part));
    let names_a_kind = |file: &SourceFile| {
        let imports_kind = |line: &str| {
            line.starts_with("use crate::")
                && KINDS
                    .iter()
                    .any(|kind| line.contains(&format!("::{kind}::")))
        };
        file.code.lines().any(imports_kind)
            || KIND_NAMES
                .iter()
                .any(|name| file.code.replace("WindowError::System(", "").contains(name))
    };
    let naming = source_files()
        .into_iter()
        .filter(is_shared)
        .filter(names_a_kind);
    assert_eq!(
        Vec::from_iter(naming.map(|file| file.path)),
        [
            "app/bench/kinds",
            "cli/kinds",
            "panels/mod",
            "read/recognise",
            "read/registry",
            "read/source",
            "state/kinds",
            "trace/any"
        ]
    );
}
