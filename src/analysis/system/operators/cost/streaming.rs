//! Element-wise operators, reductions and normalisations. Their bytes decide their roof, and their
//! FLOPs are a nominal count for each element.

use super::{Cost, Estimate, NO_VALUES, ODD_SHAPES};
use crate::analysis::system::operators::family::Family;
use crate::analysis::system::operators::inputs::{Element, Inputs, Tensor, count_of};

const NO_AXES: &str = "Its tensors hold a single value, or their shapes were not recorded.";

/// A mean, a variance, a shift and two scalings.
const NORMALISING_FLOPS: i128 = 5;

/// Operators by the number of their leading arguments that they read. A later tensor is `out`.
const UNARY: &str = "abs neg exp exp2 expm1 log log2 log1p sqrt rsqrt reciprocal sin cos tanh erf sigmoid relu gelu \
    silu elu mish leaky_relu hardtanh hardswish hardsigmoid softplus floor ceil round sign bitwise_not threshold tril triu";
const BINARY: &str = "add sub rsub mul div true_divide floor_divide remainder pow maximum minimum bitwise_and \
    bitwise_or bitwise_xor clamp_min clamp_max masked_fill threshold_backward gelu_backward silu_backward \
    sigmoid_backward tanh_backward hardtanh_backward leaky_relu_backward native_dropout_backward";
const TERNARY: &str = "where addcmul addcdiv lerp clamp";
const COMPARISONS: &str = "eq ne lt le gt ge logical_and logical_or";
const NORMS: &str = "native_layer_norm native_group_norm native_batch_norm _native_batch_norm_legit \
    _native_batch_norm_legit_no_training miopen_batch_norm cudnn_batch_norm _fused_rms_norm _softmax _log_softmax";
const NORMS_BACKWARD: &str = "native_layer_norm_backward native_group_norm_backward native_batch_norm_backward \
    miopen_batch_norm_backward cudnn_batch_norm_backward _fused_rms_norm_backward _softmax_backward_data \
    _log_softmax_backward_data";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// With the number of arguments that it reads.
    Elementwise(usize),
    Division,
    Comparison,
    Copy,
    Fill,
    /// With the position of the axes that it reduces, and the size of a result where that is fixed.
    Reduction(usize, Option<i128>),
    /// With the number of tensors as large as the first that it reads.
    Normalisation(i128),
}

impl Form {
    pub fn of(operator: &str) -> Option<Self> {
        // An operator that works in place moves as many bytes.
        let name = operator.strip_prefix("aten::")?.trim_end_matches('_');
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        Some(match name {
            "copy" => Self::Copy,
            "fill" | "zero" => Self::Fill,
            "div" | "true_divide" => Self::Division,
            "sum" | "mean" | "prod" | "amax" | "amin" | "var" | "std" => Self::Reduction(1, None),
            "linalg_vector_norm" => Self::Reduction(2, None),
            "argmax" | "argmin" => Self::Reduction(1, Some(8)),
            "any" | "all" => Self::Reduction(1, Some(1)),
            _ if is_among(UNARY) => Self::Elementwise(1),
            _ if is_among(BINARY) => Self::Elementwise(2),
            _ if is_among(TERNARY) => Self::Elementwise(3),
            _ if is_among(COMPARISONS) => Self::Comparison,
            _ if is_among(NORMS) => Self::Normalisation(1),
            _ if is_among(NORMS_BACKWARD) => Self::Normalisation(2),
            _ => return None,
        })
    }

    pub fn family(self) -> Family {
        match self {
            Self::Elementwise(_) | Self::Division | Self::Comparison | Self::Fill => {
                Family::Elementwise
            }
            Self::Copy => Family::Copy,
            Self::Reduction(..) => Family::Reduction,
            Self::Normalisation(_) => Family::Normalisation,
        }
    }

    pub fn estimate(self, inputs: &Inputs) -> Estimate {
        let first = inputs.tensors().next().ok_or(NO_AXES)?;
        let mut cost = Cost {
            shape: inputs.in_words(),
            element: first.element,
            flops: 0,
            bytes: None,
        };
        let sized = |count: i128| first.element.map(|element| count * element.bytes);
        match self {
            Self::Elementwise(reads) => return self.elementwise(inputs, reads),
            Self::Division | Self::Comparison => return self.elementwise(inputs, 2),
            Self::Fill => cost.bytes = first.bytes(),
            Self::Copy => {
                let source = inputs.tensor(1);
                cost.bytes = sum([
                    first.bytes(),
                    source.as_ref().map_or(Some(0), Tensor::bytes),
                ]);
                let from = source.and_then(|source| source.element);
                if let Some(from) = from.filter(|&from| Some(from) != first.element) {
                    cost.shape += &format!(" from {}", from.name);
                }
            }
            Self::Reduction(position, result_bytes) => {
                let axes = reduced_axes(inputs, position, first.sizes.len())?;
                let kept = first
                    .sizes
                    .iter()
                    .enumerate()
                    .filter(|(axis, _)| !axes.is_empty() && !axes.contains(axis));
                let results: i128 = kept.map(|(_, size)| size).product();
                if !axes.is_empty() {
                    cost.shape += &format!(" over {axes:?}");
                }
                cost.flops = first.count();
                cost.bytes = sum([
                    first.bytes(),
                    result_bytes.map(|bytes| results * bytes).or(sized(results)),
                ]);
            }
            Self::Normalisation(reads) => {
                cost.flops = reads * NORMALISING_FLOPS * first.count();
                // The weights and the statistics are small, and count as they were recorded.
                let small = inputs
                    .tensors()
                    .filter(|tensor| tensor.count() < first.count());
                cost.bytes = sum(small
                    .map(|tensor| tensor.bytes())
                    .chain([sized((reads + 1) * first.count())]));
            }
        }
        Ok(cost)
    }

    fn elementwise(self, inputs: &Inputs, reads: usize) -> Estimate {
        let read = Vec::from_iter((0..reads).filter_map(|position| inputs.tensor(position)));
        if read.is_empty() {
            return Err(NO_AXES);
        }
        let count = broadcast_count(&read).ok_or(ODD_SHAPES)?;
        // A real type wins over a whole one, and then the wider.
        let elements = read.iter().filter_map(|tensor| tensor.element);
        let element = elements.max_by_key(|element| (element.is_real(), element.bytes));
        let output = match self {
            Self::Comparison => Element::named("bool"),
            Self::Division if element.is_some_and(|element| !element.is_real()) => {
                Element::named("float")
            }
            _ => element,
        };
        let written = output.map(|element| count * element.bytes);
        Ok(Cost {
            shape: inputs.in_words(),
            element,
            flops: count,
            bytes: sum(read.iter().map(Tensor::bytes).chain([written])),
        })
    }
}

fn sum(parts: impl IntoIterator<Item = Option<i128>>) -> Option<i128> {
    parts.into_iter().sum()
}

fn broadcast_count(tensors: &[Tensor]) -> Option<i128> {
    let mut from_last = Vec::new();
    for tensor in tensors {
        from_last.resize(from_last.len().max(tensor.sizes.len()), 1);
        for (size, &own) in from_last.iter_mut().zip(tensor.sizes.iter().rev()) {
            if *size == 1 {
                *size = own;
            }
        }
    }
    count_of(&from_last)
}

/// None stands for all.
fn reduced_axes(inputs: &Inputs, position: usize, axes: usize) -> Result<Vec<usize>, &'static str> {
    // The forms that reduce everything have no axes and no `keepdim` after them.
    if inputs.count() < position + 2 {
        return Ok(Vec::new());
    }
    let listed = inputs.numbers(position).ok_or(NO_VALUES)?;
    Ok(listed
        .iter()
        .map(|axis| axis.rem_euclid(axes as i128) as usize)
        .collect())
}
