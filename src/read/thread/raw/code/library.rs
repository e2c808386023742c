//! The code objects that a dispatch used.

use std::collections::{BTreeMap, BTreeSet};

use super::markers::add_markers;
use super::object::CodeObject;
use crate::isa::Target;
use crate::read::thread::folder::{FileError, Folder};
use crate::read::thread::problems::UNREADABLE_FILE;
use crate::read::thread::raw::load_map::CodeAddress;
use crate::read::thread::raw::names::CodeObjectName;
use crate::trace::Warnings;
use crate::trace::thread::MarkerMap;

/// Marks the code object of a capture that no GPU recorded.
pub const SYNTHETIC_SECTION: &str = ".wavelens.synthetic";

struct CodeFile {
    name: String,
    bytes: Vec<u8>,
}

/// The files by their id. They are read whole, and parsed by [`Self::parse`].
pub struct Library(BTreeMap<u64, CodeFile>);

impl Library {
    /// Those that hold `addresses`, as far as the folder has them.
    pub fn read<'a>(
        folder: &Folder,
        addresses: impl Iterator<Item = &'a CodeAddress>,
        warnings: &Warnings,
    ) -> Self {
        let ids = BTreeSet::from_iter(addresses.filter_map(|address| address.object));
        let mut files = BTreeMap::new();

        for name in folder.names() {
            let Some(id) = CodeObjectName::parse(name)
                .map(|name| name.id)
                .filter(|id| ids.contains(id))
            else {
                continue;
            };

            let mut bytes = Vec::new();
            match folder.read(name, &mut bytes) {
                Ok(()) => {
                    files.insert(
                        id,
                        CodeFile {
                            name: name.to_owned(),
                            bytes,
                        },
                    );
                }
                Err(error) => warn_of(name, &error, warnings),
            }
        }
        Self(files)
    }

    /// An object for another generation of GPU is of another run, and is left out.
    pub fn parse(&self, generation: u32, warnings: &Warnings) -> CodeObjects<'_> {
        let mut objects = CodeObjects {
            by_id: BTreeMap::new(),
            target: Target::of_generation(generation),
        };
        for (&id, file) in &self.0 {
            let object = match CodeObject::parse(&file.bytes) {
                Ok(object) => object,
                Err(error) => {
                    warn_of(&file.name, &error, warnings);
                    continue;
                }
            };
            // Code for a whole family names no GPU, but its file has the name of the one it ran on.
            let gpu = object
                .gpu()
                .or(CodeObjectName::parse(&file.name).map(|name| name.gpu));
            match gpu.and_then(Target::named) {
                Some(target) if target.generation != generation => {
                    let place = format!(
                        "{} is for {}, and the trace is of a gfx{generation}",
                        file.name,
                        target.describe()
                    );
                    warnings.add(UNREADABLE_FILE, 1, place);
                    continue;
                }
                Some(target) => objects.target = target,
                None => {}
            }
            objects.by_id.insert(id, object);
        }
        objects
    }
}

fn warn_of(name: &str, error: &FileError, warnings: &Warnings) {
    warnings.add(UNREADABLE_FILE, 1, format_args!("{name} {error}"));
}

pub struct CodeObjects<'a> {
    pub(super) by_id: BTreeMap<u64, CodeObject<'a>>,
    pub target: Target,
}

impl CodeObjects<'_> {
    /// With preloaded arguments, a kernel's waves begin past its symbol.
    pub fn function_at(&self, place: CodeAddress) -> Option<&str> {
        self.by_id
            .get(&place.object?)?
            .region_at(place.address)?
            .name
    }

    pub fn markers(&self) -> MarkerMap {
        let mut map = MarkerMap::default();
        for (&id, object) in &self.by_id {
            add_markers(id, object, &mut map);
        }
        map
    }

    pub fn is_synthetic(&self) -> bool {
        self.by_id
            .values()
            .any(|object| object.section(SYNTHETIC_SECTION).is_some())
    }
}
