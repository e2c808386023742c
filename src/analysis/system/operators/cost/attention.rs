//! Fused attention, forward and backward.

use super::{Cost, Estimate, NO_VALUES, ODD_SHAPES};
use crate::analysis::system::operators::inputs::Inputs;

const PACKED: &str = "Its sequences are packed, and their lengths are not in the trace.";
const WINDOWED: &str = "It attends to a sliding window, for which there is no formula here.";

/// Where an operator has its arguments.
#[derive(Clone, Copy)]
pub struct Form {
    /// The gradient of the output then comes before Q, K and V.
    is_backward: bool,
    /// Tensors are otherwise `[batch, heads, length, size]`.
    has_length_first: bool,
    causal: usize,
    /// The offsets of packed sequences.
    offsets: Option<usize>,
    /// The left edge of a sliding window.
    window: Option<usize>,
}

impl Form {
    pub fn of(operator: &str) -> Option<Self> {
        let heads_first = |causal| Self {
            is_backward: operator.ends_with("backward"),
            has_length_first: false,
            causal,
            offsets: None,
            window: None,
        };
        let length_first = |causal, offsets, window| Self {
            has_length_first: true,
            offsets,
            window,
            ..heads_first(causal)
        };
        Some(match operator {
            "aten::_scaled_dot_product_flash_attention" => heads_first(4),
            "aten::_scaled_dot_product_efficient_attention"
            | "aten::_scaled_dot_product_cudnn_attention" => heads_first(6),
            "aten::_scaled_dot_product_flash_attention_backward"
            | "aten::_scaled_dot_product_efficient_attention_backward" => heads_first(11),
            "aten::_scaled_dot_product_cudnn_attention_backward" => heads_first(14),
            "aten::_flash_attention_forward" => length_first(8, Some(3), Some(11)),
            "aten::_flash_attention_backward" => length_first(11, Some(6), Some(15)),
            "aten::_efficient_attention_forward" => length_first(9, Some(4), None),
            "flash_attn::_flash_attn_forward" => length_first(5, None, Some(6)),
            "flash_attn::_flash_attn_backward" => length_first(11, None, Some(12)),
            _ => return None,
        })
    }

    pub fn estimate(self, inputs: &Inputs) -> Estimate {
        if self
            .offsets
            .is_some_and(|position| inputs.tensor(position).is_some())
        {
            return Err(PACKED);
        }
        if self
            .window
            .and_then(|position| inputs.number(position))
            .is_some_and(|edge| edge >= 0)
        {
            return Err(WINDOWED);
        }
        let first = usize::from(self.is_backward);
        let sizes_of = |position: usize| match inputs.tensor(position).ok_or(ODD_SHAPES)?.sizes[..]
        {
            [batch, length, heads, size] if self.has_length_first => {
                Ok([batch, heads, length, size])
            }
            [batch, heads, length, size] => Ok([batch, heads, length, size]),
            _ => Err(ODD_SHAPES),
        };
        let [batch, heads, queries, size] = sizes_of(first)?;
        let [_, key_heads, keys, _] = sizes_of(first + 1)?;
        let [.., value_size] = sizes_of(first + 2)?;
        let is_causal = inputs.number(self.causal).ok_or(NO_VALUES)? != 0;
        let mut flops = 2 * batch * heads * queries * keys * (size + value_size);
        let mut elements = batch * (heads * queries + key_heads * keys) * (size + value_size);
        if is_causal && queries == keys {
            flops /= 2;
        }
        // Five products in place of two, and each tensor has a gradient.
        if self.is_backward {
            flops = flops * 5 / 2;
            elements *= 2;
        }
        let pair = |one: i128, other: i128| {
            if one == other {
                one.to_string()
            } else {
                format!("{one}/{other}")
            }
        };
        let element = inputs.tensor(first).and_then(|tensor| tensor.element);
        Ok(Cost {
            shape: format!(
                "B={batch} H={} L={} D={}{}{}",
                pair(heads, key_heads),
                pair(queries, keys),
                pair(size, value_size),
                if is_causal { " causal" } else { "" },
                if self.is_backward { " backward" } else { "" }
            ),
            element,
            flops,
            bytes: element.map(|element| elements * element.bytes),
        })
    }
}
