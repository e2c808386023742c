//! The threads of all work but a frame's. Frames use rayon's global pool, and would queue behind any work that shared it.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub static BACKGROUND_POOL: LazyLock<ThreadPool> = LazyLock::new(|| start(ThreadPoolBuilder::new()));

/// An import goes on behind a trace that is in use, whose frames and answers come first.
pub static LOADING_POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| start(with_low_priority(ThreadPoolBuilder::new())));

/// It leaves half of the cores to the frames that it works ahead of. Nobody waits for its work, so without a
/// handler a fault in that would end the process.
pub static AHEAD_POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().div_ceil(2));
    start(with_low_priority(pool).panic_handler(drop))
});

fn with_low_priority(pool: ThreadPoolBuilder) -> ThreadPoolBuilder {
    pool.start_handler(|_| {
        // Elsewhere, this would hold for the whole process.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(5);
    })
}

fn start(pool: ThreadPoolBuilder) -> ThreadPool {
    pool.build().expect("threads can be started")
}
