//! The traced dispatches that a folder offers to choose from.

use std::path::PathBuf;
use std::sync::Arc;

use super::unpacked::Unpacked;

/// One traced dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// Of its decoded folder or its first raw stream, in a canonical folder.
    pub path: PathBuf,
    /// Its path below the folder that was opened, or else its own name.
    pub name: String,
}

impl Dispatch {
    /// The `n` of `..._dispatch_<n>`.
    pub fn number(&self) -> Option<u64> {
        self.number_after("dispatch_")
    }

    pub fn agent(&self) -> Option<u64> {
        self.number_after("agent_")
    }

    fn number_after(&self, marker: &str) -> Option<u64> {
        let (_, rest) = self.name.rsplit_once(marker)?;
        rest.split(|letter: char| !letter.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispatches {
    /// Never empty.
    pub dispatches: Vec<Dispatch>,
    /// The one to open: at first, the earliest whose target CU ran any wave.
    pub chosen: usize,
    /// Keeps the folders of an archive in being.
    pub unpacked: Option<Arc<Unpacked>>,
}

impl Dispatches {
    pub fn dispatch(&self) -> &Dispatch {
        &self.dispatches[self.chosen]
    }
}
