//! Products of matrices: `[M, K]` times `[K, N]`, with a batch before both or not.

use super::{Cost, Estimate, ODD_SHAPES};
use crate::analysis::system::operators::inputs::Inputs;
use crate::isa::DataType;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// The bias is the first argument.
    Biased,
    /// Narrow inputs, their scales, and then a bias and the type of the output.
    Scaled,
    /// 8-bit integers in, and 32-bit ones out.
    Integer,
}

impl Form {
    pub fn of(operator: &str) -> Option<Self> {
        match operator.strip_prefix("aten::")? {
            "mm" | "bmm" => Some(Self::Plain),
            "addmm" | "addmm_" | "baddbmm" | "baddbmm_" | "_addmm_activation" => Some(Self::Biased),
            "_scaled_mm" => Some(Self::Scaled),
            "_int_mm" => Some(Self::Integer),
            _ => None,
        }
    }

    pub fn estimate(self, inputs: &Inputs) -> Estimate {
        let first = usize::from(self == Self::Biased);
        let a = inputs.tensor(first).ok_or(ODD_SHAPES)?;
        let b = inputs.tensor(first + 1).ok_or(ODD_SHAPES)?;
        let [batch, m, stored_k, n] = match (&a.sizes[..], &b.sizes[..]) {
            (&[m, k], &[k_of_b, n]) if k == k_of_b => [1, m, k, n],
            (&[batch, m, k], &[_, k_of_b, n]) if k == k_of_b => [batch, m, k, n],
            _ => return Err(ODD_SHAPES),
        };
        // An element of FP4 holds two values.
        let is_packed = a
            .element
            .is_some_and(|element| element.data_type == Some(DataType::Fp4));
        let k = if is_packed { 2 * stored_k } else { stored_k };
        let has_bias = match self {
            Self::Biased => true,
            Self::Scaled => inputs
                .tensor(4)
                .is_some_and(|bias| bias.sizes == [n] && n > 1),
            Self::Plain | Self::Integer => false,
        };
        let output_bytes = match self {
            // Where the type is not recorded, it is nearly always one of 16 bits.
            Self::Scaled => Some(inputs.element(6).map_or(2, |element| element.bytes)),
            Self::Integer => Some(4),
            Self::Plain | Self::Biased => a.element.map(|element| element.bytes),
        };
        let bias = i128::from(has_bias);
        let bytes = || {
            Some(
                a.count() * a.element?.bytes
                    + b.count() * b.element?.bytes
                    + batch * (m + bias) * n * output_bytes?,
            )
        };
        let mut shape = format!("M={m} N={n} K={k}");
        if batch != 1 {
            shape = format!("B={batch} {shape}");
        }
        if !a.strides.is_empty() {
            shape.push(' ');
            shape.extend([&a, &b].map(|matrix| if matrix.is_transposed() { 'T' } else { 'N' }));
        }
        if has_bias {
            shape += " +bias";
        }
        Ok(Cost {
            shape,
            element: a.element,
            flops: batch * m * n * (2 * k + bias),
            bytes: bytes(),
        })
    }
}
