//! What the panels of a thread trace need it to hold, and what they say where it does not.

use crate::analysis::thread::counters::HOW_TO_RECORD_COUNTERS;
use crate::state::thread::ThreadDocument;
use crate::state::{Availability, Emptiness};
use crate::trace::thread::ThreadTrace;
use crate::ui::thread::NO_WORK_ON_TARGET_CU;

const NO_OCCUPANCY: Emptiness = Emptiness {
    title: "No occupancy",
    advice: "This view shows occupancy.json, which is missing from the folder or holds no waves.",
};
const NO_READABLE_WAVES: Emptiness = Emptiness {
    title: "No traced waves",
    advice: "None of the wave files could be read, or they hold no tokens. The warnings say why.",
};
const IDLE_TARGET_CU: Emptiness = Emptiness {
    title: "No traced waves",
    advice: NO_WORK_ON_TARGET_CU,
};
const NOTHING: Emptiness = Emptiness {
    title: "This trace is empty",
    advice: "It has neither waves nor occupancy: the kernel did not run on the traced engines, or decoding failed. \
             Check rocprofv3's output, --kernel-include-regex and --att-shader-engine-mask.",
};
const ONLY_SAMPLES: Emptiness = Emptiness {
    title: "No traced waves",
    advice: "PC samples have no waves and no tokens. `rocprofv3 --att` records those.",
};
const NO_LOOPS: Emptiness = Emptiness {
    title: "No loops",
    advice: "No wave went back to an earlier instruction: the code is straight, or fully unrolled.",
};
const NO_COUNTERS: Emptiness = Emptiness {
    title: "No counters",
    advice: HOW_TO_RECORD_COUNTERS,
};

pub fn tokens(document: &ThreadDocument) -> Availability {
    ready_if(
        document,
        document.thread.token_count() > 0,
        lack_of_waves(&document.thread),
    )
}

/// Instructions with a cost, be it of tokens or of PC samples.
pub fn code(document: &ThreadDocument) -> Availability {
    if document.thread.details.pc_sampling {
        Availability::Ready
    } else {
        tokens(document)
    }
}

/// For a panel that is available as `otherwise` says, but only with a loop.
pub fn a_loop(document: &ThreadDocument, otherwise: Availability) -> Availability {
    match otherwise {
        Availability::Ready if document.flow.loops.all.is_empty() => Availability::Empty(NO_LOOPS),
        other => other,
    }
}

/// Slots of the traced CUs, be they without tokens.
pub fn wave_slots(document: &ThreadDocument) -> Availability {
    ready_if(
        document,
        !document.thread.details.token_roots.is_empty(),
        lack_of_waves(&document.thread),
    )
}

pub fn occupancy(document: &ThreadDocument) -> Availability {
    let details = &document.thread.details;
    let lack = if details.listed_waves > 0 {
        NO_OCCUPANCY
    } else {
        lack_of_waves(&document.thread)
    };
    ready_if(document, !details.occupancy_roots.is_empty(), lack)
}

pub fn counters(document: &ThreadDocument) -> Availability {
    ready_if(
        document,
        !document.thread.details.counter_places.is_empty(),
        NO_COUNTERS,
    )
}

fn ready_if(document: &ThreadDocument, has_content: bool, lack: Emptiness) -> Availability {
    if document.thread.details.pc_sampling {
        Availability::Unlisted(ONLY_SAMPLES)
    } else if has_content {
        Availability::Ready
    } else {
        Availability::Empty(lack)
    }
}

fn lack_of_waves(thread: &ThreadTrace) -> Emptiness {
    if thread.details.listed_waves > 0 {
        NO_READABLE_WAVES
    } else if thread.target_cu_got_no_work() {
        IDLE_TARGET_CU
    } else {
        NOTHING
    }
}
