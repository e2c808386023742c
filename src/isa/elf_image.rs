//! Machine code wrapped as a code object, and the GPUs that such objects name.

use object::Endianness;
use object::elf;
use object::write::elf::{FileHeader, SectionHeader, Sym, Writer};

/// The low byte of `e_flags`, from LLVM's "User Guide for AMDGPU Backend".
#[rustfmt::skip]
const MACHINES: [(u8, &str); 29] = [
    (0x2c, "gfx900"), (0x2f, "gfx906"), (0x30, "gfx908"), (0x3f, "gfx90a"), (0x40, "gfx940"),
    (0x4b, "gfx941"), (0x4c, "gfx942"), (0x4f, "gfx950"), (0x33, "gfx1010"), (0x34, "gfx1011"),
    (0x35, "gfx1012"), (0x42, "gfx1013"), (0x36, "gfx1030"), (0x37, "gfx1031"), (0x38, "gfx1032"),
    (0x39, "gfx1033"), (0x3e, "gfx1034"), (0x3d, "gfx1035"), (0x45, "gfx1036"), (0x41, "gfx1100"),
    (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"), (0x43, "gfx1150"), (0x4a, "gfx1151"),
    (0x55, "gfx1152"), (0x58, "gfx1153"), (0x48, "gfx1200"), (0x4e, "gfx1201"),
];
const HSA_ABI: elf::OsAbi = elf::OsAbi(64);
/// Stands for version 5 of code objects.
const ABI_VERSION: u8 = 3;

/// `None` for code that runs on a whole family, and for a GPU that is not known.
pub fn gpu_of_elf_flags(flags: u32) -> Option<&'static str> {
    let machine = MACHINES
        .iter()
        .find(|&&(machine, _)| machine == flags as u8)?;
    Some(machine.1)
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionSymbol<'a> {
    pub name: &'a str,
    pub address: u64,
    pub bytes: u64,
}

/// A section that is not loaded.
#[derive(Clone, Copy, Debug)]
pub struct ExtraSection<'a> {
    pub name: &'a str,
    pub content: &'a [u8],
}

#[derive(Debug, Default)]
pub struct ElfImage<'a> {
    pub gpu: &'a str,
    /// Of the code's first byte.
    pub address: u64,
    pub code: &'a [u8],
    pub functions: &'a [FunctionSymbol<'a>],
    pub extra_sections: &'a [ExtraSection<'a>],
}

impl ElfImage<'_> {
    pub fn to_bytes(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut Writer::new(Endianness::Little, true, &mut bytes))
            .map_err(std::io::Error::other)?;
        Ok(bytes)
    }

    /// The writer wants every part reserved first, and then written in the same order.
    fn write<'a>(&'a self, writer: &mut Writer<'a>) -> object::write::Result<()> {
        let text = ExtraSection {
            name: ".text",
            content: self.code,
        };
        let sections = Vec::from_iter([&text].into_iter().chain(self.extra_sections).copied());
        writer.reserve_file_header();
        let mut placed = Vec::new();
        for section in &sections {
            placed.push(PlacedSection {
                name: writer.add_section_name(section.name.as_bytes()),
                index: writer.reserve_section_index(),
                offset: writer.reserve(section.content.len() as u64, 4),
            });
        }
        let mut symbol_names = Vec::new();
        writer.reserve_null_symbol_index();
        for function in self.functions {
            writer.reserve_symbol_index(Some(placed[0].index));
            symbol_names.push(writer.add_string(function.name.as_bytes()));
        }
        writer.require_strtab();
        writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab()?;
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab()?;
        writer.reserve_section_headers();

        writer.write_file_header(&self.file_header())?;
        for (section, place) in sections.iter().zip(&placed) {
            writer.pad_until(place.offset);
            writer.write(section.content);
        }
        writer.write_null_symbol();
        for (function, name) in self.functions.iter().zip(symbol_names) {
            writer.write_symbol(&Sym {
                section: Some(placed[0].index.0),
                st_name: writer.string_offset(Some(name)),
                st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
                st_value: function.address,
                st_size: function.bytes,
                st_other: elf::SymbolOther(0),
                st_shndx: elf::SymbolSection(0),
            });
        }
        writer.write_strtab();
        writer.write_shstrtab();
        writer.write_null_section_header();
        for (section, place) in sections.iter().zip(&placed) {
            let mut header = SectionHeader {
                sh_name: writer.section_name_offset(Some(place.name)),
                sh_type: elf::SHT_PROGBITS,
                sh_offset: place.offset,
                sh_size: section.content.len() as u64,
                sh_addralign: 4,
                ..SectionHeader::default()
            };
            if section.name == text.name {
                header.sh_flags = elf::SHF_ALLOC | elf::SHF_EXECINSTR;
                header.sh_addr = self.address;
            }
            writer.write_section_header(&header);
        }
        writer.write_symtab_section_header(1);
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        Ok(())
    }

    fn file_header(&self) -> FileHeader {
        let machine = MACHINES.iter().find(|&&(_, name)| name == self.gpu);
        FileHeader {
            os_abi: HSA_ABI,
            abi_version: ABI_VERSION,
            e_type: elf::ET_DYN,
            e_machine: elf::EM_AMDGPU,
            e_entry: 0,
            e_flags: elf::FileFlags(machine.map_or(0, |&(machine, _)| machine.into())),
        }
    }
}

struct PlacedSection {
    name: object::write::StringId,
    index: object::write::elf::SectionIndex,
    offset: u64,
}
