//! Runs tasks on the thread pool, and delivers their messages in a repeatable order.
//!
//! This is a conservative discrete-event simulation whose time is counted work. A message carries
//! the time at which it was sent. It is delivered once every other task has sent a later message or
//! has advanced its work clock past that time, so real time never affects the order.
//!
//! Source: Chandy and Misra, "Distributed simulation" (1979).

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use orbitope_base::{Interrupt, TaskScope, WorkClock};

use crate::task::{TaskInput, TaskMessage, TaskReply};

/// The scheduler's record of a task.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TaskRecord {
    pub id: u64,
    pub subsolver_index: usize,
    pub thread_count: usize,
    pub expected_work: u64,
    pub start_time: u64,
    /// The time that passes for each unit of the task's work.
    pub time_scale: u64,
}

impl TaskRecord {
    pub fn compute_time(&self, message: &TaskMessage) -> u64 {
        self.start_time + self.time_scale * message.elapsed_work
    }
}

struct RunningTask {
    record: TaskRecord,
    clock: WorkClock,
    /// The message that has arrived and is not delivered yet. The task is blocked or has finished.
    message: Option<TaskMessage>,
    reply_sender: Sender<TaskReply>,
}

/// A task's ID, and its message or its panic.
type Envelope = (u64, thread::Result<TaskMessage>);

pub(crate) struct Executor<'s, 'a> {
    scope: &'s TaskScope<'s, 'a>,
    /// Makes the tasks return when the executor is dropped, as it is by a panic.
    cancellation: Interrupt,
    tasks: Vec<RunningTask>,
    sender: Sender<Envelope>,
    receiver: Receiver<Envelope>,
}

impl<'s, 'a> Executor<'s, 'a> {
    pub fn new(scope: &'s TaskScope<'s, 'a>, cancellation: Interrupt) -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { scope, cancellation, tasks: Vec::new(), sender, receiver }
    }

    pub fn spawn_task(&mut self, record: TaskRecord, mut input: TaskInput<'a>) {
        input.clock = WorkClock::new(record.start_time, record.time_scale);
        let (reply_sender, reply_receiver) = mpsc::channel();
        let clock = input.clock.clone();
        self.tasks.push(RunningTask { record, clock, message: None, reply_sender });
        let (sender, scheduler_thread) = (self.sender.clone(), thread::current());
        self.scope.spawn(move || {
            let send = |message| {
                _ = sender.send((record.id, message));
                scheduler_thread.unpark();
            };
            let mut exchange = |message| {
                send(Ok(message));
                reply_receiver.recv().ok()
            };
            send(panic::catch_unwind(AssertUnwindSafe(|| input.run_task(&mut exchange))));
        });
    }

    /// Blocks until the next message is certain, and returns it. The caller must then call
    /// [`Self::send_reply`] or, if the task has finished, [`Self::remove_task`].
    pub fn receive_message(&mut self) -> (TaskRecord, TaskMessage) {
        loop {
            for (id, message) in self.receiver.try_iter() {
                let message = message.unwrap_or_else(|payload| panic::resume_unwind(payload));
                let task = self.tasks.iter_mut().find(|task| task.record.id == id);
                task.expect("only running tasks send messages").message = Some(message);
            }
            if let Some(index) = self.find_deliverable() {
                let task = &mut self.tasks[index];
                return (task.record, task.message.take().expect("it has a message"));
            }
            thread::park();
        }
    }

    pub fn send_reply(&self, task_id: u64, reply: TaskReply) {
        let task = self.tasks.iter().find(|task| task.record.id == task_id);
        _ = task.map(|task| task.reply_sender.send(reply));
    }

    pub fn remove_task(&mut self, task_id: u64) {
        self.tasks.retain(|task| task.record.id != task_id);
    }

    /// Returns the index of the task with the earliest message, unless an earlier one may still come.
    fn find_deliverable(&self) -> Option<usize> {
        let keys = self.tasks.iter().enumerate().filter_map(|(index, task)| {
            Some((task.record.compute_time(task.message.as_ref()?), task.record.id, index))
        });
        let (time, _, index) = keys.min()?;
        let mut unblocked = self.tasks.iter().filter(|task| task.message.is_none());
        unblocked.all(|task| task.clock.poll_time(time + 1)).then_some(index)
    }
}

impl Drop for Executor<'_, '_> {
    fn drop(&mut self) {
        self.cancellation.raise();
    }
}
