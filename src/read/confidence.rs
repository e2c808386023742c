//! How a file finds its reader.

/// How sure a reader is that a file is its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    None,
    /// Worth a try if the user named the file.
    Possible,
    /// In a folder, the file also needs the extension of a trace.
    Likely,
    Certain,
}
