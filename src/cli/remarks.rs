//! Notes, warnings and errors, on standard error.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, Write};

use crate::write::table::printable;

type Remark = (&'static str, String);

thread_local! {
    static HELD: RefCell<Option<Vec<Remark>>> = const { RefCell::new(None) };
static SAID: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// Says each thing once. A closed pipe is no reason to stop.
pub fn say(kind: &'static str, message: impl ToString) {
    HELD.with_borrow_mut(|held| match held {
        Some(held) => held.push((kind, message.to_string())),
        None => {
            let line = format!("{kind}: {}", printable(&message.to_string()));
            if SAID.with_borrow_mut(|said| said.insert(line.clone())) {
                let _ = writeln!(io::stderr(), "{line}");
            }
        }
    });
}

/// Does `work`, and drops its result and all it said unless it `was_sound`.
pub fn if_sound<T>(work: impl FnOnce() -> T, was_sound: impl FnOnce() -> bool) -> Option<T> {
    let outer = HELD.replace(Some(Vec::new()));
    let result = work();
    let said = HELD.replace(outer).unwrap_or_default();
    was_sound().then(|| {
        for (kind, message) in said {
            say(kind, message);
        }
        result
    })
}
