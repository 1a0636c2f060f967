//! Threads: a pool for each variant that is under way.
//!
//! Many variants take a thread each. Where there are fewer than threads, for lack of memory or at
//! the end of a batch, they share the spare ones out for their steps, particles and pictures.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{io, thread};

use super::{BakeError, Options};
use crate::memory;
use crate::threads::{self, ThreadPool};

pub(super) struct Workers {
    threads: u64,
    /// How many variants may be under way at once.
    at_once: u64,
    stop: Arc<AtomicBool>,
}

impl Workers {
    pub fn new(options: &Options, bytes_each: u64) -> Workers {
        let (jobs, stop) = (options.jobs, options.stop.clone());
        let threads = jobs.map_or_else(threads::available, NonZeroUsize::get).min(1024) as u64;
        let fit =
            memory::available().filter(|_| jobs.is_none()).map(|bytes| bytes / bytes_each.max(1));
        Workers { threads, stop, at_once: fit.unwrap_or(u64::MAX).clamp(1, threads) }
    }

    pub fn run_one<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, BakeError> + Send,
    ) -> Result<T, BakeError> {
        self.pool(self.threads)?.run(work)
    }

    /// Does `work` for each of `count` indices, in order of starting, until one gives an error or
    /// the bake is stopped.
    pub fn run(
        &self,
        indices: impl Iterator<Item = u64> + Send,
        count: u64,
        work: impl Fn(u64) -> Result<(), BakeError> + Sync,
    ) -> Result<(), BakeError> {
        let (waiting, stopped) = (Mutex::new(indices.zip(0..)), OnceLock::new());
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
        let admit = || {
            while let Some((index, position)) =
                next().filter(|_| stopped.get().is_none() && !self.stop.load(Ordering::Relaxed))
            {
                self.pool(self.share(position, count))?.run(|| work(index))?;
            }
            Ok(())
        };
        let fail = |error| _ = stopped.set(error);
        let lane = || self.pool(1).and_then(|pool| pool.run(admit)).unwrap_or_else(fail);
        thread::scope(|scope| {
            let start = |_| thread::Builder::new().spawn_scoped(scope, lane).map(drop);
            let started = (0..self.at_once.min(count)).try_for_each(start);
            started.unwrap_or_else(|error| fail(self.no_threads(&error)));
        });
        stopped.into_inner().map_or(Ok(()), Err)
    }

    /// The threads for the variant that starts at `position`: an even share among those of its round.
    fn share(&self, position: u64, count: u64) -> u64 {
        let before_its_round = position - position % self.at_once;
        self.threads / count.saturating_sub(before_its_round).clamp(1, self.at_once)
    }

    fn pool(&self, count: u64) -> Result<ThreadPool, BakeError> {
        ThreadPool::current_or_new(count as usize).map_err(|error| self.no_threads(&error))
    }

    fn no_threads(&self, error: &io::Error) -> BakeError {
        BakeError::input(
            format!("cannot start {} threads: {error}", self.threads),
            "lower `--jobs`",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spare_threads_go_to_the_variants_of_a_short_round() {
        let shares = |threads, at_once, count| {
            let (workers, seen) =
                (Workers { threads, at_once, stop: Arc::default() }, Mutex::new(vec![0; count]));
            let note = |index| {
                seen.lock().unwrap()[index as usize] = threads::available();
                Ok(())
            };
            workers.run(0..count as u64, count as u64, note).unwrap();
            seen.into_inner().unwrap()
        };
        assert_eq!(shares(2, 2, 1), [2]);
        assert_eq!(shares(2, 2, 4), [1, 1, 1, 1]);
        assert_eq!(shares(4, 4, 6), [1, 1, 1, 1, 2, 2]);
        assert_eq!(shares(6, 2, 3), [3, 3, 6]);
    }
}
