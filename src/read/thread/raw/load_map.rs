//! Where the code objects of a process lie in the GPU's memory.

use std::collections::BTreeMap;

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodeAddress {
    /// `None` for an address in no known object.
    pub object: Option<u64>,
    /// The virtual address in the object's file, or else the address in memory.
    pub address: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mapping {
    pub object: u64,
    pub start: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug, Default)]
pub struct LoadMap {
    /// By their start.
    loaded: BTreeMap<u64, Mapping>,
    /// Those that were loaded before the trace began. They also hold for waves that come earlier
    /// in the stream than they do.
    initial: BTreeMap<u64, Mapping>,
    /// Of each loaded object.
    starts: BTreeMap<u64, u64>,
}

impl LoadMap {
    /// For a second reading of the stream that this was made of.
    pub fn rewound(&self) -> Self {
        Self {
            initial: self.initial.clone(),
            ..Self::default()
        }
    }

    /// Whether it is new. The profiler repeats its list.
    pub fn load(&mut self, mapping: Mapping, is_initial: bool) -> bool {
        if mapping.bytes == 0 || self.starts.contains_key(&mapping.object) {
            return false;
        }
        self.starts.insert(mapping.object, mapping.start);
        self.loaded.insert(mapping.start, mapping);
        if is_initial {
            self.initial.entry(mapping.start).or_insert(mapping);
        }
        true
    }

    /// Whether it was loaded.
    pub fn unload(&mut self, object: u64) -> bool {
        let start = self.starts.remove(&object);
        start.and_then(|start| self.loaded.remove(&start)).is_some()
    }

    pub fn resolve(&self, address: u64) -> CodeAddress {
        let among = |mappings: &BTreeMap<u64, Mapping>| {
            let (_, mapping) = mappings.range(..=address).next_back()?;
            let offset = address - mapping.start;
            (offset < mapping.bytes).then_some(CodeAddress {
                object: Some(mapping.object),
                address: offset,
            })
        };
        among(&self.loaded)
            .or_else(|| among(&self.initial))
            .unwrap_or(CodeAddress {
                object: None,
                address,
            })
    }

    /// For an address that was met before its object.
    pub fn resolve_again(&self, earlier: CodeAddress) -> CodeAddress {
        match earlier.object {
            Some(_) => earlier,
            None => self.resolve(earlier.address),
        }
    }
}
