//! The names of a capture's files, which alone tell what belongs together.

/// Of `<run>_<agent>_shader_engine_<engine>_<dispatch>.att`. A run may have any name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamName<'a> {
    pub trace: TraceName<'a>,
    pub engine: u32,
}

/// What the streams of one dispatch have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TraceName<'a> {
    pub run: &'a str,
    pub agent: u64,
    pub dispatch: u64,
}

impl<'a> StreamName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (before, after) = name.strip_suffix(".att")?.rsplit_once("_shader_engine_")?;
        let (run, agent) = split_last_word(before);
        let (engine, dispatch) = after.split_once('_')?;
        Some(Self {
            trace: TraceName {
                run,
                agent: agent.parse().ok()?,
                dispatch: dispatch.parse().ok()?,
            },
            engine: engine.parse().ok()?,
        })
    }
}

/// Of `<run>_<gpu>_code_object_id_<id>.out`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeObjectName<'a> {
    pub run: &'a str,
    pub gpu: &'a str,
    pub id: u64,
}

impl<'a> CodeObjectName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (before, id) = name.strip_suffix(".out")?.rsplit_once("_code_object_id_")?;
        let (run, gpu) = split_last_word(before);
        Some(Self {
            run,
            gpu,
            id: id.parse().ok()?,
        })
    }
}

fn split_last_word(text: &str) -> (&str, &str) {
    text.rsplit_once('_').unwrap_or(("", text))
}
