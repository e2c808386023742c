//! One code object: an ELF file with the machine code of some functions.

use std::ops::Range;

use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind, elf};

use crate::isa::gpu_of_elf_flags;
use crate::read::thread::folder::FileError;

pub type Elf<'a> = ElfFile64<'a, LittleEndian>;

struct Symbol<'a> {
    name: &'a str,
    /// Empty in hand-written assembly that states no size.
    addresses: Range<u64>,
}

/// Consecutive instructions of one function.
pub struct Region<'a> {
    /// `None` for code without a symbol.
    pub name: Option<&'a str>,
    pub address: u64,
    pub code: &'a [u8],
}

pub struct CodeObject<'a> {
    pub elf: Elf<'a>,
    /// The functions, in order of address.
    symbols: Vec<Symbol<'a>>,
}

impl<'a> CodeObject<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FileError> {
        let elf = Elf::parse(bytes).map_err(|error| FileError::Malformed(error.to_string()))?;
        if elf.elf_header().e_machine(LittleEndian) != elf::EM_AMDGPU {
            return Err(FileError::Malformed(
                "it holds no code for an AMD GPU".to_owned(),
            ));
        }
        let mut symbols = Vec::new();
        for symbol in elf.symbols().chain(elf.dynamic_symbols()) {
            if let (SymbolKind::Text, Ok(name)) = (symbol.kind(), symbol.name()) {
                let start = symbol.address();
                symbols.push(Symbol {
                    name,
                    addresses: start..start.saturating_add(symbol.size()),
                });
            }
        }
        symbols.sort_by_key(|symbol| symbol.addresses.start);
        symbols.dedup_by_key(|symbol| symbol.addresses.start);
        Ok(Self { elf, symbols })
    }

    pub fn gpu(&self) -> Option<&'static str> {
        gpu_of_elf_flags(self.elf.elf_header().e_flags(LittleEndian).0)
    }

    pub fn section(&self, name: &str) -> Option<&'a [u8]> {
        self.elf.section_by_name(name)?.data().ok()
    }

    /// The function around an address. Code without a symbol is taken from that address up to the
    /// next function. `None` outside the code.
    pub fn region_at(&self, address: u64) -> Option<Region<'a>> {
        let section = self.elf.sections().find(|section| {
            let offset = address.checked_sub(section.address());
            section.kind() == SectionKind::Text
                && offset.is_some_and(|offset| offset < section.size())
        })?;
        let code = section.data().ok()?;
        let following = self
            .symbols
            .partition_point(|symbol| symbol.addresses.start <= address);
        let symbol = self.symbols[..following].last().filter(|symbol| {
            symbol.addresses.start >= section.address()
                && (symbol.addresses.is_empty() || symbol.addresses.contains(&address))
        });
        let start = symbol.map_or(address, |symbol| symbol.addresses.start);
        let own_end = symbol
            .filter(|symbol| !symbol.addresses.is_empty())
            .map(|symbol| symbol.addresses.end);
        let next_start = self
            .symbols
            .get(following)
            .map(|symbol| symbol.addresses.start);
        let section_end = section.address().checked_add(code.len() as u64)?;
        let end = own_end
            .into_iter()
            .chain(next_start)
            .fold(section_end, u64::min);
        let offset_of = |address: u64| (address - section.address()) as usize;
        Some(Region {
            name: symbol.map(|symbol| symbol.name),
            address: start,
            code: code.get(offset_of(start)..offset_of(end))?,
        })
    }
}
