//! Thread pools, in which all parallel work runs.
//!
//! Rayon's global pool is never used. It takes no notice of `--jobs`, and a process that is forked,
//! as a data loader's workers are, would wait for ever on threads that it does not have.

use std::io;
use std::num::NonZeroUsize;
use std::sync::{Arc, mpsc};

use rayon::ThreadPoolBuilder;

use crate::memory::STACK_BYTES;

/// How many threads the caller may use: as many as its own pool has, or else all cores.
pub fn available() -> usize {
    match rayon::current_thread_index() {
        Some(_) => rayon::current_num_threads(),
        None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
    }
}

/// Does `work` in the caller's pool. One that is in none is lent a single thread.
pub fn in_a_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if rayon::current_thread_index().is_some() {
        work()
    } else {
        ThreadPool::SINGLE_THREAD.run(work)
    }
}

/// Threads that do no one else's work.
#[derive(Clone)]
pub struct ThreadPool(Option<Arc<rayon::ThreadPool>>);

impl ThreadPool {
    /// The caller, if it is alone in its pool, and otherwise a thread that is started for each run.
    pub const SINGLE_THREAD: ThreadPool = ThreadPool(None);

    pub fn of(count: usize) -> io::Result<ThreadPool> {
        let builder = ThreadPoolBuilder::new().num_threads(count.max(1)).stack_size(STACK_BYTES);
        let pool = builder.build().map_err(io::Error::other)?;
        Ok(ThreadPool(Some(Arc::new(pool))))
    }

    /// The same, but a caller that is alone in its pool is a pool of one already.
    pub fn current_or_new(count: usize) -> io::Result<ThreadPool> {
        if count == 1 && is_single_threaded() {
            Ok(ThreadPool::SINGLE_THREAD)
        } else {
            ThreadPool::of(count)
        }
    }

    /// Does `work` on one of its threads. Whatever that does in parallel stays within the pool.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) if pool.current_thread_index().is_none() => run_blocking(pool, work),
            None if !is_single_threaded() => match ThreadPool::of(1) {
                Ok(ThreadPool(Some(pool))) => run_blocking(&pool, work),
                _ => work(),
            },
            _ => work(),
        }
    }
}

fn is_single_threaded() -> bool {
    rayon::current_thread_index().is_some() && rayon::current_num_threads() == 1
}

/// Unlike `install`, it takes on no other task of the caller's pool meanwhile. In a parallel loop
/// over variants, each of those would start yet another pool.
fn run_blocking<T: Send>(pool: &rayon::ThreadPool, work: impl FnOnce() -> T + Send) -> T {
    let (sender, receiver) = mpsc::sync_channel(1);
    let result = pool.in_place_scope(|scope| {
        scope.spawn(move |_| _ = sender.send(work()));
        receiver.recv()
    });
    result.expect("the scope passes on a panic")
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn work_sees_only_its_own_pool() {
        let inner = || ThreadPool::current_or_new(1).unwrap().run(available);
        assert_eq!(ThreadPool::of(3).unwrap().run(|| (available(), inner())), (3, 1));
    }

    #[test]
    fn a_team_of_one_stays_one_on_another_thread() {
        let pool = ThreadPool::of(1).unwrap().run(|| ThreadPool::current_or_new(1).unwrap());
        assert_eq!(ThreadPool::of(3).unwrap().run(|| pool.run(available)), 1);
    }

    #[test]
    fn a_parallel_loop_has_no_more_teams_at_work_than_threads() {
        let [now, most] = [0, 0].map(AtomicUsize::new);
        let variant = |_| {
            ThreadPool::of(1).unwrap().run(|| {
                most.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
                std::thread::sleep(std::time::Duration::from_millis(2));
                now.fetch_sub(1, Ordering::SeqCst);
            })
        };
        ThreadPool::of(1)
            .unwrap()
            .run(|| (0..32).into_par_iter().with_max_len(1).for_each(variant));
        assert_eq!(most.into_inner(), 1);
    }

    #[test]
    #[should_panic(expected = "its own words")]
    fn a_panic_reaches_the_caller() {
        ThreadPool::of(1).unwrap().run(|| panic!("its own words"))
    }
}
