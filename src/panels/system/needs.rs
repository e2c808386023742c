//! What a system trace must hold for a panel to have something to show.

use crate::state::system::SystemDocument;
use crate::state::{Availability, Emptiness};
use crate::trace::system::Domain;

pub fn operators_or_ranges(document: &SystemDocument) -> Availability {
    if document.has_operators
        || document.system.has_kernels() && document.system.has_domain(Domain::Marker)
    {
        return Availability::Ready;
    }
    Availability::Unlisted(Emptiness {
        title: "No operators",
        advice: "This takes GPU work, and the operators or ranges that launched it. Record with torch.profiler or jax.profiler, or mark ranges with ROCTx.",
    })
}

pub fn shapes(document: &SystemDocument) -> Availability {
    let emptiness = Emptiness {
        title: "No shapes",
        advice: "FLOPs and bytes come from the shapes of PyTorch's operators. Record them with record_shapes=True in torch.profiler.",
    };
    if !document.has_operators {
        return Availability::Unlisted(emptiness);
    }
    let keys = document.system.argument_keys();
    if keys.contains("Input type") {
        Availability::Ready
    } else {
        Availability::Empty(emptiness)
    }
}
