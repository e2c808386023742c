//! Thread traces that wavelens writes: exported and synthetic ones.

mod export;
mod raw;
mod ui_output;

pub use export::export;
pub use raw::write_raw_capture;
pub use ui_output::write_ui_output;

fn refuse_to_replace(path: &std::path::Path) -> std::io::Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(std::io::Error::new(
            std::io::ErrorKind::AlreadyExists,
            "it exists already",
        )),
        Err(_) => Ok(()),
    }
}
