//! Runs fork-join rounds on the solve's thread pool, and counts their critical path.

use orbitope_base::ThreadPool;

/// Counted work. A unit takes roughly a nanosecond.
pub(crate) type Work = u64;

/// The latency of waking a sleeping thread at a fork, and the calling thread at the join.
const FORK_JOIN_WORK: Work = 20_000;
/// The serial cost of spawning one job and of merging its result.
const WORK_PER_JOB: Work = 2_000;
/// The minimum budget of a job. A shorter round would consist mostly of synchronisation.
pub(crate) const MIN_ROUND_BUDGET: Work = 150_000;
/// A round of total work `w` on `n` threads takes `w / n + n * WORK_PER_JOB`, so the useful number
/// of threads grows with the square root of the work. `n` threads are used after a work of
/// `n * n * WORK_PER_SQUARED_THREAD`.
const WORK_PER_SQUARED_THREAD: Work = 5_000;

/// The threads that a search may use at present, and what parallel execution has saved and cost.
pub(crate) struct RoundExecutor<'a> {
    thread_pool: &'a ThreadPool,
    max_thread_count: usize,
    /// The number of threads of the current round.
    thread_count: usize,
    /// The work that ran concurrently with the longest job of its round.
    overlapped_work: Work,
    /// The serial work that the search's own counters omit: synchronisation and load balancing.
    overhead_work: Work,
    idle_work: Work,
}

impl<'a> RoundExecutor<'a> {
    /// Uses all threads of `thread_pool`.
    pub fn new(thread_pool: &'a ThreadPool) -> Self {
        let thread_count = thread_pool.thread_count();
        Self {
            thread_pool,
            max_thread_count: thread_count,
            thread_count,
            overlapped_work: 0,
            overhead_work: 0,
            idle_work: 0,
        }
    }

    pub fn thread_count(&self) -> usize {
        self.thread_count
    }

    /// The work that the rounds' threads could have done while they waited.
    pub fn idle_work(&self) -> Work {
        self.idle_work
    }

    pub fn set_max_thread_count(&mut self, thread_count: usize) {
        self.max_thread_count = thread_count.clamp(1, self.thread_pool.thread_count());
    }

    /// Chooses the thread count of the next round of a search that has done `completed_work`.
    pub fn adjust_thread_count(&mut self, completed_work: Work) {
        let useful_count = (completed_work / WORK_PER_SQUARED_THREAD).isqrt().max(2) as usize;
        self.thread_count = self.max_thread_count.min(useful_count);
    }

    /// The length of the critical path, if all jobs and serial steps did `total_work` together.
    pub fn compute_critical_path(&self, total_work: Work) -> Work {
        total_work - self.overlapped_work + self.overhead_work
    }

    /// Counts serial `work` during which all threads wait.
    pub fn add_overhead(&mut self, work: Work) {
        self.overhead_work += work;
        self.idle_work += work * self.thread_count as Work;
    }

    /// Runs `job` on each of `states` in parallel. `job` returns the work that it did.
    pub fn run_jobs<State: Send>(
        &mut self,
        states: impl IntoIterator<Item = State>,
        job: impl Fn(State) -> Work + Sync,
    ) {
        let states: Vec<_> = states.into_iter().collect();
        debug_assert!(states.len() <= self.thread_count);
        let mut job_work = vec![0; states.len()];
        let jobs = states.into_iter().zip(&mut job_work);
        self.thread_pool.run_each(jobs, |(state, work)| *work = job(state));
        let total_work: Work = job_work.iter().sum();
        let max_work = job_work.iter().copied().fold(0, Work::max);
        self.overlapped_work += total_work - max_work;
        self.idle_work += max_work * self.thread_count as Work - total_work;
        if job_work.len() > 1 {
            self.add_overhead(FORK_JOIN_WORK + WORK_PER_JOB * job_work.len() as Work);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_path_is_serial_work_plus_longest_job_plus_synchronisation() {
        let thread_pool = ThreadPool::new(4);
        let mut executor = RoundExecutor::new(&thread_pool);
        executor.run_jobs([70], |work| work);
        assert_eq!((executor.compute_critical_path(70), executor.idle_work()), (70, 3 * 70));
        executor.run_jobs([10, 30, 20], |work| work);
        let (serial_work, overhead) = (5, FORK_JOIN_WORK + 3 * WORK_PER_JOB);
        let critical_path = executor.compute_critical_path(70 + 60 + serial_work);
        assert_eq!(critical_path, 70 + 30 + overhead + serial_work);
    }
}
