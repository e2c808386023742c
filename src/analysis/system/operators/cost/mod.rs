//! The FLOPs and bytes of one call, from its shapes. Bytes are the least traffic: each tensor once.

mod attention;
mod convolution;
mod gemm;
mod streaming;

use super::family::Family;
use super::inputs::{Element, Inputs, Signature};

const NO_SHAPES: &str = "No shapes were recorded. Profile with record_shapes=True.";
const NO_VALUES: &str = "The trace lacks the values of its scalar arguments.";
const ODD_SHAPES: &str = "Its shapes are not those that this operator usually has.";

/// Fails with why the shapes cannot tell.
type Estimate = Result<Cost, &'static str>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cost {
    /// In the field's usual letters.
    pub shape: String,
    /// Of its main input.
    pub element: Option<Element>,
    pub flops: i128,
    /// `None` where a type is unknown.
    pub bytes: Option<i128>,
}

#[derive(Clone, Copy)]
pub enum Model {
    Gemm(gemm::Form),
    Attention(attention::Form),
    Convolution(convolution::Form),
    Streaming(streaming::Form),
}

impl Model {
    pub fn of(operator: &str) -> Option<Self> {
        gemm::Form::of(operator)
            .map(Self::Gemm)
            .or_else(|| attention::Form::of(operator).map(Self::Attention))
            .or_else(|| convolution::Form::of(operator).map(Self::Convolution))
            .or_else(|| streaming::Form::of(operator).map(Self::Streaming))
    }

    pub fn family(self) -> Family {
        match self {
            Self::Gemm(_) => Family::Gemm,
            Self::Attention(_) => Family::Attention,
            Self::Convolution(_) => Family::Convolution,
            Self::Streaming(form) => form.family(),
        }
    }

    pub fn estimate(self, signature: Signature<'_>) -> Estimate {
        let inputs = &Inputs::of(signature);
        if inputs.count() == 0 {
            return Err(NO_SHAPES);
        }
        match self {
            Self::Gemm(form) => form.estimate(inputs),
            Self::Attention(form) => form.estimate(inputs),
            Self::Convolution(form) => form.estimate(inputs),
            Self::Streaming(form) => form.estimate(inputs),
        }
    }
}
