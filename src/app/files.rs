//! Saving what the state hands over.

use std::path::Path;

use crate::state::{Question, Saving, Snapshot, State, Tab};
use crate::trace::{AnyTrace, Progress};
use crate::write::{self, FileKind, Output, ProjectError};

pub fn save(path: &Path, what: Saving) -> Result<Option<Snapshot>, Question> {
    let progress = &Progress::default();
    let output = &Output::new(path);
    let failed = |cause: &dyn std::fmt::Display| Question::Failed(write::failure(path, cause));
    match what {
        Saving::Project {
            json,
            snapshot,
            traces,
            may_replace_newer,
        } => match write::write_project(path, json, &traces, may_replace_newer) {
            Err(ProjectError::Newer) => Err(Question::ReplaceNewer(path.to_owned())),
            written => written
                .map(|()| Some(snapshot))
                .map_err(|cause| failed(&cause)),
        },
        Saving::Selection(system, span) => write::system::trim(&system, span, output, progress)
            .map(|()| None)
            .map_err(|cause| failed(&cause)),
        Saving::Export(trace, target, span) => match &trace {
            AnyTrace::Thread(it) => write::thread::export(it, target, span, output, progress),
            AnyTrace::System(it) => write::system::export(it, target, span, output, progress),
        }
        .map(|()| None)
        .map_err(|cause| failed(&cause)),
        Saving::Report(trace, subset, title) => {
            let page = write::report_page(
                &title,
                &trace,
                &match &trace {
                    AnyTrace::Thread(it) => {
                        crate::analysis::thread::report::report(it, subset, progress)
                    }
                    AnyTrace::System(it) => {
                        crate::analysis::system::report::report(it, subset.span, progress)
                    }
                },
            );
            page.and_then(|page| output.write_bytes(FileKind::Page, &page))
                .map(|()| None)
                .map_err(|cause| failed(&cause))
        }
        Saving::Table(system, query, columns) => {
            let table = query
                .run(&system, progress)
                .map_err(|cause| failed(&cause))?;
            let text = write::table::csv(&table.table(&system, &columns));
            if system.trace.is_damaged() {
                return Err(failed(
                    &"the trace's store was damaged; save again once it is rebuilt",
                ));
            }
            text.and_then(|text| output.write_bytes(FileKind::Table, &text))
                .map(|()| None)
                .map_err(|cause| failed(&cause))
        }
    }
}

/// Writes the unsaved projects into `folder`, for a window that cannot go on. Says where, if there
/// were any.
pub fn rescue(state: &State, folder: &Path) -> Option<String> {
    let rescue = |tab: &Tab| {
        let mut names = (1..).map(|number| folder.join(format!("rescued-{number}.rpv")));
        let path = names.find(|path| !path.exists())?;
        let what = tab.project_to_save(false)?;
        // A folder that cannot be made fails the save.
        let _ = std::fs::create_dir_all(folder);
        Some(match save(&path, what) {
            Err(Question::Failed(cause)) => {
                format!("The unsaved work on {} is lost: {cause}", tab.title)
            }
            _ => format!(
                "The unsaved work on {} is in {}.",
                tab.title,
                path.display()
            ),
        })
    };
    let accounts = Vec::from_iter(
        state
            .tabs
            .iter()
            .filter(|tab| tab.is_unsaved())
            .filter_map(rescue),
    );
    (!accounts.is_empty()).then(|| accounts.join(" "))
}
