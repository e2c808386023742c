//! Widgets that know no kind of trace.

mod card;
mod controls;
pub mod dock;
mod explanation;
mod icons;
pub mod keyboard;
mod layout;
mod legend;
mod list_row;
mod modal;
mod pointer;
mod scrollbar;
mod table;
mod tabs;
mod text;

pub use card::{CARD_WIDTH, card, card_title, show_at_pointer};
pub use controls::{
    choice, named, number, quiet_button, search_field, search_id, symbol_button, text_field,
    toggle, typed,
};
pub use explanation::{FOLDED_HEIGHT, answer_of, explain, folded_pane, page};
pub use icons::Icon;
pub use layout::{band, clipped_child, header, padded, two_columns};
pub use legend::{chip, chip_label};
pub use list_row::ListRow;
pub use modal::{DIALOG_WIDTH, WIDE_DIALOG_WIDTH, modal};
pub use pointer::{SPLITTER_REACH, clicked_point, held_drag, hold, interact, resting_pointer};
pub use scrollbar::{SCROLLBAR_WIDTH, scrollbar};
pub use table::{
    Grid, GridEvent, GridRows, GridState, SortMark, TableBrowser, TablePicker, csv_file, csv_text,
    export_buttons,
};
pub use tabs::{strip, tab, tab_in_strip};
pub use text::{badge, fitting, hint, notice, section_title, text_in};
