//! Reading any input and putting the usual questions to it. The fuzzer shares this with the tests.

use std::fs;
use std::path::{Path, PathBuf};

use wavelens::analysis::system::breakdown::Scope;
use wavelens::analysis::system::{Filter, Subject};
use wavelens::analysis::thread::syntax;
use wavelens::analysis::{self, RangeSpec};
use wavelens::panels::CATALOG;
use wavelens::read::{Preference, Trust};
use wavelens::state::{Loaded, Request, Settings, State};
use wavelens::synth::thread::Gemm;
use wavelens::text::names;
use wavelens::trace::cache::Cache;
use wavelens::trace::thread::Subset;
use wavelens::trace::{AnyTrace, Progress, Span};
use wavelens::write::thread::{write_raw_capture, write_ui_output};

pub fn exercise(path: &Path, cache: &Cache) -> (State, Result<AnyTrace, String>) {
    let request = Request::Path(path.into());
    let progress = Progress::default();
    let mut state = CATALOG.state(Settings::default());
    let loaded: Loaded = wavelens::app::load(
        request.clone(),
        Preference::System,
        cache,
        Trust::Never,
        &progress,
    );
    let result = loaded.result.clone().map(|traces| traces.trace);
    match &result {
        Ok(AnyTrace::Thread(thread)) => {
            analysis::thread::info(thread);
            analysis::thread::report::report(thread, Subset::ALL, &progress);
        }
        Ok(AnyTrace::System(system)) => {
            analysis::system::info(system);
            analysis::system::report::report(system, &Scope::of(Span::ALL), &progress);
        }
        Ok(AnyTrace::Profile(profile)) => {
            analysis::profile::tables::info(profile);
            let metrics = analysis::profile::Metrics::new(profile.workloads[0].clone(), "");
            analysis::profile::report::report(&metrics, Default::default());
            analysis::profile::roofline::chart(&metrics, Default::default());
        }
        Err(_) => {}
    }
    state.adopt(request, loaded);
    (state, result)
}

/// Where the fuzzer's inputs are tried. Each has a first line that says what the rest is: the name
/// of a file in a decoded or a raw thread trace, `trace`, `trace.rpv`, or else a text that users type.
pub struct Bench {
    pub threads: PathBuf,
    pub raw: PathBuf,
    root: tempfile::TempDir,
}

impl Bench {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let threads = root.path().join("threads");
        write_ui_output(&Gemm::new(300, 1), &threads, &Progress::default()).unwrap();
        let raw = root.path().join("raw");
        write_raw_capture(&Gemm::new(300, 1), &raw, &Progress::default()).unwrap();
        Self { threads, raw, root }
    }

    pub fn cache(&self) -> Cache {
        Cache::new(self.root.path().join("cache"))
    }

    pub fn try_input(&self, input: &[u8]) -> Option<Result<AnyTrace, String>> {
        let (name, content) = input.split_at(input.iter().position(|&byte| byte == b'\n')?);
        let name = str::from_utf8(name).ok()?;
        let content = &content[1..];
        let folder = if name.ends_with(".json") {
            &self.threads
        } else {
            &self.raw
        };
        let in_threads = folder.join(name);
        if name == "trace" || name == "trace.rpv" {
            fs::write(self.root.path().join(name), content).unwrap();
            Some(exercise(&self.root.path().join(name), &self.cache()).1)
        } else if [".json", ".att", ".out"]
            .iter()
            .any(|ending| name.ends_with(ending))
            && name
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || b"_.".contains(&it))
        {
            let before = fs::read(&in_threads).ok();
            fs::write(&in_threads, content).ok()?;
            let (_, result) = exercise(folder, &self.cache());
            before
                .map_or_else(
                    || fs::remove_file(&in_threads),
                    |bytes| fs::write(&in_threads, bytes),
                )
                .unwrap();
            Some(result)
        } else {
            parse_as_typed(&String::from_utf8_lossy(content));
            None
        }
    }
}

fn parse_as_typed(text: &str) {
    let _ = (
        Filter::parse(text, Subject::Events),
        text.parse::<RangeSpec>(),
        analysis::parse_offset(text),
    );
    let _ = (
        analysis::expression::parse(text),
        names::short(text),
        syntax::isa_words(text),
    );
}
