//! The buttons that take a table's rows away.

use std::sync::Arc;

use egui::Ui;

use crate::state::{FileCommand, TableFile, Writer};
use crate::table::TableSource;
use crate::text::format::grouped;
use crate::trace::Progress;
use crate::ui::intents::Intents;
use crate::ui::widgets::controls::quiet_button;
use crate::write::FileKind;
use crate::write::table::{csv, for_clipboard};

/// More would take longer than a frame to copy, and belong in a file.
const MOST_COPIED: usize = 1 << 13;

/// From right to left. `count` are all rows, of which `shown` may hold only the first. `file` is
/// called once the user asks to save them.
pub fn export_buttons(
    ui: &mut Ui,
    shown: &impl TableSource,
    count: u64,
    intents: &mut Intents,
    file: impl FnOnce() -> TableFile,
) {
    if quiet_button(ui, "Save CSV…")
        .on_hover_text("All rows, with the columns that are shown")
        .clicked()
    {
        intents.send(FileCommand::SaveTable(file()));
    }
    let text = if count > MOST_COPIED as u64 {
        format!("Copy the first {}", grouped(MOST_COPIED as u64))
    } else {
        "Copy".to_owned()
    };
    if quiet_button(ui, text).clicked() {
        ui.ctx().copy_text(for_clipboard(shown, 0..MOST_COPIED));
    }
}

/// `make` gives the text of the file, on another thread.
pub fn csv_file(
    name: &'static str,
    make: impl Fn(&Progress) -> Result<Vec<u8>, String> + Send + Sync + 'static,
) -> TableFile {
    let writer: Writer = Arc::new(move |output, progress| {
        output
            .write_bytes(FileKind::Table, &make(progress)?)
            .map_err(|cause| cause.to_string())
    });
    TableFile { name, writer }
}

pub fn csv_text(table: &impl TableSource) -> Result<Vec<u8>, String> {
    csv(table).map_err(|cause| cause.to_string())
}
