//! The limits that `docs/mathprog.md` documents, and the polling of `Stop`.

use orbitope_base::Stop;
use orbitope_files::{Diagnostic, Source};

use crate::error::{Result, Span};

/// The maximum nesting depth of brackets, operators and `for` statements.
pub const MAX_NESTING: usize = 1_000;
/// The maximum depth of recursive evaluation of set and parameter members.
pub const MAX_RECURSION: usize = 50_000;
/// The maximum number of components of a tuple or subscripts of an object, as in the language
/// manual.
pub const MAX_DIMENSION: usize = 20;
/// Fewer dummy indices than this may be in scope, since `Expr::used_slots` is a 64-bit mask.
pub const MAX_INDICES: usize = 64;
/// The maximum number of members of one set, parameter, variable or constraint.
pub const MAX_MEMBERS: usize = 50_000_000;
/// The maximum total number of terms in all constraints.
pub const MAX_TERMS: usize = 500_000_000;
/// The maximum length in bytes of a computed string, and the maximum `printf` width and precision.
pub const MAX_TEXT_BYTES: usize = 60_000;

/// Untouched pages of the stack cost no memory.
const STACK_BYTES: usize = 256 << 20;
/// The stack space for one expression of depth `MAX_NESTING`.
const STACK_RESERVE: usize = 16 << 20;
/// The number of steps between checks of the limits: well under a millisecond of work.
const STEPS_PER_POLL: u32 = 4096;

/// Runs `body` on a new stack that is large enough for the maximum nesting and recursion depths.
pub fn with_large_stack<T>(body: impl FnOnce() -> T) -> T {
    stacker::grow(STACK_BYTES, body)
}

pub fn is_stack_low() -> bool {
    stacker::remaining_stack().is_some_and(|bytes| bytes < STACK_RESERVE)
}

pub fn check_nesting(depth: usize, span: Span) -> Result<()> {
    if depth > MAX_NESTING {
        return Err(
            span.make_limit_error(format!("this is nested more than {MAX_NESTING} levels deep"))
        );
    }
    Ok(())
}

pub fn check_dimension(dimension: usize, span: Span) -> Result<()> {
    if dimension > MAX_DIMENSION {
        return Err(
            span.make_limit_error(format!("a tuple has at most {MAX_DIMENSION} components"))
        );
    }
    Ok(())
}

#[inline]
pub fn check_member_count(count: usize, span: Span) -> Result<()> {
    if count > MAX_MEMBERS {
        return Err(
            span.make_limit_error(format!("too large: this has more than {MAX_MEMBERS} members"))
        );
    }
    Ok(())
}

/// Rejects a file whose offsets do not fit in a [`Span`].
pub fn check_file_length(source: &Source) -> Result<()> {
    match u32::try_from(source.text().len()) {
        Ok(_) => Ok(()),
        Err(_) => Err(Diagnostic::about_file(source.name(), "the file is over 4 GiB").into()),
    }
}

/// Counts steps of work, so that [`Stop`] is polled often but cheaply.
#[derive(Clone, Copy, Default)]
pub struct PollCounter(u32);

impl PollCounter {
    #[inline]
    pub fn poll(&mut self, stop: &Stop) -> Result<()> {
        if self.0 == 0 {
            self.0 = STEPS_PER_POLL;
            stop.check()?;
        }
        self.0 -= 1;
        Ok(())
    }
}
