//! Threads: one pool for everything, with variants admitted from outside it.
//!
//! Particle blocks run in the same pool. If variants were tasks in it too, a thread that waits
//! for blocks could steal another variant, and more would be in memory than the budget allows.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{BakeError, Options};
use crate::memory::{self, STACK_BYTES};

pub(super) struct Workers {
    pool: rayon::ThreadPool,
    /// How many variants may be under way at once.
    at_once: u64,
    stop: Arc<AtomicBool>,
}

impl Workers {
    pub fn new(options: &Options, bytes_each: u64) -> Result<Workers, BakeError> {
        let (jobs, stop) = (options.jobs, options.stop.clone());
        let cores = || std::thread::available_parallelism().ok();
        let threads = jobs.or_else(cores).map_or(1, NonZeroUsize::get).min(1024);
        let fit =
            memory::available().filter(|_| jobs.is_none()).map(|bytes| bytes / bytes_each.max(1));
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| {
            BakeError::input(format!("cannot start {threads} threads: {error}"), "lower `--jobs`")
        })?;
        Ok(Workers { pool, stop, at_once: fit.unwrap_or(u64::MAX).clamp(1, threads as u64) })
    }

    pub fn run_one<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Does `work` for each index, in order of starting, until one gives an error or the bake is stopped.
    pub fn run(
        &self,
        indices: impl Iterator<Item = u64> + Send,
        work: impl Fn(u64) -> Result<(), BakeError> + Sync,
    ) -> Result<(), BakeError> {
        let (waiting, stopped) = (Mutex::new(indices), OnceLock::new());
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
        let admit = || {
            while let Some(index) =
                next().filter(|_| stopped.get().is_none() && !self.stop.load(Ordering::Relaxed))
            {
                if let Err(error) = self.pool.install(|| work(index)) {
                    stopped.get_or_init(|| error);
                }
            }
        };
        std::thread::scope(|scope| (0..self.at_once).for_each(|_| _ = scope.spawn(admit)));
        stopped.into_inner().map_or(Ok(()), Err)
    }
}
