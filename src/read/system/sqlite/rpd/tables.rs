//! What the readers of the tables share.

use crate::read::system::sqlite::database::Database;
use crate::trace::Progress;
use crate::trace::system::SystemBuilder;

#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    pub(super) database: &'a Database,
    pub(super) source: usize,
    pub(super) builder: &'a SystemBuilder,
    pub(super) progress: &'a Progress,
}
