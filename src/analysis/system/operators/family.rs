//! What kind of computation an operator or a kernel is, by its name.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Gemm,
    Attention,
    Convolution,
    Normalisation,
    Reduction,
    Elementwise,
    Copy,
    Communication,
    Optimizer,
    Indexing,
    #[default]
    Other,
}

/// The first entry with a word that the name holds decides. The words are in lower case.
const WORDS: [(Family, &[&str]); 10] = [
    (
        Family::Communication,
        &[
            "nccl",
            "rccl",
            "c10d",
            "all_reduce",
            "allreduce",
            "all_gather",
            "reduce_scatter",
            "cross_device_reduce",
            "record_param_comms",
        ],
    ),
    (
        Family::Attention,
        &["attention", "attn", "fmha", "flash", "mha_"],
    ),
    (
        Family::Convolution,
        &[
            "convolution",
            "conv1d",
            "conv2d",
            "conv3d",
            "-conv",
            "_conv_",
            "igemm",
        ],
    ),
    (
        Family::Gemm,
        &[
            "gemm", "cijk_", "matmul", "nvjet", "wvsplitk", "gemv", "linear", "_mm", "_bmm",
        ],
    ),
    (
        Family::Normalisation,
        &[
            "layer_norm",
            "layernorm",
            "rms_norm",
            "rmsnorm",
            "batch_norm",
            "batchnorm",
            "group_norm",
            "softmax",
        ],
    ),
    (
        Family::Optimizer,
        &["adam", "_sgd", "adagrad", "_foreach_", "multi_tensor_apply"],
    ),
    (
        Family::Indexing,
        &["embedding", "index", "gather", "scatter"],
    ),
    (
        Family::Copy,
        &[
            "memcpy",
            "memset",
            "copy",
            "fillbuffer",
            "::cat",
            "transpose",
        ],
    ),
    (
        Family::Reduction,
        &["reduce", "triton_red_", "triton_per_", "pool"],
    ),
    (
        Family::Elementwise,
        &[
            "elementwise",
            "triton_poi_",
            "silu",
            "gelu",
            "act_and_mul",
            "rotary",
            "dropout",
        ],
    ),
];

impl Family {
    pub fn name(self) -> &'static str {
        [
            "gemm",
            "attention",
            "convolution",
            "normalisation",
            "reduction",
            "elementwise",
            "copy",
            "communication",
            "optimizer",
            "indexing",
            "other",
        ][self as usize]
    }

    /// For a name that no cost model knows.
    pub fn guessed_from(name: &str) -> Self {
        // What follows is the types of a kernel's template, which name other things.
        let own = name.replace("(anonymous namespace)", "");
        let own = own
            .split(['<', '('])
            .next()
            .unwrap_or_default()
            .to_lowercase();
        // A compiler names a fused kernel after everything in it.
        let own = own
            .split("_fused_")
            .next()
            .filter(|_| own.starts_with("triton_"))
            .map_or(own.clone(), |kind| format!("{kind}_"));
        // `bilinear` is no product of matrices.
        let own = own.replace("bilinear", "").replace("trilinear", "");
        let found = WORDS
            .iter()
            .find(|(_, words)| words.iter().any(|word| own.contains(word)));
        found.map_or(Self::Other, |&(family, _)| family)
    }

    /// Whether the matrix units set its peak.
    pub fn uses_matrix_units(self) -> bool {
        self <= Self::Convolution
    }
}
