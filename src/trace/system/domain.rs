//! What kind of thing an event is.

const COLLECTIVE_LIBRARIES: [&[u8]; 3] = [b"nccl", b"rccl", b"msccl"];

/// By [`Domain::ALL`].
pub type DomainCounts = [u64; Domain::ALL.len()];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Domain {
    Kernel,
    Collective,
    Copy,
    Allocation,
    Scratch,
    Marker,
    Hip,
    Hsa,
    Rccl,
    Rocdecode,
    Rocjpeg,
    Host,
    /// What PyTorch draws beside a GPU's work: its copy of a host's range, or a wait.
    GpuAnnotation,
    /// Drawn like an event, but counted as none, and so not among [`Self::ALL`].
    PcSample,
}

impl Domain {
    pub const ALL: [Self; 13] = [
        Self::Kernel,
        Self::Collective,
        Self::Copy,
        Self::Allocation,
        Self::Scratch,
        Self::Marker,
        Self::Hip,
        Self::Hsa,
        Self::Rccl,
        Self::Rocdecode,
        Self::Rocjpeg,
        Self::Host,
        Self::GpuAnnotation,
    ];
    pub const NAMES: [&str; 13] = [
        "kernel",
        "collective",
        "copy",
        "allocation",
        "scratch",
        "marker",
        "hip",
        "hsa",
        "rccl",
        "rocdecode",
        "rocjpeg",
        "host",
        "gpu_annotation",
    ];

    pub fn from_class(class: u32) -> Self {
        Self::ALL
            .get(class as usize)
            .copied()
            .unwrap_or(Self::PcSample)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.get(self as usize).unwrap_or(&"PC sample")
    }

    /// Work for a GPU, as against what a thread does.
    pub fn is_device_work(self) -> bool {
        self <= Self::Scratch
    }

    /// A call of a runtime or library, as against a range that the program marked itself.
    pub fn is_runtime_call(self) -> bool {
        (Self::Hip..Self::Host).contains(&self)
    }

    /// Only the kernel's own name counts, not the types in its arguments.
    pub fn of_kernel(name: &str) -> Self {
        let bytes = name.as_bytes();
        let own = &bytes[..memchr::memchr2(b'<', b'(', bytes).unwrap_or(bytes.len())];
        // This runs for every kernel, and a search for the last letter is quick.
        let ends_library = |last: usize| {
            COLLECTIVE_LIBRARIES.iter().any(|library| {
                let start = (last + 1).checked_sub(library.len());
                start.is_some_and(|start| own[start..=last].eq_ignore_ascii_case(library))
            })
        };
        let is_collective = memchr::memchr2_iter(b'l', b'L', own).any(ends_library);
        if is_collective {
            Self::Collective
        } else {
            Self::Kernel
        }
    }

    /// From a category, which is free text such as `HIP_RUNTIME_API_EXT` or `rocm_hip_api`.
    pub fn of_category(category: &str) -> Option<Self> {
        // These two are from wavelens's own exports.
        match category {
            "gpu_annotation" | "GPU_ANNOTATION" => return Some(Self::GpuAnnotation),
            "HOST_API" => return Some(Self::Host),
            _ => {}
        }
        let others = [("roctx", Self::Marker), ("user", Self::Marker)];
        let known = Self::NAMES
            .into_iter()
            .zip(Self::ALL)
            .filter(|(_, it)| (Self::Marker..Self::Host).contains(it));
        category
            .as_bytes()
            .split(|&byte| byte == b'_' || byte == b' ')
            .find_map(|word| {
                known
                    .clone()
                    .chain(others)
                    .find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes()))
                    .map(|it| it.1)
            })
    }

    /// From the name of a function, where no category tells.
    pub fn of_call(name: &str) -> Self {
        let libraries = [
            ("hip", Self::Hip),
            ("cuda", Self::Hip),
            ("cu", Self::Hip),
            ("hsa_", Self::Hsa),
            ("nccl", Self::Rccl),
            ("rocDec", Self::Rocdecode),
            ("rocJpeg", Self::Rocjpeg),
            ("roctx", Self::Marker),
        ];
        // hipblasSgemm is no call of HIP.
        let has_prefix = |prefix: &str| {
            let rest = name.trim_start_matches('_').strip_prefix(prefix);
            rest.is_some_and(|rest| prefix.ends_with('_') || rest.starts_with(char::is_uppercase))
        };
        libraries
            .into_iter()
            .find(|(prefix, _)| has_prefix(prefix))
            .map_or(Self::Host, |(_, domain)| domain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_categories_tell_the_domain() {
        let kernels = [
            "ncclDevKernel_Generic(ncclDevComm*)",
            "mscclKernel_Sum",
            "pack<ncclBfloat>(int)",
        ];
        assert_eq!(
            kernels.map(Domain::of_kernel),
            [Domain::Collective, Domain::Collective, Domain::Kernel]
        );
        let calls = ["__hipPushCallConfiguration", "hipblasSgemm", "hsa_init"];
        assert_eq!(
            calls.map(Domain::of_call),
            [Domain::Hip, Domain::Host, Domain::Hsa]
        );
        assert_eq!(
            ["cuLaunchKernel", "cudaFree", "cumsum"].map(Domain::of_call),
            [Domain::Hip, Domain::Hip, Domain::Host]
        );
        let categories = ["rocm_hip_api", "MARKER_CORE_RANGE_API", "ownership"];
        assert_eq!(
            categories.map(Domain::of_category),
            [Some(Domain::Hip), Some(Domain::Marker), None]
        );
    }
}
