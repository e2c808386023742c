//! Saying what a file is, where it is nothing that wavelens reads.

use super::head::Head;

pub const OFFICE_DOCUMENT: &str = "a spreadsheet or another office document. Save its table as CSV";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relevance {
    /// A trace may be inside it or behind it.
    HidesTrace,
    /// Another profiler wrote it.
    Profile,
    Unrelated,
}

#[derive(Clone, Copy)]
pub struct Foreign {
    pub what: &'static str,
    pub relevance: Relevance,
}

const BY_MAGIC: [(&[u8], &str, Relevance); 12] = [
    (
        b"BZh",
        "compressed with bzip2. Unpack it first",
        Relevance::HidesTrace,
    ),
    (
        b"\x04\x22\x4d\x18",
        "compressed with LZ4. Unpack it first",
        Relevance::HidesTrace,
    ),
    (
        b"\x1f\x8b",
        "compressed twice. Unpack it first",
        Relevance::HidesTrace,
    ),
    (
        b"7z\xbc\xaf",
        "a 7-Zip archive. Unpack it first",
        Relevance::HidesTrace,
    ),
    (
        b"Rar!",
        "a RAR archive. Unpack it first",
        Relevance::HidesTrace,
    ),
    (
        b"version https://git-lfs",
        "a pointer of Git LFS. `git lfs pull` fetches the file",
        Relevance::HidesTrace,
    ),
    (
        b"/annex/objects/",
        "a pointer of git-annex. `git annex get` fetches the file",
        Relevance::HidesTrace,
    ),
    (
        b"NVIDIA Tegra Profiler Report",
        "a report of NVIDIA's Nsight Systems",
        Relevance::Profile,
    ),
    (b"PERFILE2", "a recording of Linux perf", Relevance::Profile),
    (b"PAR1", "a Parquet table", Relevance::Unrelated),
    (
        b"\x7fELF",
        "a program or a code object",
        Relevance::Unrelated,
    ),
    (b"%PDF", "a PDF document", Relevance::Unrelated),
];

pub fn describe(head: &Head) -> Option<Foreign> {
    if let Some(&(_, what, relevance)) = BY_MAGIC
        .iter()
        .find(|(magic, ..)| head.0.starts_with(magic))
    {
        return Some(Foreign { what, relevance });
    }
    if head.is_archive() {
        return Some(Foreign {
            what: "an archive inside an archive. Unpack the outer one first",
            relevance: Relevance::HidesTrace,
        });
    }
    let profile = |what| {
        Some(Foreign {
            what,
            relevance: Relevance::Profile,
        })
    };
    let unrelated = |what| {
        Some(Foreign {
            what,
            relevance: Relevance::Unrelated,
        })
    };
    if head.is_json_object() && head.holds_within("\"schema\"", 256) && head.holds("\"nodes\"") {
        return profile(
            "an execution trace of PyTorch, which has no times. `export_chrome_trace` writes one that has",
        );
    }
    match head.opening() {
        [Some(b'['), Some(b'[')] => {
            profile("a JSON list of lists, such as the memory timeline of PyTorch")
        }
        [Some(b'['), Some(b'{' | b']' | b'"' | b'-' | b'0'..=b'9')] if head.is_text() => {
            unrelated("a JSON list without events")
        }
        [Some(0x80), Some(2..=5)] => {
            unrelated("a Python pickle, such as a memory snapshot of PyTorch")
        }
        _ if head.is_picture() => unrelated("a PNG picture"),
        _ if head.is_web_page() => unrelated("a web page"),
        _ => None,
    }
}
