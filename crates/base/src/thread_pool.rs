//! The threads of one solve: a lazily started rayon pool.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use rayon::{Scope, ThreadPoolBuilder};

/// The usual stack size of a main thread, so that a job behaves the same on any thread.
pub(crate) const STACK_BYTES: usize = 8 << 20;

thread_local! {
    /// Whether this thread is running a job of [`TaskScope::spawn`].
    static IS_IN_TASK: Cell<bool> = const { Cell::new(false) };
}

/// A persistent pool. Clones share its threads, which start on first use: most small solves
/// never need them. The default has one thread, and so runs every job on the caller's.
#[derive(Clone, Debug, Default)]
pub struct ThreadPool {
    thread_count: usize,
    pool: Arc<OnceLock<rayon::ThreadPool>>,
}

impl ThreadPool {
    /// Creates a pool for `thread_count` concurrent jobs.
    pub fn new(thread_count: usize) -> Self {
        Self { thread_count, pool: Arc::default() }
    }

    /// The maximum number of concurrent jobs.
    pub fn thread_count(&self) -> usize {
        self.thread_count.max(1)
    }

    /// Runs `job` on each of `states` in parallel, the first on the calling thread.
    /// The jobs must not wait for each other: they may run in sequence.
    pub fn run_each<State: Send>(
        &self,
        states: impl IntoIterator<Item = State>,
        job: impl Fn(State) + Sync,
    ) {
        let mut states = states.into_iter().peekable();
        let Some(first_state) = states.next() else { return };
        if self.thread_count() == 1 || states.peek().is_none() {
            job(first_state);
            return states.for_each(job);
        }
        let job = &job;
        self.start().in_place_scope(|scope| {
            states.for_each(|state| scope.spawn(move |_| job(state)));
            job(first_state);
        });
    }

    /// Runs `local_job` on the calling thread and `other_job` in parallel, and returns both results.
    pub fn join<A, B: Send>(
        &self,
        local_job: impl FnOnce() -> A,
        other_job: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let mut other_result = None;
        let local_result = self.start().in_place_scope(|scope| {
            scope.spawn(|_| other_result = Some(other_job()));
            local_job()
        });
        (local_result, other_result.expect("the scope has waited for the job"))
    }

    /// Runs `body` on the calling thread, and then waits for the tasks that it spawned.
    pub fn run_scope<'scope, T>(&self, body: impl FnOnce(&TaskScope<'_, 'scope>) -> T) -> T {
        self.start().in_place_scope(|scope| body(&TaskScope(scope)))
    }

    fn start(&self) -> &rayon::ThreadPool {
        self.pool.get_or_init(|| {
            let builder = ThreadPoolBuilder::new().num_threads(self.thread_count());
            builder.stack_size(STACK_BYTES).build().expect("the operating system starts threads")
        })
    }
}

/// Spawns tasks that may block. At most [`ThreadPool::thread_count`] of them may be unfinished.
pub struct TaskScope<'a, 'scope>(&'a Scope<'scope>);

impl<'scope> TaskScope<'_, 'scope> {
    /// Runs `task` on a thread that runs no other task.
    pub fn spawn(&self, task: impl FnOnce() + Send + 'scope) {
        spawn_unnested(self.0, Box::new(task));
    }
}

/// A rayon thread that waits in [`ThreadPool::run_each`] steals other jobs. If it ran a stolen
/// task that waits for the suspended one, they would deadlock, so it queues that task again.
fn spawn_unnested<'scope>(scope: &Scope<'scope>, task: Box<dyn FnOnce() + Send + 'scope>) {
    scope.spawn(|scope| {
        if IS_IN_TASK.replace(true) {
            std::thread::yield_now();
            return spawn_unnested(scope, task);
        }
        task();
        IS_IN_TASK.set(false);
    });
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn run_each_visits_every_state_with_any_thread_count() {
        for thread_count in [1, 2, 5] {
            let mut values = vec![1, 2, 3, 4];
            ThreadPool::new(thread_count).run_each(&mut values, |value| *value *= 10);
            assert_eq!(values, [10, 20, 30, 40]);
        }
    }

    #[test]
    fn tasks_that_fork_and_then_wait_for_each_other_do_not_deadlock() {
        let (pool, barrier, job_count) = (ThreadPool::new(4), Barrier::new(3), AtomicUsize::new(0));
        for _ in 0..200 {
            pool.run_scope(|scope| {
                for _ in 0..3 {
                    scope.spawn(|| {
                        pool.run_each(0..3, |_| _ = job_count.fetch_add(1, Ordering::Relaxed));
                        barrier.wait();
                    });
                }
            });
        }
        assert_eq!(job_count.into_inner(), 200 * 3 * 3);
    }
}
