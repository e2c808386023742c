//! Saving what the state hands over.

use std::path::Path;

use crate::state::{Question, Saving, Snapshot, State, Tab};
use crate::trace::Progress;
use crate::write::{self, Output, ProjectError};

pub fn save(path: &Path, what: Saving) -> Result<Option<Snapshot>, Question> {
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
        Saving::File(writer) => {
            writer(&Output::new(path), &Progress::default()).map_err(|cause| failed(&cause))?;
            Ok(None)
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
