//! The source line of each instruction, from DWARF.

use gimli::{EndianSlice, LittleEndian};

use super::object::CodeObject;

/// Real stacks are a few dozen deep at most.
const MOST_FRAMES: usize = 128;

pub struct SourceLines<'a> {
    context: addr2line::Context<EndianSlice<'a, LittleEndian>>,
}

impl<'a> SourceLines<'a> {
    pub fn of(object: &CodeObject<'a>) -> gimli::Result<Self> {
        let section = |id: gimli::SectionId| {
            gimli::Result::Ok(EndianSlice::new(
                object.section(id.name()).unwrap_or_default(),
                LittleEndian,
            ))
        };
        Ok(Self {
            context: addr2line::Context::from_dwarf(gimli::Dwarf::load(section)?)?,
        })
    }

    /// `path:line` for each of some consecutive instructions, with the calls that it was inlined
    /// into after it.
    pub fn of_each(&self, addresses: impl Iterator<Item = u64>) -> gimli::Result<Vec<String>> {
        let mut sources: Vec<String> = Vec::new();
        for address in addresses {
            // Line 0 marks code that stands for several lines. It goes with the line before it.
            let source = self.at(address)?.or_else(|| sources.last().cloned());
            sources.push(source.unwrap_or_default());
        }
        Ok(sources)
    }

    fn at(&self, address: u64) -> gimli::Result<Option<String>> {
        let mut frames = self.context.find_frames(address).skip_all_loads()?;
        let mut places = Vec::new();
        for _ in 0..MOST_FRAMES {
            let Some(frame) = frames.next()? else {
                break;
            };
            match frame
                .location
                .and_then(|location| location.file.zip(location.line))
            {
                Some((file, line)) if line > 0 => places.push(format!("{file}:{line}")),
                _ if places.is_empty() => return Ok(None),
                _ => {}
            }
        }
        Ok((!places.is_empty()).then(|| places.join(" -> ")))
    }
}
