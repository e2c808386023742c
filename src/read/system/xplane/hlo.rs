//! The shapes and source lines of the operations in XLA's compiled modules.

use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::FxHashMap;

/// By XLA's `PrimitiveType`.
const TYPES: [&str; 26] = [
    "?",
    "pred",
    "s8",
    "s16",
    "s32",
    "s64",
    "u8",
    "u16",
    "u32",
    "u64",
    "f16",
    "f32",
    "f64",
    "tuple",
    "opaque",
    "c64",
    "bf16",
    "token",
    "c128",
    "f8e5m2",
    "f8e4m3fn",
    "s4",
    "u4",
    "f8e4m3b11fnuz",
    "f8e5m2fnuz",
    "f8e4m3fnuz",
];

#[derive(Clone, PartialEq, Message)]
struct Hlo {
    #[prost(message, optional, tag = "1")]
    module: Option<Module>,
}

#[derive(Clone, PartialEq, Message)]
struct Module {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, repeated, tag = "3")]
    computations: Vec<Computation>,
}

#[derive(Clone, PartialEq, Message)]
struct Computation {
    #[prost(message, repeated, tag = "2")]
    instructions: Vec<Instruction>,
}

#[derive(Clone, PartialEq, Message)]
struct Instruction {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "3")]
    shape: Option<Shape>,
    #[prost(message, optional, tag = "7")]
    metadata: Option<Metadata>,
    #[prost(int64, tag = "35")]
    id: i64,
    #[prost(int64, repeated, tag = "36")]
    operands: Vec<i64>,
}

#[derive(Clone, PartialEq, Message)]
struct Shape {
    #[prost(int32, tag = "2")]
    element_type: i32,
    #[prost(int64, repeated, tag = "3")]
    sizes: Vec<i64>,
    #[prost(message, repeated, tag = "4")]
    members: Vec<Shape>,
}

#[derive(Clone, PartialEq, Message)]
struct Metadata {
    #[prost(string, tag = "3")]
    source_file: String,
    #[prost(int32, tag = "4")]
    source_line: i32,
}

/// An operation may have thousands, which would each repeat a long shape.
const MOST_SHAPES: usize = 12;

/// An empty text is not known.
#[derive(PartialEq)]
pub struct Operation {
    /// `bf16[8,64], bf16[64,32] → bf16[8,32]`
    pub shape: String,
    /// `model.py:12`
    pub source: String,
}

/// By module and operation. It is `None` where modules of one name disagree, as they do when a
/// function was compiled for several shapes.
#[derive(Default)]
pub struct Operations(FxHashMap<String, FxHashMap<String, Option<Operation>>>);

impl Operations {
    /// Says whether the bytes could be read.
    pub fn add(&mut self, hlo_proto: Bytes) -> bool {
        let Ok(Hlo {
            module: Some(module),
        }) = Hlo::decode(hlo_proto)
        else {
            return false;
        };
        let operations = self.0.entry(module.name).or_default();
        for computation in &module.computations {
            let instructions = &computation.instructions;
            let shapes = FxHashMap::from_iter(instructions.iter().map(|it| (it.id, shape_of(it))));
            for instruction in instructions {
                let inputs = instruction
                    .operands
                    .iter()
                    .filter_map(|id| shapes.get(id).cloned());
                let source = instruction
                    .metadata
                    .as_ref()
                    .filter(|it| !it.source_file.is_empty());
                let operation = Operation {
                    shape: format!("{} → {}", listed(inputs), shape_of(instruction)),
                    source: source
                        .map(|it| format!("{}:{}", it.source_file, it.source_line))
                        .unwrap_or_default(),
                };
                match operations.get_mut(&instruction.name) {
                    Some(earlier) => _ = earlier.take_if(|earlier| *earlier != operation),
                    None => _ = operations.insert(instruction.name.clone(), Some(operation)),
                }
            }
        }
        true
    }

    pub fn get(&self, module: &str, operation: &str) -> Option<&Operation> {
        self.0.get(module)?.get(operation)?.as_ref()
    }
}

fn shape_of(instruction: &Instruction) -> String {
    instruction.shape.as_ref().map(in_words).unwrap_or_default()
}

fn in_words(shape: &Shape) -> String {
    if !shape.members.is_empty() {
        return format!("({})", listed(shape.members.iter().map(in_words)));
    }
    let element_type = TYPES.get(shape.element_type as usize).unwrap_or(&TYPES[0]);
    let sizes = Vec::from_iter(shape.sizes.iter().take(MOST_SHAPES).map(i64::to_string));
    format!("{element_type}[{}]", sizes.join(","))
}

fn listed(mut shapes: impl Iterator<Item = String>) -> String {
    let mut first = Vec::from_iter(shapes.by_ref().take(MOST_SHAPES));
    first.extend(shapes.next().map(|_| "…".to_owned()));
    first.join(", ")
}
