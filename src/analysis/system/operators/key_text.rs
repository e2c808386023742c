//! Text in the key of a map that is searched once for each kernel.

use std::hash::{Hash, Hasher};

/// It compares like the text itself, but quickly where that is empty, as most are.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct KeyText<'a>(pub &'a str);

impl PartialEq for KeyText<'_> {
    fn eq(&self, other: &Self) -> bool {
        // An empty text points at no mapped page. The AVX-512 `memcmp` of glibc loads from it all
        // the same, under a mask, and the CPU is very slow to suppress that fault.
        if self.0.is_empty() {
            other.0.is_empty()
        } else {
            self.0 == other.0
        }
    }
}

impl Hash for KeyText<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
